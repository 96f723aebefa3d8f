package dev.filbert.scheduler;

import dev.filbert.shuffle.MapStatus;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Keeps what it takes to track the shuffles of all runs within a quarter of every node's heap. The
 * sums are derived from the outputs, each time that a shuffle has grown by a step. So a small
 * shuffle pays nothing, and never fails because of a large one.
 */
final class ShuffleBudget {
  private static final int HEAP_PARTS = 4;
  private static final int STEPS = 256;

  private ShuffleBudget() {}

  /** What an output takes at most on one node. */
  static long costOf(MapStatus status) {
    return onEveryNode(status) + onReaders(status) + onHolder(status);
  }

  static long step(SchedulerState state, ExecutorSession holder) {
    return Math.min(state.settings.heap(), heapOf(holder)) / HEAP_PARTS / STEPS;
  }

  /** Names a node whose budget is spent. */
  static Optional<String> overdrawn(SchedulerState state) {
    long common = 0;
    long read = 0;
    Map<ExecutorSession, Long> held = new HashMap<>();
    for (ScheduledRun run : state.runs.values()) {
      for (MapStage shuffle : run.graph.shuffles()) {
        for (MapStage.Output output : shuffle.outputs.values()) {
          common += onEveryNode(output.status());
          read += onReaders(output.status());
          held.merge(output.holder(), onHolder(output.status()), Long::sum);
        }
      }
    }
    for (ExecutorSession executor : state.executors.values()) {
      long heap = heapOf(executor);
      if (common + read + held.getOrDefault(executor, 0L) > heap / HEAP_PARTS) {
        return describe(heap, "executor " + executor.info.id().value());
      }
    }
    long heap = state.settings.heap();
    return common > heap / HEAP_PARTS ? describe(heap, "the scheduler") : Optional.empty();
  }

  /** Its status: in the scheduler, in the tracker and in its backup. */
  private static long onEveryNode(MapStatus status) {
    return 400 + 3L * status.bucketSizes().length;
  }

  /** Its part of {@link dev.filbert.shuffle.MapOutputs}. */
  private static long onReaders(MapStatus status) {
    return 5L * Math.min(status.bucketSizes().length, status.pieces());
  }

  /** Its block, and that block's index. */
  private static long onHolder(MapStatus status) {
    return 600 + 16L * status.pieces();
  }

  /** Its first heartbeat tells. */
  private static long heapOf(ExecutorSession executor) {
    return executor.metrics.heapMax() > 0 ? executor.metrics.heapMax() : Long.MAX_VALUE;
  }

  private static Optional<String> describe(long heap, String node) {
    return Optional.of("a quarter of the " + (heap >> 20) + " MiB heap of " + node);
  }
}
