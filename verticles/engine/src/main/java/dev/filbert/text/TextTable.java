package dev.filbert.text;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Rows of text in aligned columns. */
public final class TextTable {
  /** A longer cell sticks out, so that it does not widen every other row. */
  private static final int MAX_ALIGNED_WIDTH = 60;

  private static final int MAX_CELL_LENGTH = 40;

  private final String indent;
  private final List<String[]> rows = new ArrayList<>();
  private int[] widths = {};

  public TextTable(String indent) {
    this.indent = indent;
  }

  /**
   * The elements below a header, one on each line, with long cells cut. The components of records
   * and the keys of maps and JSON objects are columns; anything else is in a column "value".
   */
  public static String of(List<? extends @Nullable Object> elements) {
    List<Map<String, String>> rows = new ArrayList<>();
    Set<String> columns = new LinkedHashSet<>();
    for (Object element : elements) {
      Map<String, String> row = Cells.of(element, MAX_CELL_LENGTH);
      rows.add(row);
      columns.addAll(row.keySet());
    }
    if (columns.isEmpty()) {
      return elements.isEmpty() ? "(no rows)\n" : "(no columns)\n";
    }
    var table = new TextTable("");
    table.add(columns.stream().map(TextTable::cut).toArray(String[]::new));
    for (Map<String, String> row : rows) {
      table.add(
          columns.stream().map(name -> cut(row.getOrDefault(name, ""))).toArray(String[]::new));
    }
    return table.toString();
  }

  private static String cut(String cell) {
    String text = Printable.line(cell);
    return text.codePointCount(0, text.length()) <= MAX_CELL_LENGTH
        ? text
        : text.substring(0, text.offsetByCodePoints(0, MAX_CELL_LENGTH - 3)) + "...";
  }

  public void add(String... cells) {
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
