package dev.filbert.serial;

import java.util.Arrays;

/**
 * A table of numbers where it lies in a frame. Each is its distance from its column's least, in as
 * few bytes as the greatest needs. A row's lie together, so a sorter reads it with one cache miss.
 */
public final class Numbers {
  private static final int HEADING = 1 + Long.BYTES;

  private final byte[] bytes;
  private final int start;
  private final int rowSize;

  /** For each column: its least, and then where it starts, above how many bits it lacks of 64. */
  private final long[] columns;

  /** Reads the next table: its rows, then each column's width and least. */
  public Numbers(Decoder in, int rows, int count) {
    rowSize = in.getCount();
    int size = rows * rowSize + count * HEADING;
    int from = in.take(size);
    // Copies of small tables lie close together, and stay in the cache while a sorter jumps about.
    boolean isSmall = size < from / 16;
    bytes = isSmall ? Arrays.copyOfRange(in.array(), from, from + size) : in.array();
    start = isSmall ? 0 : from;
    int at = start;
    columns = new long[2 * count];
    for (int c = 0, heading = at + rows * rowSize; c < count; c++, heading += HEADING) {
      columns[2 * c] = (long) Encoder.LONG.get(bytes, heading + 1);
      columns[2 * c + 1] = (long) at << 32 | (Long.SIZE - Byte.SIZE * bytes[heading]);
      at += bytes[heading];
    }
  }

  /** Packs rows that lie one after another. Any number can then be loaded as eight bytes. */
  public static void pack(long[] numbers, int rows, int count, Encoder out) {
    long[] least = new long[count];
    int[] widths = new int[count];
    int rowSize = 0;
    for (int c = 0; c < count; c++) {
      long low = Long.MAX_VALUE;
      long high = Long.MIN_VALUE;
      for (int i = c; i < rows * count; i += count) {
        low = Math.min(low, numbers[i]);
        high = Math.max(high, numbers[i]);
      }
      least[c] = low;
      widths[c] = Long.BYTES - Long.numberOfLeadingZeros(high - low) / Byte.SIZE;
      rowSize += widths[c];
    }
    out.putCount(rowSize);
    int at = out.extend(rows * rowSize + count * HEADING);
    byte[] into = out.array();
    for (int row = 0, i = 0; row < rows; row++) {
      for (int c = 0; c < count; at += widths[c++]) {
        Encoder.LONG.set(into, at, numbers[i++] - least[c]);
      }
    }
    for (int c = 0; c < count; c++, at += HEADING) {
      into[at] = (byte) widths[c];
      Encoder.LONG.set(into, at + 1, least[c]);
    }
  }

  public long get(int column, int row) {
    long place = columns[2 * column + 1];
    long bits = (long) Encoder.LONG.get(bytes, (int) (place >>> 32) + row * rowSize);
    return columns[2 * column] + (bits & maskOf(place));
  }

  public void unpack(int column, long[] into, int rows) {
    long least = columns[2 * column];
    long mask = maskOf(columns[2 * column + 1]);
    for (int row = 0, at = (int) (columns[2 * column + 1] >>> 32); row < rows; at += rowSize) {
      into[row++] = least + ((long) Encoder.LONG.get(bytes, at) & mask);
    }
  }

  /** Loads a row into the processor's cache. Keep the result. */
  public int prefetch(int row) {
    int at = start + row * rowSize;
    return bytes[at] + bytes[at + rowSize];
  }

  /** In two steps, since a shift by 64 does nothing. */
  private static long maskOf(long place) {
    int half = (int) place / 2;
    return -1L >>> half >>> half;
  }
}
