package dev.filbert.column;

import java.io.Closeable;
import java.io.IOException;

/** The rows of a table, a batch at a time. */
public interface Batches extends Closeable {
  int MAX_ROWS = 1024;

  /**
   * Moves to the next batch, and returns its number of rows, or 0 at the end. A batch ends before a
   * bad row, which the next call reports, and earlier still if its rows are large.
   */
  int next() throws IOException;

  /** Where the batch's records are, from row 0. It may be another object for each batch. */
  Columns columns();

  /**
   * Completes the used components that {@code use} names, in at least the first {@code count} of
   * these rising rows. It is called before any is read, so a reader may leave costly values until
   * then. Later calls for a batch have a subset of the rows, and may name a component again.
   */
  default void fill(Use use, int[] rows, int count) throws IOException {}

  long bytesRead();
}
