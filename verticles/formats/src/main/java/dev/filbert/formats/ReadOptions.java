package dev.filbert.formats;

import dev.filbert.Accumulator;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the caller has said about the files. A source changes only a fresh copy. */
final class ReadOptions implements Serializable, Cloneable {
  private static final long serialVersionUID = 1;

  /** No text holds this non-character, so as a quote it turns quoting off. */
  static final char NO_QUOTE = '\uFFFF';

  String charset = "UTF-8";
  @Nullable Accumulator<BadRow, ?> badRows;
  @Nullable DateOrder dateOrder;
  @Nullable String datePattern;
  @Nullable ZoneId zone;
  Numbers.@Nullable Mark decimalMark;

  @Nullable Character separator;
  char quote = '"';
  @Nullable Integer skipLines;
  @Nullable List<String> columns;
  Map<String, String> columnByComponent = Map.of();
  boolean trim;
  @Nullable Boolean keepTotals;

  ReadOptions with(Consumer<ReadOptions> change) {
    try {
      var copy = (ReadOptions) clone();
      change.accept(copy);
      return copy;
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }

  Charset charset() {
    return Charset.forName(charset);
  }

  /** The caller's word on spelling, and where there is none, what the file has shown. */
  Spelling spelling(Numbers.Mark shownMark, @Nullable DateOrder shownOrder) {
    return new Spelling(
        decimalMark == null ? shownMark : decimalMark,
        new Dates(
            dateOrder == null ? shownOrder : dateOrder,
            datePattern == null ? null : Dates.formatter(datePattern),
            zone));
  }

  /** Collects the row if the caller asked for that, and fails the job otherwise. */
  void reject(BadRow row, String unit) {
    if (badRows == null) {
      throw new BadRowException(row, unit);
    }
    badRows.add(row);
  }
}
