package dev.filbert.submitter;

import dev.filbert.function.Combiner;
import dev.filbert.plan.AccumulatorHandle;
import dev.filbert.protocol.AccumulatorUpdate;
import dev.filbert.protocol.Update;
import dev.filbert.serial.Codec;
import dev.filbert.serial.FoldGuard;
import dev.filbert.serial.Snapshots;
import dev.filbert.spi.CurrentTask;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The totals of a run's accumulators. Each pass counts once. Passes are merged in the order that
 * their jobs started, and within a job by function and partition, so neither a list nor a sum of
 * doubles depends on which task or job finished first.
 */
final class Ledgers {
  /** How many ended jobs may wait behind one that started earlier, such as a paused stream. */
  private static final int MAX_WAITING_JOBS = 1024;

  private final Codec codec;

  /** Weak, since a total that the program cannot reach need not be kept. */
  private final Map<Integer, WeakReference<Ledger<?, ?>>> ledgers = new ConcurrentHashMap<>();

  /** The numbers of the unfinished jobs. */
  private final NavigableSet<Integer> running = new ConcurrentSkipListSet<>();

  private @Nullable UnaryOperator<AccumulatorUpdate> filter;

  Ledgers(Codec codec) {
    this.codec = codec;
  }

  /** Sets what sees each update first, and gives the one to count. */
  void filter(UnaryOperator<AccumulatorUpdate> first) {
    filter = first;
  }

  <T, R> AccumulatorHandle.Tally<T, R> open(
      AccumulatorHandle<T, R> handle, Combiner<R, R, R> merge) {
    var ledger = new Ledger<>(handle, merge);
    ledgers.put(handle.id(), new WeakReference<>(ledger));
    return ledger;
  }

  void jobStarted(int job) {
    running.add(job);
  }

  /** Notes the updates that came for a job, unless their pass has counted. It decodes nothing. */
  void record(List<Update> updates, int job) {
    for (Update any : updates) {
      if (any instanceof AccumulatorUpdate update) {
        WeakReference<Ledger<?, ?>> known = ledgers.get(update.accumulator());
        Ledger<?, ?> ledger = known == null ? null : known.get();
        if (ledger != null) {
          ledger.record(filter == null ? update : filter.apply(update), job);
        }
      }
    }
  }

  /** Has what can no longer be preceded merged, off the event loop. */
  void jobEnded(int job, int resultStage, RunJobs run) {
    running.remove(job);
    for (Iterator<WeakReference<Ledger<?, ?>>> each = ledgers.values().iterator();
        each.hasNext(); ) {
      Ledger<?, ?> ledger = each.next().get();
      if (ledger == null) {
        each.remove();
      } else if (ledger.jobEnded(~resultStage)) {
        run.offLoop(ledger::settle);
      }
    }
  }

  private final class Ledger<T, R> implements AccumulatorHandle.Tally<T, R> {
    private final AccumulatorHandle<T, R> handle;
    private final Combiner<R, R, R> merge;

    /** The partitions that have counted, by origin. The monitor guards this and the next three. */
    private final Map<Integer, BitSet> counted = new HashMap<>();

    /** Updates by job, and then by origin and partition. */
    private final SortedMap<Integer, SortedMap<Long, byte[]>> open = new TreeMap<>();

    /** The job under which an origin's updates stay together, whichever job brings the rest. */
    private final Map<Integer, Integer> jobOfOrigin = new HashMap<>();

    private final Deque<byte[]> sealed = new ArrayDeque<>();

    /** Guards the total, and is held while the user's merge runs, so no event loop takes it. */
    private final Object merging = new Object();

    private final FoldGuard guard = new FoldGuard(new Snapshots(codec), true);
    private R settled;

    Ledger(AccumulatorHandle<T, R> handle, Combiner<R, R, R> merge) {
      this.handle = handle;
      this.merge = merge;
      settled = handle.zero(codec);
    }

    synchronized void record(AccumulatorUpdate update, int job) {
      BitSet partitions = counted.computeIfAbsent(update.origin(), origin -> new BitSet());
      if (!partitions.get(update.partition())) {
        partitions.set(update.partition());
        open.computeIfAbsent(
                jobOfOrigin.computeIfAbsent(update.origin(), origin -> job), own -> new TreeMap<>())
            .put(((long) update.origin() << 32) | update.partition(), update.value());
      }
    }

    /** Tells whether there is anything to settle. */
    synchronized boolean jobEnded(int endedOrigin) {
      counted.remove(endedOrigin);
      Integer earliest = running.ceiling(Integer.MIN_VALUE);
      boolean crowded = open.size() > running.size() + MAX_WAITING_JOBS;
      sealEndedBefore(earliest == null || crowded ? Integer.MAX_VALUE : earliest);
      return !sealed.isEmpty();
    }

    private synchronized void sealEndedBefore(int limit) {
      for (var jobs = open.headMap(limit).entrySet().iterator(); jobs.hasNext(); ) {
        Map.Entry<Integer, SortedMap<Long, byte[]>> job = jobs.next();
        if (!running.contains(job.getKey())) {
          job.getValue().keySet().forEach(pass -> jobOfOrigin.remove((int) (pass >> 32)));
          sealed.addAll(job.getValue().values());
          jobs.remove();
        }
      }
    }

    /** Merges what is sealed, and returns what is not. */
    List<byte[]> settle() throws Exception {
      synchronized (merging) {
        while (true) {
          byte[] next;
          synchronized (this) {
            next = sealed.peek();
            if (next == null) {
              return open.values().stream().flatMap(job -> job.values().stream()).toList();
            }
          }
          // It stays queued if the merge throws, so that every later read throws too.
          settled = merge.apply(settled, codec.decode(next));
          synchronized (this) {
            sealed.remove();
          }
        }
      }
    }

    @Override
    public void add(T value) throws Exception {
      if (CurrentTask.get() != null) {
        throw AccumulatorHandle.notCaptured();
      }
      synchronized (merging) {
        sealEndedBefore(Integer.MAX_VALUE);
        settle();
        settled = handle.plus(settled, value, guard);
      }
    }

    @Override
    public R total() throws Exception {
      synchronized (merging) {
        List<byte[]> unsealed = settle();
        R total = codec.detach(settled);
        for (byte[] update : unsealed) {
          total = merge.apply(total, codec.decode(update));
        }
        return total;
      }
    }
  }
}
