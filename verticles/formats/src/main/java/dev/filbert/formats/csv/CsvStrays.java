package dev.filbert.formats.csv;

import dev.filbert.formats.row.Bytes;
import dev.filbert.formats.row.RecordShape;
import java.io.IOException;
import java.io.Serializable;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Knows the rows below a header that may not be data. It only ever raises the question; an option
 * answers it.
 */
public final class CsvStrays implements Serializable {
  private static final long serialVersionUID = 1;
  static final int MAX_FOOTER_ROWS = 20;

  /** The first cell of a comment, or of a rule below the header. {@code #8 screw} is neither. */
  private static final Pattern COMMENT =
      Pattern.compile("(?s)(?:#++|//)\\s.*|#\\p{L}\\S*+ \\S.*|([-=])\\1\\1++");

  private static final Pattern NOTE =
      Pattern.compile(
          "(?is)(?:[*\u2020\u00A9]|#(?!N/A)\\D|//|\\(?\\d+ (?:rows?|records?)\\b"
              + "|(?:sources?|notes?|totals?) ?:|page \\d+ of \\d"
              + "|(?:generated|exported|printed|prepared|updated) ?(?::|(?:on|at|by)\\b)"
              + "|end of (?:file|report|data)|copyright\\b).*");

  public enum Stray {
    TOTALS(
        "the row looks like the table's totals. Leave it out with skipTotals(), or read it with"
            + " keepTotals()."),
    SUBTOTALS(
        "the row looks like totals, but the table goes on. Leave out such rows with"
            + " skipSubtotals(), or read them with keepSubtotals()."),
    DOUBT(
        "the row may be totals, or data that resembles them. Settle it by its label, with"
            + " skipRows(...) or keepRows(...), or read all such rows with keepTotals()."),
    HEADER(
        "the row repeats the header. Leave out such rows with skipRepeatedHeaders(), or read them"
            + " with keepRepeatedHeaders()."),
    NOTE(
        "the row looks like a comment or a footnote. Leave out lines that start with one character,"
            + " as in comment('#'), or all such rows with skipNotes(). Or read them with"
            + " keepNotes()."),
    LONE_TEXT(
        "the row may be a note, or data that lacks its values. Settle it by its text, with"
            + " skipRows(...) or keepRows(...), or read all such rows with keepNotes().");

    final String question;

    Stray(String question) {
      this.question = question;
    }
  }

  /** The rest of the file, which may lie in other splits. */
  interface Rest {
    /** Whether nothing but totals and notes follow the row. */
    boolean isFooter() throws IOException;

    CsvTotals totals() throws IOException;
  }

  private final List<String> keys;
  private final Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final BitSet nameStarts = new BitSet();
  private final boolean digitMayStartName;
  private final int width;
  private final boolean ragged;
  private final long lineOfSums;
  final int sampledRows;

  /** With an empty row above every row, such a gap sets nothing apart. */
  private final boolean doubleSpaced;

  /**
   * @param names the columns' names, empty for those that have none
   * @param firstRows the rows below the header, as far as they were sampled
   */
  CsvStrays(List<String> names, List<CsvRow> firstRows, boolean ragged) {
    this.keys = names.stream().filter(name -> !name.isEmpty()).map(RecordShape::key).toList();
    this.names.addAll(names);
    names.stream().filter(name -> !name.isEmpty()).forEach(name -> nameStarts.set(start(name)));
    this.digitMayStartName = names.stream().anyMatch(name -> name.matches("(?s)\\d.*"));
    this.width = names.size();
    this.ragged = ragged;
    this.sampledRows = firstRows.size();
    this.lineOfSums =
        width > 1 && CsvTotals.lastAddsUp(firstRows) ? firstRows.get(sampledRows - 1).line() : 0;
    this.doubleSpaced = firstRows.stream().allMatch(CsvRow::afterGap);
  }

