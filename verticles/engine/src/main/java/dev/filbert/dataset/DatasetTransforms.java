package dev.filbert.dataset;

import static java.util.Objects.requireNonNull;

import dev.filbert.Dataset;
import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.Resource;
import dev.filbert.StorageLevel;
import dev.filbert.concurrent.Contexts;
import dev.filbert.function.Combiner;
import dev.filbert.function.Condition;
import dev.filbert.function.Mapper;
import dev.filbert.function.MultiMapper;
import dev.filbert.lineage.Call;
import dev.filbert.lineage.Lineage;
import dev.filbert.plan.AsyncCalls;
import dev.filbert.plan.PipedProcess;
import dev.filbert.plan.Routing;
import dev.filbert.plan.Samples;
import dev.filbert.plan.Sorting;
import dev.filbert.plan.Transforms;
import dev.filbert.table.JoinKind;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The transformations of every dataset.
 *
 * @param <D> what those that keep the element type return
 */
abstract class DatasetTransforms<T, D extends Dataset<T>> extends DatasetSummaries<T> {
  private static final Pattern SHARED_NAME = Pattern.compile("[A-Za-z0-9][\\w.-]{0,99}");

  private static final double MAX_SAMPLE_FRACTION = 1e6;

  DatasetTransforms(OpenRun run, Lineage lineage) {
    super(run, lineage);
  }

  /** A dataset of the same kind. */
  abstract D like(Lineage next);

  @Override
  public <R> Dataset<R> map(Mapper<? super T, ? extends R> function) {
    return plain(LineageSteps.mapped(call("map"), lineage, function));
  }

  @Override
  public D filter(Condition<? super T> condition) {
    Call call = call("filter");
    return like(
        LineageSteps.keepingKeys(
            call, lineage, new Transforms.Filter(call.freeze(condition), null)));
  }

  @Override
  public <R> Dataset<R> flatMap(Mapper<? super T, ? extends Iterable<? extends R>> function) {
    Call call = call("flatMap");
    return plain(LineageSteps.narrow(call, lineage, new Transforms.FlatMap(call.freeze(function))));
  }

  @Override
  public <R> Dataset<R> mapMulti(MultiMapper<? super T, R> function) {
    Call call = call("mapMulti");
    return plain(
        LineageSteps.narrow(call, lineage, new Transforms.MapMulti(call.freeze(function))));
  }

  @Override
  public <R> Dataset<R> mapPartitions(Mapper<Iterator<T>, Iterator<R>> function) {
    return plain(LineageSteps.wholePartitions(call("mapPartitions"), lineage, function));
  }

  @Override
  public <K, V> PairDataset<K, V> mapPartitionsToPair(
      Mapper<Iterator<T>, Iterator<Pair<K, V>>> function) {
    return keyed(LineageSteps.wholePartitions(call("mapPartitionsToPair"), lineage, function));
  }

  @Override
  public <U, R> Dataset<R> zipPartitions(
      Dataset<U> other, Combiner<Iterator<T>, Iterator<U>, Iterator<R>> function) {
    Call call = call("zipPartitions");
    requireNonNull(function);
    return plain(
        LineageSteps.<Pair<Iterator<T>, Iterator<U>>, R>wholePartitions(
            call,
            new Lineage.Zipped(call, lineage, run.own(other, call), new Transforms.ZipPartitions()),
            one -> {
              var both = one.next();
              return function.apply(both.key(), both.value());
            }));
  }

  @Override
  public Dataset<String> pipe(List<String> command) {
    Call call = call("pipe");
    List<String> words = List.copyOf(command);
    if (words.isEmpty()) {
      throw call.invalid("needs a program to run");
    }
    return plain(
        LineageSteps.wholePartitions(call, lineage, lines -> PipedProcess.lines(words, lines)));
  }

  @Override
  public <R> Dataset<R> mapAsync(int concurrency, Mapper<? super T, Future<R>> function) {
    return mapAsync(concurrency, ChronoUnit.FOREVER.getDuration(), function);
  }

  @Override
  public <R> Dataset<R> mapAsync(
      int concurrency, Duration timeout, Mapper<? super T, Future<R>> function) {
    Call call = call("mapAsync");
    if (concurrency < 1) {
      throw call.invalid("needs a concurrency of 1 or more, not " + concurrency);
    } else if (timeout.isNegative() || timeout.isZero()) {
      throw call.invalid("needs a timeout above zero, not " + timeout);
    }
    long nanos = TimeUnit.NANOSECONDS.convert(timeout);
    List<Resource<?>> resources = call.resourcesOf(function);
    return plain(
        LineageSteps.<T, R>wholePartitions(
            call,
            lineage,
            elements -> new AsyncCalls<>(elements, function, concurrency, nanos, resources)));
  }

