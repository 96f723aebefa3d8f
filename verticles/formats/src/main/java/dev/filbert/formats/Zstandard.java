package dev.filbert.formats;

import dev.filbert.io.Compression;
import io.airlift.compress.MalformedInputException;
import io.airlift.compress.zstd.ZstdInputStream;
import io.airlift.compress.zstd.ZstdOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Lets every text format read and write {@code .zst} files. Found by {@code ServiceLoader}. */
public final class Zstandard implements Compression {
  @Override
  public String ending() {
    return ".zst";
  }

  @Override
  public InputStream decompress(InputStream compressed) {
    return new FilterInputStream(new ZstdInputStream(compressed)) {
      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        try {
          return in.read(into, offset, length);
        } catch (MalformedInputException e) {
          throw new IOException(e.getMessage(), e);
        }
      }
    };
  }

  @Override
  public OutputStream compress(OutputStream out) throws IOException {
    return new ZstdOutputStream(out);
  }
}