  /** Whether {@link #judge} is sure to pass this row, which has more than a lone first cell. */
  boolean passes(CsvCells cells, Rest rest) throws IOException {
    if (cells.line == lineOfSums || CsvTotals.mayMentionTotal(cells)) {
      return false;
    } else if (cells.starts[0] < cells.ends[0]
        && Bytes.isDigit(cells.bytes[cells.starts[0]])
        && !digitMayStartName) {
      return true;
    }
    int column = 0;
    String text = cells.text(0);
    while (text.isBlank()) {
      text = cells.text(++column);
    }
    String label = text.strip();
    return !mayBeName(label)
        && !CsvTotals.announces(label)
        && (column == 0 ? !isComment(text) : rest.totals().passesWithoutLabel(cells));
  }

  /** What the row may be other than data, or null. */
  @Nullable Stray judge(CsvRow row, Rest rest) throws IOException {
    int column = row.firstFilled();
    String label = row.stripped(column);
    if (label.isEmpty()) {
      return null;
    } else if (mayBeName(label) && namesColumns(row)) {
      return Stray.HEADER;
    } else if (isNote(row, true)) {
      return isNote(row, false) || rest.isFooter() ? Stray.NOTE : Stray.LONE_TEXT;
    }
    int hint = CsvTotals.hintIn(row);
    if (hint == column && CsvTotals.isLabel(label)) {
      return rest.isFooter()
          ? Stray.TOTALS
          : rest.totals().isSubtotal(row, label) ? Stray.SUBTOTALS : Stray.DOUBT;
    } else if (hint >= 0 || column > 0) {
      return rest.totals().judge(row, hint, rest);
    }
    return row.line() == lineOfSums && rest.isFooter() ? Stray.DOUBT : null;
  }

  boolean isFooter(List<CsvRow> rows) {
    return rows.size() < MAX_FOOTER_ROWS
        && rows.stream()
            .allMatch(
                row -> isNote(row, true) || CsvTotals.isLabel(row.stripped(row.firstFilled())));
  }

  /** Text alone in its row may just lack its values, so its wording or place must add to that. */
  private boolean isNote(CsvRow row, boolean byPlace) {
    if (isComment(row)) {
      return true;
    } else if (width == 1 || !row.isBlankFrom(1)) {
      return false;
    }
    String text = row.stripped(0);
    return NOTE.matcher(text).matches()
        || (byPlace && row.afterGap() && !doubleSpaced && text.contains(" "))
        || (row.width() == 1 && !ragged && text.indexOf(' ') < text.lastIndexOf(' '));
  }

  /** Whether a repeated header has the columns in the first one's order. */
  boolean keepsOrder(CsvRow header) {
    return keysOf(header).equals(keys);
  }

  static boolean isComment(CsvRow row) {
    return !row.quoted().get(0) && isComment(row.cells().get(0));
  }

  private static boolean isComment(String first) {
    return first.length() > 1
        && "#/-=".indexOf(first.charAt(0)) >= 0
        && COMMENT.matcher(first).matches();
  }

  /** A file that was joined on may have brought its byte-order mark. */
  private boolean mayBeName(String label) {
    return (nameStarts.get(start(label)) && names.contains(label)) || label.charAt(0) == '\uFEFF';
  }

  /** A hash of the length and the first letter, which spares most rows the look-up. */
  private static int start(String name) {
    return (name.length() & 31) << 5 | (Character.toUpperCase(name.charAt(0)) & 31);
  }

  /** A file that was joined on may have had other columns too. */
  private boolean namesColumns(CsvRow row) {
    List<String> found = keysOf(row);
    long known = Set.copyOf(found).stream().filter(Set.copyOf(keys)::contains).count();
    return found.equals(keys) || (known > 1 && 2 * known >= keys.size());
  }

  private static List<String> keysOf(CsvRow row) {
    return row.cells().stream()
        .filter(cell -> !cell.replace('\uFEFF', ' ').isBlank())
        .map(RecordShape::key)
        .toList();
  }
}
