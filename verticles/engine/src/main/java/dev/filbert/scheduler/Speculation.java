package dev.filbert.scheduler;

import dev.filbert.scheduler.SchedulerSettings.SpeculationPolicy;

/** Gives a straggler one copy on another executor. */
final class Speculation {
  private final SpeculationPolicy policy;
  private final Turn turn;
  private final Executors executors;
  private final Placement placement;

  Speculation(SpeculationPolicy policy, Turn turn, Executors executors, Placement placement) {
    this.policy = policy;
    this.turn = turn;
    this.executors = executors;
    this.placement = placement;
  }

  void tick() {
    if (!policy.enabled()) {
      return;
    }
    for (ExecutorSession executor : executors.all()) {
      for (Attempt attempt : executor.attempts.values()) {
        if (mayCopy(attempt) && isSlow(attempt)) {
          attempt.task.speculated = true;
          placement.enqueue(attempt.task);
        }
      }
    }
  }

  private static boolean mayCopy(Attempt attempt) {
    Task task = attempt.task;
    return attempt.hasStarted()
        && attempt.killReason == null
        && task.stage.queue != null
        && task.attempts.size() == 1
        && !task.speculated
        && !task.isSuspect();
  }

  private boolean isSlow(Attempt attempt) {
    Stage stage = attempt.task.stage;
    return stage.tasks.length - stage.missing >= policy.quantile() * stage.tasks.length
        && stage.pace.hasMedian()
        && turn.hasPassed(policy.minRunTime(), attempt.startedAt)
        && turn.now() - attempt.startedAt >= policy.multiplier() * stage.pace.median();
  }
}
