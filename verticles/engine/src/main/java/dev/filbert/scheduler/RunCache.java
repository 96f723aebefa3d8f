package dev.filbert.scheduler;

import static java.util.Objects.requireNonNull;

import dev.filbert.StorageLevel;
import dev.filbert.id.Address;
import dev.filbert.protocol.NarrowInput;
import dev.filbert.protocol.SharedVersion;
import dev.filbert.protocol.ToExecutor.CacheAnswer;
import dev.filbert.protocol.ToExecutor.DropCached;
import dev.filbert.scheduler.RunGraph.ScheduledDataset;
import dev.filbert.storage.CachedPartition;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where a run's persisted partitions are, and who is computing them. The first attempt that wants
 * one claims it, and the others wait for that one. None can wait in a circle: a claimant only wants
 * what its partition is computed from.
 */
final class RunCache {
  private record Partition(ScheduledDataset dataset, int index) {}

  private final ScheduledRun run;

  /** The attempts that wait for each claimed partition. */
  private final Map<CachedPartition, List<Attempt>> waiting = new HashMap<>();

  RunCache(ScheduledRun run) {
    this.run = run;
  }

  void persist(int id, @Nullable StorageLevel level) {
    ScheduledDataset dataset = run.graph.datasets.get(id);
    if (dataset != null) {
      dataset.level = level;
      if (level == null) {
        drop(dataset);
      }
      run.state.agenda.replan(run);
    }
  }

  /** Notes where a partition is cached, unless it was built on an earlier version of a shuffle. */
  void changed(ExecutorSession executor, CachedPartition cached, boolean held) {
    ScheduledDataset dataset = run.graph.datasets.get(cached.dataset());
    if (dataset == null || dataset.level == null) {
      if (held) {
        executor.send(new DropCached(run.id, cached.dataset()));
      }
    } else if (run.graph.basis(dataset) == cached.basis()) {
      if (held) {
        dataset.holders.put(cached.partition(), executor);
      } else {
        dataset.holders.remove(cached.partition(), executor);
      }
    }
  }

  /** Tells an attempt where a partition is, or to compute it, as soon as that is known. */
  void want(Attempt attempt, CachedPartition wanted, @Nullable Address unreadable) {
    if (!attempt.isLive() || !attempt.executor.attempts.containsKey(attempt.id)) {
      return;
    }
    ScheduledDataset dataset = run.graph.datasets.get(wanted.dataset());
    if (dataset != null && run.graph.basis(dataset) == wanted.basis()) {
      ExecutorSession holder = dataset.holders.get(wanted.partition());
      if (holder != null && !holder.info.blockServer().equals(unreadable)) {
        attempt.executor.send(new CacheAnswer(attempt.id, holder.info.blockServer()));
        return;
      }
      dataset.holders.remove(wanted.partition());
    }
    List<Attempt> waiters = waiting.putIfAbsent(wanted, new ArrayList<>(0));
    if (waiters != null) {
      waiters.add(attempt);
    } else {
      attempt.claims.add(wanted);
      attempt.executor.send(new CacheAnswer(attempt.id, null));
    }
  }

  /** Lets those that waited fetch the partition or, if it was not kept, take the claim in turn. */
  void release(Attempt attempt, CachedPartition partition) {
    if (attempt.claims.remove(partition)) {
      requireNonNull(waiting.remove(partition)).forEach(next -> want(next, partition, null));
    }
  }

  void releaseAll(Attempt attempt) {
    while (!attempt.claims.isEmpty()) {
      release(attempt, attempt.claims.get(0));
    }
  }

  void forget(ExecutorSession executor) {
    for (ScheduledDataset dataset : run.graph.datasets.values()) {
      if (dataset.holders.values().removeIf(holder -> holder == executor)) {
        run.state.agenda.replan(run);
      }
    }
  }

  void forgetInputsOf(Task task) {
    inputsOf(task).forEach(input -> input.dataset.holders.remove(input.index));
  }

  /** Drops what was computed from an earlier version of a shuffle. */
  void discard(ScheduledDataset dataset) {
    dataset.basis = RunGraph.UNKNOWN;
    if (!dataset.holders.isEmpty()) {
      drop(dataset);
    }
  }

  /** The executor with the nearest cached partition that a task would read. */
  @Nullable ExecutorSession holderFor(Task task) {
    List<Partition> inputs = inputsOf(task);
    return inputs.isEmpty() ? null : holderOf(inputs.get(0));
  }

  private @Nullable ExecutorSession holderOf(Partition partition) {
    ExecutorSession own = partition.dataset.holders.get(partition.index);
    SharedVersion shared = partition.dataset.plan.shared();
    return own != null || shared == null
        ? own
        : run.state.shared.catalog.holder(shared.key(partition.index));
  }

  private void drop(ScheduledDataset dataset) {
    dataset.holders.clear();
    run.planLog.tellHolders(new DropCached(run.id, dataset.plan.id()));
  }

  /** The cached partitions at which a task's computation would stop, nearest first. */
  private List<Partition> inputsOf(Task task) {
    Map<Integer, ScheduledDataset> datasets = run.graph.datasets;
    ScheduledDataset root = readsAnyCache(task.stage) ? datasets.get(task.stage.plan.root()) : null;
    if (root == null) {
      return List.of();
    }
    List<Partition> found = new ArrayList<>(1);
    Set<Long> seen = new HashSet<>();
    Deque<Partition> open = new ArrayDeque<>(List.of(new Partition(root, task.partition)));
    while (!open.isEmpty()) {
      Partition next = open.remove();
      if (holderOf(next) != null) {
        found.add(next);
        continue;
      }
      for (NarrowInput narrow : next.dataset.plan.inputs()) {
        ScheduledDataset input = datasets.get(narrow.dataset());
        if (input != null) {
          for (int index : narrow.partitionsFor(next.index, input.plan.partitions())) {
            if (seen.add((long) narrow.dataset() << 32 | index)) {
              open.add(new Partition(input, index));
            }
          }
        }
      }
    }
    return found;
  }

  private static boolean readsAnyCache(Stage stage) {
    for (ScheduledDataset dataset : stage.reads().persisted()) {
      if (!dataset.holders.isEmpty() || dataset.plan.shared() != null) {
        return true;
      }
    }
    return false;
  }
}
