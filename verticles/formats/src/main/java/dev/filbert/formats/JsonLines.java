package dev.filbert.formats;

import dev.filbert.Dataset;
import dev.filbert.formats.json.JsonLinesFormat;
import dev.filbert.formats.json.JsonOptions;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.formats.row.RowColumns;
import dev.filbert.io.FileSink;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerRequest;

/**
 * One JSON object on each line. Arrays of objects, and objects that span lines, are read too. A
 * path to read is a file, a folder or a glob.
 */
public final class JsonLines {
  private JsonLines() {}

  /** Lines as records, whose components are bound to keys by name. */
  public static <T> JsonLinesSource<T> source(String path, Class<T> record) {
    RecordShape.of(record);
    return new JsonLinesSource<>(path, record, new JsonOptions());
  }

  /**
   * Writes a folder of UTF-8 files. The class is a record's, or else {@code Map}, {@code
   * JsonObject} or {@code Pair}.
   */
  public static <T> FileSink<T> sink(String path, Class<T> record) {
    return FileSink.text(path, ".jsonl", new JsonLinesFormat<>(RowColumns.of(record, false)));
  }

  /**
   * Answers a request with the rows, as {@link Csv#send(Dataset, Class, HttpServerRequest)} does.
   */
  public static <T> Future<Void> send(
      Dataset<? extends T> rows, Class<T> record, HttpServerRequest request) {
    var format = new JsonLinesFormat<T>(RowColumns.of(record, false));
    return Download.send(rows, format, "application/x-ndjson", request);
  }
}
