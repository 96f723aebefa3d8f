package dev.filbert.scheduler;

import java.util.Arrays;

/** How long a stage's attempts take. */
final class Pace {
  /** Covers a round trip to the scheduler, and is too little to unbalance anything. */
  private static final long BACKLOG_NANOS = 2_000_000;

  private static final int MAX_BACKLOG = 32;
  private static final long[] NO_SAMPLES = {};

  private long recentNanos;
  private long[] samples = NO_SAMPLES;
  private int count;
  private int countAtMedian;
  private long median;

  void observe(long nanos) {
    recentNanos = Math.max(1, recentNanos == 0 ? nanos : (3 * recentNanos + nanos) / 4);
  }

  /** How many attempts may wait behind each core. */
  int backlog() {
    return recentNanos == 0 ? 0 : (int) Math.min(MAX_BACKLOG, BACKLOG_NANOS / recentNanos);
  }

  /** Keeps a time for the median, up to {@code limit} of them. */
  void sample(long nanos, int limit) {
    if (count < limit) {
      if (count == samples.length) {
        samples = Arrays.copyOf(samples, Math.max(8, 2 * count));
      }
      samples[count++] = nanos;
    }
  }

  boolean hasMedian() {
    return count > 0;
  }

  long median() {
    // Sorting only after some growth keeps the cost per sample logarithmic.
    if (count > countAtMedian + countAtMedian / 16) {
      Arrays.sort(samples, 0, count);
      median = samples[count / 2];
      countAtMedian = count;
    }
    return median;
  }
}
