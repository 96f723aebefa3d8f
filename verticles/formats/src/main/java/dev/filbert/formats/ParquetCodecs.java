package dev.filbert.formats;

import io.airlift.compress.Decompressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import io.airlift.compress.snappy.SnappyCompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.format.CompressionCodec;

/** The compression of Parquet pages, in pure Java. */
final class ParquetCodecs {
  static final CompressionCodec WRITTEN = CompressionCodec.SNAPPY;

  private ParquetCodecs() {}

  static byte[] compress(byte[] page) {
    var snappy = new SnappyCompressor();
    byte[] out = new byte[snappy.maxCompressedLength(page.length)];
    return Arrays.copyOf(out, snappy.compress(page, 0, page.length, out, 0, out.length));
  }

  /** Expands what follows {@code offset} into exactly {@code size} bytes. */
  static BytesInput decompress(CompressionCodec codec, byte[] body, int offset, int size)
      throws IOException {
    var stream = new ByteArrayInputStream(body, offset, body.length - offset);
    byte[] page =
        switch (codec) {
          case UNCOMPRESSED -> offset == 0 ? body : stream.readAllBytes();
          case SNAPPY -> expand(new SnappyDecompressor(), body, offset, size);
          case ZSTD -> expand(new ZstdDecompressor(), body, offset, size);
          case LZ4_RAW -> expand(new Lz4Decompressor(), body, offset, size);
          case LZ4 -> expand(new Lz4HadoopStreams().createInputStream(stream), size);
          case GZIP -> expand(new GZIPInputStream(stream), size);
          default ->
              throw new BadValue(
                  "it is compressed with "
                      + codec
                      + ". Write it with Snappy, gzip, Zstandard or LZ4.");
        };
    if (page.length != size) {
      throw new IOException("a page is not as long as its header says");
    }
    return BytesInput.from(page);
  }

  private static byte[] expand(Decompressor codec, byte[] body, int offset, int size) {
    byte[] page = new byte[size];
    int length = codec.decompress(body, offset, body.length - offset, page, 0, size);
    return length == size ? page : Arrays.copyOf(page, length);
  }

  private static byte[] expand(InputStream in, int size) throws IOException {
    try (in) {
      // Asking for more than there is makes the stream check its own checksum.
      return in.readNBytes(size + 1);
    }
  }
}
