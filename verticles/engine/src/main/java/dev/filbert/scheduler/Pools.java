package dev.filbert.scheduler;

import dev.filbert.protocol.ToSubmitter.PoolState;
import dev.filbert.scheduler.SchedulerSettings.PoolShare;
import dev.filbert.scheduler.TaskQueue.Match;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Decides whose turn it is. A pool leaves the order while anything that ranks it changes. */
final class Pools implements Comparator<Pool> {
  private final SchedulerSettings.Mode mode;
  private final Map<String, Pool> byName = new LinkedHashMap<>();
  private final SortedSet<Pool> waiting = new TreeSet<>(this);
  private long clock;

  Pools(SchedulerSettings settings) {
    mode = settings.mode();
    for (PoolShare share : settings.pools()) {
      create(share).users++;
    }
  }

  Pool join(String name) {
    Pool pool = byName.get(name);
    if (pool == null) {
      pool = create(new PoolShare(name, 1, 0));
    }
    pool.users++;
    return pool;
  }

  void leave(Pool pool) {
    if (--pool.users == 0) {
      byName.remove(pool.share.name());
    }
  }

  void add(TaskQueue queue) {
    Pool pool = queue.stage.run.pool;
    unrank(pool);
    pool.queues.add(queue);
    rank(pool);
  }

  void remove(TaskQueue queue) {
    Pool pool = queue.stage.run.pool;
    unrank(pool);
    pool.queues.remove(queue);
    rank(pool);
  }

  void attemptLaunched(Pool pool) {
    unrank(pool);
    pool.running++;
    pool.lastServed = ++clock;
    rank(pool);
  }

  void attemptEnded(Pool pool) {
    unrank(pool);
    pool.running--;
    rank(pool);
  }

  /** The stage whose turn it is. */
  @Nullable TaskQueue first() {
    return waiting.isEmpty() ? null : waiting.first().queues.first();
  }

  boolean hasWaitingBesides(Stage stage) {
    TaskQueue first = first();
    return first != null
        && (first.stage != stage || waiting.size() > 1 || stage.run.pool.queues.size() > 1);
  }

  /** Offers the idle executors to each stage in turn, until one takes a core. */
  @Nullable Match match(Set<ExecutorSession> idle, long now) {
    for (Pool pool : waiting) {
      for (TaskQueue queue : pool.queues) {
        Match match = queue.match(idle, now);
        if (match != null) {
          return match;
        }
      }
    }
    return null;
  }

  List<PoolState> states() {
    List<PoolState> states = new ArrayList<>();
    for (Pool pool : byName.values()) {
      int tasks = 0;
      for (TaskQueue queue : pool.queues) {
        tasks += queue.size();
      }
      PoolShare share = pool.share;
      states.add(
          new PoolState(share.name(), share.weight(), share.minShare(), pool.running, tasks));
    }
    return states;
  }

  @Override
  public int compare(Pool a, Pool b) {
    int order;
    if (mode == SchedulerSettings.Mode.FIFO) {
      order = Long.compare(a.queues.first().priority, b.queues.first().priority);
    } else if (a.isBelowMinimum() != b.isBelowMinimum()) {
      order = a.isBelowMinimum() ? -1 : 1;
    } else {
      order = Long.compare((long) a.running * claim(b), (long) b.running * claim(a));
    }
    return order != 0 ? order : Long.compare(a.lastServed, b.lastServed);
  }

  private static int claim(Pool pool) {
    return pool.isBelowMinimum() ? pool.share.minShare() : pool.share.weight();
  }

  private Pool create(PoolShare share) {
    Pool pool = new Pool(share, ++clock);
    byName.put(share.name(), pool);
    return pool;
  }

  private void unrank(Pool pool) {
    if (!pool.queues.isEmpty()) {
      waiting.remove(pool);
    }
  }

  private void rank(Pool pool) {
    if (!pool.queues.isEmpty()) {
      waiting.add(pool);
    }
  }
}
