package dev.filbert.formats;

import dev.filbert.formats.csv.CsvFormat;
import dev.filbert.formats.csv.CsvOptions;
import dev.filbert.formats.csv.CsvOrigin;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.formats.row.RowColumns;
import dev.filbert.io.FileSink;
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
    RowColumns columns = RowColumns.of(record, true);
    if (!columns.isLoose()) {
      requireFlat(record);
    }
    CsvOptions.requirePunctuation(separator);
    return FileSink.text(
        path, CsvOrigin.extension(guard), new CsvFormat<>(columns, separator, guard));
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
