package dev.filbert.formats.parquet;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A cursor over packed integers: Parquet's mix of repeats and bit-packed runs, and its deltas. */
final class ParquetBits {
  static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private final ParquetPages pages;
  private final byte[] bytes;
  private final int end;
  private final int width;

  /** Where the next run starts. */
  int at;

  private long leftInRun;
  private boolean isPacked;
  private long repeated;
  private long bit;

  ParquetBits(ParquetPages pages, byte[] bytes, int start, int end, int width) {
    pages.requireWhole(start <= end && width >= 0 && width <= 32);
    this.pages = pages;
    this.bytes = bytes;
    this.at = start;
    this.end = end;
    this.width = width;
  }

  /** Takes all the bytes as one packed run without a header. */
  ParquetBits bare() {
    pack(end - at);
    return this;
  }

  /** Passes over the next values if one run shows that they are all 1. */
  boolean skipsOnes(int count) {
    nextRun();
    boolean ones = !isPacked && repeated == 1 && leftInRun >= count;
    leftInRun -= ones ? count : 0;
    return ones;
  }

  void read(long[] out, int count) {
    for (int from = 0; from < count; ) {
      nextRun();
      int to = from + (int) Math.min(leftInRun, count - from);
      if (isPacked) {
        unpack(bytes, bit, width, out, from, to);
        bit += (long) (to - from) * width;
      } else {
        Arrays.fill(out, from, to, repeated);
      }
      leftInRun -= to - from;
      from = to;
    }
  }

  private void nextRun() {
    while (leftInRun == 0) {
      long header = varint() & 0xFFFF_FFFFL;
      if ((header & 1) == 1 && width > 0) {
        // Some writers leave out the padding of the last run.
        pack((int) Math.min((header >>> 1) * width, end - at));
      } else {
        isPacked = false;
        leftInRun = (header >>> 1) * ((header & 1) == 1 ? 8 : 1);
        int length = (width + 7) / 8;
        repeated = (long) LONGS.get(bytes, at) & ((1L << (8 * length)) - 1);
        at += length;
        pages.requireWhole(at <= end && repeated >>> width == 0);
      }
    }
  }

  private void pack(int length) {
    isPacked = true;
    leftInRun = 8L * length / width;
    bit = 8L * at;
    at += length;
  }

  /** Reads a whole block of {@code DELTA_BINARY_PACKED}, which has at most so many values. */
  long[] deltas(int most) {
    long perBlock = varint();
    long parts = varint();
    long count = varint();
    pages.requireWhole(count >= 0 && count <= most && parts > 0 && parts <= perBlock);
    pages.requireWhole(perBlock <= Integer.MAX_VALUE && perBlock % (8 * parts) == 0);
    int perPart = (int) (perBlock / parts);
    long[] out = new long[ParquetFile.withinLimit(8 * count) / 8];
    long value = signed();
    Arrays.fill(out, 0, Math.min(1, out.length), value);
    for (int from = 1; from < count; ) {
      long least = signed();
      pages.requireWhole(parts <= end - at);
      int widths = at;
      at += (int) parts;
      for (int part = 0; part < parts && from < count; part++) {
        int bits = bytes[widths + part];
        int to = from + (int) Math.min(perPart, count - from);
        pages.requireWhole(bits >= 0 && bits <= 64 && (long) (to - from) * bits <= 8L * (end - at));
        unpack(bytes, 8L * at, bits, out, from, to);
        at += (int) Math.min((long) perPart / 8 * bits, end - at);
        for (; from < to; from++) {
          value += least + out[from];
          out[from] = value;
        }
      }
    }
    return out;
  }

  private long varint() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      pages.requireWhole(at < end && shift < 64);
      byte next = bytes[at++];
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  private long signed() {
    long zigzag = varint();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  private static void unpack(byte[] bytes, long bit, int width, long[] out, int from, int to) {
    long mask = width == 64 ? -1 : (1L << width) - 1;
    int i = from;
    if (width <= 14 || (width <= 16 && (bit & 7) == 0)) {
      // One word holds four.
      for (; i < to - 3; i += 4, bit += 4L * width) {
        long word = (long) LONGS.get(bytes, (int) (bit >>> 3)) >>> (bit & 7);
        out[i] = word & mask;
        out[i + 1] = (word >>> width) & mask;
        out[i + 2] = (word >>> (2 * width)) & mask;
        out[i + 3] = (word >>> (3 * width)) & mask;
      }
    }
    for (; i < to; i++, bit += width) {
      int at = (int) (bit >>> 3);
      long word = (long) LONGS.get(bytes, at) >>> (bit & 7);
      out[i] = (width > 56 ? word | (long) bytes[at + 8] << 1 << (63 - (bit & 7)) : word) & mask;
    }
  }
}
