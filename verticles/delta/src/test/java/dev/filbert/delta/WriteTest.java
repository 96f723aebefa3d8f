package dev.filbert.delta;

import static dev.filbert.delta.ForeignLog.field;
import static dev.filbert.delta.ForeignLog.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Dataset;
import dev.filbert.Sink;
import dev.filbert.TaskContext;
import dev.filbert.formats.Parquet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class WriteTest extends Tables {
  @Test
  void withoutAModeATableIsCreatedOnce() {
    write(List.of(), byDay());
    assertThat(read(Sale.class)).isEmpty();
    assertRefused(new Sale(1, 1, "a"), byDay())
        .hasMessageContainingAll("exists already", "append()");
    assertThatThrownBy(() -> byDay().append().overwrite()).hasMessageContaining("only one of");
  }

  @Test
  void aFolderOfOtherFilesDoesNotBecomeATable() {
    write(sales(0, 4, 1), Parquet.sink(table, Sale.class));

    assertRefused(new Sale(1, 1, "a"), byDay().overwrite())
        .hasMessageContaining("holds other files");
    assertThat(read(Parquet.source(table, Sale.class))).hasSize(4);
  }

  @Test
  void oddPartitionValuesComeBackAndAreFoundOrElseAreRefused() {
    List<String> shops =
        Arrays.asList(
            "a/b", "a+b", "50%", "%41", "a=b", "12:00", "é", "e\u0301", " a ", "..", "null", "NA",
            "a\nb", null);
    List<Sale> rows = shops.stream().map(shop -> new Sale(1, 1, shop)).toList();
    var sink = Delta.sink(table, Sale.class).partitionBy("shop");
    write(rows, sink);
    write(rows, sink.replacePartitions());

    Dataset<Sale> stored = run.read(Delta.source(table, Sale.class));
    for (String shop : shops) {
      Dataset<Sale> found =
          shop == null
              ? stored.filter(it -> it.shop() == null)
              : stored.filter(it -> shop.equals(it.shop()));
      assertThat(found.collect().await()).containsExactly(new Sale(1, 1, shop));
    }
    for (String shop : List.of("", "__HIVE_DEFAULT_PARTITION__")) {
      assertRefused(new Sale(1, 1, shop), sink.append())
          .hasMessageContainingAll("'shop'", "as null");
    }
  }

  @Test
  void aPartitionIsReplacedHoweverAnotherToolSpeltIt() throws Exception {
    new ForeignLog(table)
        .plainProtocol()
        .metadata(struct(field("id", "long"), field("month", "integer")), List.of("month"))
        .add("month=02/a.parquet", "select 1::bigint id", "month", "02")
        .commit(0);
    record Counted(long id, int month) {}
    record Spelt(long id, String month) {}

    assertThat(
            run.read(Delta.source(table, Counted.class))
                .filter(it -> it.month() == 2)
                .collect()
                .await())
        .containsExactly(new Counted(1, 2));
    assertThat(read(Spelt.class)).containsExactly(new Spelt(1, "02"));
    write(List.of(new Counted(2, 2)), Delta.sink(table, Counted.class).replacePartitions());
    assertThat(read(Counted.class)).containsExactly(new Counted(2, 2));
  }

  @Test
  void replacingADayKeepsTheOthers() {
    write(all(sales(0, 10, 1, 3), sales(10, 20, 2)), byDay());
    write(sales(20, 25, 2), Delta.sink(table, Sale.class).replacePartitions());
    write(List.of(), byDay().replacePartitions());

    assertThat(read(Sale.class))
        .containsExactlyInAnyOrderElementsOf(all(sales(0, 10, 1, 3), sales(20, 25, 2)));
    assertThat(log(2, "json")).doesNotExist();
    assertThatThrownBy(() -> Delta.sink(table, Sale.class).partitionBy("dya"))
        .hasMessageContaining("'dya'");
    assertRefused(
            new Sale(1, 1, "a"),
            Delta.sink(table, Sale.class).partitionBy("shop").replacePartitions())
        .hasMessageContaining("its partition columns are [day], not [shop]");
    assertRefused(new Sale(1, 1, "a"), Delta.sink(table + "2", Sale.class).replacePartitions())
        .hasMessageContaining("it has none");
    write(List.of(), byDay().overwrite());
    assertThat(read(Sale.class)).isEmpty();
  }

  @Test
  void noOldFileAndNoLosingAttemptIsReadAndNoNameIsUsedTwice() throws Exception {
    run.parallelize(sales(0, 8, 1), 4).write(byDay()).await();
    DeltaSink<Sale> replacing = byDay().replacePartitions();
    run.parallelize(sales(8, 12, 1), 1)
        .write(inputs -> new FailsOnce<>(replacing.open(inputs)))
        .await();
    write(sales(12, 14, 1), byDay().append());
    write(sales(14, 16, 1), byDay().append());

    assertThat(read(Sale.class)).isEqualTo(sales(8, 16, 1));
    assertThat(dataFiles()).as("the loser's file is gone").hasSize(4 + 1 + 2 + 2);
  }

  /** Loses the first attempt after it has written all its files. */
  private record FailsOnce<R>(Sink.Output<Sale, R> output) implements Sink.Output<Sale, R> {
    @Override
    public R write(Iterator<Sale> records) throws Exception {
      R receipt = output.write(records);
      if (TaskContext.get().attemptNumber() == 0) {
        throw new IOException("lost");
      }
      return receipt;
    }

    @Override
    public void commit(List<R> receipts) throws Exception {
      output.commit(receipts);
    }

    @Override
    public void abort() throws Exception {
      output.abort();
    }
  }

  @Test
  void aFailedJobLeavesNoFile() throws Exception {
    var rows = List.of(new Sale(1, 1, "a"), new Sale(2, 2, "half of \uD83D"));

    assertThatThrownBy(() -> run.parallelize(rows, 1).write(byDay()).await())
        .hasMessageContaining("surrogate");
    assertThat(dataFiles()).isEmpty();
    write(sales(0, 2, 1), byDay());
  }

  @Test
  void aJobMayOverwriteTheTableThatItReadsOrGoBackToAnOldVersion() {
    write(sales(0, 20, 1, 2), byDay());
    run.read(Delta.source(table, Sale.class))
        .filter(it -> it.id() < 5)
        .write(byDay().overwrite())
        .await();
    assertThat(read(Sale.class)).containsExactlyInAnyOrderElementsOf(sales(0, 5, 1, 2));

    run.read(Delta.source(table, Sale.class).version(0)).write(byDay().overwrite()).await();
    assertThat(read(Sale.class)).containsExactlyInAnyOrderElementsOf(sales(0, 20, 1, 2));
  }

  @Test
  void aJobDoesNotReplaceRowsThatCameAfterItReadTheTable() throws Exception {
    write(sales(0, 20, 1, 2), byDay());
    Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of(table));
    Dataset<Sale> seen = run.read(Delta.source(link.toString(), Sale.class));
    assertThat(seen.count().await()).isEqualTo(20);
    write(sales(20, 22, 2), byDay().append());

    assertThatThrownBy(() -> seen.distinct().write(byDay().overwrite()).await())
        .hasMessageContainingAll("read its version 0", "by version 1");
    assertThatThrownBy(() -> seen.write(byDay().replacePartitions()).await())
        .hasMessageContaining("read its version 0");
    seen.filter(it -> it.day() == 1).write(byDay().replacePartitions()).await();
    assertThat(read(Sale.class))
        .containsExactlyInAnyOrderElementsOf(all(sales(0, 20, 1, 2), sales(20, 22, 2)));
  }

  @Test
  void checkpointsStandForTheLogAndRememberRecentRemovals() throws Exception {
    record Undated(long id, Integer day, String shop) {}
    var sink = Delta.sink(table, Undated.class).partitionBy("day");
    List<Undated> rows =
        LongStream.range(0, 21)
            .mapToObj(id -> new Undated(id, id % 2 == 0 ? null : 1, "a"))
            .toList();
    for (Undated row : rows) {
      write(List.of(row), row.id() < 3 ? sink.overwrite() : sink.append());
    }
    for (int version = 0; version < 20; version++) {
      Files.delete(log(version, "json"));
    }
    Files.delete(log(10, "checkpoint.parquet"));

    assertThat(read(Undated.class)).containsExactlyInAnyOrderElementsOf(rows.subList(2, 21));
    assertThat(
            duck(
                "select count(add), count(remove), count(metaData), count(protocol), count(*) from"
                    + " '"
                    + log(20, "checkpoint.parquet")
                    + "'"))
        .containsExactly("19|2|1|1|23");
    assertThatThrownBy(() -> read(Delta.source(table, Sale.class).version(15)))
        .hasMessageContaining(table);
  }

  @Test
  void aJoinMayStillBroadcastOnItsWayIntoATable() {
    write(sales(0, 2000, 1, 2), byDay());
    write(sales(0, 3, 1), Delta.sink(table + "2", Sale.class));
    run.read(Delta.source(table, Sale.class), 2)
        .keyBy(Sale::id)
        .join(run.read(Delta.source(table + "2", Sale.class), 1).keyBy(Sale::id))
        .map(pair -> pair.value().key())
        .write(Delta.sink(table + "3", Sale.class))
        .await();

    assertThat(read(Delta.source(table + "3", Sale.class)))
        .containsExactlyInAnyOrderElementsOf(sales(0, 3, 1, 2));
    assertThat(skipped("rows") + skipped("rowGroups")).isPositive();
  }
}
