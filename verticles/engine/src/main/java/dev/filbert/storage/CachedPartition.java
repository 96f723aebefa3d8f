package dev.filbert.storage;

import dev.filbert.id.RunId;

/**
 * A persisted partition.
 *
 * @param basis stands for the versions of the shuffles that it was computed from, so a partition
 *     from before a rollback is never mistaken for a current one
 */
public record CachedPartition(RunId run, int dataset, int partition, long basis) {
  private static final int SHARED = -1;

  /** A shared partition belongs to no run. It is named by what made it and by what it holds. */
  public static CachedPartition shared(String fingerprint, int partition, long digest) {
    return new CachedPartition(new RunId(fingerprint), SHARED, partition, digest);
  }

  public boolean isShared() {
    return dataset == SHARED;
  }

  /** Of a shared one. */
  public String fingerprint() {
    return run.value();
  }

  /** The name under which another executor fetches it. */
  public BlockId blockId() {
    return new BlockId(run, "cached-" + dataset + "-" + partition + "-" + basis);
  }
}
