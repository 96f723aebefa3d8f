package dev.filbert.io;

import static dev.filbert.io.Words.ONES;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Follows a stream's bytes, to find the first that is NUL or not UTF-8. */
final class TextCheck {
  /** How many bytes the last character still lacks, and the range of the next one. */
  private int lacking;

  private int least = 0x80;
  private int greatest = 0xBF;

  boolean isWithinCharacter() {
    return lacking > 0;
  }

  /** The index of that byte, or {@code until}. */
  int firstFault(byte[] bytes, int from, int until) {
    ByteBuffer words = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    int i = from;
    while (i < until) {
      i = lacking > 0 ? i : pastAscii(words, i, until);
      for (int stop = Math.min(until, i + 2 * Long.BYTES); i < stop; i++) {
        if ((bytes[i] <= 0 || lacking > 0) && !takes(bytes[i] & 0xFF)) {
          return i;
        }
      }
    }
    return until;
  }

  private static int pastAscii(ByteBuffer words, int from, int until) {
    int i = from;
    for (; i < until - 2 * Long.BYTES; i += 2 * Long.BYTES) {
      long first = words.getLong(i);
      long second = words.getLong(i + Long.BYTES);
      if (((first | (first - ONES) | second | (second - ONES)) & (ONES << 7)) != 0) {
        break;
      }
    }
    return i;
  }

  /** The narrower ranges rule out overlong forms, surrogates, and what lies beyond U+10FFFF. */
  private boolean takes(int b) {
    boolean fits = lacking > 0 ? b >= least && b <= greatest : b >= 0xC2 && b <= 0xF4;
    if (fits) {
      lacking = lacking > 0 ? lacking - 1 : b < 0xE0 ? 1 : b < 0xF0 ? 2 : 3;
      least = b == 0xE0 ? 0xA0 : b == 0xF0 ? 0x90 : 0x80;
      greatest = b == 0xED ? 0x9F : b == 0xF4 ? 0x8F : 0xBF;
    }
    return fits;
  }
}
