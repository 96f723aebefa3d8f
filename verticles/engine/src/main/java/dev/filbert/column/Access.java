package dev.filbert.column;

import org.jspecify.annotations.Nullable;

/** Builds and takes apart the values of one layout, a row at a time. */
interface Access {
  int MISFIT = -1;

  Object get(long[][] bits, Object[][] objects, int row);

  /** Returns the length of the value's strings, or {@link #MISFIT} after writing any part of it. */
  long set(long[][] bits, Object[][] objects, int row, @Nullable Object value);
}
