package dev.filbert.cli.inspect;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.filbert.Filbert;
import dev.filbert.Run;
import dev.filbert.delta.Delta;
import dev.filbert.formats.Parquet;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each report's code is compiled and run as it was printed. */
class InspectionTest {
  private static Filbert filbert;

  @TempDir Path folder;
  @TempDir Path scratch;

  @BeforeAll
  static void start() {
    filbert = Filbert.start("local[2]").await();
  }

  @AfterAll
  static void stop() {
    filbert.close().await();
  }

  @Test
  void theReportOfAPartitionedFolder() throws Exception {
    write("day=2025-12-25/a.csv", "Order ID,Price ($)\n1,2.5\n");
    write("day=2025-12-26/a.csv", "order_id,Price ($),note\n2,NA,late\n");

    assertThat(inspect(folder).report())
        .isEqualTo(
            """
            Format      CSV, separated by ','
            Files       2
            Size        59 bytes
            Rows        2
            Partitions  day (2 values)

            Columns
              Order ID   long
              Price ($)  Double            may be missing
              day        LocalDate
              note       Optional<String>  not in every file

            First rows
              orderId  price  day         note
              1        2.5    2025-12-25  null
              2        null   2025-12-26  late

            import dev.filbert.formats.Csv;
            import java.time.LocalDate;
            import java.util.Optional;

            record Row(
                long orderId,
                Double price,
                LocalDate day,
                Optional<String> note) {}

            var rows = run.read(Csv.source("%s", Row.class));
            """
                .formatted(folder));
  }

  @Test
  void typesComeFromEveryRowOfEveryFile() throws Exception {
    write(
        "a.csv",
        "a,b,c,d,e,f,g,h\n"
            + "1,1,1,1,2025-01-02,1.5,1,true\n".repeat(3000)
            + ",1.5,1,1,2025-01-02,1,1,FALSE\n");
    write(
        "b.csv",
        """
        a,b,c,d,e,f,g,h
        1,1,x,007,2025-01-02 03:04,9007199254740993,123456789012345678901,true
        """);

    Pasted pasted = inspect(folder);

    assertThat(pasted.code())
        .contains(
            "(Long a, double b, String c, String d, LocalDateTime e, BigDecimal f, BigDecimal g,"
                + " boolean h)");
    assertThat(pasted.report()).contains("text because of 'x'", "text because of '007'");
    assertThat(pasted.rows())
        .endsWith(
            "Row[a=1, b=1.0, c=x, d=007, e=2025-01-02T03:04, f=9007199254740993,"
                + " g=123456789012345678901, h=true]");
  }

  @Test
  void whatOnlyLooksLikeANumberOrATruthStaysText() throws Exception {
    Pasted pasted =
        inspect(
            write(
                "a.csv",
                "tel,sex,land,none,at,time\n+4912345678,F,NO,NA,2025-01-02T03:04Z,13:05\n"));

    assertThat(pasted.code())
        .contains("(String tel, String sex, String land, String none, Instant at, LocalTime time)");
  }

  @Test
  void aLateProofOfASpellingBecomesAnOption() throws Exception {
    Pasted pasted =
        inspect(
            write("a.csv", "day;sum\n" + "03/04/2025;1.234\n".repeat(2000) + "25/12/2025;0,5\n"));

    assertThat(pasted.code()).contains(".decimalMark(',').dateOrder(DateOrder.DAY_FIRST)");
    assertThat(pasted.rows()).startsWith("Row[day=2025-04-03, sum=1234.0]");

    pasted =
        inspect(
            write(
                "a.csv", "day,sum\n" + "03/04/2025,\"1,234\"\n".repeat(2000) + "12/25/2025,0.5\n"));
    assertThat(pasted.rows()).startsWith("Row[day=2025-03-04, sum=1234.0]");
  }

  @Test
  void anAmbiguousColumnStaysTextUntilAnOptionSettlesIt() throws Exception {
    Path file = write("a.csv", "day,sum,rate\n03/04/2025,\"1,234\",1.234\n");

    assertThat(inspect(file).report())
        .contains(
            "'03/04/2025' is ambiguous",
            "'1,234' is ambiguous",
            "String day",
            "String sum",
            "double rate");
    assertThat(inspect(file, "dateOrder=day_first", "decimalMark=.").rows())
        .containsExactly("Row[day=2025-04-03, sum=1234, rate=1.234]");
  }

