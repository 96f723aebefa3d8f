package dev.filbert.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Broadcast;
import dev.filbert.Dataset;
import dev.filbert.Pair;
import dev.filbert.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The edges and errors that the generated programs do not reach. */
class EverydayOperatorsTest {
  @RegisterExtension
  static final LocalFilbert LOCAL = new LocalFilbert("local[2]", "executor.task-memory", "64KiB");

  private static Run run() {
    return LOCAL.run();
  }

  @Test
  void aGroupLargerThanMemoryIsSortedStablyAndCanBeReadTwice() {
    var groups =
        run()
            .range(0, 40_000, 3)
            .keyBy(n -> n < 5 ? "few" : "many")
            .groupByKeySorted(n -> n % 10 == 0 ? null : "sort key " + n % 10);

    var twice = groups.flatMapValues(all -> List.of(all, all)).flatMapValues(all -> all);

    List<Long> sorted =
        LongStream.range(5, 40_000).boxed().sorted(Comparator.comparing(n -> n % 10)).toList();
    List<Long> found = twice.lookup("many").await();
    assertThat(found.subList(0, sorted.size())).isEqualTo(sorted);
    assertThat(found.subList(sorted.size(), found.size())).isEqualTo(sorted);
    assertThat(groups.lookup("few").await()).containsExactly(List.of(0L, 1L, 2L, 3L, 4L));
  }

  @Test
  void sortingWithinPartitionsKeepsThemForTheNextOperator() {
    var sorted = run().range(0, 30_000, 2).keyBy(n -> -n % 7).repartitionAndSortWithinPartitions(1);

    assertThat(sorted.values().collect().await())
        .isEqualTo(
            LongStream.range(0, 30_000).boxed().sorted(Comparator.comparing(n -> -n % 7)).toList());
    assertThat(sorted.reduceByKey(Long::sum).explain().await()).containsOnlyOnce("shuffles");
  }

  @Test
  void splitsHaveTheirWeightsShares() {
    Dataset<Long> numbers = run().range(0, 10_000, 3);
    List<Dataset<Long>> parts = numbers.randomSplit(7, 3, 0, 1);

    assertThat(parts.get(0).count().await()).isBetween(7300L, 7700L);
    assertThat(parts.get(1).count().await()).isZero();
    assertThat(run().union(parts).sortBy(n -> n, true).collect().await())
        .isEqualTo(numbers.collect().await());
    for (double[] weights : new double[][] {{}, {0}, {2, -1}, {Double.NaN}}) {
      assertThatThrownBy(() -> numbers.randomSplit(7, weights)).hasMessageContaining("weights");
    }
  }

  @Test
  void takeSampleDrawsEvenlyFromUnevenPartitions() {
    Dataset<Long> numbers = run().range(0, 100, 1).union(run().range(100, 1000, 2));

    List<Long> some = numbers.takeSample(false, 500, 1).await();
    List<Long> many = numbers.takeSample(true, 10_000, 1).await();

    assertThat(some).hasSize(500).doesNotHaveDuplicates();
    assertThat(some).isEqualTo(numbers.takeSample(false, 500, 1).await());
    assertThat(some).isNotEqualTo(numbers.takeSample(false, 500, 2).await());
    assertThat(some.stream().filter(n -> n < 100).count()).isBetween(30L, 70L);
    assertThat(many.stream().limit(5000).filter(n -> n < 100).count()).isBetween(400L, 600L);
    assertThat(numbers.takeSample(false, Integer.MAX_VALUE, 1).await()).hasSize(1000);
    assertThat(run().range(0, 0).takeSample(true, 5, 1).await()).isEmpty();
  }

  @Test
  void sampleByKeyNamesAKeyWithoutAFraction() {
    var numbers = run().range(0, 3000).keyBy(n -> "k" + n % 3);

    var counts =
        numbers.sampleByKey(false, Map.of("k0", 0.0, "k1", 0.2, "k2", 1.0), 1).countByKey();

    assertThat(counts.await()).containsOnlyKeys("k1", "k2").containsEntry("k2", 1000L);
    assertThat(counts.await().get("k1")).isBetween(150L, 250L);
    assertThatThrownBy(
            () -> numbers.sampleByKey(false, Map.of("k0", 1.0, "k1", 1.0), 1).count().await())
        .hasMessageContaining("no fraction for the key k2");
    assertThatThrownBy(() -> numbers.sampleByKey(false, Map.of("k0", 1.5), 1))
        .hasMessageContaining("not 1.5");
  }

