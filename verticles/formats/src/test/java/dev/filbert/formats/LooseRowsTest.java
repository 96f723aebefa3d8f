package dev.filbert.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Dataset;
import dev.filbert.Pair;
import dev.filbert.PairDataset;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.file.Files;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Maps, JSON objects and pairs as rows. */
class LooseRowsTest extends SinkFixture {
  record Stats(long count, LocalDate last) {}

  private static final LocalDate DAY = LocalDate.of(2025, 12, 25);
  private static final AtomicInteger CALLS = new AtomicInteger();

  /** Each is a partition of its own. */
  private static Dataset<JsonObject> objects(String... texts) {
    return run.parallelize(List.of(texts), texts.length)
        .map(t -> new JsonObject(t.replace('\'', '"')));
  }

  @Test
  void whatIsReadAsMapsIsWrittenAsItWas() throws Exception {
    String text = "zip,name,a b\n004,\"Li, Na\",x\n010,Bo,y\n";
    Files.writeString(folder.resolve("in.csv"), text);
    Dataset<Map<String, String>> rows = run.read(Csv.source(path("in.csv"))).repartition(1);
    rows.write(Csv.sink(path("out.csv"), Map.class).singleFile()).await();
    assertThat(folder.resolve("out.csv")).hasContent(text);
  }

  @Test
  void everyFileHasTheColumnsOfAllRows() {
    var rows = objects("{'b':1,'a':'x'}", "{'a':'y','c':{'d':[1,null]},'b':2.5}", "{}");
    rows.write(Csv.sink(path("out"), JsonObject.class)).await();
    assertThat(folder.resolve("out/part-00000.csv")).hasContent("b,a,c\n1,x,");
    assertThat(folder.resolve("out/part-00001.csv"))
        .hasContent("b,a,c\n2.5,y,\"{\"\"d\"\":[1,null]}\"");
    assertThat(folder.resolve("out/part-00002.csv")).hasContent("b,a,c\n\\N,,");
  }

  @Test
  void jsonKeepsEachRowsOwnKeysInOnePass() {
    CALLS.set(0);
    objects("{'b':1,'a':[{'x':null}]}", "{'c':2.5}")
        .filter(row -> CALLS.incrementAndGet() > 0)
        .write(JsonLines.sink(path("out"), JsonObject.class).singleFile())
        .await();
    assertThat(folder.resolve("out")).hasContent("{\"b\":1,\"a\":[{\"x\":null}]}\n{\"c\":2.5}");
    assertThat(CALLS).hasValue(2);
  }

  @Test
  void parquetColumnsAreWideEnoughForAllValues() throws Exception {
    var huge = BigInteger.TEN.pow(19);
    List<Map<String, Object>> rows =
        List.of(
            Map.of("a", 1, "b", 1, "c", 1, "d", huge, "e", DAY, "f", Optional.empty()),
            Map.of("a", 1L << 40, "b", 0.5f, "c", "x", "d", new BigDecimal("0.5")),
            Map.of("g", DayOfWeek.MONDAY, "h", JsonArray.of(1), "i", true));
    run.parallelize(rows, 3).write(Parquet.sink(path("x.parquet"), Map.class).singleFile()).await();
    String file = "'" + path("x.parquet") + "'";
    assertThat(duck("select column_type from (describe from " + file + ")"))
        .containsExactly(
            "BIGINT",
            "DOUBLE",
            "VARCHAR",
            "DECIMAL(38,18)",
            "DATE",
            "VARCHAR",
            "VARCHAR",
            "VARCHAR",
            "BOOLEAN");
    assertThat(duck("select a, b, c, d::double, e, g, h from " + file))
        .containsExactly(
            "1|1.0|1|1.0E19|2025-12-25|<null>|<null>",
            "1099511627776|0.5|x|0.5|<null>|<null>|<null>",
            "<null>|<null>|<null>|<null>|<null>|MONDAY|[1]");
  }

