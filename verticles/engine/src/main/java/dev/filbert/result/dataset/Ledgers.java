package dev.filbert.result.dataset;

import dev.filbert.function.Combiner;
import dev.filbert.plan.AccumulatorHandle;
import dev.filbert.protocol.AccumulatorUpdate;
import dev.filbert.serial.Codec;
import dev.filbert.spi.CurrentTask;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The totals of a run's accumulators. Each pass counts once, and a job's passes are merged in a
 * fixed order, so a sum of doubles does not depend on which task finished first.
 */
public final class Ledgers {
  private final Codec codec;

  /** Weak, since a total that the program cannot reach need not be kept. */
  private final Map<Integer, WeakReference<Ledger<?, ?>>> ledgers = new ConcurrentHashMap<>();

  public Ledgers(Codec codec) {
    this.codec = codec;
  }

  <T, R> AccumulatorHandle.Tally<T, R> open(
      AccumulatorHandle<T, R> handle, Combiner<R, R, R> merge) {
    var ledger = new Ledger<>(handle, merge);
    ledgers.put(handle.id(), new WeakReference<>(ledger));
    return ledger;
  }

  /** Notes the updates, unless their pass has counted already. It decodes nothing. */
  public void record(List<AccumulatorUpdate> updates) {
    for (AccumulatorUpdate update : updates) {
      WeakReference<Ledger<?, ?>> known = ledgers.get(update.accumulator());
      Ledger<?, ?> ledger = known == null ? null : known.get();
      if (ledger != null) {
        ledger.record(update);
      }
    }
  }

  /** Fixes the order of what has been noted, and has it merged off the event loop. */
  public void jobEnded(int resultStage, JobRunner runner) {
    for (Iterator<WeakReference<Ledger<?, ?>>> each = ledgers.values().iterator();
        each.hasNext(); ) {
      Ledger<?, ?> ledger = each.next().get();
      if (ledger == null) {
        each.remove();
      } else if (ledger.seal(~resultStage)) {
        runner.offLoop(ledger::settle);
      }
    }
  }

  private final class Ledger<T, R> implements AccumulatorHandle.Tally<T, R> {
    private final AccumulatorHandle<T, R> handle;
    private final Combiner<R, R, R> merge;

    /** The partitions that have counted, by origin. The monitor guards this and the next two. */
    private final Map<Integer, BitSet> counted = new HashMap<>();

    private final SortedMap<Long, byte[]> open = new TreeMap<>();
    private final Deque<byte[]> sealed = new ArrayDeque<>();

    /** Guards the total, and is held while the user's merge runs, so no event loop takes it. */
    private final Object merging = new Object();

    private R settled;

    Ledger(AccumulatorHandle<T, R> handle, Combiner<R, R, R> merge) {
      this.handle = handle;
      this.merge = merge;
      settled = handle.zero(codec);
    }

    synchronized void record(AccumulatorUpdate update) {
      BitSet partitions = counted.computeIfAbsent(update.origin(), origin -> new BitSet());
      if (!partitions.get(update.partition())) {
        partitions.set(update.partition());
        open.put(((long) update.origin() << 32) | update.partition(), update.value());
      }
    }

    synchronized boolean seal(int endedOrigin) {
      counted.remove(endedOrigin);
      sealed.addAll(open.values());
      open.clear();
      return !sealed.isEmpty();
    }

    /** Merges what is sealed, and returns what is not. */
    List<byte[]> settle() throws Exception {
      synchronized (merging) {
        while (true) {
          byte[] next;
          synchronized (this) {
            next = sealed.peek();
            if (next == null) {
              return new ArrayList<>(open.values());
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
        settle();
        settled = handle.plus(settled, value);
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
