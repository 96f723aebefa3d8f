package dev.filbert.io;

import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A slice of a text file as UTF-8 bytes: decompressed, converted from its charset, and without a
 * byte-order mark. Bytes that were stored as UTF-8 are left for the reader to check.
 */
public final class TextStream extends BulkStream {
  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

  private final FileSlice slice;
  private final Charset charset;
  private final Optional<Compression> compression;
  private final SliceStream stored;
  private @Nullable InputStream text;
  private long linesBefore = -1;

  public TextStream(FileSlice slice, Charset charset) throws IOException {
    this.slice = slice;
    this.charset = charset;
    this.compression = Compression.of(slice.file().path());
    this.stored = new SliceStream(slice);
  }

  /** Whether the file is stored plainly, and an ASCII byte in it is always that character. */
  public static boolean isSplittable(InputFile file, Charset charset) throws IOException {
    boolean extendsAscii =
        charset.equals(StandardCharsets.UTF_8)
            || (charset.canEncode()
                && charset.newEncoder().maxBytesPerChar() == 1
                && charset.contains(StandardCharsets.US_ASCII));
    return extendsAscii && Compression.of(file.path()).isEmpty();
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    try {
      if (text == null) {
        text = decode();
      }
      return text.read(into, offset, length);
    } catch (CharacterCodingException e) {
      throw e;
    } catch (IOException e) {
      String hint =
          compression.isPresent()
              ? ". It is cut short, damaged, or not compressed as its name says"
              : "";
      String cause = e.getMessage() == null ? "it ends too soon" : e.getMessage();
      throw new IOException("Cannot read " + slice.file() + hint + ": " + cause, e);
    }
  }

  private InputStream decode() throws IOException {
    InputStream in = compression.isPresent() ? compression.get().decompress(stored) : stored;
    if (!charset.equals(StandardCharsets.UTF_8)) {
      in = new Transcoder(in, charset);
    }
    if (slice.start() > 0) {
      return in;
    }
    var unmarked = new PushbackInputStream(in, BYTE_ORDER_MARK.length);
    byte[] head = unmarked.readNBytes(BYTE_ORDER_MARK.length);
    if (!Arrays.equals(head, BYTE_ORDER_MARK)) {
      unmarked.unread(head);
    }
    return unmarked;
  }

  /** The stored bytes read so far. */
  public long bytesRead() {
    return stored.bytesRead();
  }

  /**
   * The number in the file of this slice's line {@code line}; both count from 1. The first call
   * reads all that precedes the slice, so it is for errors.
   */
  public long lineInFile(long line) throws IOException {
    if (linesBefore < 0) {
      linesBefore = LineBreaks.countBefore(slice.file(), slice.start());
    }
    return linesBefore + line;
  }

  /** Reads the slice again, to give the error that names the line of its first bad byte. */
  public IOException locateBadBytes() throws IOException {
    try (var lines = new LineReader(slice, charset)) {
      while (lines.hasNext()) {
        lines.next();
      }
    } catch (UncheckedIOException e) {
      return new IOException(e.getMessage(), e);
    }
    return new IOException("The input " + slice.file() + " changed while it was read");
  }

  static boolean isUtf8(ByteBuffer bytes) {
    try {
      StandardCharsets.UTF_8.newDecoder().decode(bytes);
      return true;
    } catch (CharacterCodingException e) {
      return false;
    }
  }

  /** The error for bytes, on this slice's line {@code line}, that the charset does not have. */
  IOException badBytes(long line) throws IOException {
    return new IOException(
        slice.file()
            + ", line "
            + lineInFile(line)
            + ": the bytes are not valid "
            + charset.name()
            + ". Give the charset that the file was saved in, such as windows-1252, ISO-8859-1 or"
            + " UTF-16.");
  }

  @Override
  public void close() throws IOException {
    try (stored) {
      if (text != null) {
        text.close();
      }
    }
  }
}
