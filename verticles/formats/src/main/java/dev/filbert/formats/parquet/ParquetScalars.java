package dev.filbert.formats.parquet;

import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.Spelling;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.MilliSeconds;
import org.apache.parquet.format.NanoSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.UUIDType;

/** The Parquet type that each kind of single value is written as. Nothing is ever rounded. */
final class ParquetScalars {
  private static final int PRECISION = 38;
  private static final int FIXED_BYTES = 16;

  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> 10 * power).limit(19).toArray();

  /** What adds a value, with its repetition level, to a column. */
  interface Writer {
    ObjIntConsumer<Object> to(ParquetChunk chunk);
  }

  private ParquetScalars() {}

  /** Gives the column its type. */
  static Writer declare(SchemaElement column, Kind kind, int scale) {
    return switch (kind) {
      case BOOLEAN -> number(column, Type.BOOLEAN, ParquetColumn::bitsOf);
      case BYTE -> integer(column, 8, ConvertedType.INT_8);
      case SHORT -> integer(column, 16, ConvertedType.INT_16);
      case INT -> integer(column, 32, ConvertedType.INT_32);
      case LONG -> number(column, Type.INT64, ParquetColumn::bitsOf);
      case FLOAT -> number(column, Type.FLOAT, ParquetColumn::bitsOf);
      case DOUBLE -> number(column, Type.DOUBLE, ParquetColumn::bitsOf);
      case BIG_INTEGER -> decimal(column, PRECISION, 0);
      case DECIMAL -> decimal(column, PRECISION, scale < 0 ? 18 : scale);
      case DATE -> date(column);
      case TIME, DATE_TIME, INSTANT -> time(column, kind, scale < 0 ? 6 : scale);
      case UUID -> uuid(column);
      case BYTES -> bytes(column);
      default -> text(column);
    };
  }

  /** Gives the column a table's type, into which each value is first converted. */
  static Writer declare(SchemaElement column, TableColumn declared) {
    Writer writer =
        declared.kind() == Kind.DECIMAL
            ? decimal(column, declared.precision(), declared.scale())
            : declare(column, declared.kind(), -1);
    return chunk -> {
      ObjIntConsumer<Object> adding = writer.to(chunk);
      return (value, repetition) -> adding.accept(TableFit.value(value, declared), repetition);
    };
  }

  private static Writer number(SchemaElement column, Type type, ToLongFunction<Object> bits) {
    column.setType(type);
    return chunk -> (value, repetition) -> chunk.add(bits.applyAsLong(value), repetition);
  }

  private static Writer fixed(SchemaElement column, Function<Object, byte[]> bytes) {
    column.setType(Type.FIXED_LEN_BYTE_ARRAY).setType_length(FIXED_BYTES);
    return chunk -> (value, repetition) -> chunk.add(value, bytes, repetition);
  }

  private static Writer bytes(SchemaElement column) {
    column.setType(Type.BYTE_ARRAY);
    return chunk ->
        (value, repetition) ->
            chunk.add(
                ByteBuffer.wrap(((byte[]) value).clone()),
                copy -> ((ByteBuffer) copy).array(),
                repetition);
  }

  private static Writer integer(SchemaElement column, int bits, ConvertedType converted) {
    column
        .setConverted_type(converted)
        .setLogicalType(LogicalType.INTEGER(new IntType((byte) bits, true)));
    return number(column, Type.INT32, ParquetColumn::bitsOf);
  }

  private static Writer text(SchemaElement column) {
    column
        .setConverted_type(ConvertedType.UTF8)
        .setLogicalType(LogicalType.STRING(new StringType()));
    column.setType(Type.BYTE_ARRAY);
    return chunk ->
        (value, repetition) ->
            chunk.add(
                value instanceof String ? value : Spelling.format(value),
                ParquetScalars::utf8,
                repetition);
  }

  private static byte[] utf8(Object value) {
    String text = (String) value;
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        if (StandardCharsets.UTF_8.newEncoder().canEncode(text)) {
          break;
        }
        throw new BadValue("a string holds half of a surrogate pair, which UTF-8 cannot store");
      }
    }
    return text.getBytes(StandardCharsets.UTF_8);
  }

  private static Writer uuid(SchemaElement column) {
    column.setLogicalType(LogicalType.UUID(new UUIDType()));
    return fixed(
        column,
        id -> words(((UUID) id).getMostSignificantBits(), ((UUID) id).getLeastSignificantBits()));
  }

  private static byte[] words(long high, long low) {
    return ByteBuffer.allocate(FIXED_BYTES).putLong(high).putLong(low).array();
  }

  private static Writer decimal(SchemaElement column, int precision, int scale) {
    if (scale > PRECISION) {
      throw new IllegalArgumentException("The scale of '" + column.name + "' must be 0 to 38");
    }
    column.setPrecision(precision).setScale(scale);
    column
        .setConverted_type(ConvertedType.DECIMAL)
        .setLogicalType(LogicalType.DECIMAL(new DecimalType(scale, precision)));
    if (precision <= 18) {
      Type type = precision <= 9 ? Type.INT32 : Type.INT64;
      return number(column, type, value -> ((BigDecimal) value).movePointRight(scale).longValue());
    }
    return fixed(column, value -> digits(value, scale));
  }

  private static byte[] digits(Object value, int scale) {
    BigDecimal number =
        value instanceof BigInteger whole ? new BigDecimal(whole) : (BigDecimal) value;
    long zeros = (long) scale - number.scale();
    if (zeros >= 0 && zeros < POWERS_OF_TEN.length && number.precision() < POWERS_OF_TEN.length) {
      long unscaled = number.scaleByPowerOfTen(number.scale()).longValue();
      long power = POWERS_OF_TEN[(int) zeros];
      return words(Math.multiplyHigh(unscaled, power), unscaled * power);
    }
    number = number.stripTrailingZeros();
    if (number.scale() > scale
        || (number.signum() != 0 && number.precision() - number.scale() > PRECISION - scale)) {
      throw new BadValue(
          "%s does not fit 38 digits with %s after the point. Round it, or set @Column(scale = ...)."
              .formatted(value, scale));
    }
    byte[] digits = number.setScale(scale).unscaledValue().toByteArray();
    byte[] bytes = new byte[FIXED_BYTES];
    Arrays.fill(bytes, (byte) (number.signum() < 0 ? -1 : 0));
    System.arraycopy(digits, 0, bytes, FIXED_BYTES - digits.length, digits.length);
    return bytes;
  }

  private static Writer date(SchemaElement column) {
    column.setConverted_type(ConvertedType.DATE).setLogicalType(LogicalType.DATE(new DateType()));
    return number(
        column,
        Type.INT32,
        value -> {
          long day = ((LocalDate) value).toEpochDay();
          if (day != (int) day) {
            throw new BadValue(value + " is outside the range of Parquet's dates");
          }
          return day;
        });
  }

  private static Writer time(SchemaElement column, Kind kind, int scale) {
    TimeUnit unit =
        switch (scale) {
          case 3 -> TimeUnit.MILLIS(new MilliSeconds());
          case 6 -> TimeUnit.MICROS(new MicroSeconds());
          case 9 -> TimeUnit.NANOS(new NanoSeconds());
          default ->
              throw new IllegalArgumentException(
                  "The scale of '" + column.name + "' must be 3, 6 or 9");
        };
    column.setLogicalType(
        kind == Kind.TIME
            ? LogicalType.TIME(new TimeType(false, unit))
            : LogicalType.TIMESTAMP(new TimestampType(kind == Kind.INSTANT, unit)));
    // Older readers know only these, which the format asks for beside local times too.
    if (scale == 3) {
      column.setConverted_type(
          kind == Kind.TIME ? ConvertedType.TIME_MILLIS : ConvertedType.TIMESTAMP_MILLIS);
    } else if (scale == 6) {
      column.setConverted_type(
          kind == Kind.TIME ? ConvertedType.TIME_MICROS : ConvertedType.TIMESTAMP_MICROS);
    }
    Type type = kind == Kind.TIME && scale == 3 ? Type.INT32 : Type.INT64;
    return number(column, type, value -> ticks(value, POWERS_OF_TEN[scale]));
  }

  private static long ticks(Object value, long perSecond) {
    Instant instant =
        value instanceof LocalTime time
            ? Instant.EPOCH.plusNanos(time.toNanoOfDay())
            : value instanceof LocalDateTime local
                ? local.toInstant(ZoneOffset.UTC)
                : (Instant) value;
    long nanosPerTick = 1_000_000_000 / perSecond;
    long seconds = instant.getEpochSecond();
    long nanos = instant.getNano();
    if (nanos % nanosPerTick != 0) {
      throw new BadValue(
          value
              + " is finer than the column. Truncate it, or keep nanoseconds with @Column(scale ="
              + " 9).");
    }
    try {
      return Math.addExact(Math.multiplyExact(seconds, perSecond), nanos / nanosPerTick);
    } catch (ArithmeticException e) {
      throw new BadValue(
          value + " is outside the column's range. A smaller @Column(scale = ...) widens it.");
    }
  }
}
