package dev.filbert.formats;

import static dev.filbert.formats.Formats.expected;
import static dev.filbert.formats.Formats.publicFile;
import static dev.filbert.formats.Formats.read;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingInt;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Published files give the answers that were computed for them without Filbert. */
class PublicDataTest {
  @TempDir Path folder;

  private static JsonObject answer(String name) throws IOException {
    return expected(name).getJsonArray("answer").getJsonObject(0);
  }

  private static Stream<JsonObject> answers(String name) throws IOException {
    return expected(name).getJsonArray("answer").stream().map(JsonObject.class::cast);
  }

  private static int codePoints(String text) {
    return text.codePointCount(0, text.length());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "comma_in_quotes",
        "empty",
        "empty_crlf",
        "escaped_quotes",
        "json",
        "newlines",
        "newlines_crlf",
        "quotes_and_newlines",
        "simple",
        "simple_crlf",
        "utf8"
      })
  void csvSpectrum(String name) throws Exception {
    String file = "csv-spectrum/" + name + ".csv";
    String crlf = Files.readString(Path.of(publicFile(file))).replace("\n", "\r\n");
    String converted = Files.writeString(folder.resolve("crlf.csv"), crlf).toString();
    for (int partitions : new int[] {1, 3, 70}) {
      assertThat(new JsonArray(read(Csv.source(publicFile(file)), partitions)).encode())
          .isEqualTo(expected(file).getJsonArray("rows").encode());
      if (name.endsWith("_crlf")) {
        assertThat(new JsonArray(read(Csv.source(converted), partitions)).encode())
            .isEqualTo(expected(file).getJsonArray("rowsAfterLfToCrlf").encode());
      }
    }
  }

  @Test
  void penguins() throws Exception {
    record Penguin(
        String species, Integer bodyMassG, LocalDate dateEgg, boolean clutchCompletion) {}
    JsonObject expected = expected("csv/penguins_raw.csv");
    List<Penguin> rows = read(Csv.source(publicFile("csv/penguins_raw.csv"), Penguin.class), 7);
    assertThat(rows.stream().collect(groupingBy(Penguin::species, summingInt(p -> 1))))
        .isEqualTo(expected.getJsonObject("rowsBySpecies").getMap());
    assertThat(
            rows.stream()
                .filter(p -> p.bodyMassG != null)
                .collect(groupingBy(Penguin::species, summingInt(Penguin::bodyMassG))))
        .isEqualTo(expected.getJsonObject("massBySpecies").getMap());
    assertThat(rows).filteredOn(p -> p.bodyMassG == null).hasSize(expected.getInteger("massIsNA"));
    List<LocalDate> dates = rows.stream().map(Penguin::dateEgg).toList();
    assertThat(Collections.min(dates)).isEqualTo(expected.getString("firstDate"));
    assertThat(Collections.max(dates)).isEqualTo(expected.getString("lastDate"));
  }

  @Test
  void wine() throws Exception {
    record Wine(BigDecimal residualSugar, double density, int quality) {}
    JsonObject expected = expected("csv/winequality-white.csv");
    List<Wine> rows = read(Csv.source(publicFile("csv/winequality-white.csv"), Wine.class), 7);
    assertThat(
            rows.stream().collect(groupingBy(w -> String.valueOf(w.quality), summingInt(w -> 1))))
        .isEqualTo(expected.getJsonObject("rowsByQuality").getMap());
    assertThat(rows.stream().map(Wine::residualSugar).reduce(BigDecimal.ZERO, BigDecimal::add))
        .isEqualByComparingTo(expected.getString("residualSugarSum"));
    assertThat(rows).allMatch(wine -> wine.density < 2);
    assertThat(read(Csv.source(publicFile("csv/winequality-white.csv"))))
        .hasSize(expected.getInteger("rows"));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 13, 200})
  void codebook(int partitions) throws Exception {
    record Entry(String column, String description) {}
    JsonObject expected = expected("csv/pip_codebook.csv");
    List<Entry> rows =
        read(Csv.source(publicFile("csv/pip_codebook.csv"), Entry.class), partitions);
    assertThat(rows.stream().map(Entry::column).toList())
        .isEqualTo(expected.getJsonArray("columnInOrder").getList());
    assertThat(rows)
        .filteredOn(e -> e.description.contains("\n"))
        .hasSize(expected.getInteger("rowsWithLineBreak"));
    assertThat(rows.stream().mapToInt(e -> codePoints(e.description)).sum())
        .isEqualTo(expected.getInteger("descriptionLength"));
    assertThat(read(Csv.source(publicFile("csv/pip_codebook.csv")), partitions))
        .map(m -> new Entry(m.get("column"), m.get("description")))
        .isEqualTo(rows);
  }

  @Test
  void gsm8k() throws Exception {
    record Problem(String question, String answer) {}
    JsonObject expected = expected("jsonl/gsm8k-test.jsonl");
    List<Problem> rows =
        read(JsonLines.source(publicFile("jsonl/gsm8k-test.jsonl"), Problem.class), 7);
    assertThat(rows).hasSize(expected.getInteger("rows"));
    assertThat(rows.stream().mapToInt(p -> codePoints(p.question)).sum())
        .isEqualTo(expected.getInteger("questionLength"));
    assertThat(
            rows.stream()
                .mapToLong(
                    p ->
                        Long.parseLong(
                            p.answer
                                .substring(p.answer.lastIndexOf("####") + 4)
                                .replace(",", "")
                                .strip()))
                .sum())
        .isEqualTo(expected.getLong("finalAnswerSum"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"parquet/alltypes_plain.parquet", "parquet/alltypes_plain.snappy.parquet"})
  void parquetTypes(String file) throws Exception {
    record All(
        int id,
        boolean boolCol,
        byte tinyintCol,
        short smallintCol,
        int intCol,
        long bigintCol,
        double floatCol,
        double doubleCol,
        String dateStringCol,
        String stringCol,
        LocalDateTime timestampCol) {}
    Stream<All> expected =
        answers(file)
            .map(
                r ->
                    new All(
                        r.getInteger("id"),
                        r.getBoolean("bool_col"),
                        r.getInteger("tinyint_col").byteValue(),
                        r.getInteger("smallint_col").shortValue(),
                        r.getInteger("int_col"),
                        r.getLong("bigint_col"),
                        r.getDouble("float_col"),
                        r.getDouble("double_col"),
                        r.getString("date_string_col"),
                        r.getString("string_col"),
                        LocalDateTime.parse(r.getString("timestamp_col").replace(' ', 'T'))));
    assertThat(read(Parquet.source(publicFile(file), All.class), 3)).isEqualTo(expected.toList());
  }

  @Test
  void parquetLists() throws Exception {
    record Lists(List<Integer> int64List, List<String> utf8List) {}
    String file = "parquet/list_columns.parquet";
    assertThat(read(Parquet.source(publicFile(file), Lists.class), 2))
        .map(
            r ->
                new JsonObject()
                    .put("int64_list", r.int64List)
                    .put("utf8_list", r.utf8List)
                    .encode())
        .isEqualTo(answers(file).map(JsonObject::encode).toList());
  }

  @Test
  void parquetText() throws Exception {
    record Text(String string) {}
    String file = "parquet/data_index_bloom_encoding_stats.parquet";
    assertThat(read(Parquet.source(publicFile(file), Text.class), 2))
        .isEqualTo(answers(file).map(r -> new Text(r.getString("String"))).toList());
  }

  @Test
  void parquetDeltaLengths() throws Exception {
    record Fruit(String fruit) {}
    String file = "parquet/delta_length_byte_array.parquet";
    List<Fruit> rows = read(Parquet.source(publicFile(file), Fruit.class), 2);
    assertThat(Set.copyOf(rows)).hasSize(answer(file).getInteger("distinctValues"));
    assertThat(rows.stream().mapToInt(r -> r.fruit.length()).sum())
        .isEqualTo(answer(file).getInteger("totalLength"));
  }

  @Test
  void parquetDecimals() throws Exception {
    record Decimal(BigDecimal value) {}
    String file = "parquet/int32_decimal.parquet";
    assertThat(
            read(Parquet.source(publicFile(file), Decimal.class), 2).stream()
                .map(Decimal::value)
                .reduce(BigDecimal.ZERO, BigDecimal::add))
        .hasToString(answer(file).getString("sum"));
  }

  @Test
  void parquetNullPages() throws Exception {
    record Sparse(Integer int32Field) {}
    String file = "parquet/int32_with_null_pages.parquet";
    List<Sparse> rows = read(Parquet.source(publicFile(file), Sparse.class), 2);
    assertThat(rows)
        .filteredOn(r -> r.int32Field == null)
        .hasSize(answer(file).getInteger("nulls"));
    assertThat(rows.stream().filter(r -> r.int32Field != null).mapToLong(Sparse::int32Field).sum())
        .isEqualTo(answer(file).getLong("sum"));
  }
}
