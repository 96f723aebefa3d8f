package dev.filbert.dataset;

import static java.util.Objects.requireNonNull;

import dev.filbert.Aggregate;
import dev.filbert.Dataset;
import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.Partitioner;
import dev.filbert.Triple;
import dev.filbert.flow.Mapped;
import dev.filbert.function.Combiner;
import dev.filbert.function.Mapper;
import dev.filbert.function.Ordering;
import dev.filbert.key.KeyMap;
import dev.filbert.lineage.Call;
import dev.filbert.lineage.Lineage;
import dev.filbert.measure.Measure;
import dev.filbert.measure.Measures;
import dev.filbert.plan.Aggregating;
import dev.filbert.plan.Routing;
import dev.filbert.plan.Samples;
import dev.filbert.plan.Sorting;
import dev.filbert.plan.Sorts;
import dev.filbert.plan.Transforms;
import dev.filbert.serial.Frozen;
import dev.filbert.submitter.Actions;
import dev.filbert.table.JoinKind;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A dataset of pairs. */
final class KeyedDataset<K, V> extends DatasetTransforms<Pair<K, V>, PairDataset<K, V>>
    implements PairDataset<K, V> {
  private static final String SORT_WITHIN = "repartitionAndSortWithinPartitions";

  KeyedDataset(OpenRun run, Lineage lineage) {
    super(run, lineage);
  }

  @Override
  PairDataset<K, V> like(Lineage next) {
    return keyed(next);
  }

  @Override
  public Dataset<K> keys() {
    return plain(LineageSteps.keys(call("keys"), lineage));
  }

  @Override
  public Dataset<V> values() {
    return plain(LineageSteps.values(call("values"), lineage));
  }

  @Override
  public <W> PairDataset<K, W> mapValues(Mapper<? super V, ? extends W> function) {
    return mapValues(call("mapValues"), lineage, function);
  }

  @Override
  public <W> PairDataset<K, W> flatMapValues(
      Mapper<? super V, ? extends Iterable<? extends W>> function) {
    Call call = call("flatMapValues");
    requireNonNull(function);
    Mapper<Pair<K, V>, Iterable<Pair<K, W>>> expand =
        pair -> {
          Iterable<? extends W> values = function.apply(pair.value());
          return () -> new Mapped<>(values.iterator(), value -> new Pair<>(pair.key(), value));
        };
    return keyed(
        LineageSteps.keepingKeys(call, lineage, new Transforms.FlatMap(call.freeze(expand))));
  }

  @Override
  public PairDataset<K, V> reduceByKey(Combiner<V, V, V> function) {
    return keyed(LineageSteps.reduced(call("reduceByKey"), lineage, function, 0));
  }

  @Override
  public PairDataset<K, V> reduceByKey(Combiner<V, V, V> function, int partitions) {
    Call call = call("reduceByKey");
    return keyed(LineageSteps.reduced(call, lineage, function, call.partitions(partitions)));
  }

  @Override
  public PairDataset<K, V> foldByKey(V zero, Combiner<V, V, V> function) {
    return fromZero(call("foldByKey"), zero, function, function, 0);
  }

  @Override
  public PairDataset<K, V> foldByKey(V zero, Combiner<V, V, V> function, int partitions) {
    Call call = call("foldByKey");
    return fromZero(call, zero, function, function, call.partitions(partitions));
  }

  @Override
  public <A> PairDataset<K, A> aggregateByKey(
      A zero, Combiner<A, ? super V, A> add, Combiner<A, A, A> merge) {
    return fromZero(call("aggregateByKey"), zero, add, merge, 0);
  }

  @Override
  public <A> PairDataset<K, A> aggregateByKey(
      A zero, Combiner<A, ? super V, A> add, Combiner<A, A, A> merge, int partitions) {
    Call call = call("aggregateByKey");
    return fromZero(call, zero, add, merge, call.partitions(partitions));
  }

  @Override
  public <R> PairDataset<K, R> aggregateByKey(Aggregate<? super V, R> measure) {
    return keyed(MeasureSteps.byKey(call("aggregateByKey"), lineage, Measures.of(measure), 0));
  }

  @Override
  public <R> PairDataset<K, R> aggregateByKey(Aggregate<? super V, R> measure, int partitions) {
    Call call = call("aggregateByKey");
    return keyed(
        MeasureSteps.byKey(call, lineage, Measures.of(measure), call.partitions(partitions)));
  }

  @Override
  public <S> PairDataset<K, List<V>> topByKey(int n, Mapper<? super V, S> sortKey) {
    return topByKey(call("topByKey"), n, sortKey, 0);
  }

  @Override
  public <S> PairDataset<K, List<V>> topByKey(int n, Mapper<? super V, S> sortKey, int partitions) {
    Call call = call("topByKey");
    return topByKey(call, n, sortKey, call.partitions(partitions));
  }

  @Override
  public <A> PairDataset<K, A> combineByKey(
      Mapper<? super V, A> create, Combiner<A, ? super V, A> add, Combiner<A, A, A> merge) {
    return fromFirst(call("combineByKey"), create, add, merge, 0);
  }

  @Override
  public <A> PairDataset<K, A> combineByKey(
      Mapper<? super V, A> create,
      Combiner<A, ? super V, A> add,
      Combiner<A, A, A> merge,
      int partitions) {
    Call call = call("combineByKey");
    return fromFirst(call, create, add, merge, call.partitions(partitions));
  }

  @Override
  public PairDataset<K, Iterable<V>> groupByKey() {
    return keyed(grouped(call("groupByKey"), 0));
  }

  @Override
  public PairDataset<K, Iterable<V>> groupByKey(int partitions) {
    Call call = call("groupByKey");
    return keyed(grouped(call, call.partitions(partitions)));
  }

  @Override
  public <S> PairDataset<K, Iterable<V>> groupByKeySorted(Mapper<? super V, S> sortKey) {
    return sortedGroups(call("groupByKeySorted"), sortKey, 0);
  }

  @Override
  public <S> PairDataset<K, Iterable<V>> groupByKeySorted(
      Mapper<? super V, S> sortKey, int partitions) {
    Call call = call("groupByKeySorted");
    return sortedGroups(call, sortKey, call.partitions(partitions));
  }

  @Override
  public <W> PairDataset<K, Pair<Iterable<V>, Iterable<W>>> cogroup(PairDataset<K, W> other) {
    return keyed(grouped(call("cogroup"), 0, other));
  }

  @Override
  public <W> PairDataset<K, Pair<Iterable<V>, Iterable<W>>> cogroup(
      PairDataset<K, W> other, int partitions) {
    Call call = call("cogroup");
    return keyed(grouped(call, call.partitions(partitions), other));
  }

  @Override
  public <W, X> PairDataset<K, Triple<Iterable<V>, Iterable<W>, Iterable<X>>> cogroup(
      PairDataset<K, W> second, PairDataset<K, X> third) {
    return keyed(grouped(call("cogroup"), 0, second, third));
  }

  @Override
  public <W, X> PairDataset<K, Triple<Iterable<V>, Iterable<W>, Iterable<X>>> cogroup(
      PairDataset<K, W> second, PairDataset<K, X> third, int partitions) {
    Call call = call("cogroup");
    return keyed(grouped(call, call.partitions(partitions), second, third));
  }

  @Override
  public <W> PairDataset<K, Pair<V, W>> join(PairDataset<K, W> other) {
    return join(call("join"), other, JoinKind.INNER, 0);
  }

  @Override
  public <W> PairDataset<K, Pair<V, W>> join(PairDataset<K, W> other, int partitions) {
    Call call = call("join");
    return join(call, other, JoinKind.INNER, call.partitions(partitions));
  }

  @Override
  public <W> PairDataset<K, Pair<V, Optional<W>>> leftOuterJoin(PairDataset<K, W> other) {
    return join(call("leftOuterJoin"), other, JoinKind.LEFT_OUTER, 0);
  }

  @Override
  public <W> PairDataset<K, Pair<V, Optional<W>>> leftOuterJoin(
      PairDataset<K, W> other, int partitions) {
    Call call = call("leftOuterJoin");
    return join(call, other, JoinKind.LEFT_OUTER, call.partitions(partitions));
  }

  @Override
  public <W> PairDataset<K, Pair<Optional<V>, W>> rightOuterJoin(PairDataset<K, W> other) {
    return join(call("rightOuterJoin"), other, JoinKind.RIGHT_OUTER, 0);
  }

  @Override
  public <W> PairDataset<K, Pair<Optional<V>, W>> rightOuterJoin(
      PairDataset<K, W> other, int partitions) {
    Call call = call("rightOuterJoin");
    return join(call, other, JoinKind.RIGHT_OUTER, call.partitions(partitions));
  }

  @Override
  public <W> PairDataset<K, Pair<Optional<V>, Optional<W>>> fullOuterJoin(PairDataset<K, W> other) {
    return join(call("fullOuterJoin"), other, JoinKind.FULL_OUTER, 0);
  }

  @Override
  public <W> PairDataset<K, Pair<Optional<V>, Optional<W>>> fullOuterJoin(
      PairDataset<K, W> other, int partitions) {
    Call call = call("fullOuterJoin");
    return join(call, other, JoinKind.FULL_OUTER, call.partitions(partitions));
  }

  @Override
  public <W> PairDataset<K, V> subtractByKey(PairDataset<K, W> other) {
    return join(call("subtractByKey"), other, JoinKind.LEFT_ONLY, 0);
  }

  @Override
  public <W> PairDataset<K, V> subtractByKey(PairDataset<K, W> other, int partitions) {
    Call call = call("subtractByKey");
    return join(call, other, JoinKind.LEFT_ONLY, call.partitions(partitions));
  }

  @Override
  public PairDataset<K, V> sortByKey(boolean ascending) {
    return keyed(LineageSteps.sorted(call("sortByKey"), lineage, new Sorting(null, ascending), 0));
  }

  @Override
  public PairDataset<K, V> sortByKey(boolean ascending, int partitions) {
    Call call = call("sortByKey");
    return keyed(
        LineageSteps.sorted(
            call, lineage, new Sorting(null, ascending), call.partitions(partitions)));
  }

  @Override
  public PairDataset<K, V> sortByKey(Ordering<? super K> ordering) {
    Call call = call("sortByKey");
    return keyed(LineageSteps.sorted(call, lineage, new Sorting(call.freeze(ordering), true), 0));
  }

  @Override
  public PairDataset<K, V> sortByKey(Ordering<? super K> ordering, int partitions) {
    Call call = call("sortByKey");
    return keyed(
        LineageSteps.sorted(
            call, lineage, new Sorting(call.freeze(ordering), true), call.partitions(partitions)));
  }

  @Override
  public PairDataset<K, V> partitionBy(int partitions) {
    return keyed(partitioned(call("partitionBy"), partitions));
  }

  @Override
  public PairDataset<K, V> partitionBy(Partitioner<? super K> partitioner) {
    return keyed(partitioned(call("partitionBy"), partitioner));
  }

  @Override
  public PairDataset<K, V> partitionByRange(int partitions) {
    Call call = call("partitionByRange");
    return keyed(
        new Lineage.Ranged(
            call, lineage, new Sorting(null, true), call.partitions(partitions), false));
  }

  @Override
  public PairDataset<K, V> repartitionAndSortWithinPartitions(int partitions) {
    return sortedWithin(partitioned(call(SORT_WITHIN), partitions), null);
  }

  @Override
  public PairDataset<K, V> repartitionAndSortWithinPartitions(Partitioner<? super K> partitioner) {
    return sortedWithin(partitioned(call(SORT_WITHIN), partitioner), null);
  }

  @Override
  public PairDataset<K, V> repartitionAndSortWithinPartitions(
      Partitioner<? super K> partitioner, Ordering<? super K> ordering) {
    Call call = call(SORT_WITHIN);
    return sortedWithin(partitioned(call, partitioner), call.freeze(ordering));
  }

  @Override
  public PairDataset<K, V> sampleByKey(
      boolean withReplacement, Map<K, Double> fractions, long seed) {
    Call call = call("sampleByKey");
    List<Pair<K, Double>> checked = new ArrayList<>();
    fractions.forEach(
        (key, share) -> checked.add(Pair.of(key, fraction(call, withReplacement, share))));
    return keyed(
        LineageSteps.keepingKeys(
            call, lineage, new Samples.ByKey(withReplacement, call.encodeOne(checked), seed)));
  }

  @Override
  public Future<Map<K, Long>> countByKey() {
    return countBy(call("countByKey"), (Mapper<Pair<?, ?>, ?>) pair -> new Pair<>(pair.key(), 1L));
  }

  @Override
  public Future<Map<K, V>> collectAsMap() {
    return this.<Pair<K, V>, Map<K, V>>collect(call("collectAsMap"), lineage.dataset(), KeyMap::of);
  }

  @Override
  public Future<List<V>> lookup(K key) {
    Call call = call("lookup");
    byte[] wanted = call.encodeOne(key);
    return act(planned -> run.actions.lookup(call, planned, wanted).map(Actions::concat));
  }

  private <W> PairDataset<K, W> mapValues(Call call, Lineage pairs, Mapper<?, ?> function) {
    return keyed(LineageSteps.mappedValues(call, pairs, function));
  }

  private Lineage partitioned(Call call, int count) {
    return new Lineage.Partitioned(call, lineage, new Routing.ByHash(), call.partitions(count));
  }

  private Lineage partitioned(Call call, Partitioner<?> partitioner) {
    int count = call.partitions(partitioner.partitions());
    return new Lineage.Partitioned(
        call, lineage, new Routing.Custom(call.freeze(partitioner)), count);
  }

  private PairDataset<K, V> sortedWithin(Lineage pairs, @Nullable Frozen<Ordering<Object>> order) {
    return keyed(
        LineageSteps.keepingKeys(pairs.call(), pairs, new Sorts.Pairs(new Sorting(order, true))));
  }

  private Lineage grouped(Call call, int count, Dataset<?>... others) {
    List<Lineage> inputs = new ArrayList<>(List.of(lineage));
    for (Dataset<?> other : others) {
      inputs.add(run.own(other, call));
    }
    return new Lineage.Grouped(call, List.copyOf(inputs), count);
  }

  private PairDataset<K, Iterable<V>> sortedGroups(Call call, Mapper<?, ?> sortKey, int count) {
    return keyed(
        LineageSteps.keepingKeys(
            call, grouped(call, count), new Sorts.Groups(call.freeze(sortKey))));
  }

  private PairDataset<K, List<V>> topByKey(Call call, int n, Mapper<?, ?> sortKey, int count) {
    Measure top = Measures.top(call.count(n), requireNonNull(sortKey));
    return keyed(MeasureSteps.byKey(call, lineage, top, count));
  }

  private <A> PairDataset<K, A> fromZero(
      Call call, A zero, Combiner<?, ?, ?> add, Combiner<?, ?, ?> merge, int count) {
    return keyed(
        new Lineage.Aggregated(
            call,
            lineage,
            new Aggregating(null, call.encodeOne(zero), call.freeze(add), call.freeze(merge)),
            count));
  }

  private <A> PairDataset<K, A> fromFirst(
      Call call, Mapper<?, ?> create, Combiner<?, ?, ?> add, Combiner<?, ?, ?> merge, int count) {
    return keyed(
        new Lineage.Aggregated(
            call,
            lineage,
            new Aggregating(call.freeze(create), null, call.freeze(add), call.freeze(merge)),
            count));
  }

  private <R> PairDataset<K, R> join(Call call, PairDataset<K, ?> other, JoinKind kind, int count) {
    Lineage joined = new Lineage.Joined(call, lineage, run.own(other, call), kind, count);
    Mapper<Pair<?, ?>, ?> present =
        switch (kind) {
          case INNER -> null;
          case LEFT_OUTER -> both -> new Pair<>(both.key(), Optional.ofNullable(both.value()));
          case RIGHT_OUTER -> both -> new Pair<>(Optional.ofNullable(both.key()), both.value());
          case FULL_OUTER ->
              both ->
                  new Pair<>(Optional.ofNullable(both.key()), Optional.ofNullable(both.value()));
          case LEFT_ONLY -> both -> both.key();
        };
    return present == null ? keyed(joined) : mapValues(call, joined, present);
  }
}
