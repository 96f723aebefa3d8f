package dev.filbert.io;

import dev.filbert.Source.Records;
import dev.filbert.Source.Split;
import dev.filbert.column.TableSplit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** One partition of a {@link FileSource}: slices of several files, read one after another. */
final class FilePack<T> implements FileSplit<T> {
  private static final long serialVersionUID = 1;

  private final List<InputFile> files = new ArrayList<>();
  private final List<Split<T>> parts = new ArrayList<>();

  void add(InputFile file, Split<T> part) {
    files.add(file);
    parts.add(part);
  }

  /** Names files that were read to find the others. It comes after every {@link #add}. */
  void foundThrough(List<InputFile> log) {
    files.addAll(log);
  }

  /** This pack or, if its parts are tables, one that is a table too. */
  Split<T> finished() {
    List<TableSplit<T>> tables = new ArrayList<>();
    for (Split<T> part : parts) {
      if (!(part instanceof TableSplit<T> table)) {
        return this;
      }
      tables.add(table);
    }
    return tables.isEmpty() ? this : new TablePack<>(files, tables);
  }

  @Override
  public List<InputFile> inputs() {
    return files;
  }

  @Override
  public Records<T> open() {
    return new Chain();
  }

  private final class Chain implements Records<T> {
    private @Nullable Records<T> current;
    private int opened;
    private long bytesOfClosedParts;

    @Override
    public boolean hasNext() {
      return (current != null && current.hasNext()) || advance();
    }

    @Override
    public T next() {
      if (!hasNext() || current == null) {
        throw new NoSuchElementException();
      }
      return current.next();
    }

    private boolean advance() {
      try {
        for (close(); opened < parts.size(); close()) {
          current = parts.get(opened++).open();
          if (current.hasNext()) {
            return true;
          }
        }
        return false;
      } catch (IOException e) {
        throw new UncheckedIOException(e.getMessage(), e);
      } catch (RuntimeException e) {
        throw e;
      } catch (Exception e) {
        throw new IllegalStateException("Cannot read " + files.get(opened - 1) + ": " + e, e);
      }
    }

    @Override
    public long bytesRead() {
      return bytesOfClosedParts + (current == null ? 0 : current.bytesRead());
    }

    @Override
    public void close() throws IOException {
      Records<T> closing = current;
      if (closing != null) {
        current = null;
        bytesOfClosedParts += closing.bytesRead();
        closing.close();
        // A file that was rewritten meanwhile may have given a mix of old and new.
        files.get(opened - 1).requireUnchanged();
      }
    }
  }
}