  private static final List<String> NAMES =
      List.of(
          "class",
          "null",
          "_",
          "hashCode",
          "toString",
          "a b",
          "a_b",
          "A B",
          "_id",
          "id",
          "2024",
          "Größe",
          "名前",
          "नाम",
          "😀",
          "%",
          "C++",
          "C#",
          "say \"hi\"",
          "back\\",
          "\\u0022); x(\"",
          "a\r\nz",
          "\u001b[2J\\u000a",
          "*/",
          "Row",
          "x".repeat(70) + "a",
          "x".repeat(70) + "b",
          "İl",
          "java");

  @Test
  void anyNameInCsvFillsItsOwnComponent() throws Exception {
    String header =
        NAMES.stream()
            .map(name -> '"' + name.replace("\"", "\"\"").replace("\r", "") + '"')
            .collect(Collectors.joining(","));

    Pasted pasted =
        inspect(
            write(
                "q\"\\u000a.csv", header + ",,id\n" + join(NAMES.size() + 2, i -> "" + i) + "\n"));

    assertThat(values(pasted)).isEqualTo(join(NAMES.size() + 2, i -> "" + i));
    assertThat(pasted.report())
        .doesNotContain("\u001b")
        .contains("long class_", "long größe", "long column2024");
  }

  @Test
  void anyKeyInJsonFillsItsOwnComponent() throws Exception {
    var row = new JsonObject();
    NAMES.forEach(name -> row.put(name, row.size()));

    Pasted pasted = inspect(write("a.jsonl", row.put("", 0).encode() + "\n{\"\": 1}"));

    assertThat(values(pasted)).isEqualTo(join(NAMES.size(), i -> "" + i));
    assertThat(pasted.report()).contains("Row leaves out ''").doesNotContain("\u001b");
  }

  @Test
  void nestedJsonBecomesRecordsListsOrFreeJson() throws Exception {
    String ids = join(300, i -> "\"k" + i + "\":1");
    Path file = folder.resolve("hour=7/events.gz");
    Files.createDirectories(file.getParent());
    try (var out = new GZIPOutputStream(Files.newOutputStream(file))) {
      out.write(
          """
          {"n":1,"zip":"12345","string":{"list":[{"x":1}]},"any":1,"ids":{%s},"none":[],"mix":1,"gap":[1]}
          {"n":2e0,"zip":"1","string":{"list":[{"x":null},null],"é":{"at":"2025-01-02T03:04:05Z"}},"any":[1],"mix":"a","gap":""}
          """
              .formatted(ids)
              .getBytes(UTF_8));
    }

    Pasted pasted = inspect(folder);

    assertThat(pasted.code())
        .contains(
            "Row(double n, String zip, RowString string, Object any, JsonObject ids, List<String>"
                + " none, String mix, Object gap, long hour)",
            "RowString(List<RowList> list, RowPart é)",
            "RowList(Long x)",
            "RowPart(Instant at)");
    assertThat(pasted.rows().get(1)).contains("RowPart[at=2025-01-02T03:04:05Z]", "hour=7");
  }

  @Test
  void aRecordHasAsManyColumnsAsFit() throws Exception {
    Pasted pasted =
        inspect(write("a.csv", join(300, i -> "c" + i) + "\n" + join(300, i -> "" + i)));
    assertThat(values(pasted)).isEqualTo(join(250, i -> "" + i));
    assertThat(pasted.report()).contains("Row leaves out 'c250' and 49 more");

    pasted = inspect(write("a.csv", join(125, i -> "c" + i) + "\n" + join(125, i -> "" + i)));
    assertThat(pasted.code()).contains("long c124");

    pasted = inspect(write("a.json", "[" + join(21_000, i -> "{\"k" + i + "\":1}") + "]"));
    assertThat(pasted.rows()).hasSize(21_000);
  }

  @Test
  void whatAReaderAsksForIsAddedAndNoted() throws Exception {
    Pasted pasted =
        inspect(write("a.csv", "item,n,m\na,1,1\nitem,n,m\nc,2\nTotal,3,1\n\nSource: the shop\n"));
    assertThat(pasted.rows()).containsExactly("Row[item=a, n=1, m=1]", "Row[item=c, n=2, m=null]");
    assertThat(pasted.report())
        .contains("line 5: the row looks like the table's totals. Hence skipTotals().");

    assertThat(inspect(write("a.csv", "n,s\n1,\"a \\\"b\\\"\"\n")).rows())
        .containsExactly("Row[n=1, s=a \"b\"]");
    assertThat(inspect(write("a.tsv", "1\t2\n3\t4\n")).rows())
        .containsExactly("Row[column1=1, column2=2]", "Row[column1=3, column2=4]");
  }

  record Stop(String name, List<Integer> lines) {}

