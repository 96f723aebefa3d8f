package dev.filbert.measure;

import dev.filbert.key.Keys;
import dev.filbert.spi.Vouched;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Estimates a number of different values from the k least of their hashes: the more there are, the
 * closer those lie to 0. It is exact below k, and does not depend on the order of the values.
 */
final class LeastHashes implements Vouched {
  private final int limit;

  /** The least hashes, followed by later ones that may be among them. */
  private long[] hashes = new long[4];

  private int size;
  private long bound = Long.MAX_VALUE;

  private LeastHashes(int limit) {
    this.limit = limit;
  }

  /** A state is a sketch, one value, or null. */
  static LeastHashes of(@Nullable Object state, int limit) {
    return state instanceof LeastHashes sketch ? sketch : new LeastHashes(limit).plus(state);
  }

  LeastHashes plus(@Nullable Object state) {
    if (state instanceof LeastHashes other) {
      for (int i = 0; i < other.size; i++) {
        add(other.hashes[i]);
      }
    } else if (state != null) {
      if (!Keys.hashesWhole(state)) {
        throw new IllegalArgumentException(
            "approxDistinctCount() cannot hash a "
                + state.getClass().getName()
                + ", which has or holds an equals of its own. Count a record of its normal form,"
                + " or use distinctCount.");
      }
      add(Keys.hash(state, 1) >>> 1);
    }
    return this;
  }

  long estimate() {
    compact();
    return size < limit ? size : Math.max(limit, Math.round((limit - 1) * (0x1p63 / bound)));
  }

  private void add(long hash) {
    if (hash < bound) {
      hashes[size++] = hash;
      if (size == hashes.length) {
        compact();
        hashes = 2 * size > hashes.length ? Arrays.copyOf(hashes, 2 * size) : hashes;
      }
    }
  }

  private void compact() {
    Arrays.sort(hashes, 0, size);
    int kept = 0;
    for (int i = 0; i < size && kept < limit; i++) {
      if (kept == 0 || hashes[i] != hashes[kept - 1]) {
        hashes[kept++] = hashes[i];
      }
    }
    size = kept;
    bound = size == limit ? hashes[size - 1] : bound;
  }
}
