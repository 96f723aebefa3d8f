package dev.filbert.protocol;

import dev.filbert.StorageLevel;
import dev.filbert.id.Address;
import dev.filbert.id.AttemptId;
import dev.filbert.id.JobId;
import dev.filbert.id.RunId;
import dev.filbert.id.StageId;
import dev.filbert.transport.Message;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a submitter tells the scheduler. Each session starts afresh: the submitter opens its runs
 * again, each with its whole plan and its persisted datasets, and only then submits every
 * unfinished job with its missing partitions, even if there are none.
 */
public sealed interface FromSubmitter extends Message {
  /** Opens a session; the scheduler answers with a {@link ToSubmitter.ClusterState}. */
  record RegisterSubmitter(Address blockServer) implements FromSubmitter {}

  /**
   * Precedes a run's other messages.
   *
   * @param attempt how many earlier sessions the run was open in
   * @param versions the last {@link ToSubmitter.ShuffleVersion} of each shuffle
   */
  record OpenRun(
      RunId run, int attempt, @Nullable String pool, RunCode code, Map<Integer, Long> versions)
      implements FromSubmitter {}

  record AddPlan(RunId run, List<DatasetPlan> datasets, List<StagePlan> stages)
      implements FromSubmitter {}

  /** Persists a dataset or, without a level, drops its cached partitions. */
  record Persist(RunId run, int dataset, @Nullable StorageLevel level) implements FromSubmitter {}

  /** Frees datasets and stages that no job needs and that the program can no longer reach. */
  record Release(RunId run, List<Integer> datasets, List<Integer> stages)
      implements FromSubmitter {}

  /**
   * Starts a job.
   *
   * @param partitions the result stage's partitions to compute, in the order to start them
   * @param allowed how many of those, from the first, may start: see {@link Allow}
   */
  record SubmitJob(JobId job, int stage, int[] partitions, int allowed) implements FromSubmitter {}

  /** Raises the number of a job's partitions that may start. Streams pace their job with it. */
  record Allow(JobId job, int allowed) implements FromSubmitter {}

  /**
   * Answers a {@link ToSubmitter.Deliver}: the submitter holds it, unless {@code lost} says why
   * not.
   */
  record Confirm(AttemptId attempt, @Nullable String lost) implements FromSubmitter {}

  /** Answers a {@link ToSubmitter.Exposed}. */
  record Witnessed(AttemptId attempt) implements FromSubmitter {}

  /** An executor crashed under this task in an earlier session. It follows the task's plan. */
  record Suspect(StageId stage, int partition) implements FromSubmitter {}

  /**
   * The job has ended, whether it succeeded, failed at the submitter or was cancelled. The
   * scheduler keeps a job, even a fully confirmed one, until this or its own {@link
   * ToSubmitter.JobFailed}.
   */
  record EndJob(JobId job, String reason, boolean interrupt) implements FromSubmitter {}

  /** Kills one attempt, named by its id as text. */
  record KillAttempt(long request, RunId run, String attempt, String reason, boolean interrupt)
      implements FromSubmitter {}

  record KillStageAttempts(long request, StageId stage, String reason, boolean interrupt)
      implements FromSubmitter {}

  record CancelStage(long request, StageId stage, String reason, boolean interrupt)
      implements FromSubmitter {}

  /**
   * Asks for a shared dataset's version, before the dataset enters the plan. It is answered by a
   * {@link ToSubmitter.SharedFound}, which any {@link ToSubmitter.BuildShared} precedes.
   *
   * @param reconnected whether the submitter has had an earlier session
   */
  record FindShared(
      RunId run, int dataset, String name, String fingerprint, long millis, boolean reconnected)
      implements FromSubmitter {}

  /** Answers a {@link ToSubmitter.BuildShared}, with the digests that it got or with a failure. */
  record BuiltShared(
      RunId run, int dataset, @Nullable SharedVersion version, @Nullable String failure)
      implements FromSubmitter {}

  /** Asks for the {@link ToSubmitter.SharedList} of all names, or of one that it drops. */
  record ListShared(long request, @Nullable String dropping) implements FromSubmitter {}

  record CloseRun(RunId run) implements FromSubmitter {}
}
