package dev.filbert.formats;

import dev.filbert.io.InputFile;

/** A value that does not fit. Whoever catches it knows the file and the line. */
final class BadValue extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final int SHOWN_CHARS = 60;

  private final String problem;
  private final String column;

  BadValue(String problem) {
    this(problem, "");
  }

  private BadValue(String problem, String column) {
    super(problem, null, false, false);
    this.problem = problem;
    this.column = column;
  }

  /** The same problem, placed in a column or, if it already is, in that column's parent. */
  BadValue in(String name) {
    return new BadValue(problem, column.isEmpty() ? name : name + "." + column);
  }

  BadRow at(InputFile file, long line, String text) {
    return new BadRow(
        file.toString(), line, column, problem, text.substring(0, Math.min(text.length(), 1000)));
  }

  String describe() {
    return column.isEmpty() ? problem : "column " + show(column) + ": " + problem;
  }

  IllegalArgumentException whileWriting() {
    return new IllegalArgumentException("Cannot write " + describe());
  }

  /** Text from a file, made short and safe for a terminal or a log. */
  static String show(String text) {
    var shown = new StringBuilder("'");
    text.codePoints()
        .limit(SHOWN_CHARS)
        .forEach(
            c ->
                shown.append(
                    Character.isISOControl(c)
                        ? String.format("\\u%04x", c)
                        : Character.toString(c)));
    return shown + (text.codePointCount(0, text.length()) > SHOWN_CHARS ? "...'" : "'");
  }
}