  @Override
  public <R> Dataset<R> mapPartitionsWithIndex(
      Combiner<Integer, Iterator<T>, Iterator<R>> function) {
    Call call = call("mapPartitionsWithIndex");
    return plain(
        LineageSteps.narrow(call, lineage, new Transforms.MapPartitions(call.freeze(function))));
  }

  @Override
  public Dataset<List<T>> glom() {
    return plain(
        LineageSteps.<T, List<T>>wholePartitions(
            call("glom"),
            lineage,
            records -> {
              List<T> all = new ArrayList<>();
              records.forEachRemaining(all::add);
              return List.of(all).iterator();
            }));
  }

  @Override
  public <K, V> PairDataset<K, V> mapToPair(Mapper<? super T, Pair<K, V>> function) {
    return keyed(LineageSteps.mapped(call("mapToPair"), lineage, function));
  }

  @Override
  public <K, V> PairDataset<K, V> flatMapToPair(
      Mapper<? super T, ? extends Iterable<Pair<K, V>>> function) {
    Call call = call("flatMapToPair");
    return keyed(LineageSteps.narrow(call, lineage, new Transforms.FlatMap(call.freeze(function))));
  }

  @Override
  public <K> PairDataset<K, T> keyBy(Mapper<? super T, ? extends K> key) {
    return keyed(LineageSteps.keyedBy(call("keyBy"), lineage, key));
  }

  @Override
  public <K> PairDataset<K, Iterable<T>> groupBy(Mapper<? super T, ? extends K> key) {
    return groupBy(call("groupBy"), key, 0);
  }

  @Override
  public <K> PairDataset<K, Iterable<T>> groupBy(
      Mapper<? super T, ? extends K> key, int partitions) {
    Call call = call("groupBy");
    return groupBy(call, key, call.partitions(partitions));
  }

  @Override
  public D distinct() {
    Call call = call("distinct");
    return like(LineageSteps.keys(call, LineageSteps.distinctKeys(call, lineage, 0)));
  }

  @Override
  public D distinct(int partitions) {
    Call call = call("distinct");
    return like(
        LineageSteps.keys(
            call, LineageSteps.distinctKeys(call, lineage, call.partitions(partitions))));
  }

  @Override
  public D union(Dataset<T> other) {
    Call call = call("union");
    return like(new Lineage.Union(call, lineage, run.own(other, call)));
  }

  @Override
  public D intersection(Dataset<T> other) {
    return intersection(call("intersection"), other, 0);
  }

  @Override
  public D intersection(Dataset<T> other, int partitions) {
    Call call = call("intersection");
    return intersection(call, other, call.partitions(partitions));
  }

  @Override
  public D subtract(Dataset<T> other) {
    return subtract(call("subtract"), other, 0);
  }

  @Override
  public D subtract(Dataset<T> other, int partitions) {
    Call call = call("subtract");
    return subtract(call, other, call.partitions(partitions));
  }

  @Override
  public <U> PairDataset<T, U> cartesian(Dataset<U> other) {
    Call call = call("cartesian");
    return keyed(new Lineage.Cartesian(call, lineage, run.own(other, call)));
  }

  @Override
  public <U> PairDataset<T, U> zip(Dataset<U> other) {
    Call call = call("zip");
    return keyed(new Lineage.Zipped(call, lineage, run.own(other, call), new Transforms.Zip()));
  }

  @Override
  public PairDataset<T, Long> zipWithIndex() {
    return keyed(new Lineage.Indexed(call("zipWithIndex"), lineage));
  }

  @Override
  public PairDataset<T, Long> zipWithUniqueId() {
    return keyed(
        LineageSteps.narrow(call("zipWithUniqueId"), lineage, new Transforms.ZipWithUniqueId()));
  }

  @Override
  public D sample(boolean withReplacement, double fraction, long seed) {
    Call call = call("sample");
    var sample = new Samples.Even(withReplacement, fraction(call, withReplacement, fraction), seed);
    return like(LineageSteps.keepingKeys(call, lineage, sample));
  }

