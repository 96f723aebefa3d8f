package dev.filbert.executor;

import dev.filbert.flow.Costs;
import dev.filbert.protocol.AttemptMetrics;
import dev.filbert.protocol.Savings;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Measures the wall, processor and collector time of the current thread, from its creation. */
final class Stopwatch {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static final List<GarbageCollectorMXBean> COLLECTORS =
      ManagementFactory.getGarbageCollectorMXBeans();

  private final long startMillis = System.currentTimeMillis();
  private final long startNanos = System.nanoTime();
  private final long startCpuNanos = THREADS.getCurrentThreadCpuTime();
  private final long startGcMillis = gcMillis();

  /** The time that this JVM has spent collecting garbage. */
  static long gcMillis() {
    long total = 0;
    for (GarbageCollectorMXBean collector : COLLECTORS) {
      // The cycles of ZGC and Shenandoah run beside tasks. Only their pauses hold those up.
      total +=
          collector.getName().endsWith("Cycles") ? 0 : Math.max(0, collector.getCollectionTime());
    }
    return total;
  }

  AttemptMetrics metrics(String host, Costs costs) {
    return new AttemptMetrics(
        host,
        startMillis,
        costs.decodeNanos,
        System.nanoTime() - startNanos,
        THREADS.getCurrentThreadCpuTime() - startCpuNanos,
        TimeUnit.MILLISECONDS.toNanos(gcMillis() - startGcMillis),
        costs.resultEncodeNanos,
        costs.resultBytes,
        costs.recordsRead,
        costs.bytesRead,
        costs.shuffleBytesRead,
        costs.fetchWaitNanos,
        costs.shuffleBytesWritten,
        costs.shuffleWriteNanos,
        costs.spilledBytes,
        costs.peakMemoryBytes,
        costs.filesSkipped + costs.rowGroupsSkipped == 0 && costs.joins.isEmpty()
            ? null
            : new Savings(
                costs.filesSkipped, costs.rowGroupsSkipped, costs.rowsSieved, costs.joins),
        costs.hotKey == null
            ? null
            : new AttemptMetrics.HotKey(costs.hotKey.key(), costs.hotKey.value()),
        costs.neededBytes == 0
            ? null
            : new AttemptMetrics.Shortage(costs.allowedBytes, costs.neededBytes, costs.keyBytes));
  }
}
