package dev.filbert.scheduler;

import dev.filbert.id.Address;
import dev.filbert.id.AttemptId;
import dev.filbert.protocol.ExecutorInfo;
import dev.filbert.protocol.ExecutorMetrics;
import dev.filbert.protocol.FromExecutor.Heartbeat;
import dev.filbert.protocol.ToExecutor;
import dev.filbert.protocol.ToSubmitter.ExecutorState;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A registered executor, and what occupies its cores. */
final class ExecutorSession {
  enum Status {
    ACTIVE,
    DRAINING,
    LEFT,
    CRASHED
  }

  final Address peer;
  final ExecutorInfo info;

  /** Every launch without a terminal report, oldest first. Those past its cores wait there. */
  final Map<AttemptId, Attempt> attempts = new LinkedHashMap<>();

  /** The task that must run alone, for which it is emptying or which it is running. */
  @Nullable Task reservedFor;

  /** The turn in which it was last heard from. */
  long lastHeard;

  ExecutorMetrics metrics = ExecutorMetrics.NONE;

  long successes;

  /** Why it cannot use its scratch folder. */
  @Nullable String diskFault;

  /** Why it gets no work: see {@link Rests}. */
  @Nullable String resting;

  private final SchedulerState state;
  private Status status = Status.ACTIVE;
  private int stuck;
  private int stuckFromEarlierSessions;

  ExecutorSession(SchedulerState state, Address peer, ExecutorInfo info) {
    this.state = state;
    this.peer = peer;
    this.info = info;
    this.lastHeard = state.turn.number();
  }

  void send(ToExecutor message) {
    if (!isGone()) {
      state.turn.send(peer, message);
    }
  }

  /** Attempts that hold a core or wait for one. */
  int load() {
    return attempts.size() + stuckFromEarlierSessions;
  }

  boolean isUsable() {
    return hasCores() && resting == null;
  }

  /** Whether it could take work, if it were not resting. */
  boolean hasCores() {
    return status == Status.ACTIVE && stuck < info.cores();
  }

  /** Whether it is usable, and runs nothing that will ever end. */
  boolean isQuiet() {
    return isUsable() && load() <= stuck;
  }

  boolean isGone() {
    return status == Status.LEFT || status == Status.CRASHED;
  }

  /** Whether it leaves, or has left, in order, so that its loss is nobody's fault. */
  boolean isOrderly() {
    return status == Status.DRAINING || status == Status.LEFT;
  }

  ExecutorState describe() {
    int running = Math.min(load(), info.cores());
    return new ExecutorState(info, running, stuck, isOrderly(), resting, diskFault, metrics);
  }

  void become(Status next) {
    status = next;
    state.placement.reconsider(this);
  }

  void reserveFor(@Nullable Task task) {
    reservedFor = task;
    state.placement.reconsider(this);
  }

  void heartbeat(Heartbeat heartbeat) {
    metrics = heartbeat.metrics();
    stuck = heartbeat.stuckCores();
    stuckFromEarlierSessions = stuck == 0 ? 0 : Math.max(0, stuck - killedAttempts());
    state.placement.reconsider(this);
  }

  void vacate(Attempt attempt) {
    attempts.remove(attempt.id);
    if (stuck > 0 && !attempt.isLive()) {
      stuck = Math.min(stuck, stuckFromEarlierSessions + killedAttempts());
    }
    state.placement.reconsider(this);
  }

  private int killedAttempts() {
    return (int) attempts.values().stream().filter(attempt -> !attempt.isLive()).count();
  }

  @Override
  public String toString() {
    return "executor " + info.id() + " on " + info.host();
  }
}
