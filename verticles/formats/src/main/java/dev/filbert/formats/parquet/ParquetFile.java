package dev.filbert.formats.parquet;

import dev.filbert.formats.row.BadValue;
import dev.filbert.io.InputFile;
import dev.filbert.io.fs.Ranges;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;

/** A Parquet file: its footer, and where its column chunks lie. */
final class ParquetFile {
  static final String MAGIC = "PAR1";
  private static final String ENCRYPTED = "it is encrypted. Read a decrypted copy.";

  /** Writers aim for pages of 1 MiB; a huge one takes several times its size to read. */
  private static final long MAX_PAGE_BYTES =
      Math.min(Math.max(256 << 20, Runtime.getRuntime().maxMemory() / 8), 2040 << 20);

  final FileMetaData footer;
  final Ranges ranges;
  private final InputFile file;
  private long bytesRead;

  ParquetFile(InputFile file) {
    this.file = file;
    ranges = file.ranges();
    long size = file.size();
    byte[] tail = size < 12 ? new byte[8] : read(size - 8, 8);
    String magic = new String(tail, 4, 4, StandardCharsets.US_ASCII);
    if (!magic.equals(MAGIC)) {
      throw new BadValue(
          magic.equals("PARE") ? ENCRYPTED : "it is not a Parquet file, or is cut short");
    }
    int length = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt();
    var stored = new ByteArrayInputStream(read(size - 8 - length, length));
    try {
      this.footer = Util.readFileMetaData(stored);
    } catch (IOException e) {
      throw unparsable("its footer");
    }
  }

  /** Thrift takes an unknown encoding or codec for a missing one, and says so in pages of text. */
  static BadValue unparsable(String part) {
    return new BadValue(part + " is damaged, or of a version of Parquet that is not known here");
  }

  /** Where a column chunk starts. Some writers give 0 for a dictionary that is not there. */
  static long start(ColumnMetaData chunk) {
    boolean dictionary =
        chunk.dictionary_page_offset > 0 && chunk.dictionary_page_offset < chunk.data_page_offset;
    return dictionary ? chunk.dictionary_page_offset : chunk.data_page_offset;
  }

  /** A row group's chunks by their paths. */
  static Map<List<String>, ColumnChunk> chunks(RowGroup group) {
    Map<List<String>, ColumnChunk> byPath = new HashMap<>();
    for (ColumnChunk chunk : group.columns) {
      if (chunk.isSetMeta_data()) {
        byPath.put(chunk.meta_data.path_in_schema, chunk);
      }
    }
    return byPath;
  }

  ColumnMetaData readable(Map<List<String>, ColumnChunk> chunks, List<String> path) {
    String name = String.join(".", path);
    ColumnChunk chunk = chunks.get(path);
    if (chunk == null ? footer.isSetEncryption_algorithm() : chunk.isSetCrypto_metadata()) {
      throw new BadValue(ENCRYPTED).in(name);
    } else if (chunk == null) {
      throw new IllegalStateException("a row group lacks the column " + BadValue.show(name));
    }
    return chunk.meta_data;
  }

  long size() {
    return file.size();
  }

  long bytesRead() {
    return bytesRead;
  }

  private byte[] read(long position, int length) {
    requireWithin(position, length);
    byte[] bytes = new byte[withinLimit(length)];
    read(position, bytes, 0, length);
    return bytes;
  }

  void read(long position, byte[] target, int offset, int length) {
    requireWithin(position, length);
    try {
      ranges.read(position, target, offset, length);
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
    bytesRead += length;
  }

  private void requireWithin(long position, int length) {
    if (position < 0 || length < 0 || position + length > file.size()) {
      throw new IllegalStateException(
          "a footer or page claims " + length + " bytes at " + position);
    }
  }

  static int withinLimit(long bytes) {
    if (bytes > MAX_PAGE_BYTES) {
      throw new BadValue(
          ("a page or the footer has %s bytes, and the limit is 256 MiB or an eighth of the"
                  + " heap. Give the executors more memory.")
              .formatted(bytes));
    }
    return (int) bytes;
  }
}
