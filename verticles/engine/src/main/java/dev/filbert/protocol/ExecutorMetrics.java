package dev.filbert.protocol;

/** An executor's use of memory and disk, in bytes, and its JVM's time in garbage collection. */
public record ExecutorMetrics(
    long heapUsed,
    long heapMax,
    long storageUsed,
    long storageMax,
    long cacheBytes,
    long diskBytes,
    long gcMillis) {
  public static final ExecutorMetrics NONE = new ExecutorMetrics(0, 0, 0, 0, 0, 0, 0);
}
