package dev.filbert.formats.parquet;

import static org.apache.parquet.format.ConvertedType.TIMESTAMP_MICROS;
import static org.apache.parquet.format.ConvertedType.TIMESTAMP_MILLIS;

import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.Numbers;
import dev.filbert.formats.row.Spelling;
import dev.filbert.formats.row.ValueType;
import dev.filbert.io.TextStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.UUID;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Turns one column's stored values into what they mean, and that into a component's type. */
final class ParquetValues {
  private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;
  private static final long MICROS_PER_DAY = 86_400_000_000L;

  enum Meaning {
    ITSELF,
    UNSIGNED,
    DECIMAL,
    DATE,
    TIME,
    INSTANT,
    LOCAL_DATE_TIME,
    INT96,
    UUID,
    HALF_FLOAT
  }

  final SchemaElement column;
  final ValueType target;
  final ParquetCalendar calendar;
  final Spelling spelling;
  final Meaning meaning;

  /** The digits after the point, of a decimal or of a count of seconds. */
  int scale;

  ParquetValues(
      SchemaElement column, ValueType target, ParquetCalendar calendar, Spelling spelling) {
    this.calendar = calendar;
    this.spelling = spelling;
    this.column = column;
    this.target = target;
    this.meaning = meaning();
  }

  boolean isShareableBinary() {
    return column.type == Type.BYTE_ARRAY && isShareable();
  }

  /** Rows must not share what they can change. */
  boolean isShareable() {
    return target.kind() != Kind.BYTES && !target.kind().isJson();
  }

  /** Converts a value as {@link ParquetDecoder} gives it. */
  @Nullable Object convert(long raw, byte[] bytes) {
    int start = ParquetDecoder.startOf(raw);
    return convert(
        switch (column.type) {
          case BOOLEAN -> (Object) (raw != 0);
          case INT32 -> (Object) (int) raw;
          case INT64 -> (Object) raw;
          case FLOAT -> (Object) Float.intBitsToFloat((int) raw);
          case DOUBLE -> (Object) Double.longBitsToDouble(raw);
          default -> Arrays.copyOfRange(bytes, start, start + (int) raw);
        });
  }

  /** Converts a Boolean, Integer, Long, Float, Double or byte[]. Null stands for missing. */
  @Nullable Object convert(Object stored) {
    Object value;
    try {
      value = interpret(stored);
    } catch (DateTimeException | ArithmeticException e) {
      throw new BadValue("a value is out of range: " + e.getMessage());
    }
    Kind kind = target.kind();
    if (value.getClass() == kind.javaClass) {
      return value;
    } else if (value instanceof byte[] bytes) {
      return spelling.parse(text(bytes), target);
    } else if (value instanceof Number number && kind.isNumber()) {
      return Numbers.convert(number, target);
    } else if (value instanceof Instant instant && kind == Kind.OFFSET_DATE_TIME) {
      return instant.atOffset(ZoneOffset.UTC);
    } else if (value instanceof Instant instant && kind == Kind.ZONED_DATE_TIME) {
      return instant.atZone(ZoneOffset.UTC);
    } else if (value instanceof LocalDateTime && kind.hasDate() && kind != Kind.DATE) {
      return spelling.parse(Spelling.format(value), target);
    } else if (kind == Kind.STRING) {
      return Spelling.format(value);
    }
    throw new BadValue(
        "the %s %s does not fit the type %s"
            .formatted(value.getClass().getSimpleName(), value, target.name()));
  }

  private static String text(byte[] bytes) {
    String text = new String(bytes, StandardCharsets.UTF_8);
    // Only a replacement character may stand for bad bytes.
    if (text.indexOf('\uFFFD') >= 0 && !TextStream.isUtf8(ByteBuffer.wrap(bytes))) {
      throw new BadValue("the bytes are not valid UTF-8. Read them into a byte[].");
    }
    return text;
  }

