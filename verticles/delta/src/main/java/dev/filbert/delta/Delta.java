package dev.filbert.delta;

import dev.filbert.delta.table.Mode;
import dev.filbert.delta.table.Table;
import dev.filbert.delta.table.Vacuum;
import dev.filbert.formats.parquet.ParquetLayout;
import dev.filbert.formats.row.ReadOptions;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.formats.row.RowColumns;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;

/** Delta Lake tables, on disk or on S3. A path is a table's folder. */
public final class Delta {
  private Delta() {}

  /** The table's rows as of the first action. Only the columns that the record names are read. */
  public static <T> DeltaSource<T> source(String path, Class<T> record) {
    RecordShape.of(record);
    return new DeltaSource<>(path, record, null, new ReadOptions());
  }

  /**
   * Writes a job's rows in one commit. As it is, it creates a table and refuses one that exists.
   */
  public static <T> DeltaSink<T> sink(String path, Class<T> record) {
    RecordShape.of(record);
    ParquetLayout.of(record);
    return new DeltaSink<>(path, RowColumns.of(record, true), Mode.CREATE);
  }

  /**
   * Deletes the files that no version within that time needs. It blocks, so keep it off an event
   * loop. Files that were never committed may be a running job's, and stay for at least a week.
   *
   * @return the number of files that it deleted
   * @throws UncheckedIOException if there is no such table, or it cannot be read or changed
   */
  public static int vacuum(String path, Duration keep) {
    if (keep.isNegative()) {
      throw new IllegalArgumentException("The time to keep cannot be negative, as " + keep + " is");
    }
    try {
      return Vacuum.run(Table.at(path), keep);
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }
}