  record Early(
      int n,
      float f,
      LocalDate day,
      Integer gap,
      Stop stop,
      Map<String, Instant> seen,
      BigDecimal sum,
      byte[] raw) {}

  record Late(long n, double f, LocalDate day, Integer gap, List<Stop> stops) {}

  @Test
  void parquetIsDescribedByAllOfItsFooters() throws Exception {
    var stop = new Stop("a", List.of(1));
    var day = LocalDate.of(2025, 1, 2);
    Run run = filbert.newRun("write");
    run.parallelize(
            List.of(
                new Early(
                    1, 1, day, 1, stop, Map.of("k", Instant.EPOCH), BigDecimal.ONE, new byte[1])),
            1)
        .write(Parquet.sink(folder + "/shop=007", Early.class))
        .await();
    run.parallelize(List.of(new Late(1L << 40, 0.1, day, null, List.of(stop))), 1)
        .write(Parquet.sink(folder + "/shop=8", Late.class))
        .await();
    run.close().await();

    Pasted pasted = inspect(folder);

    assertThat(pasted.code())
        .contains(
            "Row(long n, double f, LocalDate day, Integer gap, Optional<RowStop> stop,"
                + " Optional<Map<String, Instant>> seen, Optional<BigDecimal> sum, Optional<byte[]>"
                + " raw, String shop, Optional<List<RowStops>> stops)",
            "RowStop(String name, List<Integer> lines)");
    assertThat(pasted.rows().get(1))
        .contains("n=1099511627776, f=0.1", "RowStops[name=a, lines=[1]]");
  }

  @Test
  void aDeltaTableIsDescribedByItsLog() throws Exception {
    record Sale(long n, String shop, List<Stop> stops) {}
    Run run = filbert.newRun("write");
    var sink = Delta.sink(folder.toString(), Sale.class).partitionBy("shop").overwrite();
    run.parallelize(List.of(new Sale(1, "a", List.of()))).write(sink).await();
    run.range(0, 3, 2).map(n -> new Sale(n, "" + n % 2, List.of())).write(sink).await();
    run.close().await();

    Pasted pasted = inspect(folder);

    assertThat(pasted.report()).contains("Delta Lake, version 1", "shop (2 values)");
    assertThat(pasted.code()).contains("Row(long n, String shop, List<RowStops> stops)");
    assertThat(pasted.rows()).hasSize(3);
    assertThat(inspect(folder, "version=0").rows()).containsExactly("Row[n=1, shop=a, stops=[]]");
    assertThatThrownBy(() -> inspect(folder.resolve("shop=a"))).hasMessageContaining("Delta table");
  }

  private static final List<String> CELLS =
      List.of(
          "1",
          "80",
          "-0",
          "+5",
          "007",
          "1.5",
          "1,5",
          "1.234",
          "1,234",
          "1.500",
          "1,234.5",
          "1.234,5",
          "1 234",
          "1e3",
          "1.234e3",
          "1e400",
          "1e-400",
          "1e9999",
          "9223372036854775808",
          "0.12345678901234567891",
          "NaN",
          "-inf",
          "",
          " ",
          "NA",
          " 7 ",
          "true",
          "2025-01-02",
          "20250102",
          "03/04/2025",
          "25.12.2025",
          "12/25/2025",
          "03/03/2025",
          "3 Mar 2025",
          "2025-01-02 03:04",
          "03/04/2025 00:00",
          "2025-01-02T03:04Z",
          "13:05",
          "x",
          "123e4567-e89b-12d3-a456-426614174000");

  /** The check is that of {@link Pasted}: whatever the mix, the code reads all the rows. */
  @Test
  void theRecordReadsAnyMixOfValues() throws Exception {
    var softly = new SoftAssertions();
    for (int seed = 0; seed < Integer.getInteger("seeds", 12); seed++) {
      var random = new Random(seed * 7919L);
      boolean json = seed % 3 == 0;
      String separator = random.nextBoolean() ? "," : ";";
      int width = 2 + random.nextInt(12);
      int[] around = random.ints(width, 0, CELLS.size()).toArray();
      for (int file = 0; file < 2; file++) {
        String header = "id," + join(width, c -> "" + (char) ('a' + c)) + "\n";
        var text = new StringBuilder(json ? "" : header.replace(",", separator));
        for (int row = random.nextInt(3); row >= 0; row--) {
          text.append(json ? "{\"id\":1" : "1");
          for (int c = 0; c < width; c++) {
            int at =
                random.nextInt(8) == 0
                    ? random.nextInt(CELLS.size())
                    : around[c] + random.nextInt(2);
            String cell = CELLS.get(at % CELLS.size());
            boolean bare = json && cell.matches("-?(0|[1-9]\\d*)(\\.\\d+)?(e-?\\d{1,3})?|true|NaN");
            text.append(json ? ",\"" + (char) ('a' + c) + "\":" : separator)
                .append(bare ? cell : '"' + cell + '"');
          }
          text.append(json ? "}\n" : "\n");
        }
        write(
            seed + "/z=" + CELLS.get(random.nextInt(12)) + "/" + file + (json ? ".json" : ".csv"),
            text.toString());
      }
      Path table = folder.resolve("" + seed);
      softly.assertThatCode(() -> inspect(table)).as("seed " + seed).doesNotThrowAnyException();
    }
    softly.assertAll();
  }

