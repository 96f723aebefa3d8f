package dev.filbert.shuffle;

import dev.filbert.Partitioner;

/** Partitions by {@link Keys#hash}. */
public record HashPartitioner(int partitions) implements Partitioner<Object> {
  @Override
  public int partitionOf(Object key) {
    return Keys.partition(Keys.hash(key), partitions);
  }
}
