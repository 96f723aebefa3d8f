package dev.filbert.formats.parquet;

import dev.filbert.formats.row.BadValue;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** One column's pages, checked and expanded one at a time into arrays that the next one reuses. */
final class ParquetPages {
  /** Decoders load whole words, so this many bytes that mean nothing follow a page. */
  static final int SLACK = 16;

  /** Each column reads this much of its chunk ahead, and holds no open file. */
  private static final int RANGE_BYTES = 256 << 10;

  record Span(byte[] bytes, int start, int end) {}

  private final ParquetFile file;
  private final String name;
  private final Stored stored = new Stored();
  private CompressionCodec codec = CompressionCodec.UNCOMPRESSED;
  private byte[] expanded = new byte[SLACK];
  private @Nullable PageHeader next;
  private long valuesLeft;

  /** The levels of the last page of version 2, which come first and are never compressed. */
  Span levels = new Span(expanded, 0, 0);

  ParquetPages(ParquetFile file, String name) {
    this.file = file;
    this.name = BadValue.show(name);
  }

  void open(ColumnMetaData chunk) {
    codec = chunk.codec;
    valuesLeft = chunk.num_values;
    next = null;
    stored.at = stored.limit = 0;
    stored.position = ParquetFile.start(chunk);
    stored.end = stored.position + chunk.total_compressed_size;
  }

  /** The header of the page whose body is yet to be read. */
  PageHeader header() {
    try {
      next = next == null ? Util.readPageHeader(stored) : next;
      return next;
    } catch (IOException e) {
      throw ParquetFile.unparsable("a page header of " + name);
    }
  }

  /** The number of entries in the dictionary that comes next, or -1 if none does. */
  int dictionarySize() {
    PageHeader header = header();
    if (header.type != PageType.DICTIONARY_PAGE) {
      return -1;
    }
    int size = header.dictionary_page_header.num_values;
    require(size >= 0 && size <= header.uncompressed_page_size, "claims " + size + " values");
    return size;
  }

  boolean hasValues() {
    return valuesLeft > 0;
  }

  /** Moves to the header of the next data page, and gives its number of values. */
  int nextData() {
    while (header().type != PageType.DATA_PAGE && header().type != PageType.DATA_PAGE_V2) {
      body();
    }
    int values =
        header().type == PageType.DATA_PAGE
            ? header().data_page_header.num_values
            : header().data_page_header_v2.num_values;
    valuesLeft -= values;
    requireRows(values >= 0 && valuesLeft >= 0);
    return values;
  }

  /** Reads the page, and gives all of it but its {@link #levels}. */
  Span content() {
    PageHeader header = header();
    Span body = body();
    int start = body.start;
    int size = header.uncompressed_page_size;
    if (header.type == PageType.DATA_PAGE_V2) {
      DataPageHeaderV2 page = header.data_page_header_v2;
      int repetition = page.repetition_levels_byte_length;
      int length = repetition + page.definition_levels_byte_length;
      requireWhole(repetition >= 0 && length >= repetition && length <= body.end - start);
      levels = new Span(body.bytes, start, start + length);
      start += length;
      size -= length;
      if (!page.is_compressed || start == body.end) {
        return new Span(body.bytes, start, body.end);
      }
    }
    require(size >= 0, "claims " + size + " bytes");
    try {
      if (codec == CompressionCodec.UNCOMPRESSED || start == body.end) {
        ParquetCodecs.requireLength(body.end - start, size);
        return new Span(body.bytes, start, body.end);
      }
      expanded = withRoom(expanded, size);
      ParquetCodecs.decompress(codec, new Span(body.bytes, start, body.end), expanded, size);
      return new Span(expanded, 0, size);
    } catch (IOException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  private Span body() {
    PageHeader header = header();
    next = null;
    int size = header.compressed_page_size;
    require(size >= 0 && size <= file.size(), "claims " + size + " bytes");
    require(stored.holds(size), "goes past the file's end");
    int start = stored.at;
    stored.at += size;
    require(
        !header.isSetCrc() || header.crc == checksum(stored.bytes, start, size),
        "fails its checksum");
    return new Span(stored.bytes, start, stored.at);
  }

  /** This array, or a new one. Pages are of like sizes, so a little extra spares most regrowth. */
  static byte[] withRoom(byte[] bytes, long size) {
    return bytes.length - SLACK >= size
        ? bytes
        : new byte[ParquetFile.withinLimit(size) + (int) Math.min(size / 8, 1 << 20) + SLACK];
  }

  static int checksum(byte[] bytes, int start, int length) {
    var crc = new CRC32();
    crc.update(bytes, start, length);
    return (int) crc.getValue();
  }

  void require(boolean sound, String otherwise) {
    if (!sound) {
      throw new IllegalStateException("a page of " + name + " " + otherwise);
    }
  }

  void requireWhole(boolean sound) {
    require(sound, "does not hold the values that it claims");
  }

  void requireRows(boolean sound) {
    if (!sound) {
      throw new IllegalStateException("the values of " + name + " do not make up its rows");
    }
  }

  /** The bytes from a chunk's start on. Some writers understate where it ends. */
  private final class Stored extends InputStream {
    byte[] bytes = new byte[SLACK];
    int at;
    int limit;
    long position;
    long end;

    /** Reads until so many bytes lie ahead, unless the file ends first. */
    boolean holds(int count) {
      int kept = limit - at;
      if (kept >= count) {
        return true;
      } else if (count - kept > file.size() - position) {
        return false;
      }
      long left = (position < end ? Math.min(end, file.size()) : file.size()) - position;
      int length = (int) Math.max(count - kept, Math.min(left, RANGE_BYTES));
      byte[] room = withRoom(bytes, (long) kept + length);
      System.arraycopy(bytes, at, room, 0, kept);
      bytes = room;
      file.read(position, bytes, kept, length);
      position += length;
      at = 0;
      limit = kept + length;
      return true;
    }

    @Override
    public int read() {
      return holds(1) ? bytes[at++] & 0xFF : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) {
      if (!holds(1)) {
        return -1;
      }
      int count = Math.min(length, limit - at);
      System.arraycopy(bytes, at, target, offset, count);
      at += count;
      return count;
    }
  }
}
