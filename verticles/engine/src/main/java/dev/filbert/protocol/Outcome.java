package dev.filbert.protocol;

import dev.filbert.id.AttemptId;
import dev.filbert.id.Epoch;
import dev.filbert.shuffle.MapStatus;
import dev.filbert.storage.Blob;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How an attempt ended. */
public sealed interface Outcome {
  /** A map task committed its output. */
  record MapOutput(MapStatus status, List<Update> updates) implements Outcome {}

  /** A result task computed its value. */
  record ResultValue(Blob value, List<Update> updates) implements Outcome {}

  /** Any other end. */
  sealed interface Failure extends Outcome {}

  /**
   * A map output could not be read. It names the attempt that wrote it, so that a late report
   * cannot evict the output that replaced it.
   *
   * @param unreachable whether its holder gave no answer at all
   */
  record FetchFailed(
      int shuffle, int mapPartition, AttemptId writer, String reason, boolean unreachable)
      implements Failure {}

  /** The tracker has no entry for the epoch that the launch named. */
  record TrackerEntryMissing(int shuffle, Epoch epoch) implements Failure {}

  /**
   * A cached partition could not be had, and the launch named no epoch of the shuffle behind it.
   */
  record ShuffleNeeded(int shuffle) implements Failure {}

  record Killed(String reason) implements Failure {}

  /**
   * The task threw.
   *
   * @param summary the exception's class and message, and the user's line if the stack has one
   * @param stackTrace as printed, with causes
   * @param serialized the exception itself, if it can be serialised
   * @param permanent whether a retry is pointless, as when the result cannot be serialised
   */
  record Threw(
      String className,
      String summary,
      String stackTrace,
      byte @Nullable [] serialized,
      boolean permanent)
      implements Failure {}

  /** The submitter could not fetch a stored result. */
  record ResultLost(String reason) implements Failure {}

  record ExecutorLost(String reason) implements Failure {}
}
