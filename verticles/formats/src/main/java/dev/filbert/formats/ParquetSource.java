package dev.filbert.formats;

import dev.filbert.formats.parquet.ParquetSplit;
import dev.filbert.formats.row.ReadOptions;
import dev.filbert.io.FileSlice;
import dev.filbert.io.InputFile;
import java.util.List;
import java.util.function.Consumer;

/** Parquet files, split between their row groups. */
public final class ParquetSource<T> extends RowSource<T, ParquetSource<T>> {
  private static final long serialVersionUID = 1;

  private final Class<T> record;

  ParquetSource(String path, Class<T> record, ReadOptions options) {
    super(path, options);
    this.record = record;
  }

  @Override
  ParquetSource<T> with(Consumer<ReadOptions> change) {
    return new ParquetSource<>(path, record, options.with(change));
  }

  @Override
  protected boolean refusesTables() {
    return true;
  }

  @Override
  protected boolean isSplittable(InputFile file) {
    return true;
  }

  @Override
  protected List<? extends Split<T>> splits(List<FileSlice> slices) {
    return slices.stream().map(slice -> new ParquetSplit<>(slice, record, options)).toList();
  }
}
