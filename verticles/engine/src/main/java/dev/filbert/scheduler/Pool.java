package dev.filbert.scheduler;

import dev.filbert.scheduler.SchedulerSettings.PoolShare;
import java.util.SortedSet;
import java.util.TreeSet;

/** Runs that share one claim on the cores. */
final class Pool {
  final PoolShare share;

  /** Its stages that have waiting tasks, earliest job first. */
  final SortedSet<TaskQueue> queues = new TreeSet<>();

  /** Its open runs, and one more if it is configured. */
  int users;

  int running;

  /** Breaks ties, so that equals take turns even on one core. It is unique among pools. */
  long lastServed;

  Pool(PoolShare share, long lastServed) {
    this.share = share;
    this.lastServed = lastServed;
  }

  boolean isBelowMinimum() {
    return running < share.minShare();
  }
}
