package dev.filbert.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.InputStream;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows in the text format of PostgreSQL's COPY, made as they are read. */
final class CopyText extends InputStream {
  private static final int CHUNK_CHARS = 60_000;

  private final Iterator<@Nullable Object[]> rows;
  private final StringBuilder text = new StringBuilder();
  private byte[] chunk = {};
  private int position;

  CopyText(Iterator<@Nullable Object[]> rows) {
    this.rows = rows;
  }

  @Override
  public int read() {
    var one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] into, int offset, int length) {
    if (position == chunk.length) {
      text.setLength(0);
      while (text.length() < CHUNK_CHARS && rows.hasNext()) {
        for (Object value : rows.next()) {
          append(value);
          text.append('\t');
        }
        text.setCharAt(text.length() - 1, '\n');
      }
      chunk = text.toString().getBytes(UTF_8);
      position = 0;
    }
    int count = Math.min(length, chunk.length - position);
    System.arraycopy(chunk, position, into, offset, count);
    position += count;
    return chunk.length == 0 ? -1 : count;
  }

  private void append(@Nullable Object value) {
    if (value == null) {
      text.append("\\N");
    } else if (value instanceof Long whole) {
      text.append((long) whole);
    } else {
      text.append(
          literal(value)
              .replace("\\", "\\\\")
              .replace("\t", "\\t")
              .replace("\n", "\\n")
              .replace("\r", "\\r"));
    }
  }

  private static String literal(Object value) {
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
    return value.toString();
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
