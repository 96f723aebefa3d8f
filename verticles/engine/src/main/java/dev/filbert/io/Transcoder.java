package dev.filbert.io;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.charset.StandardCharsets;

/**
 * Another charset's text as UTF-8. Unlike a {@link java.io.Reader}, it hands over all that precedes
 * a bad byte before it fails, so the caller knows the line.
 */
final class Transcoder extends BulkStream {
  private final InputStream in;
  private final CharsetDecoder decoder;
  private final ByteBuffer stored = ByteBuffer.allocate(8192).flip();
  private final CharBuffer chars = CharBuffer.allocate(8192);
  private ByteBuffer utf8 = ByteBuffer.allocate(0);
  private boolean ended;

  Transcoder(InputStream in, Charset charset) {
    this.in = in;
    this.decoder = charset.newDecoder();
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    while (!utf8.hasRemaining()) {
      CoderResult result = decoder.decode(stored, chars.clear(), ended);
      if (chars.position() > 0) {
        utf8 = StandardCharsets.UTF_8.newEncoder().encode(chars.flip());
      } else if (result.isError()) {
        result.throwException();
      } else if (ended) {
        return -1;
      } else {
        int n = in.read(stored.compact().array(), stored.position(), stored.remaining());
        ended = n < 0;
        stored.position(stored.position() + Math.max(n, 0)).flip();
      }
    }
    int n = Math.min(length, utf8.remaining());
    utf8.get(into, offset, n);
    return n;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
