package dev.filbert.formats;

import static java.util.Objects.requireNonNull;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import dev.filbert.io.InputFile;
import dev.filbert.io.TextStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The rows of one span of a CSV file, as records or maps. */
final class CsvRows<T> extends Rows<T> {
  private final CsvBoundaries.Span span;
  private final CsvDialect dialect;
  private final ReadOptions options;
  private final Function<CsvRow, Object> binding;
  private final TextStream in;
  private final CsvRow.Builder builder = new CsvRow.Builder();
  private final CsvReader<CsvRow> parser;
  private long linesToSkip;
  private @Nullable CsvRow peeked;

  CsvRows(
      CsvBoundaries.Span span, CsvDialect dialect, @Nullable Class<T> record, ReadOptions options)
      throws IOException {
    this.span = span;
    this.dialect = dialect;
    this.options = options;
    this.binding =
        record == null || dialect.headings().isEmpty()
            ? toMap()
            : toRecord(RecordShape.of(record).withColumns(options.columnByComponent));
    this.linesToSkip = span.slice().start() == 0 ? dialect.headLines() : 0;
    this.in = new TextStream(span.slice(), options.charset());
    var text = new InputStreamReader(in, StandardCharsets.UTF_8.newDecoder());
    this.parser = CsvRow.parse(text, dialect.separator(), options.quote, builder);
  }

  @Override
  @SuppressWarnings("unchecked") // CsvSource pairs each T with its binding.
  @Nullable T read() throws IOException {
    for (CsvRow row = nextFilledRow(); row != null; row = nextFilledRow()) {
      try {
        if (row.looksLikeTotals() && !Boolean.TRUE.equals(options.keepTotals) && isAtEndOfFile()) {
          if (options.keepTotals == null) {
            throw new BadValue(
                "the last row looks like totals. Leave it out with skipTotals(), or read it with"
                    + " keepTotals().");
          }
          continue;
        }
        requireWidth(row);
        return (T) binding.apply(row);
      } catch (BadValue e) {
        String text = String.join(String.valueOf(dialect.separator()), row.cells());
        options.reject(e.at(span.slice().file(), span.linesBefore() + row.line(), text), "line");
      }
    }
    return null;
  }

  private @Nullable CsvRow nextFilledRow() throws IOException {
    CsvRow row = peeked == null ? nextRow() : peeked;
    peeked = null;
    while (row != null && (dialect.headings().isEmpty() ? row.isBlankFrom(0) : row.isBlank())) {
      row = nextRow();
    }
    return row;
  }

  /** Whether only blank rows follow, in this span and in those after it. */
  private boolean isAtEndOfFile() throws IOException {
    peeked = nextFilledRow();
    return peeked == null && CsvBoundaries.isBlankAfter(span.slice(), dialect.separator());
  }

  private @Nullable CsvRow nextRow() throws IOException {
    try {
      if (linesToSkip > 0 && !skipHead()) {
        return null;
      }
      return parser.iterator().hasNext() ? parser.iterator().next() : null;
    } catch (UncheckedIOException e) {
      throw e.getCause() instanceof CharacterCodingException
          ? in.locateBadBytes()
          : requireNonNull(e.getCause());
    } catch (CsvParseException e) {
      throw explain(e);
    }
  }

  private boolean skipHead() {
    try {
      parser.skipLines(Math.toIntExact(linesToSkip));
      return true;
    } catch (CsvParseException e) {
      // The file has fewer lines than skipLines asked for.
      return false;
    } finally {
      linesToSkip = 0;
    }
  }

  /** The parser's own messages count lines from the start of the span. */
  private IOException explain(CsvParseException e) {
    InputFile file = span.slice().file();
    long line = span.linesBefore() + builder.line();
    if (String.valueOf(e.getMessage()).contains("maximum")) {
      return tooLarge(file, line);
    }
    return new IOException(
        file
            + ", line "
            + line
            + ": a quoted cell is not closed, or has text after its closing quote. A quote inside a"
            + " cell must be doubled. If this file does not quote cells, use noQuotes().");
  }

  static IOException tooLarge(InputFile file, long line) {
    return new IOException(
        file
            + ", line "
            + line
            + ": the row is over the limit of 64 MiB or 100,000 columns. Is a quote left open?");
  }

  private void requireWidth(CsvRow row) {
    int width = dialect.headings().size();
    if (row.width() < width || !row.isBlankFrom(width)) {
      throw new BadValue(
          "the row has "
              + row.width()
              + (row.width() == 1 ? " cell" : " cells")
              + ", but the header has "
              + width
              + ". If the file was misjudged, give its separator, or the lines above its header"
              + " with skipLines.");
    }
  }

  /** A cell's text, or null if it has none. */
  private @Nullable String text(CsvRow row, int column) {
    String cell = row.cells().get(column);
    if (row.quoted().get(column)) {
      return Formulas.restore(cell);
    }
    String text = dialect.padded() || options.trim ? cell.strip() : cell;
    return text.isEmpty() || text.equals(CsvFormat.NULL) ? null : text;
  }

  private Function<CsvRow, Object> toMap() {
    Set<String> keys = new LinkedHashSet<>();
    for (String name : dialect.names()) {
      String key = name;
      while (!keys.add(key)) {
        key += "_" + (keys.size() + 1);
      }
    }
    return row -> {
      Map<String, String> map = new LinkedHashMap<>();
      for (String key : keys) {
        map.put(key, Objects.requireNonNullElse(text(row, map.size()), ""));
      }
      return map;
    };
  }

  private Function<CsvRow, Object> toRecord(RecordShape shape) {
    int[] columns = shape.bind(dialect.names());
    Spelling[] spellings = new Spelling[columns.length];
    for (int i = 0; i < columns.length; i++) {
      if (columns[i] >= 0) {
        CsvDialect.Heading heading = dialect.headings().get(columns[i]);
        spellings[i] = options.spelling(heading.mark(), heading.order());
      }
    }
    return row -> {
      @Nullable Object[] values = new Object[columns.length];
      for (int i = 0; i < columns.length; i++) {
        ValueType type = shape.components.get(i).type();
        try {
          String text = columns[i] < 0 ? null : text(row, columns[i]);
          values[i] = text == null ? null : spellings[i].parse(text, type);
          if (values[i] == null) {
            // Fails here for a primitive, where the file's own name for the column is known.
            type.wrap(null);
          }
        } catch (BadValue e) {
          throw columns[i] < 0 ? e : e.in(dialect.headings().get(columns[i]).name());
        }
      }
      return shape.construct(values);
    };
  }

  @Override
  public long bytesRead() {
    return in.bytesRead();
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
