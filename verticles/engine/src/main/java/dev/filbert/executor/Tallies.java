package dev.filbert.executor;

import dev.filbert.plan.AccumulatorHandle;
import dev.filbert.plan.PermanentFailure;
import dev.filbert.protocol.AccumulatorUpdate;
import dev.filbert.serial.Codec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** What an attempt's functions add to accumulators, kept apart by where they add it. */
final class Tallies {
  /** The node or terminal whose function adds, and the partition. */
  private record Origin(int id, int partition) {}

  private final List<Tally<?, ?>> all = new CopyOnWriteArrayList<>();
  private final Map<Origin, List<AccumulatorUpdate>> complete = new LinkedHashMap<>(0);

  /** The tallies of one pass over one partition. */
  final class Pass {
    private final Origin origin;
    private final Codec codec;
    private final Map<Integer, Tally<?, ?>> byAccumulator = new TreeMap<>();

    Pass(int origin, int partition, Codec codec) {
      this.origin = new Origin(origin, partition);
      this.codec = codec;
    }

    @SuppressWarnings("unchecked")
    <T, R> void connect(AccumulatorHandle<T, R> handle) {
      Tally<?, ?> tally = byAccumulator.get(handle.id());
      if (tally == null) {
        tally = new Tally<>(handle, handle.zero(codec));
        byAccumulator.put(handle.id(), tally);
        all.add(tally);
      }
      handle.connect((Tally<T, R>) tally);
    }

    /** The pass has reached its last record, so it counts unless an earlier one did. */
    void complete() {
      List<AccumulatorUpdate> updates = new ArrayList<>();
      byAccumulator.forEach(
          (id, tally) ->
              updates.add(
                  new AccumulatorUpdate(
                      id, origin.id, origin.partition, codec.encode(tally.soFar()))));
      complete.putIfAbsent(origin, updates);
    }
  }

  /** Takes over the updates of the passes that a cached partition saved this attempt. */
  void adopt(List<AccumulatorUpdate> updates) {
    Map<Origin, List<AccumulatorUpdate>> byOrigin = new LinkedHashMap<>();
    for (AccumulatorUpdate update : updates) {
      byOrigin
          .computeIfAbsent(
              new Origin(update.origin(), update.partition()), origin -> new ArrayList<>())
          .add(update);
    }
    byOrigin.forEach(complete::putIfAbsent);
  }

  List<AccumulatorUpdate> updates() {
    if (complete.isEmpty()) {
      return List.of();
    }
    List<AccumulatorUpdate> updates = new ArrayList<>();
    complete.values().forEach(updates::addAll);
    return updates;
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
    private R total;

    Tally(AccumulatorHandle<T, R> handle, R zero) {
      this.handle = handle;
      total = zero;
    }

    /** Synchronized, since a function may add from threads of its own. */
    @Override
    public synchronized void add(T value) throws Exception {
      total = handle.plus(total, value);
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
