package dev.filbert.scheduler;

import static java.util.Objects.requireNonNull;

import dev.filbert.protocol.AttemptMetrics;
import dev.filbert.protocol.Outcome.ExecutorLost;
import dev.filbert.protocol.Outcome.Failure;
import dev.filbert.protocol.Outcome.FetchFailed;
import dev.filbert.protocol.Outcome.ResultLost;
import dev.filbert.protocol.Outcome.ShuffleNeeded;
import dev.filbert.protocol.Outcome.Threw;
import dev.filbert.protocol.Outcome.TrackerEntryMissing;
import dev.filbert.protocol.ToSubmitter.RollBack;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The failure rules: what runs again, what counts against whom, and when a job gives up. */
final class Recovery {
  private Recovery() {}

  /** An attempt that could still have won has failed. */
  static void failed(Attempt attempt, Failure failure) {
    RunGraph graph = attempt.run.graph;
    if (failure instanceof Threw threw) {
      count(attempt, threw.summary(), threw);
    } else if (failure instanceof ResultLost lost && !attempt.executor.isOrderly()) {
      count(attempt, "its result was lost: " + lost.reason(), null);
    } else if (failure instanceof ExecutorLost lost) {
      count(attempt, attempt.executor + " lost it: " + lost.reason(), null);
    } else if (failure instanceof ShuffleNeeded needed && graph.shuffle(needed.shuffle()) == null) {
      count(attempt, "it reads stage " + needed.shuffle() + ", which was released", null);
    } else {
      mend(attempt, failure);
      attempt.retry();
    }
  }

  /** Counts a failure against a task, and retries it or fails the jobs that need it. */
  private static void count(Attempt attempt, String description, @Nullable Threw cause) {
    Task task = attempt.task;
    task.failedOn = Stream.concat(task.failedOn.stream(), Stream.of(attempt.executor)).toList();
    boolean permanent = cause != null && cause.permanent();
    if (task.failedOn.size() < attempt.run.state.settings.maxTaskFailures() && !permanent) {
      if (cause != null) {
        attempt.run.state.failureLog.retrying(attempt, cause);
      }
      attempt.retry();
      return;
    }
    attempt.withdraw();
    String failed =
        "The task for " + task + " failed" + (permanent ? "" : " " + times(task.failedOn.size()));
    // What was thrown leads, since that is what the user can mend.
    String message =
        cause == null
            ? failed + ": " + description
            : description
                + "\n"
                + failed
                + " with this error"
                + (permanent ? ", which no retry can mend." : ".");
    task.stage.failJobs(message, cause);
  }

  /** Removes the cause of a failure that was not the task's own. */
  private static void mend(Attempt attempt, Failure failure) {
    ScheduledRun run = attempt.run;
    if (failure instanceof FetchFailed fetch) {
      fetchFailed(attempt, fetch);
    } else if (failure instanceof TrackerEntryMissing missing) {
      MapStage shuffle = run.graph.shuffle(missing.shuffle());
      if (shuffle != null && missing.epoch().equals(shuffle.epoch())) {
        shuffle.retire();
      }
    } else if (failure instanceof ShuffleNeeded needed) {
      // Its cached input could not be had, so its stage needs the shuffle behind that cache.
      run.cache.forgetInputsOf(attempt.task);
      if (attempt.stage.required.add(requireNonNull(run.graph.shuffle(needed.shuffle())))) {
        run.state.agenda.replan(run);
      }
    } else if (!attempt.hasStarted() && attempt.task.launches == attempt.number + 1) {
      // It was only ever queued, so user code should not see a gap in the numbers.
      attempt.task.launches--;
    }
  }

  /** Forgets all that an executor held, and ends its attempts. */
  static void executorLost(SchedulerState state, ExecutorSession executor, String reason) {
    String loss = executor + " was lost: " + reason;
    state.failover.forget(executor);
    state.shared.forget(executor);
    for (ScheduledRun run : state.runs.values()) {
      run.planLog.forget(executor);
      run.cache.forget(executor);
      loseOutputs(run, executor, loss);
    }
    state.placement.rehome(executor);
    for (Attempt attempt : List.copyOf(executor.attempts.values())) {
      boolean alone = attempt.isAlone();
      attempt.end(new ExecutorLost(reason), AttemptMetrics.none(executor.info.host()));
      if (attempt.isLive() && executor.isOrderly()) {
        attempt.retry();
      } else if (attempt.isLive()) {
        crashed(attempt, alone, loss);
      }
    }
  }

  private static void crashed(Attempt attempt, boolean alone, String loss) {
    Task task = attempt.task;
    long firstCrash = task.suspectSince.orElse(attempt.run.state.turn.now());
    task.suspectSince = OptionalLong.of(firstCrash);
    // A suspect gets no copy.
    task.dequeue();
    // Without a sign of life since the first crash, the executor may have died in that one too.
    if (alone && (attempt.hasStarted() || attempt.executor.lastHeard > firstCrash)) {
      attempt.withdraw();
      String message =
          "Two executors crashed while running " + task + ", the second with nothing else to run: ";
      task.stage.failJobs(message + loss, null);
    } else if (attempt.hasStarted()) {
      count(attempt, loss, null);
    } else {
      attempt.retry();
    }
  }

