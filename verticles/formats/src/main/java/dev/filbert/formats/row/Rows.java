package dev.filbert.formats.row;

import dev.filbert.Source.Records;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** Records from a reader that can only tell whether there is another by reading it. */
public abstract class Rows<T> implements Records<T> {
  private @Nullable T ahead;

  /** The next good row, or null at the end. */
  protected abstract @Nullable T read() throws IOException;

  @Override
  public final boolean hasNext() {
    try {
      if (ahead == null) {
        ahead = read();
      }
      return ahead != null;
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  @Override
  public final T next() {
    T row = hasNext() ? ahead : null;
    if (row == null) {
      throw new NoSuchElementException();
    }
    ahead = null;
    return row;
  }
}
