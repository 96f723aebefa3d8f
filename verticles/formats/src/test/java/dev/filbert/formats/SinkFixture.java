package dev.filbert.formats;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Run;
import dev.filbert.Source;
import dev.filbert.io.FileSink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** A local engine and a folder to write in, with DuckDB as a second reader. */
abstract class SinkFixture {
  enum Format {
    CSV,
    JSON,
    PARQUET;

    <T> FileSink<T> sink(String path, Class<T> type) {
      return switch (this) {
        case CSV -> Csv.sink(path, type);
        case JSON -> JsonLines.sink(path, type);
        case PARQUET -> Parquet.sink(path, type);
      };
    }

    <T> Source<T> source(String path, Class<T> type) {
      return switch (this) {
        case CSV -> Csv.source(path, type);
        case JSON -> JsonLines.source(path, type);
        case PARQUET -> Parquet.source(path, type);
      };
    }
  }

  private static Filbert filbert;
  static Run run;
  @TempDir Path folder;

  @BeforeAll
  static void start() {
    filbert =
        Filbert.start(
                new FilbertOptions().setMaster("local[2,2]").set("scheduler.retry-delay", "1ms"))
            .await();
    run = filbert.newRun("test");
  }

  @AfterAll
  static void stop() {
    filbert.close().await();
  }

  String path(String name) {
    return folder.resolve(name).toString();
  }

  /** The files below a path, relative to it. */
  static List<String> files(String path) throws IOException {
    Path top = Path.of(path);
    try (Stream<Path> all = Files.walk(top)) {
      return all.filter(Files::isRegularFile)
          .map(f -> top.relativize(f).toString())
          .sorted()
          .toList();
    }
  }

  /** Each row as its values between bars. */
  static List<String> duck(String query) throws SQLException {
    try (var db = DriverManager.getConnection("jdbc:duckdb:;autoinstall_known_extensions=false");
        var statement = db.createStatement();
        var result = statement.executeQuery(query)) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        var row = new StringJoiner("|");
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getObject(i) == null ? "<null>" : result.getString(i));
        }
        rows.add(row.toString());
      }
      return rows;
    }
  }
}
