package dev.filbert.scheduler;

import dev.filbert.id.Address;
import dev.filbert.protocol.ToSubmitter.ExecutorState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The registered executors, and which of them have a free core. */
final class Executors {
  private final Map<Address, ExecutorSession> byPeer = new LinkedHashMap<>();

  /** Least recently used first, which spreads a stage over the cluster. */
  private final Set<ExecutorSession> idle = new LinkedHashSet<>();

  @Nullable ExecutorSession at(Address peer) {
    return byPeer.get(peer);
  }

  Collection<ExecutorSession> all() {
    return byPeer.values();
  }

  Set<ExecutorSession> idle() {
    return idle;
  }

  void add(ExecutorSession executor) {
    byPeer.put(executor.peer, executor);
    changed(executor);
  }

  void remove(ExecutorSession executor) {
    executor.gone = true;
    byPeer.remove(executor.peer);
    changed(executor);
  }

  /** Must follow whatever may change {@link ExecutorSession#isIdle}. */
  void changed(ExecutorSession executor) {
    if (executor.isIdle()) {
      idle.add(executor);
    } else {
      idle.remove(executor);
    }
  }

  void used(ExecutorSession executor) {
    idle.remove(executor);
    changed(executor);
  }

  boolean hasUsableCore() {
    for (ExecutorSession executor : all()) {
      if (executor.isUsable()) {
        return true;
      }
    }
    return false;
  }

  List<ExecutorState> states() {
    List<ExecutorState> states = new ArrayList<>();
    for (ExecutorSession executor : all()) {
      int running = Math.min(executor.load(), executor.info.cores());
      states.add(
          new ExecutorState(
              executor.info, running, executor.stuckCores(), executor.draining, executor.metrics));
    }
    return states;
  }
}
