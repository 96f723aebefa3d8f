package dev.filbert.delta;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.formats.Column;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark and Filbert on the same tables. Only {@code scripts/check-delta} runs this. */
class SparkCheck extends Tables {
  private static final String TOTALS = "select count(*), sum(id) from $t";

  private static Process spark;
  private static BufferedReader answers;

  @BeforeAll
  static void startSpark(@TempDir Path work) throws IOException {
    spark =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                "--add-opens=java.base/sun.util.calendar=ALL-UNNAMED",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-cp",
                System.getProperty("spark.jars") + "/*",
                "dev.filbert.benchmarks.delta.SqlShell")
            .directory(work.toFile())
            .redirectError(new File(System.getProperty("spark.jars"), "../spark.log"))
            .start();
    answers = spark.inputReader(UTF_8);
  }

  @AfterAll
  static void stopSpark() throws Exception {
    spark.getOutputStream().close();
    spark.waitFor();
  }

  @BeforeEach
  void nameTheTable() {
    table = folder.resolve("a table").toString();
  }

  private List<String> sql(String statement) throws IOException {
    spark
        .getOutputStream()
        .write((statement.replace("$t", "delta.`" + table + "`") + "\n").getBytes(UTF_8));
    spark.getOutputStream().flush();
    List<String> rows = new ArrayList<>();
    for (String line = answers.readLine(); !"".equals(line); line = answers.readLine()) {
      assertThat(line).as(statement).startsWith("=");
      rows.add(line.substring(1));
    }
    return rows;
  }

  private void assertBothRead(List<Sale> expected) throws IOException {
    assertThat(read(Sale.class)).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(sql("select id, day, shop from $t"))
        .containsExactlyInAnyOrderElementsOf(
            expected.stream().map(it -> it.id() + "|" + it.day() + "|" + it.shop()).toList());
  }

  private void deleteLogBefore(int version) throws IOException {
    for (int older = 0; older < version; older++) {
      Files.delete(log(older, "json"));
    }
  }

  @Test
  void sparkReadsFilbertsCommitsAndCheckpoint() throws Exception {
    write(sales(900, 910, 9), byDay());
    write(sales(0, 30, 1, 2, 3), byDay().overwrite());
    write(sales(30, 34, 2), byDay().replacePartitions());
    assertThat(sql(TOTALS + " version as of 1")).containsExactly("30|435");
    for (int id = 34; id < 43; id++) {
      write(sales(id, id + 1, 4), byDay().append());
    }
    assertThat(Delta.vacuum(table, Duration.ZERO)).isEqualTo(4);
    deleteLogBefore(10);
    table = Files.move(Path.of(table), folder.resolve("not cached")).toString();

    List<Sale> kept = sales(0, 30, 1, 2, 3).stream().filter(it -> it.day() != 2).toList();
    assertBothRead(all(kept, sales(30, 34, 2), sales(34, 43, 4)));
  }

  @Test
  void bothReadAndReplaceEachOthersOddPartitions() throws Exception {
    List<Sale> rows =
        Stream.of("a/b", "a+b", "50%", "%41", "a=b", "12:00", "é", "a b", "null", null)
            .map(shop -> new Sale(1, 1, shop))
            .toList();
    var sink = Delta.sink(table, Sale.class).partitionBy("shop");
    write(rows, sink);
    sql("update $t set id = 2");
    assertBothRead(rows.stream().map(it -> new Sale(2, 1, it.shop())).toList());
    write(rows, sink.replacePartitions());
    assertBothRead(rows);
  }

  record Item(String name, int count) {}

  record Typed(
      long id,
      byte tiny,
      float single,
      @Column(scale = 2) BigDecimal price,
      String text,
      LocalDate day,
      Instant at,
      LocalDateTime local,
      List<Item> items,
      Map<String, Double> map) {}

  private static final Typed TYPED =
      new Typed(
          1,
          (byte) -2,
          0.1f,
          new BigDecimal("-12.50"),
          "é😀",
          LocalDate.of(1500, 2, 28),
          Instant.parse("2025-01-01T00:00:00.123999Z"),
          LocalDateTime.parse("2025-03-09T02:30:00.000001"),
          List.of(new Item("a", 3)),
          Map.of("k", 1.5));

  /** Each comparison also tries the bounds in the log. */
  private static final String IS_TYPED =
      "select count(*) from $t where id = 1 and tiny = -2 and single = 0.1f and price = -12.5"
          + " and text = 'é😀' and day = date '1500-02-28'"
          + " and at = timestamp '2025-01-01 00:00:00.123999'"
          + " and local = timestamp_ntz '2025-03-09 02:30:00.000001'"
          + " and items[0].count = 3 and map['k'] = 1.5";

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void typesSurviveInATableOfFilberts(boolean partitioned) throws Exception {
    var sink = Delta.sink(table, Typed.class);
    write(
        List.of(TYPED),
        partitioned ? sink.partitionBy("tiny", "single", "price", "day", "at", "local") : sink);
    sql("insert into $t select * from $t");

    assertThat(sql(IS_TYPED)).containsExactly("2");
    assertThat(read(Typed.class)).containsExactly(TYPED, TYPED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"decimal(5,2)", "decimal(12,2)", "decimal(25,2)"})
  void typesSurviveInATableOfSparks(String decimal) throws Exception {
    sql(
        ("create table $t (id int not null, tiny bigint, single float, price %s, text varchar(2),"
                + " day date, at timestamp, local timestamp_ntz, unfilled string,"
                + " items array<struct<count: smallint, more: int, name: string>>,"
                + " map map<string, double>) using delta")
            .formatted(decimal));
    write(List.of(TYPED), Delta.sink(table, Typed.class).append());
    sql("insert into $t select * from $t");

    assertThat(sql(IS_TYPED)).containsExactly("2");
    assertThat(read(Typed.class)).containsExactly(TYPED, TYPED);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'delta.checkpointPolicy' = 'classic'",
        "'delta.checkpointPolicy' = 'v2', 'delta.enableRowTracking' = true,"
            + " 'delta.enableInCommitTimestamps' = true"
      })
  void deletionVectorsSurviveTheCheckpointsOfBoth(String properties) throws Exception {
    sql(
        "create table $t using delta partitioned by (day) tblproperties ("
            + properties
            + ", 'delta.enableDeletionVectors' = true, 'delta.checkpointInterval' = 2) as"
            + " select id, int(1 + id % 2) day, concat('shop ', id % 7) shop from range(5000)");
    sql("delete from $t where id % 3 = 0");
    sql("delete from $t where id between 1000 and 3000");
    assertThat(actions(2, "add")).isNotEmpty().allMatch(add -> add.containsKey("deletionVector"));
    deleteLogBefore(2);
    List<Sale> left =
        sales(0, 5000, 1, 2).stream()
            .filter(it -> it.id() % 3 != 0 && (it.id() < 1000 || it.id() > 3000))
            .toList();
    assertThat(read(Sale.class)).containsExactlyInAnyOrderElementsOf(left);

    write(sales(5000, 5004, 2), byDay().replacePartitions());
    write(sales(5004, 5008, 3), byDay().append());
    assertThat(log(4, "checkpoint.parquet")).exists();
    assertThat(Delta.vacuum(table, Duration.ZERO)).isPositive();
    Files.delete(log(2, "json"));
    Files.delete(log(3, "json"));
    table = Files.move(Path.of(table), folder.resolve("not cached")).toString();
    sql("delete from $t where id = 5007");

    List<Sale> first = left.stream().filter(it -> it.day() == 1).toList();
    assertBothRead(all(first, sales(5000, 5004, 2), sales(5004, 5007, 3)));
  }

  @Test
  void renamedAndAddedColumnsAreReadAndRulesAreRefused() throws Exception {
    write(sales(0, 4, 1), byDay());
    sql("alter table $t add constraint small check (id < 10)");
    assertRefused(new Sale(11, 1, "a"), byDay().append()).hasMessageContaining("checkConstraints");
    sql("alter table $t set tblproperties ('delta.columnMapping.mode' = 'name')");
    sql("alter table $t rename column shop to was");
    sql("alter table $t add column shop string");
    sql("insert into $t (id, day, was, shop) values (4, 2, 'old', 'new')");

    List<Sale> renamed = sales(0, 4, 1).stream().map(it -> new Sale(it.id(), 1, null)).toList();
    assertBothRead(all(renamed, List.of(new Sale(4, 2, "new"))));
    assertRefused(new Sale(5, 1, "a"), byDay().append()).hasMessageContaining("columnMapping");
  }
}
