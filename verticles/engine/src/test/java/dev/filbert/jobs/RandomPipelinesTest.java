package dev.filbert.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.Run;
import dev.filbert.StorageLevel;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Compares seeded random chains of operators with the same chains on plain lists. */
class RandomPipelinesTest {
  private static final int SEEDS = 80;

  @RegisterExtension static final LocalFilbert roomy = new LocalFilbert("local[2]");

  @RegisterExtension
  static final LocalFilbert tight =
      new LocalFilbert("local[2]", "executor.task-memory", "12KiB", "executor.memory", "40KiB");

  /** A dataset, and what it should hold. */
  private record Twin(
      PairDataset<Object, Long> dataset, List<Pair<Object, Long>> model, String steps) {}

  record Composite(long a, String b) implements Comparable<Composite> {
    @Override
    public int compareTo(Composite other) {
      return Long.compare(a, other.a);
    }
  }

  @Test
  void inMemory() {
    IntStream.range(0, SEEDS).forEach(seed -> check(roomy.run(), seed));
  }

  @Test
  void spilling() {
    IntStream.range(SEEDS, 2 * SEEDS).forEach(seed -> check(tight.run(), seed));

    assertThat(tight.events("task-ended", 1))
        .anyMatch(event -> event.getJsonObject("metrics").getLong("spilledBytes") > 0);
  }

  @Test
  void sumsOfDoublesAndTheOrderOfGroupsAreTheSameEveryTime() {
    Supplier<Object> compute =
        () -> {
          var pairs =
              tight.run().range(0, 20_000, 7).mapToPair(x -> Pair.of(x * x % 501, 1.0 / (x + 1)));
          return List.of(
              pairs.reduceByKey(Double::sum).collect().await(),
              pairs.groupByKey().collect().await());
        };

    assertThat(compute.get()).isEqualTo(compute.get()).isEqualTo(compute.get());
  }

  private static void check(Run run, int seed) {
    var random = new SplittableRandom(seed);
    int keyKind = random.nextInt(3);
    List<Twin> twins =
        new ArrayList<>(List.of(source(run, random, keyKind), source(run, random, keyKind)));
    for (int step = random.nextInt(2, 7); step > 0; step--) {
      Twin last = twins.get(twins.size() - 1);
      twins.add(next(last, twins.get(random.nextInt(twins.size())), random));
    }
    for (Twin twin :
        List.of(twins.get(twins.size() - 1), twins.get(random.nextInt(twins.size())))) {
      assertThat(counts(twin.dataset.collect().await()))
          .as("seed %d: %s", seed, twin.steps)
          .isEqualTo(counts(twin.model));
    }
  }

  private static Twin source(Run run, SplittableRandom random, int keyKind) {
    int keys = List.of(1, 8, 300, 5000).get(random.nextInt(4));
    List<Pair<Object, Long>> pairs = new ArrayList<>();
    for (int left = random.nextInt(5) == 0 ? random.nextInt(3) : random.nextInt(1200);
        left > 0;
        left--) {
      long key = random.nextInt(4) == 0 ? 0 : random.nextInt(keys);
      pairs.add(
          Pair.of(
              keyKind == 0 ? key : keyKind == 1 ? "a long prefix " + key : new Composite(key, "é"),
              random.nextLong(50)));
    }
    return new Twin(
        run.parallelize(pairs, random.nextInt(1, 6)).mapToPair(pair -> pair), pairs, "source");
  }