  @ParameterizedTest
  @EnumSource
  void pairsAreAKeyAndAValue(Format format) {
    record Count(String key, long value) {}
    PairDataset<String, Long> counts =
        run.parallelize(List.of("a", "b", "a"), 2)
            .mapToPair(w -> Pair.of(w, 1L))
            .reduceByKey(Long::sum);
    counts.write(format.sink(path("out"), Pair.class)).await();
    counts.write(format.sink(path("by"), Pair.class).partitionBy("key")).await();
    counts.filter(pair -> false).write(format.sink(path("none"), Pair.class).singleFile()).await();
    for (String name : List.of("out", "by")) {
      assertThat(run.read(format.source(path(name), Count.class)).collect().await())
          .containsExactlyInAnyOrder(new Count("a", 2), new Count("b", 1));
    }
    assertThat(run.read(format.source(path("none"), Count.class)).count().await()).isZero();
  }

  @Test
  void recordsWithinPairsNestInJsonAndAreSpreadOverColumnsElsewhere() throws Exception {
    var joined =
        run.parallelize(
            List.of(
                Pair.of("a", Pair.of(1, Optional.<Stats>empty())),
                Pair.of("b", Pair.of(2, Optional.of(new Stats(3, DAY))))),
            2);
    joined.write(Csv.sink(path("csv"), Pair.class).singleFile()).await();
    joined.write(JsonLines.sink(path("json"), Pair.class).singleFile()).await();
    joined.write(Parquet.sink(path("x.parquet"), Pair.class).singleFile()).await();
    assertThat(folder.resolve("csv"))
        .hasContent("key,value_key,value_value_count,value_value_last\na,1,,\nb,2,3,2025-12-25");
    assertThat(Files.readAllLines(folder.resolve("json")).get(1).replace('"', '\''))
        .isEqualTo("{'key':'b','value':{'key':2,'value':{'count':3,'last':'2025-12-25'}}}");
    assertThat(duck("from '" + path("x.parquet") + "'"))
        .containsExactly("a|1|<null>|<null>", "b|2|3|2025-12-25");
  }

  @ParameterizedTest
  @EnumSource
  void keysNameFoldersAndAMisspeltOneIsAnError(Format format) throws Exception {
    record Row(int id, Integer day) {}
    var rows = objects("{'day':1,'id':1}", "{'id':2}", "{'id':3,'day':2}").coalesce(1);
    var sink = format.sink(path("out"), JsonObject.class);
    assertThatThrownBy(() -> rows.write(sink.partitionBy("dya")).await())
        .hasMessageContainingAll("'dya'", "[day, id]");
    assertThat(folder).isEmptyDirectory();

    rows.write(sink.partitionBy("day")).await();
    assertThat(run.read(format.source(path("out"), Row.class)).collect().await())
        .containsExactly(new Row(1, 1), new Row(3, 2), new Row(2, null));

    rows.filter(row -> false).write(sink.overwrite()).await();
    assertThat(run.read(format.source(path("out"), Row.class)).count().await()).isZero();
  }

  @Test
  void accumulatorsCountOnceThoughThereAreTwoPasses() {
    var seen = run.longAccumulator("seen");
    run.range(0, 10, 2)
        .map(
            id -> {
              seen.add(1L);
              return Map.of("id", id);
            })
        .write(Csv.sink(path("out"), Map.class))
        .await();
    assertThat(seen.value()).isEqualTo(10);
  }

  @Test
  void nothingIsDroppedOrRoundedInSilence() {
    var changing = run.range(0, 1, 1).map(id -> Map.of("k" + CALLS.incrementAndGet(), id));
    assertThatThrownBy(() -> changing.write(Csv.sink(path("out"), Map.class)).await())
        .hasMessageContaining("Persist");
    for (var refusal :
        List.of(
            Pair.of(List.of(Map.of("a", new Stats(1, DAY), "a_count", 2)), "two columns"),
            Pair.of(List.of(Map.of("a", URI.create("x"))), "java.net.URI"),
            Pair.of(List.of(Map.of("a", Long.MAX_VALUE), Map.of("a", 0.5)), "column 'a'"),
            Pair.of(List.of(Map.of()), "needs a column"))) {
      var rows = run.parallelize(refusal.key(), 1);
      assertThatThrownBy(() -> rows.write(Parquet.sink(path("out"), Map.class)).await())
          .hasMessageContaining(refusal.value());
    }
    assertThat(folder).isEmptyDirectory();
  }
}
