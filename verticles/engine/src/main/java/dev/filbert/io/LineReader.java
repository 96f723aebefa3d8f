package dev.filbert.io;

import static dev.filbert.io.Words.ONES;
import static dev.filbert.io.Words.lowestZeroByte;

import dev.filbert.Source.Records;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.NoSuchElementException;

/** The lines that start within a slice, without their LF, CR or CRLF. */
public final class LineReader implements Records<String> {
  private static final int BUFFER_BYTES = 64 << 10;

  private final InputFile file;
  private final TextStream in;

  // An LF always stands at buffer[limit], with a word's room behind it, so scans need no bound.
  private byte[] buffer;
  private ByteBuffer words;
  private int position;
  private int limit;
  private boolean ended;

  /** The lines up to here are known to be whole. */
  private int lastBreak = -1;

  /** The last line ended in a CR that was the last byte read, so its LF may be yet to come. */
  private boolean afterCr;

  private long lines;

  public LineReader(FileSlice slice, Charset charset) throws IOException {
    this.file = slice.file();
    this.in = new TextStream(LineBreaks.align(slice), charset);
    this.buffer = new byte[(int) Math.min(BUFFER_BYTES, file.size() + 1024) + Long.BYTES];
    this.words = ByteBuffer.wrap(buffer).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** How many line breaks end the lines that start within a slice of a splittable file. */
  public static long count(FileSlice slice) throws IOException {
    FileSlice lines = LineBreaks.align(slice);
    return LineBreaks.count(lines.file(), lines.start(), lines.end());
  }

  @Override
  public boolean hasNext() {
    return position < limit || refill();
  }

  @Override
  public String next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    int end = findBreak(position);
    if (end == limit) {
      end = findBreakBeyondBuffer();
    }
    String line = new String(buffer, position, end - position, StandardCharsets.UTF_8);
    pass(end);
    return line;
  }

  /**
   * For reading the next line in place: where it starts in {@link #buffer}, or -1 at the end. A
   * break follows it there, and then a word's room.
   */
  public int start() {
    if (position > lastBreak) {
      if (!hasNext()) {
        return -1;
      }
      int end = findBreakBeyondBuffer();
      lastBreak = Math.max(end, limit - 1);
      while (buffer[lastBreak] != '\n' && buffer[lastBreak] != '\r') {
        lastBreak--;
      }
    }
    return position;
  }

  public byte[] buffer() {
    return buffer;
  }

  /** Moves past the next line, whose break is at this index. */
  public void pass(int end) {
    lines++;
    position = end + 1;
    if (buffer[end] == '\r') {
      if (position == limit) {
        afterCr = true;
      } else if (buffer[position] == '\n') {
        position++;
      }
    }
  }

  private int findBreak(int from) {
    ByteBuffer view = words;
    for (int i = from; ; i += Long.BYTES) {
      long word = view.getLong(i);
      long found = lowestZeroByte(word ^ (ONES * '\n')) | lowestZeroByte(word ^ (ONES * '\r'));
      if (found != 0) {
        return i + (Long.numberOfTrailingZeros(found) >>> 3);
      }
    }
  }

  private int findBreakBeyondBuffer() {
    int end = findBreak(position);
    while (end == limit && !ended) {
      int scanned = limit - position;
      readMore();
      end = findBreak(scanned);
    }
    return end;
  }

  private boolean refill() {
    while (position >= limit && !ended) {
      readMore();
      if (afterCr && buffer[0] == '\n') {
        position++;
      }
      afterCr = false;
    }
    return position < limit;
  }

  /** Moves the unfinished line to the front, and reads on behind it. */
  private void readMore() {
    try {
      int kept = limit - position;
      if (kept > FileSource.MAX_RECORD_BYTES) {
        throw LineBreaks.tooLong(file, in.lineInFile(lines + 1));
      }
      if (kept == buffer.length - Long.BYTES) {
        byte[] larger = new byte[Math.min(2 * kept, FileSource.MAX_RECORD_BYTES) + 1 + Long.BYTES];
        System.arraycopy(buffer, position, larger, 0, kept);
        buffer = larger;
        words = ByteBuffer.wrap(buffer).order(ByteOrder.LITTLE_ENDIAN);
      } else if (position > 0) {
        System.arraycopy(buffer, position, buffer, 0, kept);
      }
      int n = in.read(buffer, kept, Math.min(BUFFER_BYTES, buffer.length - Long.BYTES - kept));
      ended = n < 0;
      position = 0;
      lastBreak = -1;
      limit = kept + Math.max(n, 0);
      buffer[limit] = '\n';
    } catch (CharacterCodingException e) {
      throw in.badBytes(lines + 1);
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  /**
   * The number in the file, from 1, of the line last returned. See {@link TextStream#lineInFile}.
   */
  public long lineNumber() throws IOException {
    return in.lineInFile(lines);
  }

  public TextStream stream() {
    return in;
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
