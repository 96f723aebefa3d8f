package dev.filbert.delta;

import dev.filbert.formats.row.ReadOptions;
import dev.filbert.formats.row.RecordShape;

/** Delta Lake tables, on disk or on S3. A path is a table's folder. */
public final class Delta {
  private Delta() {}

  /** The table's rows as of the first action. Only the columns that the record names are read. */
  public static <T> DeltaSource<T> source(String path, Class<T> record) {
    RecordShape.of(record);
    return new DeltaSource<>(path, record, null, new ReadOptions());
  }
}
