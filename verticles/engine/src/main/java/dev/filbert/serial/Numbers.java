package dev.filbert.serial;

/**
 * Numbers where they lie in a frame: each one's distance from the least, in as few bytes as the
 * greatest needs. The least comes last, so that any of them can be loaded as eight bytes.
 */
public final class Numbers {
  private final byte[] bytes;
  private final int start;
  private final int width;
  private final long mask;
  private final long least;

  Numbers(byte[] bytes, int start, int width, int count) {
    this.bytes = bytes;
    this.start = start;
    this.width = width;
    mask = width == Long.BYTES ? -1 : (1L << (Byte.SIZE * width)) - 1;
    least = (long) Encoder.LONG.get(bytes, start + width * count);
  }

  /** Packs every {@code step}th number at {@code at}, and returns where they end. */
  static int pack(long[] numbers, int from, int step, int count, byte[] into, int at) {
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    for (int i = 0; i < count; i++) {
      least = Math.min(least, numbers[from + i * step]);
      greatest = Math.max(greatest, numbers[from + i * step]);
    }
    int width = Long.BYTES - Long.numberOfLeadingZeros(greatest - least) / Byte.SIZE;
    into[at++] = (byte) width;
    for (int i = 0; i < count; i++, at += width) {
      Encoder.LONG.set(into, at, numbers[from + i * step] - least);
    }
    Encoder.LONG.set(into, at, least);
    return at + Long.BYTES;
  }

  public long get(int index) {
    return least + ((long) Encoder.LONG.get(bytes, start + index * width) & mask);
  }

  public void unpack(long[] into, int count) {
    for (int i = 0; i < count; i++) {
      into[i] = get(i);
    }
  }
}
