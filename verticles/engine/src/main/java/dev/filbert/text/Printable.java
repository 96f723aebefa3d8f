package dev.filbert.text;

import java.util.HexFormat;

/** Keeps users' text from acting on a terminal, by spelling out its control characters. */
public final class Printable {
  private Printable() {}

  /** The text on one line. */
  public static String line(String text) {
    return escape(text, false);
  }

  /** The text with its line breaks and tabs kept. */
  public static String lines(String text) {
    return escape(text, true);
  }

  private static String escape(String text, boolean keepLayout) {
    var escaped = new StringBuilder(text.length());
    for (int at = 0; at < text.length(); ) {
      int c = text.codePointAt(at);
      at += Character.charCount(c);
      if (c == '\n' || c == '\t') {
        escaped.append(keepLayout ? Character.toString(c) : c == '\n' ? "\\n" : "\\t");
      } else if (isActive(c)) {
        escaped.append("\\u").append(HexFormat.of().toHexDigits((char) c));
      } else {
        escaped.appendCodePoint(c);
      }
    }
    return escaped.toString();
  }

  /** Controls, line separators, what reorders the rest of a line, and halves of a character. */
  private static boolean isActive(int c) {
    return Character.isISOControl(c)
        || (c >= 0x2028 && c <= 0x202E)
        || (c >= 0x2066 && c <= 0x2069)
        || (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE);
  }
}
