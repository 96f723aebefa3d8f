package dev.filbert.formats.parquet;

import com.github.luben.zstd.Zstd;
import dev.filbert.formats.parquet.ParquetPages.Span;
import dev.filbert.formats.row.BadValue;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import org.apache.parquet.format.CompressionCodec;
import org.brotli.dec.BrotliInputStream;
import org.xerial.snappy.Snappy;

/** The compressions that are read. Each way to expand a page gives the length that it came to. */
final class ParquetCodecs {
  private ParquetCodecs() {}

  /** Expands a page into exactly the first {@code size} bytes of an array. */
  static void decompress(CompressionCodec codec, Span packed, byte[] page, int size)
      throws IOException {
    byte[] body = packed.bytes();
    int offset = packed.start();
    int stored = packed.end() - offset;
    var stream = new ByteArrayInputStream(body, offset, stored);
    long length =
        switch (codec) {
          case SNAPPY -> {
            // The library writes as much as the block says, even beyond the array.
            requireLength(Snappy.uncompressedLength(body, offset, stored), size);
            yield Snappy.uncompress(body, offset, stored, page, 0);
          }
          case ZSTD -> Zstd.decompressByteArray(page, 0, size, body, offset, stored);
          case LZ4_RAW -> lz4(body, offset, stored, page, 0);
          case LZ4 -> oldLz4(body, offset, stored, page);
          case GZIP -> expand(new GZIPInputStream(stream), page, size);
          case BROTLI -> expand(new BrotliInputStream(stream), page, size);
          default ->
              throw new BadValue(
                  "it is compressed with "
                      + codec
                      + ". Write it with Snappy, gzip, Zstandard, LZ4 or Brotli.");
        };
    requireLength(length, size);
  }

  static void requireLength(long length, int size) throws IOException {
    if (length != size) {
      throw new IOException("a page is not as long as its header says");
    }
  }

  private static int lz4(byte[] body, int offset, int length, byte[] page, int filled) {
    return LZ4Factory.safeInstance()
        .safeDecompressor()
        .decompress(body, offset, length, page, filled);
  }

  /** Under this one name, Hadoop writes lengths before its blocks and others write a bare block. */
  private static int oldLz4(byte[] body, int offset, int stored, byte[] page) {
    try {
      ByteBuffer blocks = ByteBuffer.wrap(body, offset, stored);
      int filled = 0;
      while (blocks.hasRemaining()) {
        for (long end = filled + Integer.toUnsignedLong(blocks.getInt()); filled < end; ) {
          int length = blocks.getInt();
          filled += lz4(body, blocks.position(), length, page, filled);
          blocks.position(blocks.position() + length);
        }
      }
      return filled;
    } catch (LZ4Exception
        | IndexOutOfBoundsException
        | IllegalArgumentException
        | BufferUnderflowException e) {
      return lz4(body, offset, stored, page, 0);
    }
  }

  private static int expand(InputStream in, byte[] page, int size) throws IOException {
    try (in) {
      // Asking for more than there is makes the stream check its own checksum.
      return in.readNBytes(page, 0, size) + (in.read() < 0 ? 0 : 1);
    }
  }
}
