package dev.filbert.cli;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Rows of text in aligned columns. */
final class Table {
  /** A longer cell sticks out, so that it does not widen every other row. */
  private static final int MAX_ALIGNED_WIDTH = 60;

  private final String indent;
  private final List<String[]> rows = new ArrayList<>();
  private int[] widths = {};

  Table(String indent) {
    this.indent = indent;
  }

  void add(String... cells) {
    widths = Arrays.copyOf(widths, Math.max(widths.length, cells.length));
    String[] row = new String[cells.length];
    for (int column = 0; column < row.length; column++) {
      row[column] = Printable.line(cells[column]);
      int width = width(row[column]);
      if (width <= MAX_ALIGNED_WIDTH) {
        widths[column] = Math.max(widths[column], width);
      }
    }
    rows.add(row);
  }

  @Override
  public String toString() {
    var text = new StringBuilder();
    for (String[] row : rows) {
      text.append(indent);
      int padding = 0;
      for (int column = 0; column < row.length; column++) {
        if (!row[column].isEmpty()) {
          text.append(" ".repeat(padding)).append(row[column]);
          padding = 0;
        }
        padding += Math.max(0, widths[column] - width(row[column])) + 2;
      }
      text.append('\n');
    }
    return text.toString();
  }

  /** Terminals give an ideograph two columns. */
  private static int width(String cell) {
    int width = 0;
    for (int at = 0; at < cell.length(); at = cell.offsetByCodePoints(at, 1)) {
      width += Character.isIdeographic(cell.codePointAt(at)) ? 2 : 1;
    }
    return width;
  }
}
