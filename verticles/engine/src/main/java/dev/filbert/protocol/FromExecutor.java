package dev.filbert.protocol;

import dev.filbert.id.Address;
import dev.filbert.id.AttemptId;
import dev.filbert.id.RunId;
import dev.filbert.id.StageId;
import dev.filbert.log.LogLine;
import dev.filbert.shuffle.MapStatus;
import dev.filbert.storage.CachedPartition;
import dev.filbert.transport.Message;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What an executor tells the scheduler. */
public sealed interface FromExecutor extends Message {
  /**
   * Opens a session. The executor has killed the attempts of earlier sessions and forgotten their
   * plans, but keeps their runs' data until it is told to drop it.
   *
   * @param shared the last {@link ToExecutor.SharedNames} that it was sent
   */
  record RegisterExecutor(
      ExecutorInfo executor,
      List<RunId> runs,
      List<HeldOutput> outputs,
      List<CachedPartition> cached,
      List<SharedVersion> shared)
      implements FromExecutor {
    public RegisterExecutor(
        ExecutorInfo executor,
        List<RunId> runs,
        List<HeldOutput> outputs,
        List<CachedPartition> cached) {
      this(executor, runs, outputs, cached, List.of());
    }
  }

  /**
   * A map output that an executor still has.
   *
   * @param basis that of the launch that made it
   * @param updates those that its attempt reported, which may never have reached the submitter
   */
  record HeldOutput(
      StageId stage, int partition, long basis, MapStatus status, List<Update> updates) {}

  /** The attempt has a thread. One that is killed while it waits for a core never sends this. */
  record Running(AttemptId attempt) implements FromExecutor {}

  /** The one terminal report of a launch. */
  record Ended(AttemptId attempt, Outcome outcome, AttemptMetrics metrics)
      implements FromExecutor {}

  /**
   * Asks for a persisted partition that the executor lacks, or else for the claim to compute it.
   *
   * @param unreadable the holder of an earlier answer, which did not have it
   */
  record WantCached(AttemptId attempt, CachedPartition partition, @Nullable Address unreadable)
      implements FromExecutor {}

  /** The partition is now cached, as a {@link CacheChanged} has said, or will not be. */
  record ReleaseClaim(AttemptId attempt, CachedPartition partition) implements FromExecutor {}

  record CacheChanged(CachedPartition partition, boolean held) implements FromExecutor {}

  /**
   * Sent every heartbeat interval.
   *
   * @param stuckCores cores held by attempts, of any session, that ignore their kill
   */
  record Heartbeat(List<AttemptProgress> running, int stuckCores, ExecutorMetrics metrics)
      implements FromExecutor {}

  /**
   * A running attempt, with what it has added to numeric accumulators so far, by name.
   *
   * @param ignoredKill why it was killed, if it is stuck
   */
  record AttemptProgress(
      AttemptId attempt,
      long recordsRead,
      Map<String, Number> accumulators,
      @Nullable String ignoredKill) {}

  /** What an attempt has logged. All that its own thread logs precedes its {@link Ended}. */
  record Logged(RunId run, List<LogLine> lines) implements FromExecutor {}

  /** Why the scratch folder cannot be written or, without a fault, that it can again. */
  record DiskChecked(@Nullable String fault) implements FromExecutor {}

  /** Answers a {@link ToExecutor.CheckOutputs} with the writers of those that have gone, if any. */
  record OutputsLost(List<AttemptId> writers) implements FromExecutor {}

  /** The executor takes no more attempts, and finishes those that it has. */
  record Draining() implements FromExecutor {}

  /** The executor's last message. Unless it is {@code orderly}, it counts as a crash. */
  record Leaving(String reason, boolean orderly) implements FromExecutor {}
}