  /** Drops the holder's outputs, and holds the run back while further failures gather. */
  private static void fetchFailed(Attempt reader, FetchFailed fetch) {
    SchedulerState state = reader.run.state;
    MapStage shuffle = reader.run.graph.shuffle(fetch.shuffle());
    MapStage.Output output = shuffle == null ? null : shuffle.outputs.get(fetch.mapPartition());
    if (output == null || !output.status().writer().equals(fetch.writer())) {
      return;
    }
    ExecutorSession holder = output.holder();
    Stage stage = reader.stage;
    if (reader.wave == stage.wave) {
      List<ExecutorSession> blamed =
          stage.setback == null ? new ArrayList<>() : stage.setback.blamed();
      blamed.add(holder);
      String name = "map output " + fetch.mapPartition() + " of stage " + fetch.shuffle();
      String failure = name + " could not be fetched from " + holder + ": " + fetch.reason();
      stage.setback = new Stage.Setback(blamed, failure);
    }
    state.agenda.hold(reader.run, state.settings.resubmitDelay());
    for (ScheduledRun run : state.runs.values()) {
      loseOutputs(run, holder, "a fetch from " + holder + " failed");
    }
  }

  private static void loseOutputs(ScheduledRun run, ExecutorSession holder, String reason) {
    run.graph.shuffles().forEach(shuffle -> shuffle.loseOutputs(holder::equals, reason));
  }

  /** Charged late, because an executor's farewell may arrive after the failures that it caused. */
  static void chargeFetchFailures(ScheduledRun run) {
    for (Job job : List.copyOf(run.jobs.values())) {
      for (Stage stage : job.stages) {
        Stage.Setback setback = stage.setback;
        if (setback != null) {
          stage.setback = null;
          stage.wave++;
          String failure = setback.latestFailure();
          if (!setback.blamed().stream().allMatch(ExecutorSession::isOrderly)
              && chargeRound(stage, failure)) {
            run.state.turn.warn("Run " + run.id + " resubmits " + stage + ": " + failure);
          }
        }
      }
    }
  }

  /** Counts a round against a stage. If that was its last, fails its jobs and returns false. */
  static boolean chargeRound(Stage stage, String cause) {
    if (++stage.rounds < stage.run.state.settings.maxStageRounds()) {
      return true;
    }
    String lost = "The input of " + stage + " was lost or changed " + times(stage.rounds);
    stage.failJobs(lost + ": " + cause, null);
    return false;
  }

  /**
   * Discards all that was derived from a shuffle that has come back different, or returns false if
   * that must wait. The session may break after any message, so the submitter hears of jobs first,
   * and then of each shuffle before its inputs.
   */
  static boolean discardDerived(MapStage changed) {
    ScheduledRun run = changed.run;
    RunGraph.Derived derived = run.graph.derivedFrom(changed);
    if (run.resumed && derived.stages().stream().anyMatch(Recovery::awaitsJob)) {
      // That job may hold values, and must be rolled back before the new version is known.
      run.state.agenda.hold(run, Scheduler.TICK);
      return false;
    }
    String reason = changed + " gave different output when it ran again";
    run.state.turn.warn("Run " + run.id + " discards derived work: " + reason + ".");
    for (Job job : List.copyOf(run.jobs.values())) {
      if (derived.stages().contains(job.result)) {
        rollBack(job, reason);
      }
    }
    for (Stage stage : derived.stages()) {
      if (stage instanceof MapStage shuffle) {
        shuffle.discard(reason);
      }
    }
    derived.datasets().forEach(run.cache::discard);
    run.state.agenda.replan(run);
    return true;
  }

  private static boolean awaitsJob(Stage stage) {
    return stage instanceof ResultStage result && result.values == ResultStage.Values.UNKNOWN;
  }

  private static void rollBack(Job job, String reason) {
    if (job.result.missing > 0 && !chargeRound(job.result, reason)) {
      return;
    } else if (job.result.values == ResultStage.Values.SOME) {
      job.run.send(new RollBack(job.id, reason));
      job.end(reason, true);
    } else {
      job.result.abandon(reason, true);
    }
  }

  private static String times(int count) {
    return count == 1 ? "once" : count + " times, most recently";
  }

  /** Logs an exception in full once in a while, and as a counted line in between. */
  static final class FailureLog {
    private static final Duration FULL_EVERY = Duration.ofSeconds(10);
    private static final int REMEMBERED = 256;

    private static final class Repeats {
      long fullAt;
      int count;
    }

    private final Turn turn;

    /** By stack trace hash, least recently seen first. */
    private final Map<Integer, Repeats> seen = new LinkedHashMap<>(16, 0.75f, true);

    FailureLog(Turn turn) {
      this.turn = turn;
    }

    void retrying(Attempt attempt, Threw threw) {
      String where = attempt.task + ", which failed on " + attempt.executor;
      String line = "Run " + attempt.run.id + " retries " + where + ": " + threw.summary();
      Repeats repeats = seen.computeIfAbsent(threw.stackTrace().hashCode(), hash -> new Repeats());
      if (repeats.count == 0 || turn.hasPassed(FULL_EVERY, repeats.fullAt)) {
        repeats.fullAt = turn.now();
        repeats.count = 1;
        turn.warn(Stream.concat(Stream.of(line), threw.stackTrace().lines()).toList());
      } else {
        turn.warn(line + " [repeat " + repeats.count++ + "]");
      }
      if (seen.size() > REMEMBERED) {
        seen.remove(seen.keySet().iterator().next());
      }
    }
  }
}
