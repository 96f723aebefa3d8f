package dev.filbert.scheduler;

import static java.util.Objects.requireNonNull;

import dev.filbert.id.AttemptId;
import dev.filbert.protocol.AttemptMetrics;
import dev.filbert.protocol.FromExecutor;
import dev.filbert.protocol.FromExecutor.AttemptProgress;
import dev.filbert.protocol.FromExecutor.CacheChanged;
import dev.filbert.protocol.FromExecutor.Ended;
import dev.filbert.protocol.FromExecutor.ReleaseClaim;
import dev.filbert.protocol.FromExecutor.Running;
import dev.filbert.protocol.FromExecutor.WantCached;
import dev.filbert.protocol.Outcome;
import dev.filbert.protocol.Outcome.Failure;
import dev.filbert.protocol.Outcome.Killed;
import dev.filbert.protocol.Outcome.MapOutput;
import dev.filbert.protocol.Outcome.ResultLost;
import dev.filbert.protocol.Outcome.ResultValue;
import dev.filbert.protocol.ToSubmitter.AttemptLogged;
import dev.filbert.protocol.ToSubmitter.AttemptProgressed;
import dev.filbert.protocol.ToSubmitter.AttemptStarted;
import dev.filbert.protocol.ToSubmitter.Deliver;
import dev.filbert.protocol.Update;
import dev.filbert.scheduler.Turn.Effect;
import dev.filbert.scheduler.Turn.Event;
import dev.filbert.storage.Blob;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Judges what executors, submitters and the tracker report: what has won, and what has failed. */
final class Reports {
  private Reports() {}

  /** A report about an attempt that has ended, or a run that has closed, does nothing. */
  static void handle(SchedulerState state, ExecutorSession executor, FromExecutor report) {
    if (report instanceof Running running) {
      Attempt attempt = executor.attempts.get(running.attempt());
      if (attempt != null && !attempt.hasStarted()) {
        started(attempt);
      }
    } else if (report instanceof Ended ended) {
      Attempt attempt = executor.attempts.get(ended.attempt());
      if (attempt != null) {
        ended(attempt, ended.outcome(), ended.metrics());
        state.placement.justFreed = executor;
      }
    } else if (report instanceof WantCached want) {
      Attempt attempt = executor.attempts.get(want.attempt());
      if (attempt != null && want.partition().isShared()) {
        state.shared.want(attempt, want.partition(), want.unreadable());
      } else if (attempt != null) {
        attempt.run.cache.want(attempt, want.partition(), want.unreadable());
      }
    } else if (report instanceof ReleaseClaim release) {
      Attempt attempt = executor.attempts.get(release.attempt());
      if (attempt != null) {
        attempt.run.cache.release(attempt, release.partition());
      }
    } else if (report instanceof CacheChanged change) {
      ScheduledRun run = state.runs.get(change.partition().run());
      if (change.partition().isShared()) {
        state.shared.changed(executor, change.partition(), change.held());
      } else if (run != null) {
        run.cache.changed(executor, change.partition(), change.held());
      }
    } else if (report instanceof FromExecutor.DiskChecked disk) {
      state.rests.diskChecked(executor, disk.fault());
    } else if (report instanceof FromExecutor.OutputsLost lost) {
      Set<AttemptId> writers = new HashSet<>(lost.writers());
      Recovery.loseOutputs(state, executor, writers::contains, executor + " has lost its file");
    } else if (report instanceof FromExecutor.Logged logged) {
      ScheduledRun run = state.runs.get(logged.run());
      if (run != null) {
        run.send(new AttemptLogged(run.id, logged.lines()));
      }
    } else {
      throw new IllegalArgumentException("Unknown report: " + report.getClass());
    }
  }

  private static void started(Attempt attempt) {
    attempt.phase = Attempt.Phase.STARTED;
    attempt.since = attempt.run.state.turn.now();
    attempt.run.send(
        new AttemptStarted(
            attempt.run.id,
            attempt.stage.plan.id(),
            attempt.task.partition,
            attempt.id,
            attempt.number,
            attempt.executor.info.id(),
            attempt.speculative));
  }

  static void progressed(ExecutorSession executor, List<AttemptProgress> running) {
    for (AttemptProgress progress : running) {
      Attempt attempt = executor.attempts.get(progress.attempt());
      if (attempt != null && attempt.hasStarted()) {
        attempt.run.send(new AttemptProgressed(attempt.run.id, attempt.stage.plan.id(), progress));
      }
    }
  }

  private static void ended(Attempt attempt, Outcome outcome, AttemptMetrics metrics) {
    if (outcome instanceof Failure failure) {
      attempt.end(failure, metrics);
      if (attempt.isLive()) {
        Recovery.failed(attempt, failure);
      }
    } else if (attempt.fate instanceof Killed killed) {
      attempt.end(killed, metrics);
      attempt.reject(outcome);
    } else if (attempt.task.hasProduct()) {
      attempt.end(new Killed("another attempt came first"), metrics);
      attempt.reject(outcome);
    } else {
      attempt.end(null, metrics);
      attempt.stage.pace.observe(metrics.runNanos());
      if (attempt.run.state.settings.speculation().enabled()) {
        attempt.stage.pace.sample(metrics.runNanos(), attempt.stage.tasks.size());
      }
      produced(attempt, outcome);
    }
  }

  /** Accepts what an attempt produced, once the submitter holds its part of that. */
  static void produced(Attempt attempt, Outcome product) {
    attempt.fate = product;
    if (product instanceof ResultValue result) {
      ((ResultStage) attempt.stage).values = ResultStage.Values.SOME;
      deliver(attempt, result.value(), result.updates());
    } else if (product instanceof MapOutput output && !output.updates().isEmpty()) {
      deliver(attempt, null, output.updates());
    } else {
      attempt.stage.accept(attempt);
    }
  }

  private static void deliver(Attempt attempt, @Nullable Blob value, List<Update> updates) {
    Stage stage = attempt.stage;
    attempt.task.dequeue();
    attempt.run.state.unconfirmed.put(attempt.id, attempt);
    int job = stage.jobs.isEmpty() ? -1 : stage.jobs.get(0).id.number();
    attempt.run.send(
        new Deliver(attempt.id, job, stage.id, attempt.task.partition, value, updates));
  }

  static void confirmed(Attempt attempt, @Nullable String lost) {
    if (lost != null) {
      attempt.reject(requireNonNull(attempt.fate));
      Recovery.failed(attempt, new ResultLost(lost));
    } else if (attempt.stage instanceof MapStage && attempt.executor.isGone()) {
      attempt.retry();
    } else {
      attempt.stage.accept(attempt);
    }
  }

  /** An entry that nobody waits for any more, or that may be half written, is removed. */
  static void published(SchedulerState state, Event.Published write) {
    ScheduledRun run = state.runs.get(write.shuffle().run());
    MapStage shuffle = run == null ? null : run.graph.shuffle(write.shuffle().number());
    if (shuffle == null || !write.epoch().equals(shuffle.epoch())) {
      state.turn.add(new Effect.Unpublish(write.shuffle(), write.epoch()));
    } else if (write.failure() != null) {
      state.turn.add(new Effect.Unpublish(write.shuffle(), write.epoch()));
      shuffle.publishFailed(write.failure());
    } else {
      shuffle.published(write.epoch());
    }
  }
}
