package dev.filbert.formats;

import dev.filbert.io.FileSlice;
import dev.filbert.io.InputFile;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** CSV files. Whatever no option settles is worked out from the start of each file. */
public final class CsvSource<T> extends TextRowSource<T, CsvSource<T>> {
  private static final long serialVersionUID = 1;

  /** Null when rows are maps. */
  private final @Nullable Class<T> record;

  CsvSource(String path, @Nullable Class<T> record, ReadOptions options) {
    super(path, options);
    this.record = record;
  }

  @Override
  CsvSource<T> with(Consumer<ReadOptions> change) {
    return new CsvSource<>(path, record, options.with(change));
  }

  /** The separator. Without it, comma, semicolon, tab and bar are tried. */
  public CsvSource<T> separator(char separator) {
    requirePunctuation(separator);
    return with(copy -> copy.separator = separator);
  }

  /** The quote, if it is not {@code "}. */
  public CsvSource<T> quote(char quote) {
    requirePunctuation(quote);
    return with(copy -> copy.quote = quote);
  }

  /** Takes quotes as ordinary text, as many tab-separated files need. */
  public CsvSource<T> noQuotes() {
    return with(copy -> copy.quote = ReadOptions.NO_QUOTE);
  }

  /** The number of lines above the header. */
  public CsvSource<T> skipLines(int lines) {
    if (lines < 0) {
      throw new IllegalArgumentException("Cannot skip " + lines + " lines");
    }
    return with(copy -> copy.skipLines = lines);
  }

  /** The names of the columns, for files that have no header. */
  public CsvSource<T> columns(String... names) {
    return with(copy -> copy.columns = List.of(names));
  }

  /** Like {@link Column}, for a column whose name is known only at run time. */
  public CsvSource<T> bind(String component, String column) {
    if (record == null
        || Stream.of(record.getRecordComponents()).noneMatch(c -> c.getName().equals(component))) {
      throw new IllegalArgumentException("The rows have no component named '" + component + "'");
    }
    Map<String, String> columns = new HashMap<>(options.columnByComponent);
    columns.put(component, column);
    return with(copy -> copy.columnByComponent = columns);
  }

  /** Leaves out a last row that starts with {@code Total} and holds only numbers. */
  public CsvSource<T> skipTotals() {
    return with(copy -> copy.keepTotals = false);
  }

  /** Reads such a row as data. Without either option it is a bad row. */
  public CsvSource<T> keepTotals() {
    return with(copy -> copy.keepTotals = true);
  }

  /** Strips the spaces around text that is not quoted. */
  public CsvSource<T> trim() {
    return with(copy -> copy.trim = true);
  }

  static void requirePunctuation(char c) {
    if (c > 127 || c == '\n' || c == '\r' || Character.isLetterOrDigit(c)) {
      throw new IllegalArgumentException(
          "A separator or quote must be ASCII, and no letter, digit or line break: "
              + BadValue.show(String.valueOf(c)));
    }
  }

  @Override
  protected List<? extends Split<T>> splits(List<FileSlice> slices) throws IOException {
    InputFile file = slices.get(0).file();
    if (slices.size() == 1) {
      // Its one task settles the dialect, so the submitter never opens a folder's many small files.
      return List.of(new Part<>(new CsvBoundaries.Span(slices.get(0), 0), null, record, options));
    }
    CsvDialect dialect = CsvDialect.of(file, record, options);
    return CsvBoundaries.align(slices, dialect, options.quote).stream()
        .map(span -> new Part<>(span, dialect, record, options))
        .toList();
  }

  private record Part<T>(
      CsvBoundaries.Span span,
      @Nullable CsvDialect dialect,
      @Nullable Class<T> record,
      ReadOptions options)
      implements Split<T> {
    @Override
    public Records<T> open() throws IOException {
      CsvDialect settled =
          dialect == null ? CsvDialect.of(span.slice().file(), record, options) : dialect;
      return new CsvRows<>(span, settled, record, options);
    }
  }
}
