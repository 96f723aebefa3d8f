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

  /** Says why a file that may well be sound is not read as text, and what to do. */
  final class Refusal extends IOException {
    private static final long serialVersionUID = 1;

    public Refusal(String message) {
      super(message);
    }
  }

  /** One of {@link #ENDINGS}. */
  String ending();

  /** Reading must fail if the bytes are cut short, damaged or followed by others. */
  InputStream decompress(InputStream in) throws IOException;

  /** For a format that must seek in the file, whose bytes {@code in} gives from the start. */
  default InputStream decompress(InputStream in, InputFile file) throws IOException {
    return decompress(in);
  }

  OutputStream compress(OutputStream out) throws IOException;

  /** Whether compressed streams, one after another, are a valid file. */
  default boolean joins() {
    return false;
  }

  /** The compression that a file's name asks for. */
  static Optional<Compression> of(Path file) throws IOException {
    String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
    String ending = name.substring(Math.max(0, name.lastIndexOf('.')));
    return ENDINGS.contains(ending) ? Optional.of(of(file, ending)) : Optional.empty();
  }

  /** The compression with this ending, whatever the name of the file that needs it. */
  static Compression of(Path file, String ending) throws IOException {
    if (ending.startsWith(".gz")) {
      return new Gzip();
    }
    for (Compression other : ServiceLoader.load(Compression.class)) {
      if (other.ending().equals(ending)) {
        return other;
      }
    }
    throw new IOException(
        ("Cannot handle the %s compression of %s. Use .gz, or with filbert-formats on the"
                + " class path .zst, .bz2, .xz, .lz4 or .zip.")
            .formatted(ending, file));
  }
}
