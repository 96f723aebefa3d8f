package dev.filbert.io;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;

/** Gzip, of any number of members. */
final class Gzip implements Compression {
  private static final int BUFFER_BYTES = 32 << 10;
  private static final int TRAILER_BYTES = 8;

  @Override
  public String ending() {
    return ".gz";
  }

  @Override
  public InputStream decompress(InputStream in) throws IOException {
    return new Strict(new CountedStream(in));
  }

  @Override
  public boolean joins() {
    return true;
  }

  @Override
  public OutputStream compress(OutputStream out) throws IOException {
    return new GZIPOutputStream(out, BUFFER_BYTES);
  }

  /** The JDK takes a damaged header of a later member for the end, and silently drops the rest. */
  private static final class Strict extends GZIPInputStream {
    private final CountedStream source;
    private long filled;

    Strict(CountedStream source) throws IOException {
      super(source, BUFFER_BYTES);
      this.source = source;
    }

    @Override
    protected void fill() throws IOException {
      super.fill();
      filled = source.count;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      int n = super.read(into, offset, length);
      if (n < 0) {
        long endOfLastMember = filled - inf.getRemaining() + TRAILER_BYTES;
        if (source.count > endOfLastMember || source.read() >= 0) {
          throw new ZipException("what follows byte " + endOfLastMember + " is not gzip");
        }
      }
      return n;
    }
  }
}
