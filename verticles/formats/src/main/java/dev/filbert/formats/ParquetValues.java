package dev.filbert.formats;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Turns one column's stored values into what they mean, and that into a component's type. */
final class ParquetValues {
  private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;

  private final SchemaElement column;
  private final ValueType target;
  private final UnaryOperator<Object> meaning;

  ParquetValues(SchemaElement column, ValueType target) {
    this.column = column;
    this.target = target;
    this.meaning = meaning(column, target.kind());
  }

  boolean isShareableBinary() {
    return column.type == Type.BYTE_ARRAY && target.kind() != Kind.BYTES;
  }

  /** Converts a Boolean, Integer, Long, Float, Double or byte[]. Null stands for missing. */
  @Nullable Object convert(Object stored) {
    Object value;
    try {
      value = meaning.apply(stored);
    } catch (DateTimeException | ArithmeticException e) {
      throw new BadValue("a value is out of range: " + e.getMessage());
    }
    Kind kind = target.kind();
    if (value.getClass() == kind.javaClass) {
      return value;
    } else if (value instanceof byte[] bytes) {
      return Spelling.STANDARD.parse(text(bytes), target);
    } else if (value instanceof Number number && kind.isNumber()) {
      return Numbers.convert(number, target);
    } else if (value instanceof Instant instant && kind == Kind.OFFSET_DATE_TIME) {
      return instant.atOffset(ZoneOffset.UTC);
    } else if (value instanceof Instant instant && kind == Kind.ZONED_DATE_TIME) {
      return instant.atZone(ZoneOffset.UTC);
    } else if (kind == Kind.STRING) {
      return Spelling.format(value);
    }
    throw new BadValue(
        "the "
            + value.getClass().getSimpleName()
            + " "
            + value
            + " does not fit the type "
            + target.name());
  }

  private static String text(byte[] bytes) {
    try {
      return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new BadValue("the bytes are not valid UTF-8. Read them into a byte[].");
    }
  }

  /** A column's logical type wins; files of older writers have only a converted type. */
  private static UnaryOperator<Object> meaning(SchemaElement column, Kind target) {
    LogicalType logical = column.isSetLogicalType() ? column.logicalType : new LogicalType();
    ConvertedType converted = column.converted_type;
    if (column.type == Type.INT96) {
      return stored -> int96((byte[]) stored, target);
    } else if (logical.isSetDECIMAL() || converted == ConvertedType.DECIMAL) {
      int scale = logical.isSetDECIMAL() ? logical.getDECIMAL().scale : column.scale;
      if (scale < 0 || scale > 1000) {
        throw new BadValue("a decimal column claims a scale of " + scale);
      }
      return stored ->
          stored instanceof byte[] bytes
              ? new BigDecimal(new BigInteger(bytes), scale)
              : BigDecimal.valueOf(whole(stored), scale);
    } else if (logical.isSetTIMESTAMP()) {
      return timestamp(unit(logical.getTIMESTAMP().unit), logical.getTIMESTAMP().isAdjustedToUTC);
    } else if (converted == ConvertedType.TIMESTAMP_MILLIS
        || converted == ConvertedType.TIMESTAMP_MICROS) {
      return timestamp(
          converted == ConvertedType.TIMESTAMP_MILLIS ? ChronoUnit.MILLIS : ChronoUnit.MICROS,
          true);
    } else if (logical.isSetTIME()) {
      return time(unit(logical.getTIME().unit));
    } else if (converted == ConvertedType.TIME_MILLIS || converted == ConvertedType.TIME_MICROS) {
      return time(converted == ConvertedType.TIME_MILLIS ? ChronoUnit.MILLIS : ChronoUnit.MICROS);
    } else if (logical.isSetDATE() || converted == ConvertedType.DATE) {
      return stored -> LocalDate.ofEpochDay(whole(stored));
    } else if (logical.isSetUUID()) {
      return stored ->
          new UUID(
              ByteBuffer.wrap((byte[]) stored).getLong(0),
              ByteBuffer.wrap((byte[]) stored).getLong(8));
    } else if (logical.isSetINTEGER()
        ? !logical.getINTEGER().isSigned
        : converted == ConvertedType.UINT_32 || converted == ConvertedType.UINT_64) {
      return ParquetValues::unsigned;
    } else if ((logical.isSetFLOAT16() || converted == ConvertedType.INTERVAL)
        && target != Kind.BYTES) {
      throw new BadValue("half floats and intervals can be read only into a byte[]")
          .in(column.name);
    }
    return stored -> stored;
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

  private static ChronoUnit unit(TimeUnit unit) {
    return unit.isSetMILLIS()
        ? ChronoUnit.MILLIS
        : unit.isSetMICROS() ? ChronoUnit.MICROS : ChronoUnit.NANOS;
  }

  private static UnaryOperator<Object> timestamp(ChronoUnit unit, boolean isInstant) {
    return stored -> {
      Instant instant = Instant.EPOCH.plus(whole(stored), unit);
      return isInstant ? instant : LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
    };
  }

  private static UnaryOperator<Object> time(ChronoUnit unit) {
    return stored -> LocalTime.ofNanoOfDay(Duration.of(whole(stored), unit).toNanos());
  }

  /** Impala meant these as local times and Spark as instants, and the file does not say which. */
  private static Object int96(byte[] stored, Kind target) {
    ByteBuffer bytes = ByteBuffer.wrap(stored).order(ByteOrder.LITTLE_ENDIAN);
    LocalDateTime time =
        LocalDate.ofEpochDay(bytes.getInt(8) - JULIAN_DAY_OF_EPOCH)
            .atStartOfDay()
            .plusNanos(bytes.getLong(0));
    return target == Kind.DATE_TIME || target == Kind.STRING
        ? time
        : time.toInstant(ZoneOffset.UTC);
  }
}