  @Test
  void aFileWithoutAKnownEndingIsATableOnlyIfItReadsAsOne() throws Exception {
    assertThat(inspect(write("a.txt", "a|b\n1|2\n")).rows()).containsExactly("Row[a=1, b=2]");
    assertThat(inspect(folder.resolve("a.txt"), "format=text").rows())
        .containsExactly("a|b", "1|2");
    assertThat(inspect(write("a.txt", "Well, yes.\nNo.\nA, b, c.\n")).rows()).hasSize(3);
    assertThat(inspect(write("empty.csv", "")).rows()).isEmpty();
  }

  @Test
  void whatCannotBeReadIsNamed() throws Exception {
    Path latin = Files.writeString(folder.resolve("a.csv"), "name,n\nZoë,1\n", ISO_8859_1);
    assertThatThrownBy(() -> inspect(latin))
        .hasMessageContainingAll("a.csv, line 2", "charset=ISO-8859-1");
    assertThat(inspect(latin, "charset=latin1").rows()).containsExactly("Row[name=Zoë, n=1]");
    assertThatThrownBy(() -> inspect(latin, "skipLine=1")).hasMessageContaining("'skipLines'?");
    assertThatThrownBy(() -> inspect(latin, "skipLines=x")).hasMessageContaining("'x' is no value");
    assertThatThrownBy(() -> inspect(folder.resolve("absent"))).hasMessageContaining("absent");

    Path json = write("b.json", "{\"a\":1}\n{\"a\":\n{\"a\":1}\n");
    assertThatThrownBy(() -> inspect(json)).hasMessageContaining("b.json, line");
    assertThatThrownBy(() -> inspect(folder)).hasMessageContaining("differ in format");

    write("twice/1.csv", "a,a,b\n1,2,3\n");
    write("twice/2.csv", "b,a,a\n3,1,2\n");
    assertThatThrownBy(() -> inspect(folder.resolve("twice")))
        .hasMessageContaining("2.csv starts unlike");
  }

  @Test
  void everyPublicFileIsReadWhole() throws Exception {
    String data = System.getenv("FILBERT_TEST_DATA");
    assumeTrue(data != null, "FILBERT_TEST_DATA is not set");
    List<Path> files;
    try (Stream<Path> all = Files.walk(Path.of(data))) {
      files =
          all.filter(Files::isRegularFile)
              .filter(
                  file ->
                      !file.getParent().equals(Path.of(data))
                          && !file.toString().endsWith(".expected.json"))
              .toList();
    }
    assertThat(files).isNotEmpty();
    for (Path file : files) {
      boolean latin = file.toString().contains("bovary");
      Pasted pasted = latin ? inspect(file, "charset=ISO-8859-1") : inspect(file);
      assertThat(pasted.rows().size()).as(pasted.report()).isEqualTo(expectedRows(file));
    }
  }

  private static int expectedRows(Path file) throws IOException {
    Path answer = Path.of(file + ".expected.json");
    if (file.getParent().endsWith("csv-spectrum")) {
      return new JsonArray(Files.readString(Path.of(file.toString().replaceAll("csv$", "json"))))
          .size();
    } else if (file.getParent().endsWith("graphs")) {
      return (int) Files.readAllLines(file).stream().filter(line -> !line.startsWith("#")).count();
    }
    var expected = new JsonObject(Files.readString(answer));
    return expected.getInteger(expected.containsKey("rows") ? "rows" : "lines");
  }

  private Pasted inspect(Path path, String... options) throws Exception {
    return Pasted.of(filbert, scratch, path, options);
  }

  private Path write(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.writeString(folder.resolve(name), text);
  }

  private static String join(int count, IntFunction<String> cell) {
    return IntStream.range(0, count).mapToObj(cell).collect(Collectors.joining(","));
  }

  /** The values of the first row. */
  private static String values(Pasted pasted) {
    return pasted.rows().get(0).replaceAll("[^,]*=|]", "");
  }
}
