package dev.filbert.formats.parquet;

import static dev.filbert.formats.parquet.ParquetBits.INTS;

import dev.filbert.formats.parquet.ParquetPages.Span;
import dev.filbert.formats.row.BadValue;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/**
 * The values of one page, each as a long: an index into the dictionary, an integer, the bits of a
 * floating-point number, or the start and length of a run of {@link #bytes}.
 */
final class ParquetDecoder {
  private static final long[] NONE = {};

  private final ParquetPages pages;
  private final Type type;
  private final int width;
  private final Encoding encoding;
  private final int end;
  private byte[] page;
  private int at;
  private @Nullable ParquetBits runs;
  private long[] deltas = NONE;
  private long[] prefixes = NONE;
  private int index;
  private long previous;

  byte[] bytes;

  ParquetDecoder(
      ParquetPages pages, SchemaElement column, Encoding encoding, Span values, int most) {
    this.pages = pages;
    this.type = column.type;
    this.encoding = encoding;
    width = width(column);
    pages.requireWhole(width >= 0);
    bytes = page = values.bytes();
    at = values.start();
    end = values.end();
    if (at < end) {
      start(most);
    }
  }

  private void start(int most) {
    switch (encoding) {
      case PLAIN -> runs = type == Type.BOOLEAN ? bits(at, 1).bare() : null;
      case PLAIN_DICTIONARY, RLE_DICTIONARY -> runs = bits(at + 1, page[at]);
      case RLE -> {
        pages.requireWhole(type == Type.BOOLEAN);
        runs = bits(at + 4, 1);
      }
      case DELTA_BINARY_PACKED -> {
        pages.requireWhole(type == Type.INT32 || type == Type.INT64);
        deltas = deltas(most, type == Type.INT32);
      }
      case DELTA_LENGTH_BYTE_ARRAY, DELTA_BYTE_ARRAY -> {
        pages.requireWhole(isBinary(type));
        prefixes = encoding == Encoding.DELTA_BYTE_ARRAY ? deltas(most, true) : NONE;
        deltas = deltas(most, true);
      }
      case BYTE_STREAM_SPLIT -> {
        pages.requireWhole(width > 0 && (end - at) % width == 0);
        int count = (end - at) / width;
        bytes = new byte[end + ParquetPages.SLACK];
        for (int stream = 0; stream < width; stream++) {
          for (int i = 0; i < count; i++) {
            bytes[at + i * width + stream] = page[at + stream * count + i];
          }
        }
        page = bytes;
      }
      default -> throw unknown(encoding);
    }
  }

  static BadValue unknown(Encoding encoding) {
    return new BadValue("it uses the encoding " + encoding + ". Write it with another.");
  }

  /** The bytes of a plain value, or 0 if they have no fixed number. */
  static int width(SchemaElement column) {
    return switch (column.type) {
      case INT32, FLOAT -> 4;
      case INT64, DOUBLE -> 8;
      case INT96 -> 12;
      case FIXED_LEN_BYTE_ARRAY -> column.type_length;
      default -> 0;
    };
  }

  static boolean isBinary(Type type) {
    return type == Type.BYTE_ARRAY || type == Type.FIXED_LEN_BYTE_ARRAY || type == Type.INT96;
  }

  static long run(int start, int length) {
    return (long) start << 32 | length;
  }

  static int startOf(long run) {
    return (int) (run >>> 32);
  }

  private ParquetBits bits(int start, int bitWidth) {
    return new ParquetBits(pages, page, start, end, bitWidth);
  }

  private long[] deltas(int most, boolean areInts) {
    ParquetBits packed = bits(at, 0);
    long[] values = packed.deltas(most);
    at = packed.at;
    for (int i = 0; areInts && i < values.length; i++) {
      values[i] = (int) values[i];
    }
    return values;
  }

  boolean isIndexes() {
    return encoding == Encoding.RLE_DICTIONARY || encoding == Encoding.PLAIN_DICTIONARY;
  }

  /** How many of the next values to read at once. Shared prefixes can far outgrow their page. */
  int affordable(int most) {
    long total = 0;
    for (int i = 0; i < most && index + i < Math.min(prefixes.length, deltas.length); i++) {
      total += prefixes[index + i] + deltas[index + i];
      if (total > ParquetColumn.BATCH_BYTES) {
        return i + 1;
      }
    }
    return most;
  }

  void read(long[] out, int count) {
    if (count == 0) {
      return;
    } else if (runs != null) {
      runs.read(out, count);
    } else if (encoding == Encoding.PLAIN || encoding == Encoding.BYTE_STREAM_SPLIT) {
      plain(out, count);
    } else {
      pages.requireWhole(count <= deltas.length - index);
      if (encoding == Encoding.DELTA_BINARY_PACKED) {
        System.arraycopy(deltas, index, out, 0, count);
      } else {
        suffixes(out, count);
      }
      index += count;
    }
  }

  private void plain(long[] out, int count) {
    pages.requireWhole(type != Type.BOOLEAN && (long) count * width <= end - at);
    switch (type) {
      case INT32, FLOAT -> ints(page, at, out, count);
      case INT64, DOUBLE -> longs(page, at, out, count);
      case BYTE_ARRAY -> prefixedByLength(out, count);
      default -> {
        for (int i = 0; i < count; i++) {
          out[i] = run(at + i * width, width);
        }
      }
    }
    at += count * width;
  }

  private static void ints(byte[] page, int at, long[] out, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = (int) INTS.get(page, at + 4 * i);
    }
  }

  private static void longs(byte[] page, int at, long[] out, int count) {
    ByteBuffer.wrap(page, at, 8 * count)
        .order(ByteOrder.LITTLE_ENDIAN)
        .asLongBuffer()
        .get(out, 0, count);
  }

  private void prefixedByLength(long[] out, int count) {
    int next = at;
    for (int i = 0; i < count; i++) {
      int length = (int) INTS.get(page, next);
      next += 4;
      pages.requireWhole(length >= 0 && length <= end - next);
      out[i] = run(next, length);
      next += length;
    }
    at = next;
  }

  private void suffixes(long[] out, int count) {
    for (int i = 0; i < count; i++) {
      int length = (int) deltas[index + i];
      pages.requireWhole(length >= 0 && length <= end - at);
      out[i] = run(at, length);
      at += length;
    }
    if (encoding == Encoding.DELTA_BYTE_ARRAY) {
      addPrefixes(out, count);
    }
  }

  private void addPrefixes(long[] out, int count) {
    pages.requireWhole(prefixes.length == deltas.length);
    long total = 0;
    for (int i = 0, last = (int) previous; i < count; i++) {
      int prefix = (int) prefixes[index + i];
      pages.requireWhole(prefix >= 0 && prefix <= last);
      last = prefix + (int) out[i];
      total += last;
    }
    byte[] joined = new byte[ParquetFile.withinLimit(total) + ParquetPages.SLACK];
    for (int i = 0, filled = 0; i < count; i++) {
      int prefix = (int) prefixes[index + i];
      System.arraycopy(i == 0 ? bytes : joined, startOf(previous), joined, filled, prefix);
      System.arraycopy(page, startOf(out[i]), joined, filled + prefix, (int) out[i]);
      previous = out[i] = run(filled, prefix + (int) out[i]);
      filled += (int) previous;
    }
    bytes = joined;
  }
}
