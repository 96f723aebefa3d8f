package dev.filbert.formats.row;

import org.jspecify.annotations.Nullable;

/** The values of a column's short cells by their bytes, so that a repeated one is parsed once. */
final class Repeats {
  private static final int MAX_BYTES = 3 * Long.BYTES - 1;
  private static final int MAX_SLOTS = 8192;

  /** Three words for each slot, the last with the length. */
  private long[] keys = new long[3 * 16];

  private @Nullable Object[] values = new Object[16];
  private int size;
  private long hits;

  /** How many cells to pass over, since those before them hardly repeated. */
  private int resting;

  /** The slot that the last miss has made ready, or -1. */
  private int vacant;

  @Nullable Object get(byte[] bytes, int from, int to) {
    vacant = -1;
    if (to - from > MAX_BYTES || resting > 0) {
      resting = Math.max(resting - 1, 0);
      return null;
    }
    int slot =
        find(
            Bytes.word(bytes, from, to),
            Bytes.word(bytes, from + 8, to),
            Bytes.word(bytes, from + 16, to) | (long) (to - from) << 56);
    Object value = values[slot];
    if (value == null) {
      vacant = slot;
    } else {
      hits++;
    }
    return value;
  }

  /** Takes the value of the cell that {@link #get} has just missed. */
  void put(Object value) {
    if (vacant >= 0) {
      values[vacant] = value;
      if (++size > values.length / 2) {
        makeRoom();
      }
    }
  }

  private int find(long a, long b, long c) {
    long[] words = keys;
    long hash = (a + b * 0xC2B2AE3D27D4EB4FL + c * 0x165667B19E3779F9L) * 0x9E3779B97F4A7C15L;
    int mask = values.length - 1;
    int slot = (int) (hash >>> Long.numberOfLeadingZeros(mask));
    for (; values[slot] != null; slot = (slot + 1) & mask) {
      if (((words[3 * slot] ^ a) | (words[3 * slot + 1] ^ b) | (words[3 * slot + 2] ^ c)) == 0) {
        return slot;
      }
    }
    words[3 * slot] = a;
    words[3 * slot + 1] = b;
    words[3 * slot + 2] = c;
    return slot;
  }

  private void makeRoom() {
    long[] oldKeys = keys;
    @Nullable Object[] old = values;
    values = new Object[Math.min(8 * old.length, MAX_SLOTS)];
    keys = new long[3 * values.length];
    if (old.length == MAX_SLOTS) {
      resting = hits < size / 2 ? 32 * MAX_SLOTS : 0;
      size = 0;
      hits = 0;
      return;
    }
    for (int i = 0; i < old.length; i++) {
      if (old[i] != null) {
        values[find(oldKeys[3 * i], oldKeys[3 * i + 1], oldKeys[3 * i + 2])] = old[i];
      }
    }
  }
}
