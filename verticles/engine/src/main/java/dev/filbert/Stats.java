package dev.filbert;

import java.io.Serializable;

/**
 * What {@link Aggregates#stats} finds. Of no numbers, the count and sum are 0 and the rest is NaN.
 *
 * @param variance of the numbers as a whole population
 */
public record Stats(long count, double sum, double mean, double min, double max, double variance)
    implements Serializable {
  /** The standard deviation of the numbers as a whole population. */
  public double stdev() {
    return Math.sqrt(variance);
  }

  /** The variance of a population of which the numbers are a sample; NaN for fewer than two. */
  public double sampleVariance() {
    return variance * count / (count - 1);
  }

  /** The square root of {@link #sampleVariance}. */
  public double sampleStdev() {
    return Math.sqrt(sampleVariance());
  }
}
