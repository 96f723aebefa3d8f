package dev.filbert.formats.parquet;

import static dev.filbert.formats.parquet.ParquetDecoder.startOf;

import dev.filbert.formats.parquet.ParquetValues.Meaning;
import dev.filbert.formats.row.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/**
 * The common conversions of {@link ParquetValues} without its boxes, for the stored values on which
 * they cannot fail. So they may also wait until a value is wanted.
 */
final class ParquetShortcut {
  enum Way {
    NONE,
    SAME_BITS,
    WIDEN_FLOAT,
    DIVIDE,
    DECIMAL,
    DATE,
    INSTANT,
    LOCAL_DATE_TIME,
    TEXT
  }

  private static final long EXACT_IN_DOUBLE = (1L << 52) - 1;
  private static final long HIGH_BITS = 0x8080_8080_8080_8080L;
  private static final int SHARED_DAYS = 4096;

  final Way way;
  private final boolean isBinary;
  private final int scale;
  private final double divisor;
  private long least = Long.MIN_VALUE;
  private long greatest = Long.MAX_VALUE;
  private final @Nullable LocalDate[] dates;
  private final long[] days;

  ParquetShortcut(ParquetValues values) {
    isBinary = ParquetDecoder.isBinary(values.column.type);
    scale = values.scale;
    divisor = Math.pow(10, scale);
    way = choose(values);
    least = Math.max(least, values.meaning == Meaning.UNSIGNED ? 0 : values.firstModern());
    dates = new LocalDate[way == Way.DATE || way == Way.LOCAL_DATE_TIME ? SHARED_DAYS : 0];
    days = new long[dates.length];
  }

  private Way choose(ParquetValues values) {
    Type type = values.column.type;
    Kind kind = values.target.kind();
    Meaning meaning = values.meaning;
    boolean isWhole = type == Type.INT32 || type == Type.INT64;
    boolean isInteger = isWhole && (meaning == Meaning.ITSELF || meaning == Meaning.UNSIGNED);
    if (isInteger || (meaning == Meaning.DECIMAL && (isWhole || isBinary))) {
      return switch (kind) {
        case BYTE -> integer(isInteger, Byte.MAX_VALUE);
        case SHORT -> integer(isInteger, Short.MAX_VALUE);
        case INT -> integer(isInteger, type == Type.INT32 ? Long.MAX_VALUE : Integer.MAX_VALUE);
        case LONG -> integer(isInteger, Long.MAX_VALUE);
        case DOUBLE -> {
          greatest = EXACT_IN_DOUBLE;
          least = -greatest;
          // Up to there a power of ten is exact too, so that the quotient is rounded once.
          yield scale <= 22 ? Way.DIVIDE : Way.NONE;
        }
        case DECIMAL -> Way.DECIMAL;
        default -> Way.NONE;
      };
    }
    return switch (meaning) {
      case DATE -> type == Type.INT32 && kind == Kind.DATE ? Way.DATE : Way.NONE;
      case INSTANT -> isWhole && kind == Kind.INSTANT ? Way.INSTANT : Way.NONE;
      case LOCAL_DATE_TIME -> isWhole && kind == Kind.DATE_TIME ? Way.LOCAL_DATE_TIME : Way.NONE;
      case ITSELF -> {
        if (isBinary) {
          yield kind == Kind.STRING && values.spelling.markers().isEmpty() ? Way.TEXT : Way.NONE;
        } else if (type == Type.FLOAT && kind == Kind.DOUBLE) {
          yield Way.WIDEN_FLOAT;
        }
        yield type.name().equals(kind.name()) ? Way.SAME_BITS : Way.NONE;
      }
      default -> Way.NONE;
    };
  }

  private Way integer(boolean isInteger, long most) {
    greatest = most;
    least = -most - 1;
    return isInteger ? Way.SAME_BITS : Way.NONE;
  }

  boolean coversAll() {
    return way != Way.NONE && !isBinary && least == Long.MIN_VALUE && greatest == Long.MAX_VALUE;
  }

  boolean covers(long raw, byte[] bytes) {
    if (!isBinary) {
      return way != Way.NONE && raw >= least && raw <= greatest;
    } else if (way == Way.TEXT) {
      return isAscii(bytes, startOf(raw), (int) raw);
    } else if (way == Way.DIVIDE) {
      long digits = digits(raw, bytes);
      return digits >= least && digits <= greatest;
    }
    return way == Way.DECIMAL && (int) raw > 0;
  }

  long bits(long raw, byte[] bytes) {
    if (way == Way.DIVIDE) {
      return Double.doubleToRawLongBits((double) (isBinary ? digits(raw, bytes) : raw) / divisor);
    }
    return way == Way.SAME_BITS ? raw : Double.doubleToRawLongBits(Float.intBitsToFloat((int) raw));
  }

  Object object(long raw, byte[] bytes) {
    if (way == Way.TEXT) {
      return new String(bytes, startOf(raw), (int) raw, StandardCharsets.UTF_8);
    } else if (way == Way.DECIMAL) {
      long digits = isBinary ? digits(raw, bytes) : raw;
      return isBinary && digits == Long.MIN_VALUE
          ? new BigDecimal(new BigInteger(bytes, startOf(raw), (int) raw), scale)
          : BigDecimal.valueOf(digits, scale);
    } else if (way == Way.DATE) {
      return date(raw);
    }
    Instant time =
        scale == 6
            ? Instant.ofEpochSecond(raw / 1_000_000, raw % 1_000_000 * 1000)
            : scale == 3 ? Instant.ofEpochMilli(raw) : Instant.ofEpochSecond(0, raw);
    if (way == Way.INSTANT) {
      return time;
    }
    long day = Math.floorDiv(time.getEpochSecond(), 86_400);
    long second = time.getEpochSecond() - day * 86_400;
    return date(day).atTime(LocalTime.ofNanoOfDay(second * 1_000_000_000 + time.getNano()));
  }

  private LocalDate date(long day) {
    int slot = (int) day & (SHARED_DAYS - 1);
    LocalDate date = dates[slot];
    if (date == null || days[slot] != day) {
      date = LocalDate.ofEpochDay(day);
      dates[slot] = date;
      days[slot] = day;
    }
    return date;
  }

  /** A big-endian integer, or the least long if it is empty or may not fit. */
  private static long digits(long run, byte[] bytes) {
    int start = startOf(run);
    int length = (int) run;
    int last = Math.max(start, start + length - 8);
    long word = Long.reverseBytes((long) ParquetBits.LONGS.get(bytes, last));
    for (int at = start; at < last; at++) {
      if (bytes[at] != word >> 63) {
        return Long.MIN_VALUE;
      }
    }
    return length == 0 ? Long.MIN_VALUE : word >> (8 * Math.max(0, 8 - length));
  }

  private static boolean isAscii(byte[] bytes, int start, int length) {
    int last = start + (length & -8);
    long seen = (long) ParquetBits.LONGS.get(bytes, last) & ((1L << (8 * (length & 7))) - 1);
    for (int at = start; at < last; at += 8) {
      seen |= (long) ParquetBits.LONGS.get(bytes, at);
    }
    return (seen & HIGH_BITS) == 0;
  }
}