  /** A column's logical type wins; files of older writers have only a converted type. */
  private Meaning meaning() {
    LogicalType logical = column.isSetLogicalType() ? column.logicalType : new LogicalType();
    ConvertedType converted = column.converted_type;
    if (column.type == Type.INT96) {
      return Meaning.INT96;
    } else if (logical.isSetDECIMAL() || converted == ConvertedType.DECIMAL) {
      scale = logical.isSetDECIMAL() ? logical.getDECIMAL().scale : column.scale;
      if (scale < 0 || scale > 1000) {
        throw new BadValue("a decimal column claims a scale of " + scale);
      }
      return Meaning.DECIMAL;
    } else if (logical.isSetTIMESTAMP()) {
      scale = scale(logical.getTIMESTAMP().unit);
      return logical.getTIMESTAMP().isAdjustedToUTC ? Meaning.INSTANT : Meaning.LOCAL_DATE_TIME;
    } else if (converted == TIMESTAMP_MILLIS || converted == TIMESTAMP_MICROS) {
      scale = converted == TIMESTAMP_MILLIS ? 3 : 6;
      return Meaning.INSTANT;
    } else if (logical.isSetTIME()) {
      scale = scale(logical.getTIME().unit);
      return Meaning.TIME;
    } else if (converted == ConvertedType.TIME_MILLIS || converted == ConvertedType.TIME_MICROS) {
      scale = converted == ConvertedType.TIME_MILLIS ? 3 : 6;
      return Meaning.TIME;
    } else if (logical.isSetDATE() || converted == ConvertedType.DATE) {
      return Meaning.DATE;
    } else if (logical.isSetUUID()) {
      return Meaning.UUID;
    } else if (logical.isSetINTEGER()
        ? !logical.getINTEGER().isSigned
        : converted == ConvertedType.UINT_32 || converted == ConvertedType.UINT_64) {
      return Meaning.UNSIGNED;
    } else if (logical.isSetFLOAT16() && target.kind() != Kind.BYTES) {
      return Meaning.HALF_FLOAT;
    } else if (converted == ConvertedType.INTERVAL && target.kind() != Kind.BYTES) {
      throw new BadValue("intervals can be read only into a byte[]").in(column.name);
    }
    return Meaning.ITSELF;
  }

  private Object interpret(Object stored) {
    return switch (meaning) {
      case ITSELF -> stored;
      case UNSIGNED -> unsigned(stored);
      case DECIMAL ->
          stored instanceof byte[] bytes
              ? new BigDecimal(new BigInteger(bytes), scale)
              : BigDecimal.valueOf(whole(stored), scale);
      case DATE -> calendar.date(whole(stored));
      case TIME -> LocalTime.ofNanoOfDay(Duration.of(whole(stored), unit()).toNanos());
      case INSTANT -> calendar.timestamp(Instant.EPOCH.plus(whole(stored), unit()));
      case LOCAL_DATE_TIME ->
          LocalDateTime.ofInstant(Instant.EPOCH.plus(whole(stored), unit()), ZoneOffset.UTC);
      case INT96 -> int96((byte[]) stored);
      case UUID ->
          new UUID(
              ByteBuffer.wrap((byte[]) stored).getLong(0),
              ByteBuffer.wrap((byte[]) stored).getLong(8));
      case HALF_FLOAT -> halfFloat((byte[]) stored);
    };
  }

  private static long whole(Object stored) {
    return ((Number) stored).longValue();
  }

  private static Object unsigned(Object stored) {
    if (stored instanceof Integer bits) {
      return Integer.toUnsignedLong(bits);
    }
    return whole(stored) >= 0 ? stored : new BigDecimal(Long.toUnsignedString(whole(stored)));
  }

  private static int scale(TimeUnit unit) {
    return unit.isSetMILLIS() ? 3 : unit.isSetMICROS() ? 6 : 9;
  }

  private ChronoUnit unit() {
    return scale == 3 ? ChronoUnit.MILLIS : scale == 6 ? ChronoUnit.MICROS : ChronoUnit.NANOS;
  }

  /** The least stored number from which on the writer's calendar is today's. */
  long firstModern() {
    if (calendar.legacy() && meaning == Meaning.DATE) {
      return ParquetCalendar.FIRST_GREGORIAN_DAY;
    }
    return calendar.legacy() && meaning == Meaning.INSTANT
        ? ParquetCalendar.SECOND_OF_1900 * (long) Math.pow(10, scale)
        : Long.MIN_VALUE;
  }

  /** Impala meant these as local times and Spark as instants, and the file does not say which. */
  private Object int96(byte[] stored) {
    ByteBuffer bytes = ByteBuffer.wrap(stored).order(ByteOrder.LITTLE_ENDIAN);
    int julianDay = bytes.getInt(8);
    long day = julianDay - JULIAN_DAY_OF_EPOCH;
    // Spark's count of microseconds overflows in the farthest years. The same overflow undoes that.
    Instant time =
        julianDay < 0
            ? Instant.EPOCH
                .plus(day * MICROS_PER_DAY + bytes.getLong(0) / 1000, ChronoUnit.MICROS)
                .plusNanos(bytes.getLong(0) % 1000)
            : Instant.EPOCH.plus(day, ChronoUnit.DAYS).plusNanos(bytes.getLong(0));
    time = calendar.int96(time);
    return target.kind() == Kind.DATE_TIME || target.kind() == Kind.STRING
        ? LocalDateTime.ofInstant(time, ZoneOffset.UTC)
        : time;
  }

  /** A sign, five bits of exponent and ten of fraction. Java 17 has no method for this. */
  private static float halfFloat(byte[] stored) {
    int exponent = stored[1] >> 2 & 0x1F;
    int fraction = (stored[1] & 3) << 8 | (stored[0] & 0xFF);
    float size =
        switch (exponent) {
          case 0 -> Math.scalb((float) fraction, -24);
          case 0x1F -> fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN;
          default -> Math.scalb((float) (fraction + 1024), exponent - 25);
        };
    return stored[1] < 0 ? -size : size;
  }
}
