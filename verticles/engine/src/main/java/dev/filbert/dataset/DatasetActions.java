package dev.filbert.dataset;

import static java.util.Objects.requireNonNull;

import dev.filbert.Dataset;
import dev.filbert.Pair;
import dev.filbert.Sink;
import dev.filbert.function.Action;
import dev.filbert.function.Combiner;
import dev.filbert.function.Mapper;
import dev.filbert.function.Ordering;
import dev.filbert.io.TextFiles;
import dev.filbert.key.KeyMap;
import dev.filbert.lineage.Call;
import dev.filbert.lineage.Definition;
import dev.filbert.lineage.Lineage;
import dev.filbert.plan.Leaders;
import dev.filbert.plan.Sorting;
import dev.filbert.plan.Terminals;
import dev.filbert.serial.Frozen;
import dev.filbert.submitter.Actions;
import dev.filbert.submitter.PlannedDataset;
import io.vertx.core.Future;
import io.vertx.core.streams.ReadStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The actions of every dataset. */
abstract class DatasetActions<T> implements Dataset<T> {
  final OpenRun run;
  final Lineage.Reference lineage;

  DatasetActions(OpenRun run, Lineage lineage) {
    this.run = run;
    this.lineage = new Lineage.Reference(new Definition(lineage));
  }

  @Override
  public Future<List<T>> collect() {
    return this.<T, List<T>>collect(call("collect"), lineage.dataset(), all -> all);
  }

  @Override
  public Future<Long> count() {
    Call call = call("count");
    return act(
        planned ->
            run.actions.gather(call, planned, new Terminals.Count()).map(DatasetActions::sum));
  }

  @Override
  public Future<T> first() {
    Call call = call("first");
    return act(planned -> run.actions.take(call, planned, 1).map(taken -> only(call, taken)));
  }

  @Override
  @SuppressWarnings("unchecked")
  public Future<List<T>> take(int n) {
    Call call = call("take");
    call.count(n);
    return act(planned -> run.actions.take(call, planned, n).map(taken -> (List<T>) taken));
  }

  @Override
  public Future<Boolean> isEmpty() {
    Call call = call("isEmpty");
    return act(planned -> run.actions.take(call, planned, 1).map(List::isEmpty));
  }

  @Override
  public Future<List<T>> top(int n) {
    return leaders(call("top"), n, false, null, null);
  }

  @Override
  public Future<List<T>> top(int n, Ordering<? super T> ordering) {
    return leaders(call("top"), n, false, requireNonNull(ordering), null);
  }

  @Override
  public <K> Future<List<T>> topBy(int n, Mapper<? super T, K> key) {
    return leaders(call("topBy"), n, false, null, requireNonNull(key));
  }

  @Override
  public Future<List<T>> takeOrdered(int n) {
    return leaders(call("takeOrdered"), n, true, null, null);
  }

  @Override
  public Future<List<T>> takeOrdered(int n, Ordering<? super T> ordering) {
    return leaders(call("takeOrdered"), n, true, requireNonNull(ordering), null);
  }

  @Override
  public Future<T> min() {
    return leader(call("min"), true, null, null);
  }

  @Override
  public Future<T> min(Ordering<? super T> ordering) {
    return leader(call("min"), true, requireNonNull(ordering), null);
  }

  @Override
  public Future<T> max() {
    return leader(call("max"), false, null, null);
  }

  @Override
  public Future<T> max(Ordering<? super T> ordering) {
    return leader(call("max"), false, requireNonNull(ordering), null);
  }

  @Override
  public <K> Future<T> minBy(Mapper<? super T, K> key) {
    return leader(call("minBy"), true, null, requireNonNull(key));
  }

  @Override
  public <K> Future<T> maxBy(Mapper<? super T, K> key) {
    return leader(call("maxBy"), false, null, requireNonNull(key));
  }

  @Override
  public Future<T> reduce(Combiner<T, T, T> function) {
    Call call = call("reduce");
    return fold(call, null, function, function);
  }

  @Override
  public Future<T> fold(T zero, Combiner<T, T, T> function) {
    Call call = call("fold");
    return fold(call, call.encodeOne(zero), function, function);
  }

  @Override
  public <A> Future<A> aggregate(A zero, Combiner<A, ? super T, A> add, Combiner<A, A, A> merge) {
    Call call = call("aggregate");
    return fold(call, call.encodeOne(zero), add, merge);
  }

  @Override
  public Future<Map<T, Long>> countByValue() {
    Call call = call("countByValue");
    return countBy(call, (Mapper<Object, Object>) value -> new Pair<>(value, 1L));
  }

  @Override
  public Future<Void> foreach(Action<? super T> action) {
    Call call = call("foreach");
    var terminal = new Terminals.Foreach(call.freeze(action));
    return effect(call, planned -> run.actions.gather(call, planned, terminal).mapEmpty());
  }

  @Override
  public Future<Void> foreachPartition(Action<Iterator<T>> action) {
    Call call = call("foreachPartition");
    var terminal = new Terminals.ForeachPartition(call.freeze(action));
    return effect(call, planned -> run.actions.gather(call, planned, terminal).mapEmpty());
  }

