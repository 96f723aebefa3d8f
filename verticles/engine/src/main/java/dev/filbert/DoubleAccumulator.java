package dev.filbert;

import java.io.Serializable;

/** An {@link Accumulator} that sums doubles, in partition order. */
public interface DoubleAccumulator extends Serializable {
  void add(double value);

  /** The sum so far. Only the submitter may read it. */
  double value();
}
