package dev.filbert.formats.csv;

import static dev.filbert.formats.row.Bytes.ONES;
import static dev.filbert.formats.row.Bytes.matches;
import static dev.filbert.formats.row.Bytes.word;

import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.Bytes;
import dev.filbert.io.FileSource;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Cuts UTF-8 text into rows, and shows the cells of one row at a time in its own buffer. */
final class CsvCells {
  private static final int MAX_COLUMNS = 100_000;
  private static final int READ_BYTES = 64 << 10;
  private static final int ROOM = 2 * Long.BYTES;

  /** The row goes on beyond the buffer. */
  private static final int CUT_SHORT = -1;

  // An LF always stands at bytes[limit], with room behind it, so scans need no bound.
  byte[] bytes = new byte[1024];
  int[] starts = new int[16];
  int[] ends = new int[16];
  boolean[] quoted = new boolean[16];

  /** A comment has no cells. */
  int width;

  /** Where the row starts in the file, counting from 1. */
  long line;

  private final InputStream in;
  private final byte separator;
  private final byte quote;
  private final byte escape;
  private final byte comment;
  private int position;
  private int limit;
  private boolean ended;
  private long nextLine;
  private int innerBreaks;
  private boolean hasEscapes;
  private boolean afterGap;
  private boolean gap;

  CsvCells(InputStream in, long linesBefore, char separator, CsvOptions options) {
    options.requireDistinct(separator);
    this.in = in;
    this.nextLine = linesBefore + 1;
    this.separator = (byte) separator;
    // NONE becomes a byte that UTF-8 does not have.
    this.quote = (byte) options.quote;
    this.escape = (byte) (options.escape == CsvOptions.NONE ? options.quote : options.escape);
    this.comment = (byte) options.comment;
    bytes[0] = '\n';
  }

  /** Moves to the next row, if there is one. After a {@link BadValue}, no row can be found. */
  boolean advance() throws IOException {
    return advance(false);
  }

  /** Passes over a line, whatever quotes it has. */
  boolean skipLine() throws IOException {
    return advance(true);
  }

  private boolean advance(boolean skipping) throws IOException {
    line = nextLine;
    int end;
    do {
      width = 0;
      innerBreaks = 0;
      hasEscapes = false;
      end = skipping || bytes[position] == comment ? findEnd(position, (byte) '\n') : cut(position);
      // A CR needs the byte behind it too.
    } while ((end == CUT_SHORT || end + (bytes[end] == '\r' ? 1 : 0) >= limit) && readMore());
    if (position >= limit) {
      return false;
    } else if (end == CUT_SHORT) {
      throw brokenQuote();
    } else if (end - position > FileSource.MAX_RECORD_BYTES) {
      throw tooLarge();
    }
    position = Math.min(limit, end + (bytes[end] == '\r' && bytes[end + 1] == '\n' ? 2 : 1));
    nextLine += 1 + innerBreaks;
    for (int c = 0; hasEscapes && c < width; c++) {
      ends[c] = quoted[c] ? unescape(starts[c], ends[c]) : ends[c];
    }
    afterGap = gap;
    gap = width > 0 && isGap();
    return true;
  }

  /** Notes the cells of the row that starts here, and gives the index of its line break. */
  private int cut(int from) {
    byte[] b = bytes;
    for (int start = from, c = 0; ; c++) {
      if (c == starts.length) {
        widen();
      }
      int first = pastPadding(start);
      boolean inQuotes = b[first] == quote;
      int end;
      if (inQuotes) {
        int closing = findClosingQuote(first + 1);
        if (closing == CUT_SHORT) {
          return CUT_SHORT;
        }
        starts[c] = first + 1;
        ends[c] = closing;
        end = pastPadding(closing + 1);
      } else {
        end = findEnd(first, separator);
        starts[c] = start;
        ends[c] = end;
      }
      quoted[c] = inQuotes;
      if (b[end] != separator) {
        if (b[end] != '\n' && b[end] != '\r') {
          throw brokenQuote();
        }
        width = c + 1;
        return end;
      }
      start = end + 1;
    }
  }

  private int pastPadding(int from) {
    int i = from;
    for (byte b; (b = bytes[i]) <= ' ' && b >= 0; i++) {
      if (b == separator || b == quote || b == '\n' || b == '\r') {
        break;
      }
    }
    return i;
  }

