package dev.filbert.formats.csv;

import static dev.filbert.formats.csv.CsvQuotes.ROW_START;
import static java.util.Objects.requireNonNull;

import dev.filbert.formats.csv.CsvQuotes.Passage;
import dev.filbert.io.FileSlice;
import dev.filbert.io.FileSource;
import dev.filbert.io.InputFile;
import dev.filbert.io.LineBreaks;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * Finds where rows start. No look at the bytes around a cut can tell a row from a line inside a
 * quoted cell. So ranges of lines are scanned in parallel, each as if it started outside quotes and
 * as if within them, and the results are chained from the top of the file.
 */
final class CsvBoundaries {
  private static final long RANGE_BYTES = 4 << 20;

  /** The start of a line, with the number of lines above it and its quote state. */
  private record Place(long offset, long lines, int state) {
    Place past(Passage next) {
      int after = state == ROW_START ? next.afterRowStart() : next.afterQuoted();
      return new Place(next.end(), lines + next.lines(), after);
    }
  }

  private final InputFile file;
  private final CsvDialect dialect;
  private final CsvQuotes quotes;

  private CsvBoundaries(CsvSplit<?> first) {
    this.file = first.slice().file();
    this.dialect = requireNonNull(first.dialect());
    this.quotes = new CsvQuotes(dialect.separator(), first.options());
  }

  /** Moves each cut forward to the start of a row of data. Some splits may become empty. */
  static <T> List<CsvSplit<T>> align(List<FileSlice> slices, CsvSplit<T> first) throws IOException {
    var boundaries = new CsvBoundaries(first);
    Place cut = new Place(0, 0, ROW_START);
    Place known = boundaries.nextRow(cut);
    Iterator<Passage> passages = boundaries.scan(known.offset, slices).iterator();
    List<CsvSplit<T>> splits = new ArrayList<>();
    for (FileSlice slice : slices) {
      Place start = cut;
      if (slice.end() < slice.file().size()) {
        while (known.offset < slice.end()) {
          known = known.past(passages.next());
        }
        cut = cut.offset >= known.offset ? cut : boundaries.nextRow(known);
      }
      long end = slice.end() < slice.file().size() ? cut.offset : slice.end();
      splits.add(first.between(start.offset, end, start.lines));
    }
    return splits;
  }

  /** From an offset up to the last cut, on the common pool's threads and this one. */
  private List<Passage> scan(long from, List<FileSlice> slices) throws IOException {
    List<FileSlice> ranges = new ArrayList<>();
    for (FileSlice slice : slices.subList(0, slices.size() - 1)) {
      for (long at = Math.max(from, slice.start()); at < slice.end(); at += RANGE_BYTES) {
        ranges.add(new FileSlice(file, at, Math.min(at + RANGE_BYTES, slice.end())));
      }
    }
    try {
      boolean large = file.size() > RANGE_BYTES;
      return (large ? ranges.parallelStream() : ranges.stream()).map(this::scan).toList();
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
  }

  private Passage scan(FileSlice range) {
    try {
      return quotes.scan(LineBreaks.align(range));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * The next start of a row below the head. An empty row stays with the row below it, which it may
   * mark as a footnote. There is none behind a row that is too large, which its task will report.
   */
  private Place nextRow(Place from) throws IOException {
    long offset = from.offset;
    long rowStart = offset;
    long lines = from.lines;
    int state = from.state;
    boolean filled = state != ROW_START;
    try (var in = new BufferedInputStream(file.read(offset, file.size()))) {
      int next = in.read();
      // A byte-order mark must not hide a quote behind it.
      in.mark(2);
      if (offset == 0 && next == 0xEF && in.read() == 0xBB && in.read() == 0xBF) {
        offset = 3;
        next = in.read();
      } else {
        in.reset();
      }
      while (next >= 0 && offset - rowStart <= FileSource.MAX_RECORD_BYTES) {
        int b = next;
        next = in.read();
        offset++;
        state = lines < dialect.headLines() ? ROW_START : quotes.step(state, (byte) b);
        filled |= b > ' ' && b != dialect.separator();
        if (b == '\n' || (b == '\r' && next != '\n')) {
          if (++lines >= dialect.headLines() && state == ROW_START && filled) {
            return new Place(offset, lines, state);
          } else if (state == ROW_START) {
            rowStart = offset;
            filled = false;
          }
        }
      }
    }
    return new Place(file.size(), lines, ROW_START);
  }
}
