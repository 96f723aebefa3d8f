package dev.filbert.formats;

import dev.filbert.Dataset;
import dev.filbert.formats.csv.CsvFormat;
import dev.filbert.formats.csv.CsvOptions;
import dev.filbert.formats.csv.CsvOrigin;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.formats.row.RowColumns;
import dev.filbert.io.FileSink;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerRequest;
import java.util.Map;

/** Delimited text with a header. A path to read is a file, a folder or a glob. */
public final class Csv {
  private Csv() {}

  /** Rows as records, whose components are bound to columns by name. */
  public static <T> CsvSource<T> source(String path, Class<T> record) {
    requireFlat(record);
    return new CsvSource<>(path, record, new CsvOptions());
  }

  /** Rows as maps from column name to text, in header order. */
  public static CsvSource<Map<String, String>> source(String path) {
    return new CsvSource<>(path, null, new CsvOptions());
  }

  /**
   * Writes a folder of comma-separated UTF-8 files, each with a header. The class is a record's, or
   * else {@code Map}, {@code JsonObject} or {@code Pair}, whose columns a first pass finds.
   */
  public static <T> FileSink<T> sink(String path, Class<T> record) {
    return sink(path, record, ',');
  }

  /** Like {@link #sink(String, Class)}, with another separator. */
  public static <T> FileSink<T> sink(String path, Class<T> record, char separator) {
    return sink(path, record, separator, FormulaGuard.ON);
  }

  /**
   * With the guard {@link FormulaGuard#OFF}, text such as {@code =1+1} is written as it is. That is
   * for files that only programs read: a spreadsheet would run it.
   */
  public static <T> FileSink<T> sink(
      String path, Class<T> record, char separator, FormulaGuard guard) {
    return FileSink.text(path, CsvOrigin.extension(guard), format(record, separator, guard));
  }

  /**
   * Answers a request with the rows, as {@link #sink(String, Class)} would write them to one file.
   * A client that leaves cancels the job. If the job fails, so does the future, and the client gets
   * status 500 or, after the first byte, a broken connection. It sets the response's close handler.
   */
  public static <T> Future<Void> send(
      Dataset<? extends T> rows, Class<T> record, HttpServerRequest request) {
    return send(rows, record, request, ',', FormulaGuard.ON);
  }

  /** Like {@link #send(Dataset, Class, HttpServerRequest)}, with the options of a sink. */
  public static <T> Future<Void> send(
      Dataset<? extends T> rows,
      Class<T> record,
      HttpServerRequest request,
      char separator,
      FormulaGuard guard) {
    return Download.send(
        rows, format(record, separator, guard), "text/csv; charset=utf-8", request);
  }

  private static <T> CsvFormat<T> format(Class<T> record, char separator, FormulaGuard guard) {
    RowColumns columns = RowColumns.of(record, true);
    if (!columns.isLoose()) {
      requireFlat(record);
    }
    CsvOptions.requirePunctuation(separator);
    return new CsvFormat<>(columns, separator, guard);
  }

  private static void requireFlat(Class<?> record) {
    for (RecordShape.Component component : RecordShape.of(record).components) {
      if (component.type().kind().isNested()) {
        throw new IllegalArgumentException(
            "CSV cannot hold the %s in %s.%s. Use JSON Lines%s"
                .formatted(
                    component.type().name(),
                    record.getSimpleName(),
                    component.accessor().getName(),
                    component.type().kind() == Kind.ANY ? "." : " or Parquet."));
      }
    }
  }
}
