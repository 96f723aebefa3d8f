package dev.filbert.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Pair;
import dev.filbert.TaskContext;
import dev.filbert.io.FileSink;
import dev.filbert.io.TextFiles;
import dev.filbert.spi.Grouper;
import java.io.File;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PartitionByTest extends SinkFixture {
  record Tagged(long id, String tag) {}

  record Sale(int id, @Column("Sale Day") LocalDate day, Optional<String> shop, String note) {}

  enum Answer {
    NA,
    NULL,
    YES {}
  }

  record Every(
      int id,
      Boolean flag,
      Byte tiny,
      Short small,
      Long large,
      BigInteger huge,
      Float single,
      Double real,
      BigDecimal money,
      Answer answer,
      UUID uuid,
      LocalDate day,
      LocalTime time,
      LocalDateTime local,
      Instant instant,
      OffsetDateTime offset,
      ZonedDateTime zoned,
      OffsetTime offsetTime,
      Year year,
      YearMonth month,
      Duration duration,
      Period period) {}

  /** The writer calls its accessor, and so shows how many files are open meanwhile. */
  record Watched(long id, String tag) {
    @Override
    public long id() {
      if (id % 1000 == 999) {
        MOST_OPEN.accumulateAndGet(openFiles(), Math::max);
      }
      return id;
    }
  }

  private static final AtomicInteger MOST_OPEN = new AtomicInteger();
  private static final LocalDate DAY = LocalDate.of(2025, 12, 25);

  private static int openFiles() {
    return new File("/proc/self/fd").list().length;
  }

  private static List<Tagged> tagged(String... tags) {
    return IntStream.range(0, tags.length).mapToObj(i -> new Tagged(i, tags[i])).toList();
  }

  @ParameterizedTest
  @EnumSource
  void awkwardTextReadsBackHereAndInDuckDbAndIsFoundByAFilter(Format format) throws Exception {
    List<Tagged> rows =
        tagged(
            "a/b", "a+b", "50%", "%41", "a=b", "12:00", null, "NULL", "null", "NA", " a ", "..",
            "02", "a\\b", "{x}[*?]", "\"'#^", "a\nb", "_x", "A+B");
    String out = path("out");
    run.parallelize(rows, 2).write(format.sink(out, Tagged.class).partitionBy("tag")).await();

    var table = run.read(format.source(out, Tagged.class));
    assertThat(table.collect().await()).containsExactlyInAnyOrderElementsOf(rows);
    for (Tagged row : rows) {
      String tag = row.tag;
      var found =
          tag == null ? table.filter(r -> r.tag == null) : table.filter(r -> tag.equals(r.tag));
      assertThat(found.collect().await()).containsExactly(row);
    }
    assertThat(files(out)).anyMatch(name -> name.startsWith("tag=a+b/part-00000."));
    assertThat(
            duck(
                "select id, tag from read_%s('%s/*/part*', hive_partitioning = true) order by id"
                    .formatted(format, out)))
        .isEqualTo(rows.stream().map(r -> r.id + "|" + Objects.toString(r.tag, "<null>")).toList());
  }

  @Test
  void textBeyondAsciiStaysAsItIs() throws Exception {
    List<Tagged> rows = tagged("é", "😀", "\uFFFD", "\0");
    var write =
        run.parallelize(rows, 1).write(Parquet.sink(path("out"), Tagged.class).partitionBy("tag"));
    if (!"UTF-8".equals(System.getProperty("sun.jnu.encoding"))) {
      assertThatThrownBy(write::await).hasMessageContaining("LC_ALL=C.UTF-8");
      return;
    }
    write.await();
    assertThat(files(path("out"))).contains("tag=é/part-00000.parquet");
    assertThat(run.read(Parquet.source(path("out"), Tagged.class)).collect().await())
        .containsExactlyInAnyOrderElementsOf(rows);
  }

  @Test
  void whatWouldNotReadBackIsRefusedAndLeavesNothing() throws Exception {
    for (var refusal :
        List.of(
            Pair.of("", "as null"),
            Pair.of("__HIVE_DEFAULT_PARTITION__", "as null"),
            Pair.of("\uD800", "surrogate"),
            Pair.of("/".repeat(84), "255 bytes"),
            Pair.of("é".repeat(126), "255 bytes"))) {
      var rows = run.parallelize(tagged("fine", refusal.key()), 1);
      assertThatThrownBy(
              () -> rows.write(Csv.sink(path("out"), Tagged.class).partitionBy("tag")).await())
          .hasMessageContainingAll("'tag'", refusal.value());
    }
    assertThat(folder).isEmptyDirectory();
  }

  @SafeVarargs
  private static <T> T any(Random random, T... values) {
    return random.nextInt(8) == 0 ? null : values[random.nextInt(values.length)];
  }

  private static Every every(int id, Random r) {
    var local =
        LocalDate.ofEpochDay(r.nextInt(-4_000_000, 4_000_000) / (id % 2 == 0 ? 1 : 200))
            .atStartOfDay()
            .plusNanos(id % 3 == 0 ? 0 : r.nextLong(86_400_000_000_000L));
    return new Every(
        id,
        any(r, true, false),
        any(r, (byte) r.nextInt()),
        any(r, (short) r.nextInt()),
        any(r, r.nextLong(), Long.MIN_VALUE),
        any(r, new BigInteger(100, r).negate()),
        any(r, Float.intBitsToFloat(r.nextInt()), 1.234f),
        any(r, Double.NaN, -0.0, 0.0, 1.234, 1e-9, 1e21, Double.NEGATIVE_INFINITY, r.nextDouble()),
        any(r, BigDecimal.valueOf(r.nextInt(-2000, 2000), r.nextInt(-3, 12))),
        any(r, Answer.values()),
        any(r, new UUID(r.nextLong(), r.nextLong())),
        any(r, local.toLocalDate()),
        any(r, local.toLocalTime()),
        any(r, local),
        any(r, local.toInstant(ZoneOffset.UTC)),
        any(r, local.atOffset(ZoneOffset.ofHours(5))),
        any(r, local.atZone(ZoneId.of("Europe/Paris"))),
        any(r, local.toLocalTime().atOffset(ZoneOffset.ofHours(-3))),
        any(r, Year.from(local)),
        any(r, YearMonth.from(local)),
        any(r, Duration.ofMillis(r.nextInt())),
        any(r, Period.of(1, -2, r.nextInt(40))));
  }

  @ParameterizedTest
  @EnumSource
  void everyKindOfSingleValueReadsBack(Format format) {
    var random = new Random(format.name().hashCode());
    List<Every> rows = IntStream.range(0, 40).mapToObj(id -> every(id, random)).toList();
    String[] names =
        Stream.of(Every.class.getRecordComponents())
            .skip(1)
            .map(component -> component.getName())
            .toArray(String[]::new);
    run.parallelize(rows, 2)
        .write(format.sink(path("out"), Every.class).partitionBy(names))
        .await();

    var table = run.read(format.source(path("out"), Every.class));
    assertThat(table.collect().await()).containsExactlyInAnyOrderElementsOf(rows);
    assertThat(table.filter(row -> row.real != null && row.real == 0).collect().await())
        .containsExactlyInAnyOrderElementsOf(
            rows.stream().filter(row -> row.real != null && row.real == 0).toList());
  }

  @Test
  void foldersHaveTheNamesOfColumnsAndFilesLeaveThemOut() throws Exception {
    List<Sale> rows =
        List.of(
            new Sale(1, DAY, Optional.of("x"), "=1+1"),
            new Sale(2, DAY, Optional.empty(), "Total"),
            new Sale(3, DAY, Optional.of("x"), "\0"));
    String out = path("out");
    FileSink<Sale> sink = Csv.sink(out, Sale.class, ';').overwrite().partitionBy("day", "shop");
    run.parallelize(List.of(new Sale(0, DAY.minusDays(1), Optional.empty(), "")), 1)
        .write(sink)
        .await();
    run.parallelize(rows, 1).write(sink).await();

    assertThat(files(out))
        .containsExactly(
            "Sale Day=2025-12-25/shop=__HIVE_DEFAULT_PARTITION__/part-00000.csv",
            "Sale Day=2025-12-25/shop=x/part-00000.csv",
            "_SUCCESS");
    assertThat(Files.readAllLines(Path.of(out, files(out).get(0))))
        .containsExactly("id;note", "2;Total");
    assertThat(run.read(Csv.source(out, Sale.class)).collect().await())
        .containsExactlyInAnyOrderElementsOf(rows);

    run.parallelize(rows, 1)
        .write(JsonLines.sink(path("x.gz"), Sale.class).partitionBy("Sale Day").overwrite())
        .await();
    assertThat(files(path("x.gz"))).contains("Sale Day=2025-12-25/part-00000.jsonl.gz");
  }

  @Test
  void aColumnWhoseNameWouldHideItsFolderIsRead() {
    record Hidden(int id, @Column(".a") int dot, @Column("_b") int line) {}
    var rows = run.parallelize(List.of(new Hidden(1, 2, 3)), 1);
    rows.write(Parquet.sink(path("out"), Hidden.class).partitionBy("dot", "line")).await();
    assertThat(run.read(Parquet.source(path("out"), Hidden.class)).collect().await())
        .containsExactly(new Hidden(1, 2, 3));
  }

  @Test
  void namesThatCannotWorkAreRefusedAtOnce() {
    record Odd(int id, List<String> list, byte[] bytes) {}
    FileSink<Tagged> sink = Parquet.sink("out", Tagged.class);
    assertThatThrownBy(() -> sink.partitionBy("tga")).hasMessageContainingAll("'tga'", "[id, tag]");
    assertThatThrownBy(() -> sink.partitionBy("id", "tag")).hasMessageContaining("needs a column");
    assertThatThrownBy(() -> sink.partitionBy("id", "id")).hasMessageContaining("different names");
    assertThatThrownBy(sink::partitionBy).hasMessageContaining("one or more");
    assertThatThrownBy(() -> sink.partitionBy("id").partitionBy("tag"))
        .hasMessageContaining("one call");
    assertThatThrownBy(() -> sink.partitionBy("id").singleFile()).hasMessageContaining("both");
    assertThatThrownBy(() -> sink.singleFile().partitionBy("id")).hasMessageContaining("both");
    assertThatThrownBy(() -> TextFiles.sink("out").partitionBy("id"))
        .hasMessageContaining("columns");
    for (String name : List.of("list", "bytes")) {
      assertThatThrownBy(() -> JsonLines.sink("out", Odd.class).partitionBy(name))
          .hasMessageContainingAll(name, "cannot hold");
    }
  }

  @ParameterizedTest
  @EnumSource
  void noRowsGiveAnEmptyTable(Format format) throws Exception {
    String out = path("out");
    run.parallelize(tagged(), 3).write(format.sink(out, Tagged.class).partitionBy("tag")).await();
    assertThat(files(out)).containsExactly("_SUCCESS");
    assertThat(run.read(format.source(out, Tagged.class)).count().await()).isZero();
  }

  @Test
  void aFailedAttemptsFilesAreNotPublished() throws Exception {
    run.range(0, 6, 1)
        .map(
            id -> {
              int attempt = TaskContext.get().attemptNumber();
              return new Tagged(id, attempt == 0 && id == 5 ? "" : attempt + "-" + id % 2);
            })
        .write(Csv.sink(path("out"), Tagged.class).partitionBy("tag"))
        .await();
    assertThat(files(folder.toString()))
        .containsExactly(
            "out/_SUCCESS", "out/tag=1-0/part-00000.csv", "out/tag=1-1/part-00000.csv");
  }

  @Test
  void tenThousandValuesNeedFewOpenFiles() throws Exception {
    assumeTrue(new File("/proc/self/fd").exists());
    int before = openFiles();
    run.range(0, 30_000, 1)
        .map(id -> new Watched(id, "t" + id % 10_000))
        .write(Csv.sink(path("out"), Watched.class).partitionBy("tag"))
        .await();
    assertThat(MOST_OPEN.get()).isBetween(1, before + 50);
    assertThat(files(path("out"))).hasSize(10_001);
    assertThat(Path.of(path("out"), "tag=t9876/part-00000.csv"))
        .hasContent("id\n9876\n19876\n29876");
  }

  @Test
  void groupsAreWholeAndInOrderWhateverTheMemory() {
    List<List<Pair<String, List<Long>>>> results = new ArrayList<>();
    for (String memory : List.of("16KiB", "64MiB")) {
      Filbert own =
          Filbert.start(
                  new FilbertOptions().setMaster("local[1]").set("executor.task-memory", memory))
              .await();
      results.add(
          own.newRun("test")
              .range(0, 60_000, 1)
              .mapPartitions(
                  ids -> {
                    List<Pair<String, List<Long>>> groups = new ArrayList<>();
                    Grouper.ofTask()
                        .forEachGroup(
                            ids,
                            id -> "k" + id % 500,
                            (key, group) -> {
                              groups.add(Pair.of(key, new ArrayList<>()));
                              group.forEachRemaining(groups.get(groups.size() - 1).value()::add);
                            });
                    return groups.iterator();
                  })
              .collect()
              .await());
      own.close().await();
    }
    assertThat(results.get(0)).hasSize(500).isEqualTo(results.get(1));
    for (var group : results.get(0)) {
      long first = Long.parseLong(group.key().substring(1));
      assertThat(group.value())
          .isEqualTo(LongStream.range(0, 120).mapToObj(i -> first + 500 * i).toList());
    }
  }
}
