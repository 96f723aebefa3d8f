package dev.filbert.formats.json;

import static dev.filbert.formats.row.Bytes.ONES;
import static dev.filbert.formats.row.Bytes.isDigit;
import static dev.filbert.formats.row.Bytes.matches;

import dev.filbert.formats.row.Bytes;
import java.util.HexFormat;

/** Finds where strictly standard JSON of a modest size ends, within one line of UTF-8. */
final class JsonScan {
  /** In place of an index, for anything else. */
  static final int BAD = -1;

  static final int MAX_TOKEN_BYTES = 500;
  private static final int MAX_DEPTH = 100;
  private static final String ESCAPES = "\"\\/bfnrt";
  private static final String ESCAPED = "\"\\/\b\f\n\r\t";

  /** Of the last string. */
  boolean hadEscapes;

  private int depth;

  static int pastSpace(byte[] bytes, int from) {
    int i = from;
    while (bytes[i] <= ' ' && (bytes[i] == ' ' || bytes[i] == '\t')) {
      i++;
    }
    return i;
  }

  int pastValue(byte[] bytes, int at) {
    byte first = bytes[at];
    if (first == '"') {
      return pastString(bytes, at);
    } else if (first <= '9') {
      return pastNumber(bytes, at);
    } else if (first == '{' || first == '[') {
      int end = ++depth > MAX_DEPTH ? BAD : pastNested(bytes, at);
      depth--;
      return end;
    }
    String word = first == 't' ? "true" : first == 'f' ? "false" : "null";
    for (int i = 0; i < word.length(); i++) {
      if (bytes[at + i] != word.charAt(i)) {
        return BAD;
      }
    }
    return at + word.length();
  }

  /** Passes a key, its colon and the spaces behind that. */
  int pastKey(byte[] bytes, int at) {
    int end = bytes[at] == '"' ? pastString(bytes, at) : BAD;
    if (end == BAD || end - at > MAX_TOKEN_BYTES) {
      return BAD;
    }
    end = pastSpace(bytes, end);
    return bytes[end] == ':' ? pastSpace(bytes, end + 1) : BAD;
  }

  private int pastNested(byte[] bytes, int at) {
    boolean hasKeys = bytes[at] == '{';
    int closing = hasKeys ? '}' : ']';
    int i = pastSpace(bytes, at + 1);
    if (bytes[i] == closing) {
      return i + 1;
    }
    while (true) {
      i = hasKeys ? pastKey(bytes, i) : i;
      i = i == BAD ? BAD : pastValue(bytes, i);
      if (i == BAD) {
        return BAD;
      }
      i = pastSpace(bytes, i);
      if (bytes[i] != ',') {
        return bytes[i] == closing ? i + 1 : BAD;
      }
      i = pastSpace(bytes, i + 1);
    }
  }

  private int pastString(byte[] bytes, int at) {
    hadEscapes = false;
    for (int i = at + 1; i != BAD; ) {
      long word = Bytes.word(bytes, i);
      long found = matches(word, ONES * '"') | matches(word, ONES * '\\') | Bytes.below(word, ' ');
      if (found == 0) {
        i += Long.BYTES;
        continue;
      }
      i += Bytes.first(found);
      if (bytes[i] == '"') {
        return i + 1;
      }
      hadEscapes = true;
      i = bytes[i] == '\\' ? pastEscape(bytes, i + 1) : BAD;
    }
    return BAD;
  }

  private static int pastEscape(byte[] bytes, int at) {
    if (bytes[at] != 'u') {
      return ESCAPES.indexOf(bytes[at] & 0xFF) < 0 ? BAD : at + 1;
    }
    for (int i = at + 1; i < at + 5; i++) {
      if (!HexFormat.isHexDigit(bytes[i] & 0xFF)) {
        return BAD;
      }
    }
    return at + 5;
  }

  private static int pastNumber(byte[] bytes, int at) {
    int i = bytes[at] == '-' ? at + 1 : at;
    i = bytes[i] == '0' ? i + 1 : pastDigits(bytes, i);
    if (i != BAD && bytes[i] == '.') {
      i = pastDigits(bytes, i + 1);
    }
    if (i != BAD && (bytes[i] | ' ') == 'e') {
      i = pastDigits(bytes, bytes[i + 1] == '+' || bytes[i + 1] == '-' ? i + 2 : i + 1);
    }
    return i - at > MAX_TOKEN_BYTES ? BAD : i;
  }

  private static int pastDigits(byte[] bytes, int from) {
    int i = from;
    while (isDigit(bytes[i])) {
      i++;
    }
    return i == from ? BAD : i;
  }

  /** The text between the quotes of a string that has been passed. */
  static String unescape(byte[] bytes, int from, int to) {
    String raw = Bytes.text(bytes, from, to);
    var text = new StringBuilder(raw.length());
    int done = 0;
    for (int i; (i = raw.indexOf('\\', done)) >= 0; ) {
      int letter = ESCAPES.indexOf(raw.charAt(i + 1));
      text.append(raw, done, i);
      done = i + (letter < 0 ? 6 : 2);
      text.append(
          letter < 0 ? (char) HexFormat.fromHexDigits(raw, i + 2, done) : ESCAPED.charAt(letter));
    }
    return text.append(raw, done, raw.length()).toString();
  }
}
