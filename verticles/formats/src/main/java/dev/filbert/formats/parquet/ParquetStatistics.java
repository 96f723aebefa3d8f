package dev.filbert.formats.parquet;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** The least and the greatest value of a column chunk that is being written. */
final class ParquetStatistics {
  private static final int MAX_BOUND_BYTES = 256;

  private final SchemaElement column;
  private final boolean isFloating;
  private final boolean isDecimal;

  /** Longs that sort as the values do. For bytes, they stand for the first eight. */
  private long least = Long.MAX_VALUE;

  private long greatest = Long.MIN_VALUE;
  private byte @Nullable [] leastBytes;
  private byte @Nullable [] greatestBytes;

  ParquetStatistics(SchemaElement column) {
    this.column = column;
    isFloating = column.type == Type.FLOAT || column.type == Type.DOUBLE;
    isDecimal = column.converted_type == ConvertedType.DECIMAL;
  }

  void add(long number) {
    long key = isFloating ? flipped(number) : number;
    least = Math.min(least, key);
    greatest = Math.max(greatest, key);
  }

  /** Turns the bits of a fraction into a long of the same order, and back. */
  private long flipped(long bits) {
    return bits ^ (bits >> 63 & (column.type == Type.FLOAT ? Integer.MAX_VALUE : Long.MAX_VALUE));
  }

  /** Keeps the array, so nothing may change it. */
  void add(byte[] value) {
    byte[] head = value.length >= 8 ? value : Arrays.copyOf(value, 8);
    long key = Long.reverseBytes((long) ParquetBits.LONGS.get(head, 0));
    key ^= isDecimal ? 0 : Long.MIN_VALUE;
    if (leastBytes == null
        || key < least
        || (key == least && Arrays.compareUnsigned(value, leastBytes) < 0)) {
      least = key;
      leastBytes = value;
    }
    if (greatestBytes == null
        || key > greatest
        || (key == greatest && Arrays.compareUnsigned(value, greatestBytes) > 0)) {
      greatest = key;
      greatestBytes = value;
    }
  }

  Statistics finish(long nulls) {
    var stated = new Statistics().setNull_count(nulls);
    if (leastBytes != null && greatestBytes != null) {
      byte[] max = greatestBytes.length > MAX_BOUND_BYTES ? above(greatestBytes) : greatestBytes;
      stated.setMin_value(shortened(leastBytes)).setMax_value(max);
      stated.setIs_min_value_exact(leastBytes.length <= MAX_BOUND_BYTES);
      return stated.setIs_max_value_exact(greatestBytes.length <= MAX_BOUND_BYTES);
    } else if (least > greatest) {
      return stated;
    }
    long min = least;
    long max = greatest;
    if (isFloating) {
      // Readers differ on where NaN sorts, and a zero must stand for both.
      min = flipped(least == 0 ? -1 : least);
      max = flipped(greatest == -1 ? 0 : greatest);
      if (isNan(min) || isNan(max)) {
        return stated;
      }
    }
    return stated.setMin_value(plain(min)).setMax_value(plain(max));
  }

  private boolean isNan(long bits) {
    return Double.isNaN(
        column.type == Type.FLOAT
            ? Float.intBitsToFloat((int) bits)
            : Double.longBitsToDouble(bits));
  }

  private byte[] plain(long number) {
    byte[] bytes = new byte[8];
    ParquetBits.LONGS.set(bytes, 0, number);
    return Arrays.copyOf(bytes, Math.max(1, ParquetDecoder.width(column)));
  }

  private byte[] shortened(byte[] value) {
    int length = Math.min(value.length, MAX_BOUND_BYTES);
    while (isText() && length < value.length && (value[length] & 0xC0) == 0x80) {
      length--;
    }
    return Arrays.copyOf(value, length);
  }

  /** A short value that is greater than a long one, or that one itself if there is none. */
  private byte[] above(byte[] value) {
    var charset = isText() ? StandardCharsets.UTF_8 : StandardCharsets.ISO_8859_1;
    int[] points = new String(shortened(value), charset).codePoints().toArray();
    for (int last = points.length - 1; last >= 0; last--) {
      if (points[last] < (isText() ? Character.MAX_CODE_POINT : 0xFF)) {
        points[last] = points[last] == 0xD7FF ? 0xE000 : points[last] + 1;
        return new String(points, 0, last + 1).getBytes(charset);
      }
    }
    return value;
  }

  private boolean isText() {
    return column.converted_type == ConvertedType.UTF8;
  }
}
