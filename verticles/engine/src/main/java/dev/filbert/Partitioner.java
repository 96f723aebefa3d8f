package dev.filbert;

import java.io.Serializable;

/**
 * Assigns keys to partitions, the same way in every JVM. Datasets whose partitioners are of one
 * class and have the same field values are joined without a shuffle.
 */
public interface Partitioner<K> extends Serializable {
  int partitions();

  /** A number from 0 up to but not including {@link #partitions}. */
  int partitionOf(K key);
}
