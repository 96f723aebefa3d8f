package dev.filbert.delta;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Run;
import dev.filbert.Sink;
import dev.filbert.Source;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A local engine and a folder for a table, with DuckDB as a second reader of its files. */
abstract class Tables {
  record Sale(long id, int day, String shop) {}

  private static Filbert filbert;
  Run run;
  @TempDir Path folder;
  String table;

  @BeforeAll
  static void start() {
    filbert =
        Filbert.start(
                new FilbertOptions().setMaster("local[2,2]").set("scheduler.retry-delay", "1ms"))
            .await();
  }

  @AfterAll
  static void stop() {
    filbert.close().await();
  }

  @BeforeEach
  void begin() throws IOException {
    run = filbert.newRun("test");
    // Kernel and the log each escape some of these.
    table = folder.toRealPath().resolve("a b%20#+").toString();
  }

  static List<Sale> sales(long from, long until, int... days) {
    return LongStream.range(from, until)
        .mapToObj(id -> new Sale(id, days[(int) (id % days.length)], "shop " + id % 7))
        .toList();
  }

  @SafeVarargs
  static <T> List<T> all(List<T>... parts) {
    List<T> all = new ArrayList<>();
    for (List<T> part : parts) {
      all.addAll(part);
    }
    return all;
  }

  DeltaSink<Sale> byDay() {
    return Delta.sink(table, Sale.class).partitionBy("day");
  }

  <T> void write(List<T> rows, Sink<T> sink) {
    run.parallelize(rows, 2).write(sink).await();
  }

  <T> List<T> read(Class<T> record) {
    return read(Delta.source(table, record));
  }

  <T> List<T> read(Source<T> source) {
    return run.read(source).collect().await();
  }

  <T> AbstractThrowableAssert<?, ?> assertRefused(T row, Sink<T> sink) {
    return assertThatThrownBy(() -> write(List.of(row), sink));
  }

  long skipped(String what) {
    var request = JsonObject.of("id", run.id());
    var report =
        filbert.vertx().eventBus().<JsonObject>request("filbert.runs.jobs", request).await();
    return report.body().getJsonArray("stages").stream()
        .mapToLong(stage -> ((JsonObject) stage).getJsonObject("skipped").getLong(what))
        .sum();
  }

  /** All files outside the log. */
  List<Path> dataFiles() throws IOException {
    try (Stream<Path> all = Files.walk(Path.of(table))) {
      return all.filter(
              file -> Files.isRegularFile(file) && !file.toString().contains("_delta_log"))
          .sorted()
          .toList();
    }
  }

  Path log(long version, String ending) {
    return Path.of(table, "_delta_log", String.format(Locale.ROOT, "%020d.%s", version, ending));
  }

  List<JsonObject> actions(long version, String kind) throws IOException {
    return Files.readAllLines(log(version, "json")).stream()
        .map(line -> new JsonObject(line).getJsonObject(kind))
        .filter(Objects::nonNull)
        .toList();
  }

  /** The last statement's rows, each as its values between bars. */
  static List<String> duck(String sql) throws SQLException {
    try (var db = DriverManager.getConnection("jdbc:duckdb:;autoinstall_known_extensions=false");
        var statement = db.createStatement()) {
      List<String> rows = new ArrayList<>();
      for (var result = statement.execute(sql) ? statement.getResultSet() : null;
          result != null && result.next(); ) {
        var row = new StringJoiner("|");
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getString(i));
        }
        rows.add(row.toString());
      }
      return rows;
    }
  }
}
