package dev.filbert.formats.row;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** Looks at text eight bytes at a time. Its array needs a word's room behind it. */
public final class Bytes {
  public static final long ONES = 0x0101010101010101L;
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Bytes() {}

  public static long word(byte[] bytes, int at) {
    return (long) WORDS.get(bytes, at);
  }

  /** The same with zeros from {@code end} on. */
  public static long word(byte[] bytes, int at, int end) {
    int length = end - at;
    return length <= 0 ? 0 : word(bytes, at) & (-1L >>> Math.max(0, Long.SIZE - 8 * length));
  }

  /** Flags the bytes below this value. Above the first of them, others may be flagged too. */
  public static long below(long word, int value) {
    return (word - ONES * value) & ~word & (ONES << 7);
  }

  /** The same for the bytes that equal those of a pattern. */
  public static long matches(long word, long pattern) {
    return below(word ^ pattern, 1);
  }

  /** The index in its word of the first flagged byte. */
  public static int first(long flags) {
    return Long.numberOfTrailingZeros(flags) >>> 3;
  }

  public static boolean isDigit(int b) {
    return (char) (b - '0') < 10;
  }

  public static String text(byte[] bytes, int from, int to) {
    return new String(bytes, from, to - from, StandardCharsets.UTF_8);
  }
}
