package dev.filbert.submitter;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What one try of a resumable run leaves for the next. Its methods are for any thread, and may
 * block. What is stored is durable when the method returns, and replaces the key's earlier value.
 * Keys have at most 200 characters.
 */
public interface RunMemory {
  /** Which try this is, from 1. Each restart, takeover and retry has a higher number. */
  int tryNumber();

  byte @Nullable [] recall(String key);

  /**
   * Stores what could be computed again.
   *
   * @return false if the run's records would exceed their bound
   * @throws IllegalStateException as {@link #requireOwner} does, atomically with the storing
   */
  boolean record(String key, byte[] value);

  /** The same for a few bytes that must not be lost, which the bound never refuses. */
  void note(String key, byte[] value);

  /** Throws {@link IllegalStateException} if a later try owns the run. */
  void requireOwner();

  /**
   * A folder that outlives the process, for checkpoints that name none; null if the memory does not
   * either. It may be shared with other runs, and need not exist.
   */
  @Nullable Path checkpointFolder();

  /**
   * Deletes the files that a run has kept. Its host calls this once the run has succeeded, or
   * before it forgets one that has not. It uses only {@link #recall}, and may be repeated.
   */
  static void deleteFilesOf(RunMemory memory) {
    KeptCheckpoints.deleteAll(memory);
  }
}
