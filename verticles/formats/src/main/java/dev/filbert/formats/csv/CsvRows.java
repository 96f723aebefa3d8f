package dev.filbert.formats.csv;

import static java.util.Objects.requireNonNull;

import dev.filbert.formats.csv.CsvStrays.Stray;
import dev.filbert.formats.row.BadValue;
import dev.filbert.io.FileSlice;
import dev.filbert.io.TextStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A cursor over the rows of one split of a CSV file, which tells those of data from others. */
final class CsvRows implements CsvStrays.Rest, Closeable {
  final TextStream in;
  final CsvCells cells;
  private final CsvSplit<?> split;
  private final FileSlice slice;
  private final CsvDialect dialect;
  private final CsvOptions options;
  private final Queue<CsvRow> peeked = new ArrayDeque<>();
  private long linesToSkip;
  private @Nullable CsvTotals totals;

  /** The current row, or null while only {@link #cells} has it. */
  private @Nullable CsvRow current;

  CsvRows(CsvSplit<?> split) throws IOException {
    this.split = split;
    this.slice = split.slice();
    this.dialect = requireNonNull(split.dialect());
    this.options = split.options();
    this.linesToSkip = slice.start() == 0 ? dialect.headLines() : 0;
    this.in = new TextStream(slice, options.charset());
    this.cells = new CsvCells(in, split.linesBefore(), dialect.separator(), options);
  }

  boolean advance() throws IOException {
    current = peeked.poll();
    return current != null || nextCells();
  }

  CsvRow row() {
    current = current == null ? cells.toRow() : current;
    return current;
  }

  /** Whether {@link #cells} has the row, and a glance shows what {@link #isData} would find. */
  boolean isOrdinary() throws IOException {
    int width = cells.width;
    int named = dialect.headings().size();
    if (current != null || named == 0 || width > dialect.width()) {
      return false;
    } else if (width < (options.raggedRows ? 1 : named)) {
      return false;
    }
    boolean filled = false;
    for (int c = named == 1 ? 0 : 1; c < width && !filled; c++) {
      byte first = cells.bytes[cells.starts[c]];
      filled =
          cells.starts[c] < cells.ends[c]
              && ((first > ' ' && first != '\\') || isFilled(cells.text(c)));
    }
    CsvStrays strays = dialect.strays();
    return filled && (strays == null || strays.passes(cells, this));
  }

  private static boolean isFilled(String cell) {
    return !cell.trim().isBlank() && !cell.strip().equals(CsvFormat.NULL);
  }

  /** Whether the row is to be read. It throws {@link BadValue} if that is in doubt. */
  boolean isData() throws IOException {
    CsvRow row = row();
    if (isEmpty(row) || !isKept(row)) {
      return false;
    }
    requireWidth(row);
    return true;
  }

  private boolean isKept(CsvRow row) throws IOException {
    CsvStrays strays = dialect.strays();
    if (dialect.headings().isEmpty()) {
      throw new BadValue(
              "the file's first lines hold no header. Give the number of lines above it with"
                  + " skipLines.")
          .failing(slice.file(), row.line());
    } else if (strays == null) {
      return true;
    }
    Stray stray = strays.judge(row, this);
    if (stray == null) {
      return true;
    }
    Boolean keep = options.keeps.get(stray);
    for (String cell : row.cells()) {
      keep = options.keepsByLabel.getOrDefault(cell.strip(), keep);
    }
    if (stray == Stray.HEADER && !Boolean.TRUE.equals(keep) && !strays.keepsOrder(row)) {
      // Leaving out this row alone would put the values below it into the wrong columns.
      throw new BadValue(
              "the row repeats the header with other columns, or in another order. Save each table"
                  + " as a file of its own, or read the row as data with keepRepeatedHeaders().")
          .failing(slice.file(), row.line());
    } else if (keep == null) {
      throw new BadValue(stray.question);
    }
    return keep;
  }

  @Override
  public boolean isFooter() throws IOException {
    return requireNonNull(dialect.strays()).isFooter(peek(CsvStrays.MAX_FOOTER_ROWS));
  }

  /** Few files have a row that asks for these. */
  @Override
  public CsvTotals totals() throws IOException {
    if (totals == null) {
      try (var top = new CsvRows(split.between(0, slice.file().size(), 0))) {
        totals = new CsvTotals(top.peek(requireNonNull(dialect.strays()).sampledRows));
      }
    }
    return totals;
  }

  /** A lone {@code ""} is a value, and so are several unless the file quotes everything. */
  private boolean isEmpty(CsvRow row) {
    return ((row.quoted().isEmpty() || dialect.quotesAll() || dialect.headings().isEmpty())
            && row.isBlankFrom(0))
        || (row.isEndMark() && dialect.origin() == CsvOrigin.FOREIGN);
  }

  /** The next rows, from this split and then from those after it. */
  private List<CsvRow> peek(int count) throws IOException {
    while (peeked.size() < count && nextCells()) {
      CsvRow row = cells.toRow();
      if (!isEmpty(row)) {
        peeked.add(row);
      }
    }
    List<CsvRow> rows = new ArrayList<>(peeked);
    if (rows.size() < count && slice.end() < slice.file().size()) {
      CsvSplit<?> after = split.between(slice.end(), slice.file().size(), cells.line - 1);
      try (var rest = new CsvRows(after)) {
        rows.addAll(rest.peek(count - rows.size()));
      }
    }
    return rows;
  }

  private boolean nextCells() throws IOException {
    try {
      while (linesToSkip > 0) {
        linesToSkip = cells.skipLine() ? linesToSkip - 1 : 0;
      }
      return cells.advance();
    } catch (CharacterCodingException e) {
      throw in.locateBadBytes();
    } catch (BadValue e) {
      throw e.failing(slice.file(), cells.line);
    }
  }

  private void requireWidth(CsvRow row) {
    int named = dialect.headings().size();
    boolean overfull = !row.isBlankFrom(dialect.width());
    if (!overfull
        && (options.raggedRows || (row.width() >= named && row.width() <= dialect.width()))) {
      return;
    }
    String remedy =
        row.width() < named
            ? "Take the last cells of short rows as missing with raggedRows()."
            : overfull
                ? "A cell that holds the separator needs quotes."
                : "If no separator within its text has moved the values, use raggedRows().";
    throw new BadValue(
        ("the row has %s%s, but the header has %s. %s If the file was misjudged, give its"
                + " separator, escape or comment character, or the lines above its header with"
                + " skipLines.")
            .formatted(row.width(), row.width() == 1 ? " cell" : " cells", named, remedy));
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
