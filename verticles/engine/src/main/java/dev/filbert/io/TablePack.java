package dev.filbert.io;

import static java.util.Objects.requireNonNull;

import dev.filbert.column.Batches;
import dev.filbert.column.Columns;
import dev.filbert.column.Scan;
import dev.filbert.column.TableSplit;
import dev.filbert.column.Use;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link FilePack} whose slices are all read as columns. */
record TablePack<T>(List<InputFile> inputs, List<TableSplit<T>> parts)
    implements TableSplit<T>, FileSplit<T> {
  @Override
  public Class<T> record() {
    return parts.get(0).record();
  }

  @Override
  public boolean isPure() {
    return parts.get(0).isPure();
  }

  @Override
  public Batches open(Scan scan) {
    return new Batches() {
      private @Nullable Batches current;
      private int opened;
      private long bytesOfClosedParts;

      @Override
      public int next() throws IOException {
        int count = current == null ? 0 : current.next();
        while (count == 0) {
          close();
          if (opened == parts.size()) {
            return 0;
          }
          current = parts.get(opened++).open(scan);
          count = current.next();
        }
        return count;
      }

      @Override
      public Columns columns() {
        return requireNonNull(current).columns();
      }

      @Override
      public void fill(Use use, int[] rows, int count) throws IOException {
        requireNonNull(current).fill(use, rows, count);
      }

      @Override
      public long bytesRead() {
        return bytesOfClosedParts + (current == null ? 0 : current.bytesRead());
      }

      @Override
      public void close() throws IOException {
        Batches closing = current;
        if (closing != null) {
          current = null;
          bytesOfClosedParts += closing.bytesRead();
          closing.close();
          inputs.get(opened - 1).requireUnchanged();
        }
      }
    };
  }
}