  @Override
  public List<Dataset<T>> randomSplit(long seed, double... weights) {
    Call call = call("randomSplit");
    double[] starts = new double[weights.length + 1];
    Arrays.setAll(starts, i -> i == 0 ? 0 : starts[i - 1] + weights[i - 1]);
    double total = starts[weights.length];
    if (!(total > 0 && Double.isFinite(total)) || Arrays.stream(weights).anyMatch(it -> it < 0)) {
      throw call.invalid(
          "needs weights of 0 or more, with a sum above 0, not " + Arrays.toString(weights));
    }
    List<Dataset<T>> parts = new ArrayList<>();
    for (int i = 0; i < weights.length; i++) {
      var share = new Samples.Share(starts[i] / total, starts[i + 1] / total, seed);
      parts.add(like(LineageSteps.keepingKeys(call, lineage, share)));
    }
    return parts;
  }

  @Override
  public <K> D sortBy(Mapper<? super T, K> key, boolean ascending) {
    return sortBy(call("sortBy"), key, ascending, 0);
  }

  @Override
  public <K> D sortBy(Mapper<? super T, K> key, boolean ascending, int partitions) {
    Call call = call("sortBy");
    return sortBy(call, key, ascending, call.partitions(partitions));
  }

  @Override
  public D coalesce(int partitions) {
    Call call = call("coalesce");
    return like(new Lineage.Coalesced(call, lineage, call.partitions(partitions)));
  }

  @Override
  public D repartition(int partitions) {
    Call call = call("repartition");
    Lineage dealt =
        LineageSteps.narrow(call, lineage, new Transforms.Deal(call.partitions(partitions)));
    return like(
        LineageSteps.values(
            call, new Lineage.Partitioned(call, dealt, new Routing.ByNumber(), partitions)));
  }

  @Override
  public D cache() {
    return persist(StorageLevel.MEMORY_AND_DISK);
  }

  @Override
  public D persist(StorageLevel level) {
    run.actions.persist(lineage.dataset(), requireNonNull(level));
    return self();
  }

  @Override
  public D shared(String name) {
    Call call = call("shared");
    if (!SHARED_NAME.matcher(name).matches()) {
      throw call.invalid(
          "needs a name of 1 to 100 letters, digits, dots, dashes and underscores that starts with"
              + " a letter or digit, not '"
              + name
              + "'");
    }
    Contexts.post(run.jobs.context(), () -> lineage.dataset().share(call, name));
    return self();
  }

  @Override
  public D unpersist() {
    run.actions.persist(lineage.dataset(), null);
    return self();
  }

  @Override
  public D checkpoint(String folder) {
    return checkpoint(call("checkpoint"), requireNonNull(folder));
  }

  @Override
  public D checkpoint() {
    return checkpoint(call("checkpoint"), null);
  }

  final <R> Dataset<R> plain(Lineage next) {
    return new PlainDataset<>(run, next);
  }

  final <K, V> PairDataset<K, V> keyed(Lineage next) {
    return new KeyedDataset<>(run, next);
  }

  static double fraction(Call call, boolean withReplacement, double fraction) {
    double max = withReplacement ? MAX_SAMPLE_FRACTION : 1;
    if (!(fraction >= 0 && fraction <= max)) {
      throw call.invalid("needs a fraction from 0 to " + (long) max + ", not " + fraction);
    }
    return fraction;
  }

  /** Changes the lineage where it lives, ahead of any action that is called after this. */
  private D checkpoint(Call call, @Nullable String folder) {
    Contexts.post(run.jobs.context(), () -> lineage.dataset().checkpoint(call, folder));
    return self();
  }

  @SuppressWarnings("unchecked")
  private D self() {
    return (D) this;
  }

  private <K> PairDataset<K, Iterable<T>> groupBy(Call call, Mapper<? super T, ?> key, int count) {
    return keyed(
        new Lineage.Grouped(call, List.of(LineageSteps.keyedBy(call, lineage, key)), count));
  }

  private D intersection(Call call, Dataset<T> other, int count) {
    Lineage others = LineageSteps.distinctKeys(call, run.own(other, call), count);
    return like(
        LineageSteps.keys(
            call,
            new Lineage.Joined(
                call,
                LineageSteps.distinctKeys(call, lineage, count),
                others,
                JoinKind.INNER,
                count)));
  }

  private D subtract(Call call, Dataset<T> other, int count) {
    Lineage others = LineageSteps.asKeys(call, run.own(other, call));
    return like(
        LineageSteps.keys(
            call,
            new Lineage.Joined(
                call, LineageSteps.asKeys(call, lineage), others, JoinKind.LEFT_ONLY, count)));
  }

  private D sortBy(Call call, Mapper<? super T, ?> key, boolean ascending, int count) {
    return like(
        LineageSteps.values(
            call,
            LineageSteps.sorted(
                call,
                LineageSteps.keyedBy(call, lineage, key),
                new Sorting(null, ascending),
                count)));
  }
}
