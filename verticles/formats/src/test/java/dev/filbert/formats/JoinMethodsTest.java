package dev.filbert.formats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.Run;
import dev.filbert.TaskContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which method a join takes, and that each gives the same rows. */
class JoinMethodsTest {
  record Item(long id, String text) {}

  record Holder(double number, int[] array) {}

  private static final CountDownLatch OTHERS_ENDED = new CountDownLatch(1);

  @TempDir private Path folder;
  private Filbert filbert;
  private Run run;

  private void start(FilbertOptions options) {
    filbert = Filbert.start(options.set("work-dir", folder.resolve("work"))).await();
    run = filbert.newRun("test");
  }

  private void startWith(String setting, String value) {
    start(new FilbertOptions().setMaster("local[2]").set(setting, value));
  }

  @AfterEach
  void stop() {
    filbert.close().await();
  }

  private StageReports stages() {
    return StageReports.of(filbert, run);
  }

  private PairDataset<Long, Item> table(String name, int rows, String text) {
    String path = folder.resolve(name).toString();
    run.range(0, rows, 4)
        .map(id -> new Item(id, id + text))
        .write(Parquet.sink(path, Item.class))
        .await();
    return run.read(Parquet.source(path, Item.class), 4).keyBy(Item::id);
  }

  private PairDataset<Long, Long> numbers(long until, int partitions) {
    return run.range(0, until, partitions).mapToPair(n -> Pair.of(n, n));
  }

  @Test
  void aSideIsMeasuredInMemoryAndOnlyByWhatIsUsed() {
    startWith("optimizer.broadcast-size", "4MiB");
    var joined =
        numbers(200_000, 4).leftOuterJoin(table("wordy", 1000, "x".repeat(10_000))).values();

    long letters =
        joined
            .map(it -> it.value().isPresent() ? it.value().get().text().length() : 0)
            .reduce(Integer::sum)
            .await();

    assertThat(letters).isEqualTo(1000 * 10_000 + 2890);
    assertThat(folder.resolve("wordy/part-00000.parquet").toFile().length())
        .isBetween(1L, 1L << 19);
    assertThat(stages().joins()).contains("by key").doesNotContain("broadcast");
    assertThat(joined.filter(it -> it.value().isPresent()).count().await()).isEqualTo(1000);
    assertThat(stages().joins()).contains("broadcast the right side");
  }

  @ParameterizedTest
  @CsvSource({"1MiB, broadcast", "4KiB, by key"})
  void manySmallMapsAddUpExactly(String limit, String method) {
    startWith("optimizer.broadcast-size", limit);
    var thin = run.range(0, 1000, 1000).mapToPair(n -> Pair.of(7L, n));
    var joined = numbers(10, 500).leftOuterJoin(thin);

    assertThat(joined.count().await()).isEqualTo(1009);
    assertThat(stages().joins()).contains(method);
  }

  @ParameterizedTest
  @CsvSource({"1MiB, broadcast", "0, by key"})
  void fewRowsOverThousandsOfBucketsAreAllFound(String limit, String method) {
    startWith("optimizer.broadcast-size", limit);
    var few = run.range(0, 3, 1).mapToPair(n -> Pair.of(n * 1999, n));

    assertThat(numbers(4000, 2000).join(few).keys().collect().await())
        .containsExactlyInAnyOrder(0L, 1999L, 3998L);
    assertThat(stages().joins()).contains(method);
  }

  @Test
  void theKeysOfALateTaskAreNotFilteredOut() {
    startWith("optimizer.enabled", "true");
    var large = table("large", 8000, "");
    long[] ended = {0};
    run.events(true)
        .handler(
            event -> {
              if (event.getString("type").equals("task-ended") && ++ended[0] == 2) {
                OTHERS_ENDED.countDown();
              }
            });
    var small =
        run.range(0, 3, 3)
            .mapToPair(
                n -> {
                  if (TaskContext.get().partitionId() == 0) {
                    OTHERS_ENDED.await();
                  }
                  return Pair.of(n * 3000, n);
                });

    assertThat(large.join(small).keys().collect().await()).containsExactly(0L, 3000L, 6000L);
    assertThat(stages().joins())
        .matches("\\[join at JoinMethodsTest.java:\\d+: broadcast the right side]");
    assertThat(stages().skipped("rows")).isPositive();
  }

  @ParameterizedTest
  @CsvSource({
    "optimizer.enabled, false, by key",
    "optimizer.enabled, true, broadcast",
    "optimizer.broadcast-size, 0, by key",
    "executor.memory, 16KiB, broadcast"
  })
  void oddKeysMatchThemselvesAlone(String setting, String value, String method) {
    startWith(setting, value);
    List<Object> mixed = new ArrayList<>();
    List<Object> doubles = Arrays.asList(Double.NaN, 0.0, -0.0, null);
    List<Object> holders = new ArrayList<>();
    for (double number : new double[] {Double.NaN, 0.0, -0.0}) {
      holders.add(new Holder(number, new int[] {1}));
      holders.add(new Holder(number, null));
      mixed.add(new double[] {number});
    }
    mixed.addAll(doubles);
    mixed.addAll(holders);
    mixed.addAll(List.of(0, 0L, new int[0], new Object[] {null}));
    for (List<Object> keys : List.of(doubles, holders, mixed)) {
      int count = keys.size();
      var small = run.range(0, count, 2).mapToPair(n -> Pair.of(keys.get(n.intValue()), n));
      var large =
          run.range(0, 100L * count, 2).mapToPair(n -> Pair.of(keys.get((int) (n % count)), n));
      var right = LongStream.range(0, 100L * count).mapToObj(n -> Pair.of(n, n % count)).toList();

      assertThat(large.join(small).values().collect().await())
          .containsExactlyInAnyOrderElementsOf(right);
      assertThat(
              large
                  .leftOuterJoin(small)
                  .mapValues(it -> Pair.of(it.key(), it.value().orElse(-1L)))
                  .values()
                  .collect()
                  .await())
          .containsExactlyInAnyOrderElementsOf(right);
      assertThat(large.subtractByKey(small).count().await()).isZero();
    }
    assertThat(stages().joins()).contains(method);
  }

  @Test
  void aBroadcastJoinOutlivesAnExecutor() {
    start(
        new FilbertOptions()
            .setMaster("local-cluster[2,1,256]")
            .set("scheduler.resubmit-delay", "1ms"));
    var joined = table("large", 2000, "").join(numbers(100, 4));
    var sums =
        joined.mapToPair(it -> Pair.of(it.key() % 2, it.value().value())).reduceByKey(Long::sum);
    var before = sums.collectAsMap().await();
    String mark = folder.resolve("halted").toString();

    run.range(0, 1, 1)
        .foreach(
            n -> {
              if (!Files.exists(Path.of(mark))) {
                Files.createFile(Path.of(mark));
                Runtime.getRuntime().halt(9);
              }
            })
        .await();

    assertThat(sums.collectAsMap().await()).isEqualTo(before).containsEntry(1L, 2500L);
    assertThat(joined.map(it -> it.value().key().text()).collect().await())
        .hasSize(100)
        .contains("99");
    assertThat(stages().joins()).contains("broadcast").doesNotContain("by key");
  }
}
