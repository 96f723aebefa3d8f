package dev.filbert.protocol;

import org.jspecify.annotations.Nullable;

/**
 * What one attempt cost. Records and bytes read include those of shuffles and caches.
 *
 * @param startMillis when it got its thread, by the executor's clock
 * @param runNanos all its time on that thread
 * @param savings null if it joined and skipped nothing
 * @param hotKey null unless it read many records from shuffles, and many of them under one key
 * @param shortage null unless a table or sorter spilled
 */
public record AttemptMetrics(
    String host,
    long startMillis,
    long decodeNanos,
    long runNanos,
    long cpuNanos,
    long gcNanos,
    long resultEncodeNanos,
    long resultBytes,
    long recordsRead,
    long bytesRead,
    long shuffleBytesRead,
    long fetchWaitNanos,
    long shuffleBytesWritten,
    long shuffleWriteNanos,
    long spilledBytes,
    long peakMemoryBytes,
    @Nullable Savings savings,
    @Nullable HotKey hotKey,
    @Nullable Shortage shortage) {

  /**
   * The most frequent key that an attempt read from shuffles, as its text cut short.
   *
   * @param records a close lower bound
   */
  public record HotKey(String text, long records) {}

  /**
   * An attempt's working memory, and about how much would have held everything.
   *
   * @param keyBytes the part of that for the largest group; 0 if it made no groups
   */
  public record Shortage(long allowedBytes, long neededBytes, long keyBytes) {}

  /** For an attempt that never ran, or whose report was lost with its executor. */
  public static AttemptMetrics none(String host) {
    return new AttemptMetrics(host, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, null, null, null);
  }
}
