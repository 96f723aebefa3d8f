package dev.filbert.io;

import static java.nio.charset.CodingErrorAction.REPLACE;

import dev.filbert.io.fs.BulkStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A slice of a text file as UTF-8 bytes: decompressed, converted from its charset, and without a
 * byte-order mark. A mark overrules the charset that was given.
 */
public final class TextStream extends BulkStream {
  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

  private final FileSlice slice;
  private final CountedStream stored;
  private final TextCheck check = new TextCheck();
  private Charset charset;
  private @Nullable Compression compression;
  private InputStream text;
  private boolean decoding;
  private boolean ended;
  private boolean atFault;
  private boolean faultIsNul;
  private boolean mayHoldNul;
  private long linesBefore = -1;
  private long decoded;

  public TextStream(FileSlice slice, Charset charset) throws IOException {
    this.slice = slice;
    this.charset = charset;
    this.compression = Compression.of(slice.file().path()).orElse(null);
    this.stored = new CountedStream(slice.file().read(slice.start(), slice.end()));
    this.text = stored;
  }

  /** Whether the file is stored plainly, and an ASCII byte in it is always that character. */
  public static boolean isSplittable(InputFile file, Charset charset) throws IOException {
    boolean extendsAscii =
        charset.equals(StandardCharsets.UTF_8)
            || (charset.canEncode()
                && charset.newEncoder().maxBytesPerChar() == 1
                && charset.contains(StandardCharsets.US_ASCII));
    if (!extendsAscii || Compression.of(file.path()).isPresent()) {
      return false;
    }
    try (var in = file.read(0, file.size())) {
      var head = new FileHead(in);
      return head.whyNotText() == null && head.charset(charset).equals(charset);
    }
  }

  /**
   * Hands over all that precedes a NUL or a bad byte, and then throws a {@link
   * CharacterCodingException}.
   */
  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (atFault) {
      throw new CharacterCodingException();
    }
    int n = readDecoded(into, offset, length);
    ended = n < 0;
    int end = offset + Math.max(n, 0);
    int fault = check.firstFault(into, offset, end);
    while (fault < end && into[fault] == 0 && !check.isWithinCharacter() && mayHoldNul()) {
      fault = check.firstFault(into, fault + 1, end);
    }
    decoded += fault - offset;
    atFault = fault < end || (ended && check.isWithinCharacter());
    // In UTF-16, a NUL on the same line says more than the bad byte before it.
    for (int i = fault; i < end && into[i] != '\n' && into[i] != '\r'; i++) {
      faultIsNul |= into[i] == 0 && !mayHoldNul;
    }
    return !atFault ? n : fault > offset ? fault - offset : read(into, offset, length);
  }

  /** A string may hold NUL, and what was written reads back. */
  private boolean mayHoldNul() throws IOException {
    mayHoldNul =
        mayHoldNul || (charset.equals(StandardCharsets.UTF_8) && slice.file().isSinkOutput());
    return mayHoldNul;
  }

  private int readDecoded(byte[] into, int offset, int length) throws IOException {
    try {
      if (!decoding) {
        decoding = true;
        startDecoding();
      }
      return text.read(into, offset, length);
    } catch (IOException e) {
      String hint =
          compression == null || e instanceof Compression.Refusal
              ? ""
              : ". It is cut short, damaged, or not compressed as its name says";
      String cause = e.getMessage() == null ? "it ends too soon" : e.getMessage();
      throw new IOException("Cannot read " + slice.file() + hint + ": " + cause, e);
    }
  }

  /** Each layer goes into {@code text} at once, so that it is closed even if the next one fails. */
  private void startDecoding() throws IOException {
    if (slice.start() == 0) {
      unpack();
    }
    if (!charset.equals(StandardCharsets.UTF_8)) {
      // Bad bytes become NUL and fail at their own line. Thrown, they would fail a buffer earlier.
      var decoder =
          charset
              .newDecoder()
              .replaceWith("\0")
              .onMalformedInput(REPLACE)
              .onUnmappableCharacter(REPLACE);
      var encoder =
          StandardCharsets.UTF_8.newEncoder().replaceWith(new byte[1]).onMalformedInput(REPLACE);
      text =
          ReaderInputStream.builder()
              .setReader(new InputStreamReader(text, decoder))
              .setCharsetEncoder(encoder)
              .get();
    }
    if (slice.start() == 0) {
      var unmarked = new PushbackInputStream(text, BYTE_ORDER_MARK.length);
      byte[] head = unmarked.readNBytes(BYTE_ORDER_MARK.length);
      if (!Arrays.equals(head, BYTE_ORDER_MARK)) {
        unmarked.unread(head);
      }
      text = unmarked;
    }
  }

  private void unpack() throws IOException {

    var head = new FileHead(text);
    String signed = head.compression();
    if (head.whyNotText() != null
        && !slice.file().name().contains(".")
        && slice.file().isSinkOutput()) {
      // A sink's plain text may start like anything.
      text = head.stream;
      return;
    }
    if (compression == null && signed != null) {
      compression = Compression.of(slice.file().path(), signed);
    }
    if (compression != null) {
      if (slice.file().size() == 0) {
        throw new EOFException();
      }
      text = compression.decompress(head.stream, slice.file());
      head = new FileHead(text);
    }
    text = head.stream;
    String refusal = head.whyNotText();
    if (refusal != null) {
      throw new Compression.Refusal(refusal);
    }
    charset = head.charset(charset);
  }

  /** The bytes of text handed over so far. */
  public long bytesDecoded() {
    return decoded;
  }

  /** The stored bytes read so far. */
  public long bytesRead() {
    // A compression may have read the file for itself.
    return ended ? slice.end() - slice.start() : stored.count;
  }

  /**
   * The number in the file of this slice's line {@code line}; both count from 1. The first call
   * reads all that precedes the slice, so it is for errors.
   */
  public long lineInFile(long line) throws IOException {
    if (linesBefore < 0) {
      linesBefore = LineBreaks.count(slice.file(), 0, slice.start());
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

  public static boolean isUtf8(ByteBuffer bytes) {
    try {
      StandardCharsets.UTF_8.newDecoder().decode(bytes);
      return true;
    } catch (CharacterCodingException e) {
      return false;
    }
  }

  /** The error for bytes, on this slice's line {@code line}, that are not text. */
  UncheckedIOException badBytes(long line) {
    String problem =
        faultIsNul && charset.equals(StandardCharsets.UTF_8)
            ? "there is a NUL byte, which text does not hold. If the file is UTF-16 without a"
                + " byte-order mark, give the charset UTF-16LE or UTF-16BE. Otherwise it is"
                + " binary or damaged."
            : "the bytes are not valid "
                + charset
                + (faultIsNul ? ", or there is a NUL byte" : "")
                + ". Give the charset that the file was saved in, such as windows-1252, ISO-8859-1"
                + " or UTF-16LE.";
    try {
      throw new IOException(slice.file() + ", line " + lineInFile(line) + ": " + problem);
    } catch (IOException e) {
      return new UncheckedIOException(e.getMessage(), e);
    }
  }

  @Override
  public void close() throws IOException {
    try (stored) {
      text.close();
    }
  }
}
