package dev.filbert.executor;

import dev.filbert.config.Settings;
import java.time.Duration;

/**
 * The executor's share of the settings.
 *
 * @param storageMemory what is left of the budget for caches and map outputs
 */
record ExecutorSettings(
    int cores, long taskMemory, long storageMemory, Duration shutdownGrace, Duration stuckTimeout) {
  private static final double HEAP_SHARE = 0.4;
  private static final int MAX_CORES = 4096;

  static ExecutorSettings of(Settings settings) {
    int cores = settings.integer("executor.cores", 0, MAX_CORES);
    if (cores == 0) {
      cores = Runtime.getRuntime().availableProcessors();
    }
    long memory =
        settings.bytesOr("executor.memory", (long) (Runtime.getRuntime().maxMemory() * HEAP_SHARE));
    long taskMemory = settings.bytesOr("executor.task-memory", memory / 2 / cores);
    return new ExecutorSettings(
        cores,
        taskMemory,
        Math.max(0, memory - taskMemory * cores),
        settings.duration("executor.shutdown-grace"),
        settings.duration("executor.stuck-timeout"));
  }
}
