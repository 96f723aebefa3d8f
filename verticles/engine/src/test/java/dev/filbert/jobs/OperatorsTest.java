package dev.filbert.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Dataset;
import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.Partitioner;
import dev.filbert.Run;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OperatorsTest {
  @RegisterExtension static final LocalFilbert local = new LocalFilbert("local[2]");

  record ByParity(int partitions) implements Partitioner<Long> {
    @Override
    public int partitionOf(Long key) {
      return (int) (key % 2);
    }
  }

  @Test
  void aShuffleOfTooManyPartitionsIsRefusedBeforeAnyTaskRuns() {
    var probe = new Probe();
    var wide = local.run().range(0, 10, 2).map(probe::note).repartition(500_001);

    assertThatThrownBy(() -> wide.count().await())
        .hasMessageContainingAll("repartition()", "2 partitions into 500001", "is 500000");
    assertThat(probe.notes()).isEmpty();
  }

  @Test
  void narrowOperatorsKeepTheOrderOfPartitionsAndElements() {
    Dataset<Long> numbers = local.run().range(0, 6, 3);

    assertThat(numbers.glom().collect().await())
        .containsExactly(List.of(0L, 1L), List.of(2L, 3L), List.of(4L, 5L));
    assertThat(numbers.coalesce(2).glom().collect().await())
        .containsExactly(List.of(0L, 1L), List.of(2L, 3L, 4L, 5L));
    assertThat(numbers.coalesce(9).partitionCount().await()).isEqualTo(3);
    assertThat(numbers.union(numbers.filter(x -> x > 3)).collect().await())
        .containsExactly(0L, 1L, 2L, 3L, 4L, 5L, 4L, 5L);
    assertThat(
            numbers
                .mapPartitionsWithIndex(
                    (index, all) -> List.of(index + ":" + all.next()).iterator())
                .collect()
                .await())
        .containsExactly("0:0", "1:2", "2:4");
    assertThat(numbers.filter(x -> x % 2 == 1).zipWithIndex().collect().await())
        .containsExactly(Pair.of(1L, 0L), Pair.of(3L, 1L), Pair.of(5L, 2L));
    assertThat(numbers.zip(numbers.map(x -> -x)).values().collect().await())
        .containsExactly(0L, -1L, -2L, -3L, -4L, -5L);
    assertThat(numbers.cartesian(local.run().parallelize(List.of("a", "b"), 2)).collect().await())
        .hasSize(12)
        .doesNotHaveDuplicates();
  }

  @Test
  void zipRefusesDatasetsThatDoNotLineUp() {
    Dataset<Long> numbers = local.run().range(0, 6, 3);

    assertThatThrownBy(() -> numbers.zip(local.run().range(0, 6, 2)).count().await())
        .hasMessageContaining("has 3 and 2");
    assertThatThrownBy(() -> numbers.zip(numbers.filter(x -> x != 3)).count().await())
        .hasMessageContaining("partition 1 differs");
  }

  @Test
  void rangesDoNotOverflow() {
    assertThat(local.run().range(Long.MAX_VALUE - 10, Long.MAX_VALUE, 3).collect().await())
        .containsExactlyElementsOf(
            LongStream.range(Long.MAX_VALUE - 10, Long.MAX_VALUE).boxed().toList());
    assertThat(local.run().range(Long.MIN_VALUE, Long.MAX_VALUE, 4).take(1).await())
        .containsExactly(Long.MIN_VALUE);
    assertThat(local.run().range(5, -5, 4).count().await()).isZero();
  }

  @Test
  void aPartitionMayHoldMoreRecordsThanAnIntCounts() {
    long perRecord = 1 << 12;
    long records = (1L << 19) + 1;

    Dataset<Boolean> many =
        local
            .run()
            .range(0, records, 1)
            .mapMulti(
                (x, out) -> {
                  for (int i = 0; i < perRecord; i++) {
                    out.accept(true);
                  }
                });

    assertThat(many.count().await())
        .isEqualTo(records * perRecord)
        .isGreaterThan(Integer.MAX_VALUE);
  }

  @Test
  void aSampleDependsOnlyOnItsSeedAndHasAboutTheRightSize() {
    Dataset<Long> numbers = local.run().range(0, 20_000, 4);

    List<Long> sample = numbers.sample(false, 0.1, 7).collect().await();

    assertThat(sample)
        .hasSizeBetween(1800, 2200)
        .doesNotHaveDuplicates()
        .isEqualTo(numbers.sample(false, 0.1, 7).collect().await());
    assertThat(numbers.sample(false, 0.1, 8).collect().await()).isNotEqualTo(sample);
    assertThat(numbers.sample(true, 2.5, 7).count().await()).isBetween(49_000L, 51_000L);
    assertThat(numbers.sample(true, 0, 7).count().await()).isZero();
    assertThatThrownBy(() -> numbers.sample(false, 1.5, 1))
        .hasMessageContainingAll("sample() at OperatorsTest.java:", "1.5");
  }

  @Test
  void repartitionAndRangesSpreadTheElementsEvenly() {
    Dataset<Long> numbers = local.run().range(0, 40_000, 3);

    assertThat(numbers.repartition(4).glom().map(List::size).collect().await())
        .hasSize(4)
        .allMatch(size -> Math.abs(size - 10_000) <= 3);
    List<List<Long>> ranges =
        numbers.keyBy(x -> x * x).partitionByRange(4).keys().glom().collect().await();
    assertThat(ranges).hasSize(4).allMatch(range -> Math.abs(range.size() - 10_000) < 2500);
    assertThat(Collections.max(ranges.get(1))).isLessThan(Collections.min(ranges.get(2)));
  }

  @Test
  void partitionedDataIsNotShuffledAgain() {
    PairDataset<Long, Long> left =
        local.run().range(0, 10, 3).keyBy(x -> x % 4).partitionBy(new ByParity(2));
    PairDataset<Long, Long> right =
        local.run().range(0, 4, 3).keyBy(x -> x).partitionBy(new ByParity(2));

    var joined =
        left.filter(pair -> true)
            .mapValues(x -> x + 1)
            .reduceByKey(Long::sum)
            .join(right)
            .groupByKey();

    assertThat(joined.explain().await().lines().filter(line -> line.startsWith("Stage")))
        .hasSize(2);
    assertThat(joined.keys().glom().collect().await())
        .containsExactly(List.of(0L, 2L), List.of(1L, 3L));
    assertThat(local.events("stage-submitted", 3)).hasSize(3);
  }

  @Test
  @SuppressWarnings({"BoxedPrimitiveEquality", "ReferenceEquality"})
  void aJoinOfLongsKeepsItsSidesAndBoxesSmallNumbersAsJavaDoes() {
    var left = local.run().range(-300, 300, 2).mapToPair(n -> Pair.of(n + 1000, n));
    var right = local.run().range(-200, 400, 2).mapToPair(n -> Pair.of(n + 1000, n * n));

    assertThat(left.join(right).collect().await())
        .containsExactlyInAnyOrderElementsOf(
            LongStream.range(-200, 300)
                .mapToObj(n -> Pair.of(n + 1000, Pair.of(n, n * n)))
                .toList());
    assertThat(left.join(left).values().filter(p -> p.key() == p.value()).count().await())
        .isGreaterThanOrEqualTo(256);
  }

  @Test
  void aPartitionerThatLeavesItsRangeIsNamed() {
    assertThatThrownBy(
            () ->
                local
                    .run()
                    .range(0, 4, 1)
                    .keyBy(x -> x)
                    .partitionBy(new ByParity(1))
                    .count()
                    .await())
        .hasMessageContaining("ByParity gave partition 1");
  }

  @Test
  void nullInPlaceOfAPairIsSaidPlainly() {
    assertThatThrownBy(
            () ->
                local
                    .run()
                    .range(0, 4)
                    .<Long, Long>mapToPair(x -> null)
                    .groupByKey()
                    .count()
                    .await())
        .hasMessageContainingAll("groupByKey at OperatorsTest.java:", "null in place of a Pair");
  }

  @Test
  void explainShowsStagesAndCallSitesWithoutRunningAnything() {
    var probe = new Probe();

    String text =
        local
            .run()
            .range(0, 9, 3)
            .keyBy(probe::note)
            .cache()
            .reduceByKey(Long::sum, 2)
            .sortByKey()
            .explain()
            .await();

    assertThat(text.replaceAll("java:\\d+", "java"))
        .isEqualTo(
            """
            sortByKey at OperatorsTest.java
            reduceByKey at OperatorsTest.java
            keyBy at OperatorsTest.java, persisted MEMORY_AND_DISK
            range at OperatorsTest.java

            Stage 0: 3 tasks, combines and shuffles into 2 for reduceByKey at OperatorsTest.java
              range at OperatorsTest.java
              keyBy at OperatorsTest.java, persisted MEMORY_AND_DISK
            Stage 1: 2 tasks, shuffles into 2 for sortByKey at OperatorsTest.java
              reduceByKey at OperatorsTest.java, reads stage 0
            Result stage: 2 tasks
              sortByKey at OperatorsTest.java, reads stage 1
            """);
    assertThat(probe.notes()).isEmpty();
  }

  @Test
  void wrongArgumentsAreRefusedAtTheirLine() {
    Run other = local.filbert().newRun("other");

    assertThatThrownBy(() -> local.run().range(0, 1, 0))
        .hasMessageContainingAll("range() at OperatorsTest.java:", "not 0");
    assertThatThrownBy(() -> local.run().range(0, 1).union(other.range(0, 1)))
        .hasMessageContaining("another run");
    other.close().await();
  }
}
