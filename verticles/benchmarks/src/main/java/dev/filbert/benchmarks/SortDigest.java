package dev.filbert.benchmarks;

import java.io.Serializable;
import java.util.List;

/**
 * The checksum of sorted records, wherever their partitions are cut. It depends on the order of the
 * keys and on each key's value, but not on the order among equal keys, which Spark leaves open.
 */
public final class SortDigest implements Serializable {
  private static final long serialVersionUID = 1L;

  private long keys;
  private long weight = 1;
  private long records;

  public SortDigest add(int keyHash, byte[] value) {
    keys = keys * Hashes.GOLDEN + keyHash;
    weight *= Hashes.GOLDEN;
    records += Hashes.pair(keyHash, Hashes.ofBytes(value));
    return this;
  }

  /** The checksum of consecutive partitions. */
  public static long of(List<SortDigest> partitions) {
    long keys = 0;
    long records = 0;
    for (SortDigest partition : partitions) {
      keys = keys * partition.weight + partition.keys;
      records += partition.records;
    }
    return keys + records;
  }
}
