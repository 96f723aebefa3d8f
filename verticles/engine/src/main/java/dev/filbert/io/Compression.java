package dev.filbert.io;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.ServiceLoader;

/**
 * A way to compress text, chosen by the ending of a file's name. Gzip is built in, and {@link
 * ServiceLoader} finds others.
 */
public interface Compression {
  /** The endings that mean compression. Others, such as {@code .txt}, cost no look-up. */
  List<String> ENDINGS =
      List.of(".gz", ".gzip", ".zst", ".bz2", ".xz", ".lz4", ".snappy", ".br", ".zip");

  /** One of {@link #ENDINGS}. */
  String ending();

  /** Reading must fail if the bytes are cut short or damaged. */
  InputStream decompress(InputStream in) throws IOException;

  OutputStream compress(OutputStream out) throws IOException;

  /** The compression that a file's name asks for. */
  static Optional<Compression> of(Path file) throws IOException {
    String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
    String ending = name.substring(Math.max(0, name.lastIndexOf('.')));
    if (!ENDINGS.contains(ending)) {
      return Optional.empty();
    }
    if (ending.startsWith(".gz")) {
      return Optional.of(new Gzip());
    }
    for (Compression other : ServiceLoader.load(Compression.class)) {
      if (other.ending().equals(ending)) {
        return Optional.of(other);
      }
    }
    throw new IOException(
        "Cannot handle the compression of "
            + file
            + ". Use .gz, or .zst with filbert-formats on the class path.");
  }
}
