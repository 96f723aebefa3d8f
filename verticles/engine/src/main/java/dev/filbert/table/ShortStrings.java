package dev.filbert.table;

import dev.filbert.column.Columns;
import dev.filbert.key.Keys;
import java.util.Arrays;

/**
 * Two words for each key that is a short Latin-1 string, so that comparing it follows no reference.
 * The second word of any other key is 0.
 */
final class ShortStrings {
  private static final int MAX_LENGTH = 15;

  private long[] words = {};

  /** Whether nearly all of the first keys are short. */
  static boolean suit(Columns keys) {
    int others = 0;
    for (int i = 0; i < Math.min(64, keys.size()); i++) {
      others += keys.get(i) instanceof String text && text.length() <= MAX_LENGTH ? 0 : 1;
    }
    return others < 16;
  }

  /** Becomes these keys, and gives a hash of each. */
  void packAll(Columns keys, long seed, long[] hashes) {
    if (words.length < 2 * keys.size()) {
      words = new long[2 * keys.size()];
    }
    for (int i = 0; i < keys.size(); i++) {
      Object key = keys.get(i);
      hashes[i] =
          pack(key, 2 * i)
              ? Keys.hash(
                  (words[2 * i] + seed) * 0x9E3779B97F4A7C15L
                      + Long.rotateLeft(words[2 * i + 1], 29))
              : Keys.hash(key, seed);
    }
  }

  boolean has(int row) {
    return words[2 * row + 1] != 0;
  }

  boolean matches(int row, ShortStrings others, int other) {
    return words[2 * row] == others.words[2 * other]
        && words[2 * row + 1] == others.words[2 * other + 1];
  }

  /** Gives 0 for each of the others that is short, and is the string in its one of the rows. */
  void compare(int[] rows, ShortStrings others, int count, long[] differences) {
    for (int i = 0; i < count; i++) {
      long second = others.words[2 * i + 1];
      differences[i] =
          (words[2 * rows[i]] ^ others.words[2 * i])
              | (words[2 * rows[i] + 1] ^ second)
              | (second == 0 ? 1 : 0);
    }
  }

  void copy(int row, ShortStrings source, int from) {
    if (2 * row >= words.length) {
      words = Arrays.copyOf(words, 4 * row + 32);
    }
    words[2 * row] = source.words[2 * from];
    words[2 * row + 1] = source.words[2 * from + 1];
  }

  private boolean pack(Object key, int at) {
    words[at + 1] = 0;
    if (!(key instanceof String text) || text.length() > MAX_LENGTH) {
      return false;
    }
    long first = 0;
    long second = 0;
    int seen = 0;
    for (int i = 0; i < text.length(); i++) {
      char unit = text.charAt(i);
      seen |= unit;
      second = (second << 8) | (first >>> 56);
      first = (first << 8) | unit;
    }
    if (seen > 0xFF) {
      return false;
    }
    words[at] = first;
    words[at + 1] = second | ((text.length() + 1L) << 56);
    return true;
  }
}
