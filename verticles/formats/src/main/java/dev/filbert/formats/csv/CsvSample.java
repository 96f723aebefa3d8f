package dev.filbert.formats.csv;

import dev.filbert.formats.row.BadValue;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The first rows of a file as one separator would cut them, without comments and blank rows.
 *
 * @param brokenLine where the first row starts that cannot be parsed, or 0
 */
record CsvSample(char separator, List<CsvRow> rows, long brokenLine) {
  static CsvSample of(String text, long linesBefore, char separator, CsvOptions options)
      throws IOException {
    List<CsvRow> rows = new ArrayList<>();
    var in = new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));
    var cells = new CsvCells(in, linesBefore, separator, options);
    try {
      while (cells.advance()) {
        CsvRow row = cells.toRow();
        if (!row.isBlankFrom(0) && !row.isEndMark()) {
          rows.add(row);
        }
      }
      return new CsvSample(separator, rows, 0);
    } catch (BadValue e) {
      // A wrong separator, the end of the sample, or a fault that reading will report in its place.
      return new CsvSample(separator, rows, cells.line);
    }
  }

  CsvRow row(int index) {
    return rows.get(index);
  }

  /** The commonest width above one, or else 1. Of equally common ones, the latest. */
  int width() {
    Map<Integer, Integer> counts = new LinkedHashMap<>();
    for (int i = rows.size() - 1; i >= 0; i--) {
      counts.merge(row(i).width(), 1, Integer::sum);
    }
    counts.put(1, 0);
    return Collections.max(counts.keySet(), Comparator.comparing(counts::get));
  }

  /** How well the separator explains the text: the rows of a table, or 0 if it shows none. */
  long fit() {
    int width = width();
    long regular = rows.stream().filter(row -> row.width() == width).count();
    if (width == 1 || row(0).width() > 1) {
      return width == 1 ? 0 : regular;
    }
    // Below a lone cell, an occasional separator is just text in a file of one column.
    long below = rows.stream().dropWhile(row -> row.width() == 1).count();
    return regular >= 2 && regular >= 0.8 * below ? regular : 0;
  }

  /** Whether an empty row lies between this row and the one before it. */
  boolean followsGap(int row) {
    return row > 0 && row < rows.size() && row(row).afterGap();
  }

  List<CsvRow> below(int row) {
    return rows.subList(row + 1, rows.size());
  }

  /** The filled cells of a column, below a row. */
  Stream<String> below(int row, int column) {
    return below(row).stream().map(r -> r.stripped(column)).filter(cell -> !cell.isEmpty());
  }
}
