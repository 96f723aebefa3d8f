package dev.filbert.measure;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Buckets between rising edges. Each holds its lower edge, and the last its upper one too. */
public final class Histogram {
  private Histogram() {}

  /** The edges of even buckets: fewer than asked for, where doubles cannot tell them apart. */
  public static double[] edges(double min, double max, int buckets) {
    double span = max - min;
    double[] edges = new double[buckets + 1];
    for (int i = 0; i < buckets; i++) {
      double share = (double) i / buckets;
      edges[i] =
          Double.isFinite(span * buckets)
              ? min + span * i / buckets
              : min * (1 - share) + max * share;
    }
    edges[buckets] = max;
    return min == max
        ? new double[] {min, max}
        : Arrays.stream(edges).map(edge -> edge + 0.0).sorted().distinct().toArray();
  }

  /** An element's bucket, or -1 if it is null, NaN or outside the edges. */
  public static int bucketOf(double[] edges, @Nullable Number element) {
    double number = element == null ? Double.NaN : element.doubleValue();
    if (!(number >= edges[0] && number <= edges[edges.length - 1])) {
      return -1;
    }
    // Not Arrays.binarySearch, for which -0.0 lies below 0.0.
    int low = 0;
    for (int high = edges.length - 1; high - low > 1; ) {
      int middle = (low + high) >>> 1;
      if (number >= edges[middle]) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return low;
  }

  @SuppressWarnings("NullAway") // An element may be null.
  public static Number numberOf(Object element) {
    if (element == null || element instanceof Number) {
      return (Number) element;
    }
    throw new IllegalArgumentException(
        "histogram() needs numbers, but found a "
            + element.getClass().getName()
            + ". Map the elements to numbers first.");
  }
}
