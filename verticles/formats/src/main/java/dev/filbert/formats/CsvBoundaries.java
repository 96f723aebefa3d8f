package dev.filbert.formats;

import dev.filbert.io.FileSlice;
import dev.filbert.io.FileSource;
import dev.filbert.io.InputFile;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.Serializable;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds where rows start. No look at the bytes around a cut can tell a row from a line inside a
 * quoted cell, so this follows the quotes from the top of the file, without decoding anything.
 */
final class CsvBoundaries {
  /** A slice that holds whole rows. */
  record Span(FileSlice slice, long linesBefore) implements Serializable {}

  private enum State {
    CELL_START,
    UNQUOTED,
    QUOTED,
    AFTER_QUOTE
  }

  private final InputFile file;
  private final RandomAccessFile in;
  private final CsvDialect dialect;
  private final char quote;
  private final byte[] buffer = new byte[64 << 10];
  private long bufferStart;
  private int index;
  private int limit;
  private long lines;

  private CsvBoundaries(InputFile file, RandomAccessFile in, CsvDialect dialect, char quote) {
    this.file = file;
    this.in = in;
    this.dialect = dialect;
    this.quote = quote;
  }

  /** Moves each cut forward to the start of a row of data. Some spans may become empty. */
  static List<Span> align(List<FileSlice> slices, CsvDialect dialect, char quote)
      throws IOException {
    InputFile file = slices.get(0).file();
    try (RandomAccessFile in = file.open()) {
      var scan = new CsvBoundaries(file, in, dialect, quote);
      List<Span> spans = new ArrayList<>();
      for (FileSlice slice : slices) {
        long start = scan.position();
        long linesBefore = scan.lines;
        long end = slice.end() == file.size() ? file.size() : scan.advanceTo(slice.end());
        spans.add(new Span(new FileSlice(file, start, end), linesBefore));
      }
      return spans;
    }
  }

  /** Whether the file has nothing after a slice but separators, spaces and line breaks. */
  static boolean isBlankAfter(FileSlice slice, char separator) throws IOException {
    try (RandomAccessFile file = slice.file().open()) {
      file.seek(slice.end());
      var rest = new BufferedInputStream(Channels.newInputStream(file.getChannel()));
      int b = rest.read();
      while (b == separator || Character.isWhitespace(b)) {
        b = rest.read();
      }
      return b < 0;
    }
  }

  private long advanceTo(long offset) throws IOException {
    while ((position() < offset || lines < dialect.headLines()) && hasMore()) {
      skipRow(lines < dialect.headLines() ? ReadOptions.NO_QUOTE : quote);
    }
    return position();
  }

  private void skipRow(char quote) throws IOException {
    long rowStart = position();
    long line = lines + 1;
    char separator = dialect.separator();
    State state = State.CELL_START;
    while (hasMore()) {
      byte b = buffer[index++];
      if (b == '\n' || b == '\r') {
        if (b == '\r' && hasMore() && buffer[index] == '\n') {
          index++;
        }
        lines++;
        if (state != State.QUOTED) {
          return;
        }
      } else if (state == State.QUOTED) {
        state = b == quote ? State.AFTER_QUOTE : state;
      } else if (b == separator) {
        state = State.CELL_START;
      } else if (state != State.UNQUOTED) {
        boolean padding = state == State.CELL_START && b >= 0 && b <= ' ';
        state = b == quote ? State.QUOTED : padding ? state : State.UNQUOTED;
      }
      if (index == limit && position() - rowStart > FileSource.MAX_RECORD_BYTES) {
        throw CsvRows.tooLarge(file, line);
      }
    }
  }

  private long position() {
    return bufferStart + index;
  }

  private boolean hasMore() throws IOException {
    return index < limit || fill();
  }

  private boolean fill() throws IOException {
    bufferStart += limit;
    limit = Math.max(in.read(buffer), 0);
    // A byte-order mark must not hide a quote behind it.
    boolean marked =
        bufferStart == 0
            && buffer[0] == (byte) 0xEF
            && buffer[1] == (byte) 0xBB
            && buffer[2] == (byte) 0xBF;
    index = marked ? 3 : 0;
    return index < limit;
  }
}
