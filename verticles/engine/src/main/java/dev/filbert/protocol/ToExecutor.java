package dev.filbert.protocol;

import dev.filbert.StorageLevel;
import dev.filbert.id.Address;
import dev.filbert.id.AttemptId;
import dev.filbert.id.Epoch;
import dev.filbert.id.RunId;
import dev.filbert.id.StageId;
import dev.filbert.storage.CachedPartition;
import dev.filbert.transport.Message;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the scheduler tells an executor. */
public sealed interface ToExecutor extends Message {
  /** Accepts a registration, with the settings that hold throughout the cluster. */
  record Registered(long frameSize, long heartbeatMillis) implements ToExecutor {}

  /** Asks for a heartbeat now. */
  record Ping() implements ToExecutor {}

  /** Precedes, in each session, the first plan or launch of a run. */
  record PrepareRun(RunId run, RunCode code) implements ToExecutor {}

  /** Precedes a launch, with all of the run's plan that this session has not carried yet. */
  record ExtendPlan(RunId run, List<DatasetPlan> datasets, List<StagePlan> stages)
      implements ToExecutor {}

  /**
   * Starts an attempt, or queues it behind the executor's others while every core is busy.
   *
   * @param number how many attempts at this task came before
   */
  record Launch(AttemptId attempt, StageId stage, int partition, int number, StageInputs inputs)
      implements ToExecutor {}

  /**
   * What the attempts of a stage read.
   *
   * @param epochs by shuffle; one that only a fully cached dataset reads may be absent
   * @param persisted the stage's persisted datasets
   * @param basis stands for the versions of all shuffles that the stage's datasets read
   */
  record StageInputs(
      Map<Integer, Epoch> epochs, Map<Integer, PersistedDataset> persisted, long basis) {}

  /** How a dataset is persisted, and the basis of its {@link CachedPartition}s. */
  record PersistedDataset(StorageLevel level, long basis) {}

  /** Answers a {@link FromExecutor.WantCached}. Without a holder, the attempt has the claim. */
  record CacheAnswer(AttemptId attempt, @Nullable Address holder) implements ToExecutor {}

  record Kill(AttemptId attempt, String reason, boolean interrupt) implements ToExecutor {}

  /**
   * Takes back a launch that still waits for a core, which then ends as killed. An attempt that has
   * its thread goes on, so that no user code runs twice for the sake of balance.
   */
  record Recall(AttemptId attempt) implements ToExecutor {}

  /** Frees what an attempt that does not count left behind: its map output or stored result. */
  record DropOutput(RunId run, AttemptId attempt) implements ToExecutor {}

  /** Has the executor see whether the files of its map outputs are still there. */
  record CheckOutputs() implements ToExecutor {}

  /** Frees a dataset's cached partitions. */
  record DropCached(RunId run, int dataset) implements ToExecutor {}

  /** Frees datasets and stages, with their cached partitions, broadcast values and map outputs. */
  record DropPlan(RunId run, List<Integer> datasets, List<Integer> stages) implements ToExecutor {}

  /** All listed versions, which the executor only keeps for the next leader. */
  record SharedNames(List<SharedVersion> versions) implements ToExecutor {}

  record DropShared(CachedPartition partition) implements ToExecutor {}

  /** Frees all that the executor holds for a run. */
  record DropRun(RunId run) implements ToExecutor {}
}
