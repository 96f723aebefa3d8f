package dev.filbert.formats;

import dev.filbert.column.TableSplit;
import dev.filbert.io.FileSlice;
import dev.filbert.io.FileSource;
import dev.filbert.io.InputFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A source's split for each file, before they are packed into partitions. */
public final class ParquetSplits {
  private ParquetSplits() {}

  public static <T> List<TableSplit<T>> of(ParquetSource<T> source) throws IOException {
    List<TableSplit<T>> found = new ArrayList<>();
    new FileSource<T>(source.path) {
      private static final long serialVersionUID = 1;

      @Override
      protected boolean isSplittable(InputFile file) {
        return false;
      }

      @Override
      protected List<? extends Split<T>> splits(List<FileSlice> slices) {
        found.add((TableSplit<T>) source.splits(slices).get(0));
        return List.of(found.get(found.size() - 1));
      }
    }.split(1);
    return found;
  }
}
