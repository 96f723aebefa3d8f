package dev.filbert.jdbc;

import dev.filbert.formats.json.JsonCells;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.Numbers;
import dev.filbert.formats.row.Spelling;
import dev.filbert.formats.row.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Converts between a column's values and a component's, in either direction, by files' rules. */
final class Values {
  private Values() {}

  /** Throws {@link BadValue} if the value does not fit. */
  static @Nullable Object convert(@Nullable Object value, ValueType type) {
    // Short, so that it is inlined.
    return value == null || value.getClass() == type.kind().javaClass ? value : change(value, type);
  }

  private static @Nullable Object change(Object value, ValueType type) {
    Kind kind = type.kind();
    if (kind == Kind.INSTANT && value instanceof OffsetDateTime time) {
      return !isInfinite(time) ? time.toInstant() : time.getYear() > 0 ? Instant.MAX : Instant.MIN;
    } else if (kind == Kind.LONG && value instanceof Integer whole) {
      return (long) whole;
    } else if (kind == Kind.INT && value instanceof Long whole && whole == whole.intValue()) {
      return whole.intValue();
    } else if (kind.isNumber() && value instanceof Number number) {
      return Numbers.convert(value instanceof BigInteger big ? new BigDecimal(big) : number, type);
    } else if (kind.hasDate() && !(value instanceof String)) {
      return toTime(value, type);
    } else if (value instanceof List<?> elements && kind == Kind.LIST) {
      List<@Nullable Object> list = new ArrayList<>(elements.size());
      elements.forEach(element -> list.add(type.element().wrap(convert(element, type.element()))));
      return list;
    } else if (value instanceof String json && (kind.isNested() || kind.isJson())) {
      return JsonCells.parse(json, type);
    } else if (value instanceof List
        || value instanceof byte[]
        || kind == Kind.BYTES
        || kind.isNested()) {
      throw new BadValue("its value does not fit the type " + type.name());
    } else if (kind == Kind.PERIOD && value.equals("PT0S")) {
      return Period.ZERO;
    }
    String text =
        value instanceof BigDecimal exact ? exact.toPlainString() : Spelling.format(value);
    Object parsed;
    try {
      parsed = Spelling.STANDARD.parse(text, type);
    } catch (BadValue e) {
      // Its advice would be the options of files.
      throw kind.hasDate()
          ? doesNotFit(text, type.name())
              .adding(". Spell it as in 2025-12-25T13:05Z, with the parts that the type has.")
          : e;
    }
    if (parsed == null) {
      // A database has its own null, so NA and the like are just text.
      throw doesNotFit(text, type.name());
    }
    return parsed;
  }

  private static Object toTime(Object value, ValueType type) {
    Kind kind = type.kind();
    boolean wantsLocal = kind == Kind.DATE || kind == Kind.DATE_TIME;
    if (!wantsLocal && withOffset(value) instanceof OffsetDateTime time) {
      return kind == Kind.INSTANT
          ? time.toInstant()
          : kind == Kind.ZONED_DATE_TIME ? time.toZonedDateTime() : time;
    } else if (kind == Kind.DATE_TIME && value instanceof LocalDate date) {
      return date.atStartOfDay();
    } else if (kind == Kind.DATE
        && value instanceof LocalDateTime time
        && time.toLocalTime().toNanoOfDay() == 0) {
      return time.toLocalDate();
    }
    throw doesNotFit(value, type.name())
        .adding(
            ". A LocalDate goes with a date, a LocalDateTime with a timestamp, and an Instant with"
                + " a timestamp with time zone.");
  }

  /** A point in time in the one class that JDBC has for it. Any other value stays. */
  static Object withOffset(Object value) {
    if (value.equals(Instant.MAX) || value.equals(Instant.MIN)) {
      return value.equals(Instant.MAX) ? OffsetDateTime.MAX : OffsetDateTime.MIN;
    } else if (value instanceof Instant instant) {
      return instant.atOffset(ZoneOffset.UTC);
    }
    return value instanceof ZonedDateTime time ? time.toOffsetDateTime() : value;
  }

  static boolean isInfinite(OffsetDateTime time) {
    return time.equals(OffsetDateTime.MAX) || time.equals(OffsetDateTime.MIN);
  }

  /** Roughly the bytes that a driver holds for it. */
  static long size(@Nullable Object value) {
    if (value instanceof String text) {
      return 24L + text.length();
    } else if (value instanceof List<?> list) {
      return 24 + list.stream().mapToLong(Values::size).sum();
    }
    return 24L + (value instanceof byte[] bytes ? bytes.length : 0);
  }

  static BadValue doesNotFit(Object value, String type) {
    return new BadValue(BadValue.show(value.toString()) + " does not fit the type " + type);
  }
}
