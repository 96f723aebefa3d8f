package dev.filbert;

import java.io.Serializable;

/**
 * A value that tasks add to and the submitter reads. What a transformation or action adds for a
 * partition counts once: on its first complete pass, however often it is retried or recomputed.
 */
public interface Accumulator<T, R> extends Serializable {
  void add(T value);

  /** The total so far. Only the submitter may read it. */
  R value();
}
