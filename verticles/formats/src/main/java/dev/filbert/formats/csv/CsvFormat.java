package dev.filbert.formats.csv;

import static java.util.Objects.requireNonNull;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import dev.filbert.formats.FormulaGuard;
import dev.filbert.formats.row.Numbers;
import dev.filbert.formats.row.RowColumns;
import dev.filbert.formats.row.RowFormat;
import dev.filbert.formats.row.Spelling;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes records as CSV that reads back unchanged. */
public record CsvFormat<T>(RowColumns columns, char separator, FormulaGuard guard)
    implements RowFormat<T> {
  /** Stands for null in a row that would otherwise be blank, and so be skipped. */
  static final String NULL = "\\N";

  @Override
  public CsvFormat<T> with(RowColumns columns) {
    return new CsvFormat<>(columns, separator, guard);
  }

  @Override
  public void write(Iterator<T> records, OutputStream out) throws IOException {
    write(records, out, true);
  }

  @Override
  public void writeMore(Iterator<T> records, OutputStream out) throws IOException {
    write(records, out, false);
  }

  private void write(Iterator<T> records, OutputStream out, boolean header) throws IOException {
    List<String> names = columns.names();
    var valuesOf = columns.cells(names);
    var quoting = new Quoting();
    try (CsvWriter csv =
        CsvWriter.builder()
            .fieldSeparator(separator)
            .lineDelimiter(LineDelimiter.LF)
            .quoteStrategy(quoting)
            .build(new OutputStreamWriter(out, StandardCharsets.UTF_8.newEncoder()))) {
      if (header && !names.isEmpty()) {
        csv.writeRecord(names.stream().map(this::disarm).toList());
      }
      while (records.hasNext()) {
        @Nullable Object[] values = valuesOf.apply(records.next());
        @Nullable String[] cells = new String[values.length];
        quoting.nullRow = true;
        for (int i = 0; i < cells.length; i++) {
          cells[i] = cell(values[i]);
          quoting.nullRow &= cells[i] == null;
        }
        cells[0] = quoting.nullRow ? NULL : cells[0];
        csv.writeRecord(cells);
      }
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
  }

  private @Nullable String cell(@Nullable Object value) {
    if (value == null) {
      return null;
    }
    String text = Spelling.format(value);
    if (value instanceof Number) {
      // Among semicolons a reader cannot tell 1.234 from a thousand and more; an exponent tells it.
      boolean ambiguous =
          separator == ';'
              && text.length() - text.indexOf('.') == 4
              && text.contains(".")
              && Numbers.evidence(text).isEmpty();
      return ambiguous ? text.replace(".", "") + "E-3" : text;
    }
    return disarm(text);
  }

  private String disarm(String text) {
    return guard == FormulaGuard.ON && CsvOrigin.isFormula(text) ? "'" + text : text;
  }

  /** Quotes whatever a reader could take for null, padding or another separator. */
  private static final class Quoting implements QuoteStrategy {
    boolean nullRow;

    @Override
    public boolean quoteEmpty(int line, int column) {
      return true;
    }

    @Override
    public boolean quoteValue(int line, int column, String value) {
      return value.equals(NULL)
          ? !nullRow
          : value.charAt(0) == '\''
              || value.charAt(0) == '\uFEFF'
              || value.strip().length() != value.length()
              || value.indexOf(',') >= 0
              || value.indexOf(';') >= 0
              || value.indexOf('\t') >= 0
              || value.indexOf('|') >= 0;
    }
  }
}
