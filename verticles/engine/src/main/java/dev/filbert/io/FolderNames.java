package dev.filbert.io;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Folders named {@code name=value}, as Hive, Spark and DuckDB spell them. */
public final class FolderNames {
  private static final String NULL = "__HIVE_DEFAULT_PARTITION__";

  private static final String ESCAPED = "\"#%'*/:=?\\{[]^\u007F";

  /** The longest name that common file systems take. */
  private static final int MAX_BYTES = 255;

  private FolderNames() {}

  /**
   * The folder for a column's value.
   *
   * @throws IllegalArgumentException if a reader would not get that value back
   */
  public static String of(String column, @Nullable String value) {
    // A leading dot hides a folder, and DuckDB takes NULL for a missing value.
    String folder =
        escape(column, column.startsWith("."))
            + "="
            + (value == null ? NULL : escape(value, value.equalsIgnoreCase("null")));
    String problem = null;
    if (column.isEmpty()) {
      problem = "the column has no name";
    } else if ("".equals(value) || NULL.equals(value)) {
      problem = "other engines would read '" + value + "' as null. Use null, or other text";
    } else if (!StandardCharsets.UTF_8.newEncoder().canEncode(folder)) {
      problem = "a value holds half of a surrogate pair, which UTF-8 cannot store";
    } else if (folder.getBytes(StandardCharsets.UTF_8).length > MAX_BYTES) {
      problem = "the name " + folder.substring(0, 60) + "... is over " + MAX_BYTES + " bytes";
    }
    if (problem != null) {
      throw new IllegalArgumentException("Cannot name a folder for '" + column + "': " + problem);
    }
    return folder;
  }

  private static String escape(String text, boolean alsoFirst) {
    var escaped = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || ESCAPED.indexOf(c) >= 0 || (i == 0 && alsoFirst)) {
        escaped.append('%').append(HexFormat.of().withUpperCase().toHexDigits((byte) c));
      } else {
        escaped.append(c);
      }
    }
    return escaped.toString();
  }

  static boolean holdsValue(String folder) {
    return folder.indexOf('=') > 0;
  }

  static Map<String, @Nullable String> valuesAbove(Path file) {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    Path path = file.normalize();
    for (int i = 0; i < path.getNameCount() - 1; i++) {
      String folder = path.getName(i).toString();
      if (holdsValue(folder)) {
        String[] parts = folder.split("=", 2);
        values.put(unescape(parts[0]), parts[1].equals(NULL) ? null : unescape(parts[1]));
      }
    }
    return values;
  }

  /** Unlike in a URL, a plus and a stray percent sign stand for themselves. */
  private static String unescape(String text) {
    return Pattern.compile("(?:%\\p{XDigit}{2})+")
        .matcher(text)
        .replaceAll(run -> Matcher.quoteReplacement(decode(run.group())));
  }

  /** DuckDB escapes the bytes of UTF-8, and to Spark each escape is one character. */
  private static String decode(String escapes) {
    byte[] bytes = HexFormat.of().withPrefix("%").parseHex(escapes);
    boolean utf8 = TextStream.isUtf8(ByteBuffer.wrap(bytes));
    return new String(bytes, utf8 ? StandardCharsets.UTF_8 : StandardCharsets.ISO_8859_1);
  }
}