  /** The first of this byte or a line break. */
  private int findEnd(int from, byte stop) {
    byte[] b = bytes;
    long pattern = ONES * stop;
    for (int i = from; ; i += Long.BYTES) {
      long word = word(b, i);
      long found = matches(word, pattern) | matches(word, ONES * '\n') | matches(word, ONES * '\r');
      if (found != 0) {
        return i + Bytes.first(found);
      }
    }
  }

  private int findClosingQuote(int from) {
    byte[] b = bytes;
    long quotes = ONES * (quote & 0xFF);
    long escapes = ONES * (escape & 0xFF);
    for (int i = from; i < limit; ) {
      long word = word(b, i);
      long found = matches(word, quotes) | matches(word, escapes) | Bytes.below(word, '\r' + 1);
      if (found == 0) {
        i += Long.BYTES;
        continue;
      }
      i += Bytes.first(found);
      if (b[i] == quote && b[i + 1] != quote) {
        return i;
      } else if (isPair(i)) {
        hasEscapes = true;
        i++;
      } else if (b[i] == '\r' || (b[i] == '\n' && b[i - 1] != '\r')) {
        innerBreaks++;
      }
      i++;
    }
    return CUT_SHORT;
  }

  /** Whether two bytes within quotes stand for the second. */
  private boolean isPair(int at) {
    return (bytes[at] == quote || bytes[at] == escape)
        && (bytes[at + 1] == quote || bytes[at + 1] == bytes[at]);
  }

  private int unescape(int from, int to) {
    int end = from;
    for (int i = from; i < to; i++) {
      bytes[end++] = bytes[isPair(i) ? ++i : i];
    }
    return end;
  }

  private void widen() {
    if (starts.length == MAX_COLUMNS) {
      throw tooLarge();
    }
    int room = Math.min(2 * starts.length, MAX_COLUMNS);
    starts = Arrays.copyOf(starts, room);
    ends = Arrays.copyOf(ends, room);
    quoted = Arrays.copyOf(quoted, room);
  }

  /** Moves the unfinished row to the front, and at least doubles a long one: it is cut anew. */
  private boolean readMore() throws IOException {
    int kept = limit - position;
    if (ended) {
      return false;
    } else if (kept > FileSource.MAX_RECORD_BYTES + 1) {
      throw tooLarge();
    }
    int wanted = Math.max(2 * kept, Math.min(4 * bytes.length, READ_BYTES));
    int size = Math.min(wanted, FileSource.MAX_RECORD_BYTES + 2);
    byte[] into = size + ROOM > bytes.length ? new byte[size + ROOM] : bytes;
    System.arraycopy(bytes, position, into, 0, kept);
    bytes = into;
    position = 0;
    limit = kept;
    do {
      int n = in.read(bytes, limit, size - limit);
      ended = n < 0;
      limit += Math.max(n, 0);
    } while (!ended && kept > READ_BYTES && limit < size);
    bytes[limit] = '\n';
    return true;
  }

  /** Whether the row has only separators and ASCII spaces, as {@link CsvBoundaries} sees it too. */
  private boolean isGap() {
    for (int c = 0; c < width; c++) {
      if (quoted[c] || pastPadding(starts[c]) < ends[c]) {
        return false;
      }
    }
    return true;
  }

  String text(int column) {
    return Bytes.text(bytes, starts[column], ends[column]);
  }

  CsvRow toRow() {
    List<String> cells = new ArrayList<>(width);
    var inQuotes = new BitSet();
    for (int c = 0; c < width; c++) {
      cells.add(text(c));
      inQuotes.set(c, quoted[c]);
    }
    return new CsvRow(line, cells, inQuotes, afterGap);
  }

  private static BadValue brokenQuote() {
    return new BadValue(
        "a quoted cell is not closed, or has text after its closing quote. A quote inside a"
            + " cell must be doubled. If this file puts a backslash before it, use"
            + " escape('\\\\'), and if it does not quote cells, noQuotes().");
  }

  private static BadValue tooLarge() {
    return new BadValue(
        "the row is over the limit of 64 MiB or 100,000 columns. Is a quote left open?");
  }
}
