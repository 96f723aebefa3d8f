package dev.filbert.scheduler;

import static java.util.Objects.requireNonNull;

import dev.filbert.id.AttemptId;
import dev.filbert.protocol.AttemptMetrics;
import dev.filbert.protocol.Outcome.Killed;
import dev.filbert.protocol.ToExecutor.Launch;
import dev.filbert.protocol.ToExecutor.StageInputs;
import dev.filbert.protocol.ToSubmitter.Exposed;
import dev.filbert.protocol.ToSubmitter.JobFailed;
import dev.filbert.protocol.ToSubmitter.Unexposed;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Sends attempts to their executors. One that could take this scheduler with it, by crashing their
 * common process, is held until its submitter knows of it and so can tell the next leader.
 */
final class Launches {
  /** By then the notice has left this process, and a stalled submitter must not hold cores. */
  static final Duration PATIENCE = Duration.ofMillis(500);

  private final SchedulerState state;

  /** Oldest first. */
  private final Map<AttemptId, Attempt> held = new LinkedHashMap<>();

  Launches(SchedulerState state) {
    this.state = state;
  }

  void start(Attempt attempt) {
    if (!attempt.executor.peer.node().equals(state.node)
        || attempt.run.isSubmittedFrom(state.node)) {
      send(attempt);
      return;
    }
    attempt.phase = Attempt.Phase.HELD;
    attempt.exposed = true;
    held.put(attempt.id, attempt);
    List<JobFailed> verdicts = attempt.isAlone() ? verdicts(attempt) : List.of();
    attempt.run.send(
        new Exposed(
            attempt.run.id,
            attempt.stage.plan.id(),
            attempt.task.partition,
            attempt.id,
            attempt.executor.info.id(),
            verdicts));
  }

  void release(AttemptId id) {
    Attempt attempt = held.remove(id);
    if (attempt != null && attempt.stage.queue != null && !attempt.executor.isOrderly()) {
      send(attempt);
    } else if (attempt != null) {
      Killed late = new Killed("its stage or executor has stopped");
      attempt.end(late, AttemptMetrics.none(attempt.executor.info.host()));
      Recovery.failed(attempt, late);
    }
  }

  void tick() {
    for (Attempt attempt : List.copyOf(held.values())) {
      if (state.turn.hasPassed(PATIENCE, attempt.since)) {
        release(attempt.id);
      }
    }
  }

  /** No crash from now on is this attempt's doing. */
  void acquit(Attempt attempt) {
    if (attempt.exposed) {
      attempt.exposed = false;
      held.remove(attempt.id);
      attempt.run.send(new Unexposed(attempt.run.id, attempt.id));
    }
  }

  private static List<JobFailed> verdicts(Attempt suspect) {
    String message =
        Recovery.verdict(suspect.task, suspect.executor + " was lost with the scheduler");
    return suspect.stage.jobs.stream()
        .map(job -> new JobFailed(job.id, message, null, false))
        .toList();
  }

  private static void send(Attempt attempt) {
    Stage stage = attempt.stage;
    attempt.phase = Attempt.Phase.LAUNCHED;
    stage.run.planLog.update(attempt.executor);
    StageInputs inputs = requireNonNull(stage.queue).inputs;
    attempt.executor.send(
        new Launch(attempt.id, stage.id, attempt.task.partition, attempt.number, inputs));
  }
}
