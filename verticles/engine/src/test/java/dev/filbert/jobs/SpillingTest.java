package dev.filbert.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Dataset;
import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** How much memory there is shows in no answer: not in its order, nor in a sum's last bit. */
class SpillingTest {
  @RegisterExtension static final LocalFilbert ample = new LocalFilbert("local[2]");

  @RegisterExtension
  static final LocalFilbert small = new LocalFilbert("local[2]", "executor.task-memory", "256KiB");

  /** Parts overflow again, several times over. */
  @RegisterExtension
  static final LocalFilbert tiny = new LocalFilbert("local[3]", "executor.task-memory", "6KiB");

  static Stream<Named<Function<Run, Dataset<?>>>> operators() {
    return Stream.of(
        Named.of("reduceByKey", run -> skewed(run).reduceByKey(Double::sum, 2)),
        Named.of("without a shuffle", run -> skewed(run).partitionBy(2).reduceByKey(Double::sum)),
        Named.of(
            "large aggregates",
            run ->
                skewed(run)
                    .partitionBy(1)
                    .<List<Double>>aggregateByKey(
                        new ArrayList<>(), SpillingTest::with, (a, b) -> a)),
        Named.of("distinct", run -> skewed(run).keys().distinct(1).zipWithIndex()),
        Named.of(
            "large keys",
            run ->
                few(run)
                    .map(pair -> pair.value() % 99 == 0 ? "k".repeat(9000) + pair : pair.key())
                    .distinct(1)),
        Named.of(
            "sort of large values",
            run ->
                few(run)
                    .mapValues(n -> "v".repeat(n % 999 == 0 ? 300_000 : 1))
                    .sortBy(pair -> "" + pair.key(), true, 1)),
        Named.of(
            "groups of large keys",
            run ->
                few(run).values().keyBy(n -> "k".repeat(n % 99 == 0 ? 9000 : 1) + n).groupByKey(1)),
        Named.of("groupByKey", run -> skewed(run).groupByKey(2)),
        Named.of("cogroup", run -> few(run).cogroup(skewed(run), 1)),
        Named.of("join", run -> skewed(run).join(few(run), 2).sample(false, 0.5, 1)),
        Named.of("leftOuterJoin", run -> few(run).leftOuterJoin(skewed(run), 2)),
        Named.of("rightOuterJoin", run -> skewed(run).rightOuterJoin(few(run), 1)),
        Named.of("fullOuterJoin", run -> skewed(run).fullOuterJoin(few(run), 1)),
        Named.of("subtractByKey", run -> few(run).subtractByKey(skewed(run), 1)),
        Named.of("cartesian", run -> run.range(0, 2, 1).cartesian(skewed(run))));
  }

  @ParameterizedTest
  @MethodSource("operators")
  void anOperatorGivesTheSameElementsInTheSameOrder(Function<Run, Dataset<?>> operator) {
    List<?> expected = operator.apply(ample.run()).collect().await();

    assertThat(expected).hasSizeGreaterThan(1000);
    assertThat(operator.apply(small.run()).collect().await()).isEqualTo(expected);
    assertThat(operator.apply(tiny.run()).take(Integer.MAX_VALUE).await()).isEqualTo(expected);
  }

  @Test
  void aMapSideTableIsEmptiedAtTheSamePairsEverywhere() {
    Function<Run, Map<String, Double>> sums =
        run ->
            run.range(0, 600_000, 2)
                .mapToPair(
                    i -> Pair.of("k".repeat(200) + (i % 3 == 0 ? i : i % 101), 1.0 / (i + 1)))
                .reduceByKey(Double::sum)
                .filter(sum -> sum.key().length() < 204)
                .collectAsMap()
                .await();

    assertThat(sums.apply(small.run())).isEqualTo(sums.apply(ample.run()));
  }

  /** A hot key, a few warm ones, and many that are rare. */
  private static PairDataset<Object, Double> skewed(Run run) {
    return run.range(0, 20_000, 7)
        .mapToPair(
            i ->
                Pair.of(
                    i % 4 == 1 ? null : key(i % 4 == 2 ? i % 10 : i * 31 % 9001), 1.0 / (i + 1)));
  }

  private static PairDataset<Object, Long> few(Run run) {
    return run.range(0, 6000, 3).keyBy(i -> i % 2500 == 7 ? null : key(i * 7 % 15_001));
  }

  private static Object key(long number) {
    return number % 5 == 0 ? "key " + number : number;
  }

  private static List<Double> with(List<Double> list, Double value) {
    list.add(value);
    return list;
  }
}
