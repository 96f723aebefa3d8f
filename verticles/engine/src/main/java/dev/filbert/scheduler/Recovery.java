package dev.filbert.scheduler;

import static java.util.Objects.requireNonNull;

import dev.filbert.id.AttemptId;
import dev.filbert.protocol.AttemptMetrics;
import dev.filbert.protocol.Outcome.ExecutorLost;
import dev.filbert.protocol.Outcome.Failure;
import dev.filbert.protocol.Outcome.FetchFailed;
import dev.filbert.protocol.Outcome.ResultLost;
import dev.filbert.protocol.Outcome.ShuffleNeeded;
import dev.filbert.protocol.Outcome.Threw;
import dev.filbert.protocol.Outcome.TrackerEntryMissing;
import dev.filbert.protocol.ToExecutor.CheckOutputs;
import dev.filbert.protocol.ToSubmitter.RollBack;
import dev.filbert.protocol.ToSubmitter.Suspected;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The failure rules: what runs again, what counts against whom, and when a job gives up. */
final class Recovery {
  /** The pause before a retry doubles this often at most. */
  private static final int MAX_DOUBLINGS = 4;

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
    SchedulerState state = attempt.run.state;
    var miss = new Task.Miss(attempt.executor, attempt.executor.successes, description);
    task.failures = Stream.concat(task.failures.stream(), Stream.of(miss)).toList();
    state.rests.failedOn(attempt.executor);
    boolean permanent = cause != null && cause.permanent();
    if (task.failures.size() < state.settings.maxTaskFailures() && !permanent) {
      task.pausedUntil = OptionalLong.of(state.turn.now() + pauseNanos(attempt));
      if (cause != null) {
        state.failureLog.retrying(attempt, cause);
      }
      attempt.retry();
      return;
    }
    attempt.withdraw();
    String failed =
        "The task for " + task + " failed" + (permanent ? "" : " " + times(task.failures.size()));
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

  /** Grows, so that a short outage passes, and varies by a quarter, so that retries spread out. */
  private static long pauseNanos(Attempt failed) {
    int doublings = Math.min(failed.task.failures.size() - 1, MAX_DOUBLINGS);
    long pause = failed.run.state.settings.retryDelay().toNanos() << doublings;
    double jitter = RunGraph.mix(failed.id.term(), failed.id.serial()) / (double) Long.MAX_VALUE;
    return pause + (long) (pause * jitter / 4);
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
    }
    loseOutputs(state, executor, writer -> true, loss);
    state.placement.rehome(executor);
    while (!executor.attempts.isEmpty()) {
      Attempt attempt = executor.attempts.values().iterator().next();
      boolean alone = attempt.isAlone();
      attempt.end(new ExecutorLost(reason), AttemptMetrics.none(executor.info.host()));
      if (attempt.isLive() && (executor.isOrderly() || attempt.phase == Attempt.Phase.HELD)) {
        attempt.retry();
      } else if (attempt.isLive()) {
        crashed(attempt, alone, loss);
      }
    }
  }

  private static void crashed(Attempt attempt, boolean alone, String loss) {
    Task task = attempt.task;
    task.stage.suspects.put(task.partition, attempt.run.state.turn.number());
    // A suspect gets no copy.
    task.dequeue();
    attempt.run.send(new Suspected(attempt.run.id, task.stage.plan.id(), task.partition));
    if (alone) {
      attempt.withdraw();
      task.stage.failJobs(verdict(task, loss), null);
    } else if (attempt.hasStarted()) {
      count(attempt, loss, null);
    } else {
      attempt.retry();
    }
  }

  static String verdict(Task task, String loss) {
    return "Two executors crashed while running "
        + task
        + ", the second with nothing else to run: "
        + loss;
  }

  /**
   * The submitter remembers a crash that an earlier leader saw, or died in. It precedes every turn.
   */
  static void inheritSuspicion(Stage stage, int partition) {
    stage.suspects.putIfAbsent(partition, 0L);
    for (Task task : stage.tasks) {
      if (task.partition == partition && task.ticket != null) {
        task.dequeue();
        stage.submit(task);
      }
    }
  }

  /** Drops what cannot be read, and holds the run back while further failures gather. */
  private static void fetchFailed(Attempt reader, FetchFailed fetch) {
    SchedulerState state = reader.run.state;
    MapStage shuffle = reader.run.graph.shuffle(fetch.shuffle());
    MapStage.Output output = shuffle == null ? null : shuffle.outputs.get(fetch.mapPartition());
    if (output == null || !output.status().writer().equals(fetch.writer())) {
      return;
    }
    ExecutorSession holder = output.holder();
    Stage stage = reader.stage;
    if (stage.setback == null && !fetch.unreachable()) {
      // Whatever deleted one file may have deleted many, and each would cost a round to find.
      state.executors.values().forEach(executor -> executor.send(new CheckOutputs()));
    }
    if (reader.wave == stage.wave) {
      List<ExecutorSession> blamed =
          stage.setback == null ? new ArrayList<>() : stage.setback.blamed();
      blamed.add(holder);
      String name = "map output " + fetch.mapPartition() + " of stage " + fetch.shuffle();
      String failure = name + " could not be fetched from " + holder + ": " + fetch.reason();
      stage.setback = new Stage.Setback(blamed, failure);
    }
    state.agenda.hold(reader.run, state.settings.resubmitDelay());
    String reason = "a fetch from " + holder + " failed";
    loseOutputs(state, holder, it -> fetch.unreachable() || it.equals(fetch.writer()), reason);
    // Damage shows only when it is read, so the last round must not depend on any old output.
    if (!fetch.unreachable()
        && stage.rounds > 0
        && stage.rounds + 2 >= state.settings.maxStageRounds()) {
      stage.parents().forEach(parent -> parent.loseOutputs(any -> true, "others were damaged"));
    }
  }

  static void loseOutputs(
      SchedulerState state, ExecutorSession holder, Predicate<AttemptId> writers, String reason) {
    Predicate<MapStage.Output> lost =
        output -> output.holder() == holder && writers.test(output.status().writer());
    for (ScheduledRun run : state.runs.values()) {
      run.graph.shuffles().forEach(shuffle -> shuffle.loseOutputs(lost, reason));
    }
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

    /** By the hash of the class and frames, least recently seen first. */
    private final Map<Integer, Repeats> seen = new LinkedHashMap<>(16, 0.75f, true);

    FailureLog(Turn turn) {
      this.turn = turn;
    }

    void retrying(Attempt attempt, Threw threw) {
      String where = attempt.task + ", which failed on " + attempt.executor;
      String line = "Run " + attempt.run.id + " retries " + where + ": " + threw.summary();
      if (attempt.executor.diskFault != null) {
        // Its stack would say nothing about a full disk.
        turn.warn(line);
        return;
      }
      // The messages are left out, since they often quote the element.
      List<String> frames =
          threw.stackTrace().lines().filter(at -> at.startsWith("\tat ")).toList();
      int kind = Objects.hash(threw.className(), frames);
      Repeats repeats = seen.computeIfAbsent(kind, hash -> new Repeats());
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