  private static Twin next(Twin a, Twin b, SplittableRandom random) {
    int n = random.nextInt(1, 6);
    int choice = random.nextInt(19);
    PairDataset<Object, Long> in = a.dataset;
    Map<Object, List<Long>> left = groups(a.model);
    Map<Object, List<Long>> right = groups(b.model);
    long joinSize =
        left.entrySet().stream()
            .mapToLong(
                e -> (long) e.getValue().size() * right.getOrDefault(e.getKey(), List.of()).size())
            .sum();
    BiFunction<PairDataset<Object, Long>, Stream<Pair<Object, Long>>, Twin> twin =
        (dataset, model) -> new Twin(dataset, model.toList(), a.steps + " " + choice);
    Stream<Pair<Object, Long>> all = a.model.stream();
    Stream<Pair<Object, Long>> sums =
        left.entrySet().stream().map(e -> Pair.of(e.getKey(), sum(e.getValue())));
    return switch (choice >= 14 && joinSize > 60_000 ? 0 : choice) {
      case 0 -> twin.apply(in.reduceByKey(Long::sum, n), sums);
      case 1 ->
          twin.apply(
              in.<List<Long>>aggregateByKey(
                      new ArrayList<Long>(),
                      RandomPipelinesTest::with,
                      RandomPipelinesTest::withAll)
                  .mapValues(RandomPipelinesTest::sum),
              sums);
      case 2 -> twin.apply(in.groupByKey(n).mapValues(RandomPipelinesTest::sum), sums);
      case 3 ->
          twin.apply(
              in.filter(pair -> pair.value() % 3 != 0), all.filter(pair -> pair.value() % 3 != 0));
      case 4 ->
          twin.apply(
              in.flatMapValues(v -> List.of(v, v + 1)),
              all.flatMap(pair -> Stream.of(pair, Pair.of(pair.key(), pair.value() + 1))));
      case 5 -> twin.apply(in.distinct(n), all.distinct());
      case 6 -> twin.apply(in.union(b.dataset), Stream.concat(all, b.model.stream()));
      case 7 ->
          twin.apply(
              in.intersection(b.dataset), all.distinct().filter(new HashSet<>(b.model)::contains));
      case 8 ->
          twin.apply(
              in.subtract(b.dataset, n),
              all.filter(Predicate.not(new HashSet<>(b.model)::contains)));
      case 9 ->
          twin.apply(
              in.subtractByKey(b.dataset), all.filter(pair -> !right.containsKey(pair.key())));
      case 10 -> twin.apply(random.nextBoolean() ? in.repartition(n) : in.coalesce(n), all);
      case 11 ->
          twin.apply(
              in.persist(List.of(StorageLevel.values()).get(n % 4))
                  .mapPartitions(records -> records)
                  .mapToPair(pair -> pair),
              all);
      case 12 -> twin.apply(checkedSort(in, n), all);
      case 13 ->
          twin.apply(
              in.cogroup(b.dataset).mapValues(both -> sum(both.key()) - sum(both.value())),
              groups(
                      Stream.concat(
                              all, b.model.stream().map(pair -> Pair.of(pair.key(), -pair.value())))
                          .toList())
                  .entrySet()
                  .stream()
                  .map(e -> Pair.of(e.getKey(), sum(e.getValue()))));
      case 14 ->
          twin.apply(
              in.join(b.dataset, n).mapValues(p -> mix(p.key(), p.value())),
              join(left, right, false, false));
      case 15 ->
          twin.apply(
              in.leftOuterJoin(b.dataset).mapValues(p -> mix(p.key(), p.value().orElse(-1L))),
              join(left, right, true, false));
      case 16 ->
          twin.apply(
              in.rightOuterJoin(b.dataset).mapValues(p -> mix(p.key().orElse(-1L), p.value())),
              join(left, right, false, true));
      case 17 ->
          twin.apply(
              in.fullOuterJoin(b.dataset, n)
                  .mapValues(p -> mix(p.key().orElse(-1L), p.value().orElse(-1L))),
              join(left, right, true, true));
      default -> twin.apply(in.partitionBy(n).checkpoint(), all);
    };
  }

  /** Sorts, and checks the exact order against a stable sort of the input as it really is. */
  @SuppressWarnings("unchecked")
  private static PairDataset<Object, Long> checkedSort(PairDataset<Object, Long> in, int n) {
    Comparator<Pair<Object, Long>> rising =
        (a, b) -> ((Comparable<Object>) a.key()).compareTo(b.key());
    List<Pair<Object, Long>> expected = in.collect().await();
    expected.sort(n % 2 == 0 ? rising : rising.reversed());
    PairDataset<Object, Long> sorted = in.sortByKey(n % 2 == 0, n);
    assertThat(sorted.collect().await()).isEqualTo(expected);
    return sorted;
  }

  private static Stream<Pair<Object, Long>> join(
      Map<Object, List<Long>> left,
      Map<Object, List<Long>> right,
      boolean keepLeft,
      boolean keepRight) {
    List<Long> absent = List.of(-1L);
    return Stream.concat(left.keySet().stream(), right.keySet().stream())
        .distinct()
        .flatMap(
            key ->
                left.getOrDefault(key, keepRight ? absent : List.of()).stream()
                    .flatMap(
                        l ->
                            right.getOrDefault(key, keepLeft ? absent : List.of()).stream()
                                .map(r -> Pair.of(key, mix(l, r)))));
  }

  private static long mix(long left, long right) {
    return (left * 31 + right) % 1000;
  }

  private static long sum(Iterable<Long> values) {
    long sum = 0;
    for (long value : values) {
      sum += value;
    }
    return sum;
  }

  private static List<Long> with(List<Long> list, Long value) {
    return withAll(list, List.of(value));
  }

  private static List<Long> withAll(List<Long> list, List<Long> values) {
    list.addAll(values);
    return list;
  }

  private static Map<Object, List<Long>> groups(List<Pair<Object, Long>> pairs) {
    return pairs.stream()
        .collect(
            Collectors.groupingBy(Pair::key, Collectors.mapping(Pair::value, Collectors.toList())));
  }

  private static Map<Object, Long> counts(List<Pair<Object, Long>> pairs) {
    return pairs.stream().collect(Collectors.groupingBy(pair -> pair, Collectors.counting()));
  }
}
