package dev.filbert.io;

import dev.filbert.Pair;
import dev.filbert.Source;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;

/**
 * Plain text as sources and a sink. A path is a file, a folder or a glob. Nothing here does I/O.
 */
public final class TextFiles {
  private TextFiles() {}

  /** The lines of the files, in path order. */
  public static Source<String> lines(String path, Charset charset) {
    return new LineSource(path, charset);
  }

  /** Each UTF-8 file as its absolute path and its whole text. */
  public static Source<Pair<String, String>> whole(String path) {
    return new WholeFileSource<>(path, WholeFileSource::text);
  }

  /** Each file as its absolute path and its bytes, as they are stored. */
  public static Source<Pair<String, byte[]>> bytes(String path) {
    return new WholeFileSource<>(path, WholeFileSource::bytes);
  }

  /** Writes each element's string as a line of UTF-8. */
  public static <T> FileSink<T> sink(String path) {
    return FileSink.text(path, "", (FileSink.Joinable<T>) TextFiles::writeLines);
  }

  private static void writeLines(Iterator<?> records, OutputStream out) throws IOException {
    Writer text =
        new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8.newEncoder()));
    while (records.hasNext()) {
      text.write(String.valueOf(records.next()));
      text.write('\n');
    }
    text.flush();
  }
}
