package dev.filbert.formats.parquet;

import dev.filbert.column.Batches;
import dev.filbert.column.Columns;
import dev.filbert.column.Layout;
import dev.filbert.column.Scan;
import dev.filbert.column.TableSplit;
import dev.filbert.formats.row.ReadOptions;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.io.FileSlice;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The row groups whose middle lies within a slice. */
public final class ParquetSplit<T> implements TableSplit<T> {
  private static final long serialVersionUID = 1;

  final FileSlice slice;
  final ReadOptions options;
  final @Nullable TableFile logged;
  private final Class<T> record;

  public ParquetSplit(FileSlice slice, Class<T> record, ReadOptions options) {
    this(slice, record, options, null);
  }

  public ParquetSplit(
      FileSlice slice, Class<T> record, ReadOptions options, @Nullable TableFile logged) {
    this.logged = logged;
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
      if (logged != null && !logged.mayHold(scan.guard(), RecordShape.of(record), options)) {
        skipped(scan);
        return new NoBatches();
      }
      return new ParquetBatches(this, scan);
    } catch (RuntimeException e) {
      throw ParquetBatches.unreadable(slice.file(), e);
    }
  }

  /** A file counts once, however it is cut. */
  void skipped(Scan scan) {
    if (slice.start() == 0) {
      scan.skipped().accept(Scan.Piece.FILE);
    }
  }

  private static final class NoBatches implements Batches {
    @Override
    public int next() {
      return 0;
    }

    @Override
    public Columns columns() {
      throw new IllegalStateException("There is no batch");
    }

    @Override
    public long bytesRead() {
      return 0;
    }

    @Override
    public void close() {}
  }
}
