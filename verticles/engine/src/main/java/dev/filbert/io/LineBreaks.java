package dev.filbert.io;

import java.io.IOException;
import java.io.InputStream;

/** Finds and counts line breaks (LF, CR or CRLF) among the stored bytes of a splittable file. */
public final class LineBreaks {
  private LineBreaks() {}

  /** Moves both ends forward to the start of a line, so that neighbours still meet. */
  public static FileSlice align(FileSlice slice) throws IOException {
    InputFile file = slice.file();
    long start = lineStart(file, slice.start());
    return new FileSlice(file, start, start >= slice.end() ? start : lineStart(file, slice.end()));
  }

  /** The first start of a line at or after {@code offset}. */
  private static long lineStart(InputFile file, long offset) throws IOException {
    if (offset == 0 || offset == file.size()) {
      return offset;
    }
    long position = offset - 1;
    try (InputStream in = file.read(position, file.size())) {
      byte[] buffer = new byte[4096];
      byte previous = 0;
      for (int n = in.read(buffer); n > 0; n = in.read(buffer)) {
        for (int i = 0; i < n; i++, position++) {
          if (previous == '\n' || (previous == '\r' && buffer[i] != '\n')) {
            return position;
          }
          previous = buffer[i];
        }
        if (position - offset > FileSource.MAX_RECORD_BYTES + 2) {
          throw tooLong(file, count(file, 0, offset) + 1);
        }
      }
    }
    return position;
  }

  static long count(InputFile file, long start, long end) throws IOException {
    long count = 0;
    try (InputStream in = file.read(start, end)) {
      byte[] buffer = new byte[1 << 16];
      byte previous = 0;
      for (int n = in.read(buffer); n > 0; n = in.read(buffer)) {
        for (int i = 0; i < n; i++) {
          if (buffer[i] == '\r' || (buffer[i] == '\n' && previous != '\r')) {
            count++;
          }
          previous = buffer[i];
        }
      }
    }
    return count;
  }

  static IOException tooLong(InputFile file, long line) {
    return new IOException(
        "%s, line %s: the line is longer than the limit of 64 MiB. Is this a text file?"
            .formatted(file, line));
  }
}
