package dev.filbert.plan;

import dev.filbert.flow.Flow;

/** Computes the partitions of one dataset. Each is a record, which the codec carries. */
public interface Operator {
  Flow<?> open(Site site) throws Exception;

  /** Whether, as a step within partitions, it needs a share of the attempt's memory. */
  default boolean holdsTable() {
    return false;
  }
}
