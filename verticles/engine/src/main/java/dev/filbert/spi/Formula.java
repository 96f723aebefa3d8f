package dev.filbert.spi;

import java.util.List;

/**
 * What an {@code Aggregate} asks for, as data.
 *
 * @param function gives what is measured of an element or, for {@link Kind#ALL}, the result from an
 *     array of its parts' results
 */
public record Formula(Kind kind, Object function, List<Double> parameters, List<Formula> parts) {
  public enum Kind {
    COUNT,
    SUM_LONG,
    SUM_DOUBLE,
    SUM_DECIMAL,
    MEAN,
    STATS,
    MIN,
    MAX,
    MIN_BY,
    MAX_BY,
    DISTINCT_COUNT,
    APPROX_DISTINCT_COUNT,
    APPROX_QUANTILES,
    ALL
  }

  /** What every {@code Aggregate} is. */
  public interface Holder {
    Formula formula();
  }
}
