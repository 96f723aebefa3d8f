package dev.filbert.serial;

import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * The last few short strings that were decoded. Records repeat theirs (a country, a status), and
 * those that share one take less heap and compare without leaving the processor's cache.
 */
final class RecentStrings {
  static final int MAX_LENGTH = 24;

  private static final int SLOTS = 64;

  private final @Nullable String[] strings = new String[SLOTS];

  /** The string of these Latin-1 bytes, of which there is at least one. */
  String of(byte[] bytes, int start, int length) {
    int slot = ((length * 31 + bytes[start]) * 31 + bytes[start + length - 1]) & (SLOTS - 1);
    String text = strings[slot];
    if (text == null || text.length() != length || !startsAt(text, bytes, start)) {
      text = new String(bytes, start, length, StandardCharsets.ISO_8859_1);
      strings[slot] = text;
    }
    return text;
  }

  private static boolean startsAt(String text, byte[] bytes, int start) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) != (bytes[start + i] & 0xFF)) {
        return false;
      }
    }
    return true;
  }
}
