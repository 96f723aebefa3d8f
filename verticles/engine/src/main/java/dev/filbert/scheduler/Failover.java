package dev.filbert.scheduler;

import dev.filbert.id.RunId;
import dev.filbert.protocol.FromExecutor.HeldOutput;
import dev.filbert.protocol.FromExecutor.RegisterExecutor;
import dev.filbert.protocol.Outcome.MapOutput;
import dev.filbert.protocol.ToExecutor.DropOutput;
import dev.filbert.protocol.ToExecutor.DropRun;
import dev.filbert.storage.CachedPartition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Takes over what executors bring from earlier sessions. It waits here until its run's plan has
 * arrived, and then counts if it was built on the current versions of its inputs.
 */
final class Failover {
  /** How long a resumed run waits for executors to bring what survived. */
  static final Duration GRACE = Duration.ofSeconds(1);

  /** An executor holds something of a run, which its registration lists among the rest. */
  private record Holding(RunId run, ExecutorSession executor, RegisterExecutor all, long since) {}

  private final SchedulerState state;

  /** Oldest first. */
  private final List<Holding> waiting = new ArrayList<>();

  Failover(SchedulerState state) {
    this.state = state;
  }

  boolean isWaiting() {
    return !waiting.isEmpty();
  }

  void add(ExecutorSession executor, RegisterExecutor registration) {
    Set<RunId> runs = new LinkedHashSet<>(registration.runs());
    for (HeldOutput output : registration.outputs()) {
      runs.add(output.stage().run());
    }
    for (CachedPartition cached : registration.cached()) {
      if (!cached.isShared()) {
        runs.add(cached.run());
      }
    }
    for (RunId id : runs) {
      Holding holding = new Holding(id, executor, registration, state.turn.now());
      ScheduledRun run = state.runs.get(id);
      if (run != null && run.phase == ScheduledRun.Phase.PLANNED) {
        adopt(run, List.of(holding));
      } else {
        waiting.add(holding);
      }
    }
  }

  void planArrived(ScheduledRun run) {
    run.phase = ScheduledRun.Phase.PLANNED;
    adopt(run, take(run.id));
  }

  /** Drops what waits for a run that has closed, or has not come back. */
  void drop(RunId run) {
    for (Holding holding : take(run)) {
      holding.executor.send(new DropRun(run));
    }
  }

  void forget(ExecutorSession executor) {
    waiting.removeIf(holding -> holding.executor == executor);
  }

  void tick() {
    // A living submitter notices a new leader within one timeout.
    long patience = 2 * state.settings.heartbeatTimeout().toNanos();
    while (isWaiting() && state.turn.now() - waiting.get(0).since >= patience) {
      ScheduledRun run = state.runs.get(waiting.get(0).run);
      if (run == null) {
        drop(waiting.get(0).run);
      } else {
        adopt(run, take(run.id));
      }
    }
  }

  private List<Holding> take(RunId run) {
    if (!isWaiting()) {
      return List.of();
    }
    List<Holding> taken = waiting.stream().filter(holding -> holding.run.equals(run)).toList();
    waiting.removeIf(holding -> holding.run.equals(run));
    return taken;
  }

  private void adopt(ScheduledRun run, List<Holding> holdings) {
    for (Holding holding : holdings) {
      run.planLog.inherit(holding.executor);
      for (HeldOutput output : holding.all.outputs()) {
        if (output.stage().run().equals(run.id)) {
          adoptOutput(run, holding.executor, output);
        }
      }
      for (CachedPartition cached : holding.all.cached()) {
        if (cached.run().equals(run.id)) {
          run.cache.changed(holding.executor, cached, true);
        }
      }
      state.agenda.replan(run);
    }
  }

  private static void adoptOutput(ScheduledRun run, ExecutorSession executor, HeldOutput output) {
    MapStage shuffle = run.graph.shuffle(output.stage().number());
    if (shuffle != null && run.graph.basis(shuffle) == output.basis()) {
      shuffle.prepare();
      Task task = shuffle.tasks.get(output.partition());
      if (!task.hasProduct()) {
        Attempt writer = new Attempt(output.status().writer(), task, executor);
        Reports.produced(writer, new MapOutput(output.status(), output.updates()));
        return;
      }
    }
    executor.send(new DropOutput(run.id, output.status().writer()));
  }
}
