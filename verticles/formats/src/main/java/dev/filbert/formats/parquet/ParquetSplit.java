package dev.filbert.formats.parquet;

import dev.filbert.column.Batches;
import dev.filbert.column.Layout;
import dev.filbert.column.Scan;
import dev.filbert.column.TableSplit;
import dev.filbert.formats.row.ReadOptions;
import dev.filbert.io.FileSlice;
import java.io.IOException;

/** The row groups whose middle lies within a slice. */
public final class ParquetSplit<T> implements TableSplit<T> {
  private static final long serialVersionUID = 1;

  final FileSlice slice;
  final ReadOptions options;
  private final Class<T> record;

  public ParquetSplit(FileSlice slice, Class<T> record, ReadOptions options) {
    this.slice = slice;
    this.record = record;
    this.options = options;
  }

  @Override
  public Class<T> record() {
    return record;
  }

  /** A constructor of the user's may reject a row, or do anything else. */
  @Override
  public boolean isPure() {
    return options.badRows == null && Layout.isPlain(record);
  }

  @Override
  public Batches open(Scan scan) throws IOException {
    try {
      return new ParquetBatches(this, scan);
    } catch (RuntimeException e) {
      throw ParquetBatches.unreadable(slice.file(), e);
    }
  }
}