  @Override
  public Future<Void> saveAsTextFile(String path) {
    return write(call("saveAsTextFile"), TextFiles.sink(path));
  }

  @Override
  public Future<Void> write(Sink<? super T> sink) {
    return write(call("write"), sink);
  }

  @Override
  public Future<Integer> partitionCount() {
    return act(planned -> Future.succeededFuture(planned.partitions()));
  }

  @Override
  public Future<String> explain() {
    return run.actions.explain(lineage.dataset());
  }

  @Override
  public ReadStream<T> stream() {
    return new DatasetStream<>(run, call("stream"), lineage.dataset());
  }

  final Call call(String method) {
    return run.call(method);
  }

  final <R> Future<R> act(Function<PlannedDataset, Future<R>> work) {
    return run.actions.on(lineage.dataset(), work);
  }

  final <E, R> Future<R> collect(Call call, Definition dataset, Function<List<E>, R> finish) {
    return run.actions.on(
        dataset,
        planned ->
            run.actions
                .gather(call, planned, new Terminals.Collect())
                .compose(
                    parts -> run.jobs.offLoop(call, () -> finish.apply(Actions.concat(parts)))));
  }

  /** Counts the keys of the pairs that {@code toOne} makes, each with the value 1. */
  final <K> Future<Map<K, Long>> countBy(Call call, Mapper<?, ?> toOne) {
    Lineage ones = LineageSteps.mapped(call, lineage, toOne);
    return this.<Pair<K, Long>, Map<K, Long>>collect(
        call,
        new Definition(LineageSteps.reduced(call, ones, (Combiner<Long, Long, Long>) Long::sum, 0)),
        KeyMap::of);
  }

  private Future<Void> write(Call call, Sink<?> sink) {
    return run.actions.write(call, lineage.dataset(), sink);
  }

  private Future<Void> effect(Call call, Function<PlannedDataset, Future<Void>> work) {
    return run.actions.effect(call, lineage.dataset(), work);
  }

  final <R> Future<R> fold(
      Call call, byte @Nullable [] zero, Combiner<?, ?, ?> add, Combiner<?, ?, ?> merge) {
    var terminal = new Terminals.Fold(zero, call.freeze(add));
    Frozen<Combiner<Object, Object, Object>> merging = call.freeze(merge);
    return act(
        planned ->
            run.actions
                .gather(call, planned, terminal)
                .compose(
                    parts ->
                        run.jobs.offLoop(
                            call, () -> mergeAll(zero, Actions.concat(parts), call.thaw(merging))))
                .map(total -> only(call, total)));
  }

  /** The merged value, or nothing if there is no zero and no part. */
  private List<Object> mergeAll(
      byte @Nullable [] zero, List<Object> parts, Combiner<Object, Object, Object> merge)
      throws Exception {
    if (zero != null) {
      parts.add(0, run.jobs.codec().decode(zero));
    }
    for (int i = 1; i < parts.size(); i++) {
      parts.set(0, merge.apply(parts.get(0), parts.get(i)));
    }
    return parts.subList(0, Math.min(1, parts.size()));
  }

  private Future<List<T>> leaders(
      Call call, int n, boolean least, @Nullable Ordering<?> ordering, @Nullable Mapper<?, ?> key) {
    return act(leading(call, n, least, ordering, key));
  }

  private Future<T> leader(
      Call call, boolean least, @Nullable Ordering<?> ordering, @Nullable Mapper<?, ?> key) {
    return act(
        leading(call, 1, least, ordering, key)
            .andThen(found -> found.map(leaders -> only(call, leaders))));
  }

  @SuppressWarnings("unchecked")
  private Function<PlannedDataset, Future<List<T>>> leading(
      Call call, int n, boolean least, @Nullable Ordering<?> ordering, @Nullable Mapper<?, ?> key) {
    var order = new Sorting(ordering == null ? null : call.freeze(ordering), least);
    var terminal = new Terminals.Least(call.count(n), order, key == null ? null : call.freeze(key));
    return planned ->
        run.actions
            .gather(call, planned, terminal)
            .compose(
                parts ->
                    run.jobs.offLoop(
                        call,
                        () -> {
                          var leaders = new Leaders(n, order.thaw(call), UnaryOperator.identity());
                          for (Object candidate : Actions.concat(parts)) {
                            var keyed =
                                key == null
                                    ? new Pair<>(candidate, candidate)
                                    : (Pair<Object, Object>) candidate;
                            leaders.offer(keyed.key(), keyed.value());
                          }
                          List<T> values = new ArrayList<>();
                          leaders.inOrder().forEach(leader -> values.add((T) leader.value()));
                          return values;
                        }));
  }

  private static long sum(List<List<Object>> counts) {
    long total = 0;
    for (List<Object> count : counts) {
      total += (Long) count.get(0);
    }
    return total;
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <R> R only(Call call, List<?> values) {
    if (values.isEmpty()) {
      throw new NoSuchElementException(call.site + " found the dataset empty.");
    }
    return (R) values.get(0);
  }
}
