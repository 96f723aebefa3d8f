package dev.filbert.formats.parquet;

import static dev.filbert.formats.parquet.ParquetBits.INTS;
import static dev.filbert.formats.parquet.ParquetBits.LONGS;

import java.util.Arrays;

/** Growing bytes, and the encodings that are written into them. */
final class ParquetBuffer {
  byte[] bytes = {};
  int size;

  void reserve(int more) {
    if (more > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), size + size / 2 + 64));
    }
  }

  /** Adds the lowest {@code width} bytes. */
  void add(long number, int width) {
    reserve(8);
    LONGS.set(bytes, size, number);
    size += width;
  }

  void add(byte[] source, int start, int length) {
    reserve(length);
    System.arraycopy(source, start, bytes, size, length);
    size += length;
  }

  /** Adds levels with their length before them, unless 0 is the only one there can be. */
  void addLevels(int[] levels, int count, int greatest) {
    if (greatest > 0) {
      int start = size;
      add(0, 4);
      addRuns(levels, count, widthOf(greatest));
      INTS.set(bytes, start, size - start - 4);
    }
  }

  static int widthOf(int greatest) {
    return 32 - Integer.numberOfLeadingZeros(greatest | 1);
  }

  /** Adds long repeats as such, and packs what lies between them in groups of eight. */
  void addRuns(int[] values, int count, int width) {
    int written = 0;
    for (int from = 0; from < count; ) {
      int to = from + 1;
      // Looking at the far end first spares most groups a branch that is hard to predict.
      if (from + 16 <= count
          && ((values[from] ^ values[from + 7]) | (values[from] ^ values[from + 15])) == 0) {
        while (to < count && values[to] == values[from]) {
          to++;
        }
      }
      if (to - from < 16) {
        from += 8;
        continue;
      }
      addPackedRun(values, written, from, width);
      addVarint((long) (to - from) << 1);
      add(values[from], (width + 7) / 8);
      written = from = to;
    }
    addPackedRun(values, written, count, width);
  }

  private void addPackedRun(int[] values, int from, int to, int width) {
    if (from < to) {
      addVarint((to - from + 7L) / 8 * 2 + 1);
      addPacked(values, from, to, width);
    }
  }

  /** Pads the values to a multiple of eight. */
  void addPacked(int[] values, int from, int to, int width) {
    int length = (to - from + 7) / 8 * width;
    reserve(length + 8);
    byte[] out = bytes;
    Arrays.fill(out, size, size + length, (byte) 0);
    long word = 0;
    for (int i = from, at = size, bits = 0; i < to; i++) {
      word |= (long) values[i] << bits;
      bits += width;
      LONGS.set(out, at, word);
      at += bits >>> 3;
      word >>>= bits & -8;
      bits &= 7;
    }
    size += length;
  }

  private void addVarint(long number) {
    for (; number > 0x7F; number >>>= 7) {
      add(number | 0x80, 1);
    }
    add(number, 1);
  }
}
