package dev.filbert.benchmarks;

import java.util.Locale;

/** A kind of data. The goals are for the standard one; on the others Filbert must be ahead. */
public enum Variant {
  STANDARD,
  WIDE_KEYS,
  LONG_STRINGS,
  NON_ASCII,
  RECORDS,
  SKEWED,
  DISTINCT,
  MANY_PARTITIONS;

  /** Whether this variant gives the workload an input of its own. */
  boolean appliesTo(Workload workload) {
    return this == STANDARD
        || switch (workload) {
          case COLD, TINY, TINY_REDUCE, TASKS -> false;
          case REDUCE, JOIN -> true;
          case SORT -> this != WIDE_KEYS && this != DISTINCT;
          case WORDCOUNT -> this == NON_ASCII || this == MANY_PARTITIONS;
          case PAGERANK, COLLECT -> this == MANY_PARTITIONS;
        };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
