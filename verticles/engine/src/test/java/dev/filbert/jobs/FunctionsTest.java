package dev.filbert.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Broadcast;
import dev.filbert.Dataset;
import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.Run;
import dev.filbert.StorageLevel;
import dev.filbert.function.Combiner;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FunctionsTest {
  @RegisterExtension static final LocalFilbert local = new LocalFilbert("local[1]");

  private final long offset = 1;

  record Options(Path folder, Optional<JsonObject> extra, List<JsonArray> rows) {}

  static final class Service implements Serializable {
    private static final long serialVersionUID = 1L;
    final List<Object> workers = new ArrayList<>(List.of(new Thread()));
  }

  @Test
  void oneMethodReferenceWorksAtTwoTypes() {
    Dataset<Long> numbers = local.run().range(1, 2);
    Dataset<String> words = local.run().parallelize(List.of("a"));

    assertThat(numbers.map(Object::toString).collect().await()).containsExactly("1");
    assertThat(words.map(Object::toString).collect().await()).containsExactly("a");
    assertThat(numbers.<List<Long>>map(List::of).collect().await()).containsExactly(List.of(1L));
    assertThat(words.<List<String>>map(List::of).collect().await()).containsExactly(List.of("a"));
  }

  @Test
  void whatACallReceivesIsFixedAtThatCall() {
    long[] captured = {10};
    List<long[]> elements = new ArrayList<>(List.of(captured));
    Broadcast<long[]> shared = local.run().broadcast(captured);
    Dataset<Long> sums =
        local
            .run()
            .parallelize(elements)
            .map(element -> element[0] + captured[0] + shared.value()[0]);

    captured[0] = 99;
    elements.clear();

    assertThat(sums.collect().await()).containsExactly(30L);
    assertThat(shared.value()).containsExactly(10);
  }

  @Test
  void eachAttemptHasItsOwnCopyOfACaptureButAllShareABroadcast() {
    int[] calls = {0};
    Broadcast<int[]> shared = local.run().broadcast(calls);
    Dataset<Long> numbers = local.run().range(0, 4, 2);

    assertThat(numbers.map(x -> ++calls[0]).collect().await()).containsExactly(1, 2, 1, 2);
    assertThat(numbers.map(x -> System.identityHashCode(shared.value())).distinct().count().await())
        .isEqualTo(1);
  }

  @Test
  void aLargeListAndALargeBroadcastArriveWhole() {
    List<Long> numbers = LongStream.range(0, 300_000).boxed().toList();
    Broadcast<List<Long>> shared = local.run().broadcast(numbers);

    assertThat(
            local
                .run()
                .parallelize(numbers, 3)
                .filter(x -> shared.value().get(x.intValue()).equals(x))
                .count()
                .await())
        .isEqualTo(300_000);
  }

  @Test
  void everydayValuesThatAreNotSerializableCanBeCaptured() {
    var options =
        new Options(
            Path.of("in"),
            Optional.of(new JsonObject().put("a", 1)),
            List.of(new JsonArray().add("x")));
    Set<String> view = new HashMap<>(Map.of("k", 1)).keySet();

    assertThat(local.run().range(0, 1).map(x -> Pair.of(options, view)).first().await())
        .isEqualTo(Pair.of(options, Set.of("k")));
  }

  @Test
  void aBadCaptureIsRefusedAtItsLineWithThePathToIt() {
    Dataset<Long> numbers = local.run().range(0, 1);
    var service = new Service();

    assertThatThrownBy(() -> numbers.map(x -> x + offset))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(
            "the function passed to map() at FunctionsTest.java:",
            "captures FunctionsTest.this",
            "is not serializable",
            "local variable");
    assertThatThrownBy(() -> numbers.filter(x -> service.workers.isEmpty()))
        .hasMessageContainingAll(
            "$Service), which has the field 'workers'",
            "holds an element (java.lang.Thread), which is not serializable");
    assertThatThrownBy(() -> numbers.map(x -> numbers.count()))
        .hasMessageContaining("A dataset cannot be used inside a task");
    assertThatThrownBy(() -> local.run().parallelize(List.of(new Thread())))
        .hasMessageContainingAll("parallelize() at FunctionsTest.java:", "java.lang.Thread");
  }

  @Test
  void aBroadcastOfAnotherRunOrInsideDataIsRefused() {
    Run other = local.filbert().newRun("other");
    Broadcast<String> foreign = other.broadcast("x");
    Broadcast<String> own = local.run().broadcast("x");

    assertThatThrownBy(() -> local.run().range(0, 1).map(x -> foreign.value()))
        .hasMessageContaining("another run");
    assertThatThrownBy(
            () -> local.run().parallelize(List.of(own)).map(Broadcast::value).count().await())
        .hasMessageContaining("not inside data");
    other.close().await();
  }

  @Test
  void anAggregationMayChangeItsAccumulatorWithoutHarmingTheCache() {
    PairDataset<Long, List<Long>> cached =
        local
            .run()
            .range(0, 4, 2)
            .<Long, List<Long>>mapToPair(x -> Pair.of(0L, new ArrayList<>(List.of(x))))
            .partitionBy(1)
            .cache();
    Combiner<List<Long>, List<Long>, List<Long>> append =
        (a, b) -> {
          a.addAll(b);
          return a;
        };

    for (int round = 0; round < 2; round++) {
      assertThat(cached.reduceByKey(append).values().first().await())
          .containsExactly(0L, 1L, 2L, 3L);
      assertThat(cached.reduceByKey(append, 3).values().first().await())
          .containsExactly(0L, 1L, 2L, 3L);
      assertThat(cached.foldByKey(new ArrayList<>(), append).values().first().await())
          .containsExactly(0L, 1L, 2L, 3L);
      assertThat(cached.combineByKey(list -> list, append, append).values().first().await())
          .containsExactly(0L, 1L, 2L, 3L);
      assertThat(cached.values().reduce(append).await()).containsExactly(0L, 1L, 2L, 3L);
    }
  }

  @Test
  void aFunctionMayReuseTheBufferThatItEmits() {
    long[] buffer = {0};
    PairDataset<long[], long[]> pairs =
        local
            .run()
            .range(0, 6, 1)
            .mapToPair(
                x -> {
                  buffer[0] = x % 3;
                  return Pair.of(buffer, buffer);
                });

    assertThat(
            pairs
                .reduceByKey((a, b) -> new long[] {a[0] + b[0]})
                .map(pair -> pair.key()[0] + ":" + pair.value()[0])
                .collect()
                .await())
        .containsExactly("0:0", "1:2", "2:4");
    assertThat(pairs.sortByKey(1).map(pair -> pair.value()[0]).collect().await())
        .containsExactly(0L, 0L, 1L, 1L, 2L, 2L);
  }

  @Test
  void operatorsThatNeedAJobOfTheirOwnWaitForTheActionAndBlockNoLoop() {
    var probe = new Probe();
    CompletableFuture<Dataset<Long>> built = new CompletableFuture<>();
    CompletableFuture<List<Long>> result = new CompletableFuture<>();
    Vertx vertx = local.filbert().vertx();

    vertx.runOnContext(
        started ->
            built.complete(
                local
                    .run()
                    .range(0, 4, 2)
                    .map(probe::note)
                    .sortBy(x -> -x, true)
                    .zipWithIndex()
                    .keys()));
    assertThat(built.join().partitionCount().await()).isEqualTo(2);
    assertThat(probe.notes()).isEmpty();
    vertx.runOnContext(
        started ->
            built.join().collect().onComplete(result::complete, result::completeExceptionally));

    assertThat(result.join()).containsExactly(3L, 2L, 1L, 0L);
  }

  @Test
  void optionalValuesCanBeShuffledCachedAndCollected() {
    var joined =
        local
            .run()
            .range(0, 2)
            .keyBy(x -> x)
            .fullOuterJoin(local.run().range(1, 3).keyBy(x -> x))
            .persist(StorageLevel.DISK_ONLY);

    for (int pass = 0; pass < 2; pass++) {
      assertThat(joined.sortByKey().values().collect().await())
          .containsExactly(
              Pair.of(Optional.of(0L), Optional.empty()),
              Pair.of(Optional.of(1L), Optional.of(1L)),
              Pair.of(Optional.empty(), Optional.of(2L)));
    }
  }
}
