package dev.filbert.formats;

import de.siegmar.fastcsv.reader.CsvParseException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The first rows of a file as one separator would cut them, without the blank ones.
 *
 * @param complete whether all of the text could be parsed
 */
record CsvSample(char separator, List<CsvRow> rows, boolean complete) {
  /** A header is looked for among this many rows. */
  static final int MAX_TITLE_ROWS = 50;

  static CsvSample of(String text, char separator, char quote) {
    List<CsvRow> rows = new ArrayList<>();
    try {
      for (CsvRow row :
          CsvRow.parse(new StringReader(text), separator, quote, new CsvRow.Builder())) {
        if (!row.isBlankFrom(0)) {
          rows.add(row);
        }
      }
      return new CsvSample(separator, rows, true);
    } catch (CsvParseException e) {
      // A wrong separator, the end of the sample, or a fault that reading will report in its place.
      return new CsvSample(separator, rows, false);
    }
  }

  /** The commonest width above one, or else 1. Of equally common ones, the earliest. */
  int width() {
    Map<Integer, Integer> counts = new LinkedHashMap<>();
    rows.stream()
        .filter(row -> row.width() > 1)
        .forEach(row -> counts.merge(row.width(), 1, Integer::sum));
    return counts.isEmpty()
        ? 1
        : Collections.max(counts.entrySet(), Map.Entry.comparingByValue()).getKey();
  }

  /** How well the separator explains the text: the rows of a table, or 0 if it shows none. */
  long fit() {
    int width = width();
    long regular = rows.stream().filter(row -> row.width() == width).count();
    if (width == 1 || rows.get(0).width() > 1) {
      return width == 1 ? 0 : regular;
    }
    // Below a lone cell, an occasional separator is just text in a file of one column.
    long below = rows.stream().dropWhile(row -> row.width() == 1).count();
    return regular >= 2 && regular >= 0.8 * below ? regular : 0;
  }

  /** A row that names {@code matches} of a record's components. */
  record Header(CsvSample sample, int row, long matches) {
    int width() {
      return sample.rows.get(row).width();
    }
  }

  /** Of the first rows, the earliest that names the most components, if any names one. */
  Optional<Header> headerNaming(RecordShape shape, int rowsToTry) {
    var best = new Header(this, 0, 0);
    for (int i = 0;
        i < Math.min(rows.size(), rowsToTry) && best.matches < shape.components.size();
        i++) {
      long matches = shape.countMatches(rows.get(i).cells());
      best = matches > best.matches ? new Header(this, i, matches) : best;
    }
    return best.matches > 0 ? Optional.of(best) : Optional.empty();
  }

  /** The header, judged by layout: the first row, unless something shows that to be a title. */
  int rowHeadingTable() {
    int width = width();
    for (int i = 0; i < Math.min(rows.size(), MAX_TITLE_ROWS); i++) {
      if (namesEveryColumn(i, width)) {
        return i == 0 || followsTitle(i, width) ? i : 0;
      }
    }
    return 0;
  }

  /** The first column is exempt, since data frames write their index without a name. */
  private boolean namesEveryColumn(int row, int width) {
    return (rows.get(row).width() > 1 || width == 1)
        && IntStream.range(1, width)
            .allMatch(
                c -> !rows.get(row).stripped(c).isEmpty() || below(row, c).findAny().isEmpty());
  }

  private boolean followsTitle(int row, int width) {
    CsvRow header = rows.get(row);
    CsvRow above = rows.get(row - 1);
    if (IntStream.range(0, width).anyMatch(c -> isData(header.stripped(c)))) {
      return false;
    }
    return above.lastLine() + 1 < header.line()
        || above.stripped(0).startsWith("#")
        || IntStream.range(0, width)
            .anyMatch(
                c ->
                    below(row, c).findAny().isPresent()
                        && below(row, c).allMatch(CsvSample::isData));
  }

  private static boolean isData(String cell) {
    return !cell.isEmpty()
        && (Numbers.isNumber(cell) || Dates.isDate(cell) || Spelling.isMissing(cell));
  }

  /** The filled cells of a column, below a row. */
  Stream<String> below(int row, int column) {
    return rows.stream()
        .skip(row + 1L)
        .map(r -> r.stripped(column))
        .filter(cell -> !cell.isEmpty());
  }
}
