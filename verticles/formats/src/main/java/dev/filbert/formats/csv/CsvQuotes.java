package dev.filbert.formats.csv;

import static dev.filbert.formats.row.Bytes.ONES;
import static dev.filbert.formats.row.Bytes.matches;

import dev.filbert.formats.row.Bytes;
import dev.filbert.io.FileSlice;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** The states that CSV text goes through, which tell what lies within quotes. */
final class CsvQuotes {
  static final int ROW_START = 0;
  static final int QUOTED = 1;
  private static final int CELL_START = 2;
  private static final int UNQUOTED = 3;
  private static final int AFTER_ESCAPE = 4;
  private static final int AFTER_QUOTE = 5;
  private static final int COMMENT = 6;
  private static final int READ_BYTES = 64 << 10;

  /** Whole lines: how many, and the state behind them for each that they may start in. */
  record Passage(long end, long lines, int afterRowStart, int afterQuoted) {}

  private final char separator;
  private final CsvOptions options;
  private final byte[] steps = new byte[(COMMENT + 1) << 8];

  CsvQuotes(char separator, CsvOptions options) {
    this.separator = separator;
    this.options = options;
    for (int i = 0; i < steps.length; i++) {
      steps[i] = (byte) follow(i >> 8, i & 0xFF);
    }
  }

  private int follow(int state, int c) {
    if (state == QUOTED) {
      return c == options.quote ? AFTER_QUOTE : c == options.escape ? AFTER_ESCAPE : QUOTED;
    } else if (state == AFTER_ESCAPE) {
      return QUOTED;
    } else if (c == '\n' || c == '\r') {
      return ROW_START;
    } else if (state == COMMENT || (state == ROW_START && c == options.comment)) {
      return COMMENT;
    } else if (c == separator) {
      return CELL_START;
    } else if (state != UNQUOTED && c == options.quote) {
      return QUOTED;
    }
    return state != UNQUOTED && state != AFTER_QUOTE && c <= ' ' ? CELL_START : UNQUOTED;
  }

  int step(int state, byte b) {
    return steps[state << 8 | (b & 0xFF)];
  }

  /** Follows whole lines, without knowing whether they start within quotes. */
  Passage scan(FileSlice slice) throws IOException {
    var scan = new Scan();
    byte[] bytes = new byte[READ_BYTES + Long.BYTES];
    try (InputStream in = slice.file().read(slice.start(), slice.end())) {
      for (int n; (n = in.readNBytes(bytes, 0, READ_BYTES)) > 0; ) {
        Arrays.fill(bytes, n, n + Long.BYTES, (byte) 'x');
        scan.take(bytes, n);
      }
    }
    return new Passage(slice.end(), scan.lines, scan.outside, scan.inside);
  }

  private final class Scan {
    int outside = ROW_START;
    int inside = QUOTED;
    long lines;
    byte last;

    /** Stops only at quotes, escapes, comment characters and line breaks. */
    void take(byte[] bytes, int length) {
      long quotes = ONES * (options.quote & 0xFF);
      long escapes = ONES * (options.escape & 0xFF);
      long comments = ONES * (options.comment & 0xFF);
      boolean unusual = options.escape != CsvOptions.NONE || options.comment != CsvOptions.NONE;
      int done = 0;
      for (int i = 0; i < length; i += Long.BYTES) {
        long word = Bytes.word(bytes, i);
        long found =
            matches(word, quotes) | matches(word, ONES * '\n') | matches(word, ONES * '\r');
        if (unusual) {
          found |= matches(word, escapes) | matches(word, comments);
        }
        for (; found != 0; found &= found - 1) {
          int at = i + Bytes.first(found);
          moveThrough(bytes, done, at);
          done = at + 1;
        }
      }
      if (done < length) {
        moveThrough(bytes, done, length - 1);
      }
      last = bytes[length - 1];
    }

    /** Of the ordinary bytes before a stop, only the last that is not padding decides the state. */
    private void moveThrough(byte[] bytes, int from, int stop) {
      int i = Math.max(from, stop - 1);
      while (i > from && bytes[i] <= ' ' && bytes[i] >= 0 && bytes[i] != separator) {
        i--;
      }
      for (; i <= stop; i++) {
        outside = step(outside, bytes[i]);
        inside = step(inside, bytes[i]);
      }
      byte before = stop == 0 ? last : bytes[stop - 1];
      lines += bytes[stop] == '\r' || (bytes[stop] == '\n' && before != '\r') ? 1 : 0;
    }
  }
}