  @Test
  void aHistogramsLastBucketHoldsItsUpperEdge() {
    var numbers = run().parallelize(Arrays.asList(-0.0, 1.0, null, 5.0, 10.0, 4.99));
    var odd = run().parallelize(List.of(Double.NaN, -1.0, 1.0, Double.POSITIVE_INFINITY));
    var wide = run().parallelize(List.of(-Double.MAX_VALUE, Double.MAX_VALUE));

    Pair<double[], long[]> even = numbers.histogram(2).await();

    assertThat(even.key()).containsExactly(0, 5, 10);
    assertThat(even.value()).containsExactly(3, 2);
    assertThat(odd.histogram(new double[] {0, 1, Double.POSITIVE_INFINITY}).await())
        .containsExactly(0, 2);
    assertThat(wide.histogram(2).await().value()).containsExactly(1, 1);
    assertThat(run().parallelize(List.of(3, 3)).histogram(4).await().value()).containsExactly(2);
    assertThatThrownBy(() -> odd.histogram(2).await()).hasMessageContaining("NaN or an infinity");
    assertThatThrownBy(() -> run().range(0, 0).histogram(2).await())
        .hasMessageContaining("no number");
    assertThatThrownBy(() -> numbers.histogram(new double[] {1, 1})).hasMessageContaining("rising");
    assertThatThrownBy(() -> run().parallelize(List.of("7")).histogram(2).await())
        .hasMessageContaining("found a java.lang.String");
  }

  @Test
  void aUnionMayHaveThousandsOfDatasetsOrNone() {
    List<Dataset<Long>> each = new ArrayList<>();
    LongStream.range(0, 2000).forEach(n -> each.add(run().range(n, n + 1, 1)));

    assertThat(run().union(each).collect().await())
        .isEqualTo(LongStream.range(0, 2000).boxed().toList());
    assertThat(run().union(List.<Dataset<Long>>of()).count().await()).isZero();
  }

  @Test
  void zipPartitionsNeedsAsManyOnBothSides() {
    var zipped = run().range(0, 9, 2).zipPartitions(run().range(0, 9, 3), (left, right) -> left);

    assertThatThrownBy(() -> zipped.count().await())
        .hasMessageContainingAll("zipPartitions at", "has 2 and 3");
  }

  @Test
  void binaryFilesAreTheirStoredBytes(@TempDir Path folder) throws IOException {
    byte[] bytes = {-1, 0, '\n', -2};
    Path packed = Files.write(folder.resolve("a.gz"), bytes);
    Path empty = Files.write(folder.resolve("b"), new byte[0]);

    Map<String, byte[]> files = run().binaryFiles(folder.toString()).collectAsMap().await();

    assertThat(files).containsOnlyKeys(packed.toString(), empty.toString());
    assertThat(files.get(packed.toString())).isEqualTo(bytes);
    assertThat(files.get(empty.toString())).isEmpty();
  }

  @Test
  void aDestroyedBroadcastFailsOnlyTheTasksThatNeedIt() {
    Broadcast<List<Long>> used = run().broadcast(Collections.nCopies(100_000, 2L));
    Broadcast<Long> unused = run().broadcast(3L);
    var doubled = run().range(0, 4).map(n -> n * used.value().get(0));
    var cached = doubled.map(n -> n).cache();
    assertThat(cached.count().await()).isEqualTo(4);

    used.destroy();
    used.destroy();
    unused.destroy();

    assertThat(cached.collect().await()).containsExactly(0L, 2L, 4L, 6L);
    assertThatThrownBy(() -> doubled.count().await()).hasMessageContaining("after its destroy()");
    assertThatThrownBy(() -> run().range(0, 4).map(n -> unused.value()).count().await())
        .hasMessageContaining("after its destroy()");
    assertThatThrownBy(used::value).hasMessageContaining("after its destroy()");
  }

  @Test
  void showReadsOnlyTheFirstRows() {
    record Square(long side, long area) {}
    var squares = run().range(2, Long.MAX_VALUE).map(n -> new Square(n, n * n));

    assertThat(squares.show(2).await().lines().map(String::strip))
        .containsExactly("side  area", "2     4", "3     9");
    assertThat(squares.show().await().lines()).hasSize(21);
  }
}
