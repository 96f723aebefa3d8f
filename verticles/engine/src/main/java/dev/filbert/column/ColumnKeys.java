package dev.filbert.column;

import dev.filbert.key.Keys;

/** Does by columns what {@link Keys} does with objects. */
public final class ColumnKeys {
  private ColumnKeys() {}

  /** Gives each key's {@link Keys#hash(Object, long)}. */
  public static void hashes(Columns keys, long seed, long[] into) {
    for (int i = 0; i < keys.size(); i++) {
      into[i] = hash(keys, i, seed);
    }
  }

  public static long hash(Columns keys, int row, long seed) {
    return keys.layout() == Layout.LONG
        ? Keys.hash(keys.bits()[0][row] + seed)
        : Keys.hash(keys.get(row), seed);
  }
}
