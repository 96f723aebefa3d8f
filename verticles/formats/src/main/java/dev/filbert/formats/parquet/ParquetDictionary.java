package dev.filbert.formats.parquet;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The distinct values of a column chunk, which are numbers or else objects with their hashes. */
final class ParquetDictionary {
  private static final int MAX_BYTES = 1 << 20;
  private static final int MAX_PROBES = 200;
  private static final int OBJECT_BYTES = 48;

  /** The entries in the plain encoding. */
  final ParquetBuffer plain = new ParquetBuffer();

  int size;

  /** Each holds an entry's index plus 1. At most a quarter are taken. */
  private int[] slots = new int[64];

  private long[] keys = new long[16];
  private @Nullable Object[] objects = new Object[16];
  private int[] ends = new int[17];
  private boolean isCrowded;

  /** The entry's index, or -1. */
  @SuppressWarnings("ReferenceEquality") // Numbers have no object, and rows often share theirs.
  int find(long key, @Nullable Object object) {
    for (int slot = home(key), probes = 0; ; slot = (slot + 1) & (slots.length - 1)) {
      int index = slots[slot] - 1;
      if (index < 0
          || (keys[index] == key
              && (object == null || object == objects[index] || object.equals(objects[index])))) {
        return index;
      }
      isCrowded |= ++probes > MAX_PROBES;
    }
  }

  /** Gives an index to the value that was last added to {@link #plain}. */
  int add(long key, @Nullable Object object) {
    if (size == keys.length) {
      keys = Arrays.copyOf(keys, 2 * size);
      objects = Arrays.copyOf(objects, 2 * size);
      ends = Arrays.copyOf(ends, 2 * size + 1);
      slots = new int[8 * size];
      for (int index = 0; index < size; index++) {
        place(index);
      }
    }
    keys[size] = key;
    objects[size] = object;
    ends[size + 1] = plain.size;
    place(size);
    return size++;
  }

  private void place(int index) {
    int slot = home(keys[index]);
    while (slots[slot] != 0) {
      slot = (slot + 1) & (slots.length - 1);
    }
    slots[slot] = index + 1;
  }

  private int home(long key) {
    return (int) (((key ^ (key >>> 32)) * 0x9E37_79B9_7F4A_7C15L) >>> 32) & (slots.length - 1);
  }

  /** Whether it is too large for a page, or its hashes collide too often. */
  boolean isFull() {
    return plain.size > MAX_BYTES || isCrowded;
  }

  int length(int index) {
    return ends[index + 1] - ends[index];
  }

  void copy(int index, ParquetBuffer out) {
    out.add(plain.bytes, ends[index], length(index));
  }

  long footprint() {
    return 2L * plain.size + (long) size * OBJECT_BYTES;
  }
}
