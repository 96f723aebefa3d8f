package dev.filbert.executor;

import dev.filbert.plan.AccumulatorHandle;
import dev.filbert.plan.PermanentFailure;
import dev.filbert.protocol.AccumulatorUpdate;
import dev.filbert.protocol.Update;
import dev.filbert.serial.Codec;
import dev.filbert.serial.FoldGuard;
import dev.filbert.serial.Snapshots;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * An attempt's updates: what each of its functions adds to accumulators, and the caches it read.
 */
final class Tallies {
  private final List<Tally<?, ?>> all = new CopyOnWriteArrayList<>();
  private final List<Update> complete = new ArrayList<>(0);

  /**
   * The digests of the caches beneath those that were read. They are reported but not handed on, or
   * each round of an iteration would carry all the earlier ones.
   */
  private final List<Update> inherited = new ArrayList<>(0);

  /** The tallies of one pass of a dataset or terminal, its origin, over one partition. */
  final class Pass {
    private final int origin;
    private final int partition;
    private final Codec codec;
    private final Map<Integer, Tally<?, ?>> byAccumulator = new TreeMap<>();

    Pass(int origin, int partition, Codec codec) {
      this.origin = origin;
      this.partition = partition;
      this.codec = codec;
    }

    @SuppressWarnings("unchecked")
    <T, R> void connect(AccumulatorHandle<T, R> handle) {
      Tally<?, ?> tally = byAccumulator.get(handle.id());
      if (tally == null) {
        tally = new Tally<>(handle, codec);
        byAccumulator.put(handle.id(), tally);
        all.add(tally);
      }
      handle.connect((Tally<T, R>) tally);
    }

    /** The pass has reached its last record, so it counts unless an earlier one did. */
    void complete() {
      byAccumulator.forEach(
          (id, tally) ->
              complete.add(
                  new AccumulatorUpdate(id, origin, partition, codec.encode(tally.soFar()))));
    }
  }

  void add(Update digest) {
    complete.add(digest);
  }

  /** Takes over the updates of the work that a cached partition saved this attempt. */
  void adopt(List<Update> updates) {
    updates.forEach(
        update -> (update instanceof AccumulatorUpdate ? complete : inherited).add(update));
  }

  /** A point in time, for {@link #since}. */
  int mark() {
    return complete.size();
  }

  List<Update> since(int mark) {
    return distinct(complete.subList(mark, complete.size()));
  }

  List<Update> updates() {
    if (complete.isEmpty()) {
      return List.of();
    }
    List<Update> updates = new ArrayList<>(complete);
    updates.addAll(inherited);
    return distinct(updates);
  }

  private static List<Update> distinct(List<Update> updates) {
    Set<Object> seen = new HashSet<>();
    List<Update> firsts = new ArrayList<>();
    for (Update update : updates) {
      if (seen.add(
          update instanceof AccumulatorUpdate added
              ? List.of(added.accumulator(), added.origin(), added.partition())
              : update)) {
        firsts.add(update);
      }
    }
    return firsts;
  }

  /** The numeric totals so far, by name. Any thread may ask. */
  Map<String, Number> progress() {
    Map<String, Number> totals = new LinkedHashMap<>();
    for (Tally<?, ?> tally : all) {
      if (tally.total instanceof Long count) {
        totals.merge(tally.handle.name(), count, (a, b) -> a.longValue() + b.longValue());
      } else if (tally.total instanceof Double sum) {
        totals.merge(tally.handle.name(), sum, (a, b) -> a.doubleValue() + b.doubleValue());
      }
    }
    return totals;
  }

  private static final class Tally<T, R> implements AccumulatorHandle.Tally<T, R> {
    private final AccumulatorHandle<T, R> handle;
    private final FoldGuard guard;
    private R total;

    Tally(AccumulatorHandle<T, R> handle, Codec codec) {
      this.handle = handle;
      guard = new FoldGuard(new Snapshots(codec), true);
      total = handle.zero(codec);
    }

    /** Synchronized, since a function may add from threads of its own. */
    @Override
    public synchronized void add(T value) throws Exception {
      total = handle.plus(total, value, guard);
    }

    synchronized R soFar() {
      return total;
    }

    @Override
    public R total() {
      throw new PermanentFailure(
          "A task cannot read the accumulator '" + handle.name() + "'; only the submitter can.");
    }
  }
}
