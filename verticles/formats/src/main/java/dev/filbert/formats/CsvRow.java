package dev.filbert.formats;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import dev.filbert.io.FileSource;
import java.io.Reader;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;

/**
 * One row's cells, and which of them were quoted.
 *
 * @param line where it starts, counting the reader's first line as 1
 */
record CsvRow(long line, List<String> cells, BitSet quoted) {
  private static final int MAX_COLUMNS = 100_000;
  private static final Pattern TOTALS = Pattern.compile("(?i)(grand )?totals?:? *");

  static CsvReader<CsvRow> parse(Reader text, char separator, char quote, Builder builder) {
    return CsvReader.builder()
        .fieldSeparator(separator)
        .quoteCharacter(quote)
        .trimWhitespacesAroundQuotes(true)
        .allowUnclosedQuote(false)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        .maxBufferSize(FileSource.MAX_RECORD_BYTES)
        .build(builder, text);
  }

  int width() {
    return cells.size();
  }

  /** A cell without the spaces around it; empty if the row is too short. */
  String stripped(int column) {
    return column < cells.size() ? cells.get(column).strip() : "";
  }

  /** Whether the row holds nothing but separators and spaces. A lone {@code ""} is a value. */
  boolean isBlank() {
    return quoted.isEmpty() && isBlankFrom(0);
  }

  boolean isBlankFrom(int column) {
    for (int i = column; i < cells.size(); i++) {
      if (!cells.get(i).isBlank()) {
        return false;
      }
    }
    return true;
  }

  /** Whether the row reads like the sums that a spreadsheet has below its table. */
  boolean looksLikeTotals() {
    return isTotalsLabel(cells.get(0))
        && !quoted.get(0)
        && !isBlankFrom(1)
        && cells.stream()
            .skip(1)
            .allMatch(cell -> cell.isBlank() || Numbers.isNumber(cell.strip()));
  }

  static boolean isTotalsLabel(String cell) {
    return !cell.isEmpty() && "TtGg".indexOf(cell.charAt(0)) >= 0 && TOTALS.matcher(cell).matches();
  }

  /** The line on which the row ends. */
  long lastLine() {
    return line + (String.join(",", cells) + ".").lines().count() - 1;
  }

  /** Gathers what the parser reports, and knows the line of the row that it was at. */
  static final class Builder extends CsvCallbackHandler<CsvRow> {
    private CsvRow row = new CsvRow(1, List.of(), new BitSet());
    private long size;

    long line() {
      return row.line;
    }

    @Override
    protected void beginRecord(long line) {
      row = new CsvRow(line, new ArrayList<>(row.width()), new BitSet());
      size = 0;
    }

    @Override
    protected void addField(char[] buffer, int offset, int length, boolean quoted) {
      size += length;
      if (size > FileSource.MAX_RECORD_BYTES || row.width() == MAX_COLUMNS) {
        throw new CsvParseException("Over the maximum size");
      }
      row.quoted.set(row.width(), quoted);
      row.cells.add(new String(buffer, offset, length));
    }

    @Override
    protected CsvRow buildRecord() {
      return row;
    }

    @Override
    protected RecordType getRecordType() {
      return RecordType.DATA;
    }

    @Override
    protected int getFieldCount() {
      return row.width();
    }

    @Override
    protected void setComment(char[] buffer, int offset, int length) {}

    @Override
    protected void setEmpty() {}
  }
}
