package dev.filbert.formats;

import dev.filbert.formats.parquet.ParquetFormat;
import dev.filbert.formats.parquet.ParquetLayout;
import dev.filbert.formats.row.ReadOptions;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.io.FileSink;

/** Apache Parquet, without Hadoop. A path to read is a file, a folder or a glob. */
public final class Parquet {
  private Parquet() {}

  /** Rows as records. Only the columns that the record names are read. */
  public static <T> ParquetSource<T> source(String path, Class<T> record) {
    RecordShape.of(record);
    return new ParquetSource<>(path, record, new ReadOptions());
  }

  /**
   * Writes a folder of Snappy-compressed files. The class is a record's, or else {@code Map},
   * {@code JsonObject} or {@code Pair}, whose columns and types a first pass finds.
   */
  public static <T> FileSink<T> sink(String path, Class<T> record) {
    var format = new ParquetFormat<>(record, ParquetFormat.ROW_GROUP_BYTES);
    if (!format.needsSurvey()) {
      ParquetLayout.of(record);
    }
    return FileSink.binary(path, ".parquet", format);
  }
}
