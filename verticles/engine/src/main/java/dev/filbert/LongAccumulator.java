package dev.filbert;

import java.io.Serializable;

/** An {@link Accumulator} that sums longs. */
public interface LongAccumulator extends Serializable {
  void add(long value);

  /** The sum so far. Only the submitter may read it. */
  long value();
}
