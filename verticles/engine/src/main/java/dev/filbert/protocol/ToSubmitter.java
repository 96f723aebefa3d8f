package dev.filbert.protocol;

import dev.filbert.id.AttemptId;
import dev.filbert.id.ExecutorId;
import dev.filbert.id.JobId;
import dev.filbert.id.RunId;
import dev.filbert.id.StageId;
import dev.filbert.log.LogLine;
import dev.filbert.storage.Blob;
import dev.filbert.transport.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the scheduler tells a submitter. */
public sealed interface ToSubmitter extends Message {
  /** Sent on registration, when executors come or go, and every heartbeat interval. */
  record ClusterState(List<ExecutorState> executors, List<PoolState> pools)
      implements ToSubmitter {}

  /**
   * An executor as the scheduler sees it.
   *
   * @param resting why it gets no work for now
   * @param diskFault why it cannot use its scratch folder, also if it is the last and so works on
   */
  record ExecutorState(
      ExecutorInfo info,
      int running,
      int stuckCores,
      boolean draining,
      @Nullable String resting,
      @Nullable String diskFault,
      ExecutorMetrics metrics) {}

  record PoolState(String name, int weight, int minShare, int running, int waiting) {}

  /** Answers a kill or cancellation: whether it found something to act on. */
  record Answer(long request, boolean found) implements ToSubmitter {}

  /**
   * Hands over what the submitter must hold before the task succeeds: a result task's value, and
   * any updates. A map task without updates needs none. It follows the attempt's {@link
   * AttemptEnded}, unless an executor brought the output from an earlier session. It is always
   * answered by a {@link FromSubmitter.Confirm}.
   *
   * @param job the earliest job that needs the stage, or -1 if none does
   */
  record Deliver(
      AttemptId attempt,
      int job,
      StageId stage,
      int partition,
      @Nullable Blob value,
      List<Update> updates)
      implements ToSubmitter {}

  /**
   * A shuffle's content now has this version or, if it is null, was discarded. It precedes every
   * result that is built on it.
   */
  record ShuffleVersion(StageId shuffle, @Nullable Long version) implements ToSubmitter {}

  /**
   * A shuffle under this job has changed, so every value delivered so far is void. The scheduler
   * has forgotten the job; the submitter submits it again, with all of its partitions, or fails it.
   * This precedes the new {@link ShuffleVersion}.
   */
  record RollBack(JobId job, String reason) implements ToSubmitter {}

  /** The scheduler has ended the job. */
  record JobFailed(JobId job, String message, Outcome.@Nullable Threw cause, boolean cancelled)
      implements ToSubmitter {}

  /** The cluster holds all of this version, and keeps it for the run; or else a refusal. */
  record SharedFound(
      RunId run, int dataset, @Nullable SharedVersion version, @Nullable String refusal)
      implements ToSubmitter {}

  /** It is this run's turn to compute what a damaged version is missing or, without one, all. */
  record BuildShared(RunId run, int dataset, @Nullable SharedVersion damaged, int[] missing)
      implements ToSubmitter {}

  record SharedList(long request, List<SharedEntry> entries) implements ToSubmitter {}

  record SharedEntry(SharedVersion version, int missing, long usedMillis) {}

  /** What watchers, and a run's witness, are told. */
  sealed interface Notice extends ToSubmitter {}

  record ExecutorAdded(ExecutorInfo executor) implements Notice {}

  record ExecutorRemoved(ExecutorInfo executor, String reason) implements Notice {}

  /** A notice about one run. */
  sealed interface RunNotice extends Notice {
    RunId run();
  }

  /** The stages that a job runs, and the finished ones that those read. */
  record JobPlanned(RunId run, int job, List<PlannedStage> stages) implements RunNotice {}

  /** A stage of a job; it is {@code skipped} if its output exists already. */
  record PlannedStage(
      int stage, String callSite, int tasks, List<Integer> parents, boolean skipped) {}

  /** Why a job cannot go on or, without a reason, that it does again. */
  record JobWaiting(RunId run, int job, @Nullable String reason) implements RunNotice {}

  /**
   * A stage starts or, after a loss, starts again. Each is followed by a {@link StageCompleted}.
   *
   * @param missing the partitions that will run, of {@code tasks} in all
   */
  record StageSubmitted(RunId run, int job, int stage, String callSite, int tasks, int[] missing)
      implements RunNotice {}

  /** A stage has finished or, with a {@code failure}, has stopped. */
  record StageCompleted(RunId run, int stage, @Nullable String failure) implements RunNotice {}

  /** Each is followed by an {@link AttemptEnded}, unless the session or the run ends first. */
  record AttemptStarted(
      RunId run,
      int stage,
      int partition,
      AttemptId attempt,
      int number,
      ExecutorId executor,
      boolean speculative)
      implements RunNotice {}

  record AttemptEnded(
      RunId run,
      int stage,
      int partition,
      AttemptId attempt,
      Outcome.@Nullable Failure failure,
      AttemptMetrics metrics)
      implements RunNotice {}

  record AttemptLogged(RunId run, List<LogLine> lines) implements RunNotice {}

  /** What heartbeats last said about a running attempt. */
  record AttemptProgressed(RunId run, int stage, FromExecutor.AttemptProgress progress)
      implements RunNotice {}

  /** An executor has crashed under this task. The submitter keeps that for the next leader. */
  record Suspected(RunId run, int stage, int partition) implements RunNotice {}

  /**
   * An attempt is about to run in the scheduler's own process, so only the submitter could tell of
   * a crash. It answers with a {@link FromSubmitter.Witnessed}.
   *
   * @param verdicts what follows from a crash, if the task is a suspect already
   */
  record Exposed(
      RunId run,
      int stage,
      int partition,
      AttemptId attempt,
      ExecutorId executor,
      List<JobFailed> verdicts)
      implements RunNotice {}

  /** An {@link Exposed} attempt has ended, or no longer counts. */
  record Unexposed(RunId run, AttemptId attempt) implements RunNotice {}

  /** A task that had finished runs again, because its output or result was lost. */
  record TaskResubmitted(RunId run, int stage, int partition, String reason) implements RunNotice {}
}
