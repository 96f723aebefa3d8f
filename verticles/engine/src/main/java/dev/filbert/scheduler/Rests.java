package dev.filbert.scheduler;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps work from executors that are only half broken. One with a disk fault rests until its own
 * probe succeeds. One that fails tasks which others can run is probed with a task now and then.
 */
final class Rests {
  static final Duration TRIAL_EVERY = Duration.ofSeconds(10);

  /** One such task may have been unlucky. */
  private static final int STRIKES = 2;

  /** What speaks against an executor since its last success. */
  private static final class Doubt {
    int strikes;
    long since;
    String failure = "";
  }

  private final SchedulerState state;
  private final Map<ExecutorSession, Doubt> doubts = new LinkedHashMap<>();

  Rests(SchedulerState state) {
    this.state = state;
  }

  void diskChecked(ExecutorSession executor, @Nullable String fault) {
    executor.diskFault = fault;
    // What failed on a bad disk says nothing about the executor once that is mended.
    doubts.put(executor, new Doubt());
  }

  /** Clears the winner's executor, and blames those on which the same task has failed. */
  void succeeded(Attempt winner) {
    for (Task.Miss miss : winner.task.failures) {
      if (!miss.executor().isGone() && miss.executor().successes == miss.successesThen()) {
        Doubt doubt = doubts.computeIfAbsent(miss.executor(), executor -> new Doubt());
        doubt.strikes++;
        doubt.since = state.turn.now();
        doubt.failure = miss.description();
      }
    }
    winner.executor.successes++;
    Doubt doubt = doubts.get(winner.executor);
    if (doubt != null) {
      doubt.strikes = 0;
    }
  }

  /** Puts off the executor's next trial. */
  void failedOn(ExecutorSession executor) {
    Doubt doubt = doubts.get(executor);
    if (doubt != null) {
      doubt.since = state.turn.now();
    }
  }

  /** Whether a resting executor is to get one task, which shows whether it has recovered. */
  boolean isDueForTrial(ExecutorSession executor) {
    Doubt doubt = doubts.get(executor);
    return doubt != null
        && executor.hasCores()
        && executor.diskFault == null
        && executor.load() == 0
        && state.turn.hasPassed(TRIAL_EVERY, doubt.since);
  }

  /** Rests the doubtful but for a last usable one, and tells whether that changed anything. */
  boolean review() {
    if (doubts.isEmpty()) {
      return false;
    }
    doubts.keySet().removeIf(ExecutorSession::isGone);
    ExecutorSession fittest = fittest();
    boolean changed = false;
    for (ExecutorSession executor : doubts.keySet()) {
      changed |= rest(executor, executor == fittest ? null : complaint(executor));
    }
    doubts.entrySet().removeIf(it -> it.getValue().strikes == 0 && it.getKey().diskFault == null);
    return changed;
  }

  private @Nullable ExecutorSession fittest() {
    ExecutorSession fittest = null;
    for (ExecutorSession executor : state.executors.values()) {
      if (executor.hasCores() && complaint(executor) == null) {
        return executor;
      } else if (executor.hasCores()
          && (fittest == null || (fittest.diskFault != null && executor.diskFault == null))) {
        fittest = executor;
      }
    }
    return fittest;
  }

  private @Nullable String complaint(ExecutorSession executor) {
    Doubt doubt = doubts.get(executor);
    return executor.diskFault != null || doubt == null || doubt.strikes < STRIKES
        ? executor.diskFault
        : "Tasks fail on it and then succeed elsewhere: " + doubt.failure;
  }

  private boolean rest(ExecutorSession executor, @Nullable String reason) {
    String before = executor.resting;
    executor.resting = reason;
    state.placement.reconsider(executor);
    if (before == null && reason != null) {
      state.turn.warn("Resting " + executor + ". " + reason);
      state.placement.rehome(executor);
    } else if (before != null && reason == null) {
      String why = complaint(executor) == null ? "it has recovered" : "no better one is left";
      state.turn.warn("Using " + executor + " again: " + why);
    }
    return !Objects.equals(before, reason);
  }
}
