package dev.filbert.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** COPY's text format, which serves any type. */
final class CopyText extends CopyStream {
  CopyText(Iterator<@Nullable Object[]> rows) {
    super(rows);
  }

  @Override
  String format() {
    return "text";
  }

  @Override
  void write(@Nullable Object[] row) {
    for (int i = 0; i < row.length; i++) {
      Object value = row[i];
      byte[] bytes = (value == null ? "\\N" : escape(literal(value))).getBytes(UTF_8);
      room(bytes.length + 1).put(bytes).put((byte) (i + 1 < row.length ? '\t' : '\n'));
    }
  }

  private static String escape(String text) {
    return text.replace("\\", "\\\\")
        .replace("\t", "\\t")
        .replace("\n", "\\n")
        .replace("\r", "\\r");
  }

  static String literal(Object value) {
    if (value instanceof String plain) {
      return plain;
    } else if (value instanceof LocalDate date) {
      return dated(date, "", date.equals(LocalDate.MAX), date.equals(LocalDate.MIN));
    } else if (value instanceof LocalDateTime time) {
      return dated(
          time.toLocalDate(),
          " " + time.toLocalTime(),
          time.equals(LocalDateTime.MAX),
          time.equals(LocalDateTime.MIN));
    } else if (value instanceof OffsetDateTime time) {
      // PostgreSQL takes offsets of under 16 hours only, and keeps none.
      return Values.isInfinite(time)
          ? literal(time.toLocalDateTime())
          : literal(time.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime());
    } else if (value instanceof byte[] bytes) {
      return "\\x" + HexFormat.of().formatHex(bytes);
    } else if (value instanceof List<?> list) {
      return list.stream().map(CopyText::element).collect(joining(",", "{", "}"));
    }
    return value instanceof Enum<?> constant ? constant.name() : value.toString();
  }

  private static String dated(LocalDate date, String time, boolean isLast, boolean isFirst) {
    int year = date.getYear();
    if (isLast || isFirst) {
      return isLast ? "infinity" : "-infinity";
    } else if (year >= 1 && year <= 9999) {
      return date + time;
    }
    String digits = Integer.toString(year < 1 ? 1 - year : year);
    String iso = date.toString();
    return "000".substring(Math.min(3, digits.length() - 1))
        + digits
        + iso.substring(iso.length() - "-12-31".length())
        + time
        + (year < 1 ? " BC" : "");
  }

  private static String element(@Nullable Object value) {
    if (value == null || value instanceof List) {
      return value == null ? "NULL" : literal(value);
    }
    return '"' + literal(value).replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
