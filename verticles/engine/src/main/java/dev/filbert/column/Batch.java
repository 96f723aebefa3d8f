package dev.filbert.column;

import java.io.IOException;

/** Some rows of columns, on their way to a {@link Chain}. Its maker refills it. */
public final class Batch {
  private static final int[] ALL = new int[Batches.MAX_ROWS];

  static {
    for (int i = 0; i < ALL.length; i++) {
      ALL[i] = i;
    }
  }

  /** As {@link Batches#fill}. */
  public interface Filler {
    void fill(Use use, int[] rows, int count) throws IOException;
  }

  private final Filler filler;
  private int[] chosen = {};
  Columns columns = new Columns(Use.WHOLE);
  int[] rows = ALL;
  int count;

  public Batch() {
    this((use, rows, count) -> {});
  }

  public Batch(Filler filler) {
    this.filler = filler;
  }

  /** Becomes the first rows of the columns, of which there are at most {@link Batches#MAX_ROWS}. */
  public Batch of(Columns all, int size) {
    columns = all;
    rows = ALL;
    count = size;
    return this;
  }

  public Columns columns() {
    return columns;
  }

  /** The first {@link #count} of these are its rows, rising. */
  public int[] rows() {
    return rows;
  }

  public int count() {
    return count;
  }

  /** Comes before any reading of what {@code use} names. */
  public void fill(Use use) throws IOException {
    filler.fill(use, rows, count);
  }

  /** Where a filter lists the rows that it keeps. It may be the array that they are read from. */
  public int[] choices() {
    if (chosen.length < count) {
      chosen = new int[Batches.MAX_ROWS];
    }
    return chosen;
  }

  /** Keeps the first of the {@link #choices}. */
  public void keep(int kept) {
    rows = chosen;
    count = kept;
  }
}
