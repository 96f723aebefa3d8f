package dev.filbert.submitter;

import dev.filbert.lineage.Call;
import dev.filbert.lineage.Graphs;
import dev.filbert.plan.Handle;
import dev.filbert.protocol.AccumulatorUpdate;
import dev.filbert.protocol.Update;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * What actions add to accumulators, in terms that another try can restore: by place in the action's
 * lineage, not by id. A restored pass counts once, like any other. It is for the run's context.
 */
final class Additions {
  /**
   * @param place an index in {@link Watch#places}, or beyond them for the action's own passes
   * @param accumulator an index in {@link Call#accumulators}
   */
  record Added(int place, int accumulator, int partition, byte[] value) {}

  /** Functions that add, and the origin under which their passes count. */
  record Place(int origin, Call call) {}

  private final RunJobs run;
  private final List<Watch> watches = new ArrayList<>();

  /** From the origins of variants and map stages to those of the dataset as it was written. */
  private final Map<Integer, Integer> written = new HashMap<>();

  Additions(RunJobs run) {
    this.run = run;
  }

  <T> Future<T> watching(Call call, PlannedDataset dataset, Function<Watch, Future<T>> work) {
    var watch = new Watch(call, dataset);
    // It may go on to use a shuffle that another action has half made.
    watches.forEach(other -> other.seen.values().forEach(watch::see));
    watches.add(watch);
    return Future.succeededFuture(watch).compose(work).andThen(ended -> watches.remove(watch));
  }

  void published(PlannedDataset dataset) {
    if (!dataset.call.accumulators().isEmpty()) {
      written.put(dataset.id, dataset.writtenId);
      dataset.shuffles.forEach(shuffle -> written.put(~shuffle.stage(), mapSideOf(dataset)));
    }
  }

  void started(Call call, SubmittedJob<?> job) {
    for (Watch watch : watches) {
      if (watch.call == call) {
        watch.indexes.put(~job.stage.id(), watch.indexes.size());
      }
    }
  }

  /** Gives the update as the ledgers should count it. */
  AccumulatorUpdate see(AccumulatorUpdate update) {
    int origin = written.getOrDefault(update.origin(), update.origin());
    var counted =
        new AccumulatorUpdate(update.accumulator(), origin, update.partition(), update.value());
    watches.forEach(watch -> watch.see(counted));
    return counted;
  }

  /** Those of a dataset and of all that it is made from. */
  static List<Place> placesOf(PlannedDataset dataset) {
    Set<Place> places = new LinkedHashSet<>();
    for (PlannedDataset each : Graphs.dependenciesFirst(List.of(dataset), it -> it.sources)) {
      places.addAll(each.placesBeneath);
      if (!each.call.accumulators().isEmpty()) {
        places.add(new Place(each.id, each.call));
        places.add(new Place(mapSideOf(each), each.call));
      }
    }
    return List.copyOf(places);
  }

  private static int mapSideOf(PlannedDataset dataset) {
    return Integer.MIN_VALUE + dataset.writtenId;
  }

  /** The passes of one action, and of all that it is made from. */
  final class Watch {
    final Call call;
    final PlannedDataset dataset;

    private final List<Place> places;
    private final Map<Integer, Integer> indexes = new ConcurrentHashMap<>();
    private final Map<List<Integer>, AccumulatorUpdate> seen = new ConcurrentHashMap<>();

    private Watch(Call call, PlannedDataset dataset) {
      this.call = call;
      this.dataset = dataset;
      places = placesOf(dataset);
      places.forEach(place -> indexes.put(place.origin, indexes.size()));
    }

    /** How many places its lineage has. */
    int size() {
      return places.size();
    }

    /** For any thread. */
    List<Added> added() {
      List<Added> added = new ArrayList<>();
      for (AccumulatorUpdate update : seen.values()) {
        int place = indexes.getOrDefault(update.origin(), -1);
        int accumulator = accumulatorsAt(place).indexOf(update.accumulator());
        if (accumulator >= 0) {
          added.add(new Added(place, accumulator, update.partition(), update.value()));
        }
      }
      return added;
    }

    void restore(List<Added> added) {
      Map<Integer, Integer> stages = new HashMap<>();
      List<Update> updates = new ArrayList<>();
      for (Added each : added) {
        int origin =
            each.place < places.size()
                ? places.get(each.place).origin
                : ~stages.computeIfAbsent(each.place, pass -> run.nextStage());
        int accumulator = accumulatorsAt(each.place).get(each.accumulator);
        updates.add(new AccumulatorUpdate(accumulator, origin, each.partition, each.value));
      }
      run.restore(updates);
      run.observer().reused(call.site);
    }

    private void see(AccumulatorUpdate update) {
      if (indexes.containsKey(update.origin())) {
        seen.putIfAbsent(
            List.of(update.accumulator(), update.origin(), update.partition()), update);
      }
    }

    private List<Integer> accumulatorsAt(int place) {
      Call adding = place < places.size() ? places.get(place).call : call;
      return adding.accumulators().stream().map(Handle::id).toList();
    }
  }
}
