package dev.filbert.formats.csv;

import dev.filbert.formats.FormulaGuard;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.ReadOptions;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the caller has said about CSV files. */
public final class CsvOptions extends ReadOptions {
  private static final long serialVersionUID = 1;

  /** No text holds this non-character, so as a quote, escape or comment it is off. */
  public static final char NONE = '\uFFFF';

  public @Nullable Character separator;
  public char quote = '"';
  public char escape = NONE;
  public char comment = NONE;
  public @Nullable Integer skipLines;
  public @Nullable List<String> columns;
  public Map<String, String> columnByComponent = Map.of();
  public boolean trim;
  public boolean raggedRows;
  public @Nullable FormulaGuard formulaGuard;

  /** Whether to keep each kind of stray row. One that is not listed is a bad row. */
  public Map<CsvStrays.Stray, Boolean> keeps = Map.of();

  /** The same for stray rows that have a certain cell. It overrules their kind. */
  public Map<String, Boolean> keepsByLabel = Map.of();

  /** For a source of several files, the columns of the first that has any. Others must agree. */
  List<CsvDialect.Heading> firstHeadings = List.of();

  void requireDistinct(char separator) {
    if (separator == quote || separator == comment || (quote == comment && quote != NONE)) {
      throw new IllegalArgumentException("The separator, quote and comment character must differ");
    }
  }

  public static void requirePunctuation(char c) {
    if (c > 127 || c == '\n' || c == '\r' || Character.isLetterOrDigit(c)) {
      throw new IllegalArgumentException(
          "A separator, quote, escape or comment character must be ASCII, and no letter, digit or"
              + " line break: "
              + BadValue.show(String.valueOf(c)));
    }
  }
}
