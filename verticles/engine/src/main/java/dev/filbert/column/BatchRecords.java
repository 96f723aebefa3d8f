package dev.filbert.column;

import dev.filbert.Source;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.NoSuchElementException;

/** A table's records one by one, for a reader outside the engine. */
final class BatchRecords<T> implements Source.Records<T> {
  private final Batches batches;
  private final Batch batch;
  private int next;

  BatchRecords(Batches batches) {
    this.batches = batches;
    batch = new Batch(batches::fill);
  }

  @Override
  public boolean hasNext() {
    try {
      if (next == batch.count) {
        int count = batches.next();
        if (count == 0) {
          return false;
        }
        next = 0;
        batch.of(batches.columns(), count).fill(Use.WHOLE);
      }
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  @Override
  @SuppressWarnings("unchecked")
  public T next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return (T) batch.columns.get(next++);
  }

  @Override
  public long bytesRead() {
    return batches.bytesRead();
  }

  @Override
  public void close() throws IOException {
    batches.close();
  }
}
