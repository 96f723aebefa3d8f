package dev.filbert.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Accumulator;
import dev.filbert.Broadcast;
import dev.filbert.Dataset;
import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.function.Combiner;
import io.vertx.core.Future;
import java.io.Serializable;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What one function changes, no other dataset sees. */
class MutableElementsTest {
  @RegisterExtension static final LocalFilbert local = new LocalFilbert("local[2]");

  static final class Cell implements Serializable {
    private static final long serialVersionUID = 1L;
    long value;

    Cell at(long next) {
      value = next;
      return this;
    }

    @Override
    public String toString() {
      return Long.toString(value);
    }
  }

  record Wrapped(Cell cell) {}

  /** Immutable, but no table holds it flat. */
  record Fixed(BigInteger number) {}

  /** Neither it nor its thread can be encoded. */
  static final class Live {
    final Thread thread = new Thread();
    long value;
  }

  static Stream<Named<Function<PairDataset<String, Cell>, Future<?>>>> readers() {
    return Stream.of(
        Named.of("cache", cells -> cells.values().cache().collect()),
        Named.of(
            "cache of records",
            cells -> cells.values().map(Wrapped::new).cache().map(Wrapped::cell).collect()),
        Named.of("groupByKey", cells -> cells.groupByKey().values().first()),
        Named.of("glom", cells -> cells.values().glom().first()),
        Named.of("takeOrdered", cells -> cells.values().takeOrdered(4, (a, b) -> 0)),
        Named.of(
            "join",
            cells ->
                cells
                    .reduceByKey((a, b) -> a)
                    .join(cells)
                    .map(row -> row.value().value())
                    .collect()),
        Named.of(
            "cartesian",
            cells -> local.run().range(0, 1, 1).cartesian(cells.values()).values().collect()),
        Named.of(
            "aggregate",
            cells ->
                cells
                    .values()
                    .<List<Cell>>aggregate(
                        new ArrayList<>(), MutableElementsTest::with, (a, b) -> b)),
        Named.of(
            "aggregateByKey",
            cells ->
                cells
                    .<List<Cell>>aggregateByKey(
                        new ArrayList<>(), MutableElementsTest::with, (a, b) -> b)
                    .values()
                    .first()),
        Named.of(
            "mapMulti, pulled",
            cells ->
                local
                    .run()
                    .range(0, 1, 1)
                    .<Cell>mapMulti(
                        (x, out) -> {
                          var cell = new Cell();
                          LongStream.of(3, 1, 4, 2).forEach(n -> out.accept(cell.at(n)));
                        })
                    .take(4)),
        Named.of(
            "accumulator",
            cells -> {
              Accumulator<Cell, List<Cell>> seen = local.run().collectionAccumulator("seen");
              return cells.values().foreach(seen::add).map(done -> seen.value());
            }));
  }

  @ParameterizedTest
  @MethodSource("readers")
  void aReusedObjectCountsAsItWasEmitted(Function<PairDataset<String, Cell>, Future<?>> reader) {
    var cell = new Cell();
    var cells = numbers().keyBy(n -> "all").partitionBy(1).mapValues(cell::at);

    assertThat(reader.apply(cells).await()).hasToString("[3, 1, 4, 2]");
  }

  @Test
  void aFoldThatReturnsOneObjectForEveryKeyKeepsTheirTotalsApart() {
    var scratch = new Cell();
    var cells = local.run().range(0, 6, 1).mapToPair(n -> Pair.of(n % 2, new Cell().at(n)));

    assertThat(
            cells.reduceByKey((a, b) -> scratch.at(a.value + b.value)).values().collect().await())
        .hasToString("[6, 9]");
    assertThat(
            cells
                .combineByKey(
                    first -> scratch.at(first.value),
                    (a, b) -> a.at(a.value + b.value),
                    (a, b) -> a)
                .values()
                .collect()
                .await())
        .hasToString("[6, 9]");
  }

  @Test
  void aReusedObjectThatCannotBeCopiedIsRefused() {
    Dataset<Live> reused =
        local
            .run()
            .range(0, 1, 1)
            .mapMulti(
                (x, out) -> {
                  var live = new Live();
                  for (; live.value < 3; live.value++) {
                    out.accept(live);
                  }
                });

    assertThatThrownBy(() -> reused.cache().count().await())
        .hasMessageContaining("Live and emitted it again");
  }

  @Test
  void noFoldChangesWhatACacheOrBroadcastHolds() {
    Broadcast<List<Cell>> table =
        local.run().broadcast(List.of(new Cell().at(1), new Cell().at(5)));
    Dataset<Cell> shared = local.run().range(0, 4, 1).map(n -> table.value().get(n == 0 ? 0 : 1));
    Dataset<Cell> cached = shared.map(cell -> cell).cache();
    Combiner<Cell, Cell, Cell> greatestThenSum =
        (a, b) -> a.value < b.value ? b : a.at(a.value + b.value);

    for (Dataset<Cell> cells : List.of(shared, cached)) {
      assertThat(cells.reduce(greatestThenSum).await()).hasToString("15");
      assertThat(cells.fold(new Cell(), greatestThenSum).await()).hasToString("15");
      assertThat(
              cells.keyBy(c -> 0).foldByKey(new Cell(), greatestThenSum).values().first().await())
          .hasToString("15");
      assertThat(
              cells
                  .map(Wrapped::new)
                  .reduce((a, b) -> new Wrapped(greatestThenSum.apply(a.cell, b.cell)))
                  .await()
                  .cell)
          .hasToString("15");
      assertThat(cells.collect().await()).hasToString("[1, 5, 5, 5]");
    }
  }

  @Test
  void anImmutableElementIsNeverCopied() {
    var made = new Probe();
    var held = new Probe();

    numbers()
        .keyBy(n -> "all")
        .partitionBy(1)
        .mapValues(n -> made.note(new Fixed(BigInteger.valueOf(n))))
        .cache()
        .groupByKey()
        .mapValues(group -> group)
        .cache()
        .flatMap(Pair::value)
        .foreachPartition(all -> all.forEachRemaining(held::note))
        .await();

    assertThat(held.notes())
        .usingElementComparator((a, b) -> a == b ? 0 : 1)
        .containsExactlyElementsOf(made.notes())
        .hasSize(4);
  }

  private static Dataset<Long> numbers() {
    return local.run().parallelize(List.of(3L, 1L, 4L, 2L), 1);
  }

  private static List<Cell> with(List<Cell> list, Cell cell) {
    list.add(cell);
    return list;
  }
}
