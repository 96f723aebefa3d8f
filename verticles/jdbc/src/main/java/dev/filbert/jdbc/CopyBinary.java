package dev.filbert.jdbc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** COPY's binary format, which halves the server's work, for tables of the commonest types. */
final class CopyBinary extends CopyStream {
  private static final Set<String> TYPES =
      Set.of(
          ("int2 int4 int8 smallserial serial bigserial float4 float8 numeric bool date timestamp"
                  + " timestamptz text varchar bpchar json uuid bytea")
              .split(" "));

  /** PostgreSQL counts from the year 2000. */
  private static final long EPOCH_DAY = 10_957;

  private final List<SqlColumn> columns;

  /** The bytes of each column of whole numbers, the staging table's own two among them. */
  private final int[] widths;

  CopyBinary(Iterator<@Nullable Object[]> rows, List<SqlColumn> columns) {
    super(rows);
    this.columns = columns;
    widths = new int[columns.size() + 2];
    for (int i = 0; i < widths.length; i++) {
      widths[i] =
          switch (i < columns.size() ? columns.get(i).type() : "int8") {
            case "int2", "smallserial" -> 2;
            case "int4", "serial" -> 4;
            default -> 8;
          };
    }
    room(19).put("PGCOPY\n\377\r\n\0".getBytes(ISO_8859_1)).putLong(0);
  }

  static boolean suits(List<SqlColumn> columns) {
    return columns.stream().allMatch(column -> TYPES.contains(column.type()));
  }

  @Override
  String format() {
    return "binary";
  }

  @Override
  void write(@Nullable Object[] row) {
    room(2).putShort((short) row.length);
    for (int i = 0; i < row.length; i++) {
      if (!write(row[i], widths[i])) {
        throw Values.doesNotFit("" + row[i], columns.get(i).type()).in(columns.get(i).name());
      }
    }
  }

  /** Tells whether the format has room for the value. The server checks the rest. */
  private boolean write(@Nullable Object value, int width) {
    ByteBuffer out = room(20);
    if (value == null) {
      out.putInt(-1);
    } else if (value instanceof Long whole) {
      int spare = Long.SIZE - Byte.SIZE * width;
      out.putInt(width).putLong(whole << spare).position(out.position() - Long.BYTES + width);
      return whole << spare >> spare == whole;
    } else if (value instanceof String || value instanceof byte[]) {
      byte[] bytes = value instanceof String text ? text.getBytes(UTF_8) : (byte[]) value;
      room(4 + bytes.length).putInt(bytes.length).put(bytes);
    } else if (value instanceof BigDecimal exact) {
      return write(exact);
    } else if (value instanceof Double fraction) {
      out.putInt(8).putDouble(fraction);
    } else if (value instanceof LocalDate date) {
      long day = date.toEpochDay() - EPOCH_DAY;
      out.putInt(4).putInt((int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, day)));
      return Math.abs(day) < Integer.MAX_VALUE
          || date.equals(LocalDate.MAX)
          || date.equals(LocalDate.MIN);
    } else if (value instanceof OffsetDateTime time) {
      return write(time, Values.isInfinite(time));
    } else if (value instanceof LocalDateTime time) {
      boolean isInfinite = time.equals(LocalDateTime.MAX) || time.equals(LocalDateTime.MIN);
      return write(time.atOffset(ZoneOffset.UTC), isInfinite);
    } else if (value instanceof Float fraction) {
      out.putInt(4).putFloat(fraction);
    } else if (value instanceof Boolean truth) {
      out.putInt(1).put((byte) (truth ? 1 : 0));
    } else if (value instanceof UUID id) {
      out.putInt(16).putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
    } else {
      return false;
    }
    return true;
  }

  private boolean write(OffsetDateTime time, boolean isInfinite) {
    long second = time.toEpochSecond() - EPOCH_DAY * 86_400;
    long infinity = second > 0 ? Long.MAX_VALUE : Long.MIN_VALUE;
    room(12).putInt(8).putLong(isInfinite ? infinity : second * 1_000_000 + time.getNano() / 1000);
    return isInfinite || Math.abs(second) < Long.MAX_VALUE / 1_000_000;
  }

  /**
   * A count of digits of base 10,000, the first one's power, the sign, the scale, and the digits.
   */
  private boolean write(BigDecimal exact) {
    int scale = Math.max(0, exact.scale());
    if (scale > 16_383 || (long) exact.precision() - exact.scale() > 100_000) {
      return false;
    }
    String text = exact.abs().toPlainString();
    int point = scale == 0 ? text.length() : text.length() - scale - 1;
    int before = (point + 3) / 4;
    int count = before + (scale + 3) / 4;
    ByteBuffer out = room(12 + 2 * count).putInt(8 + 2 * count);
    out.putShort((short) count).putShort((short) (before - 1));
    out.putShort((short) (exact.signum() < 0 ? 0x4000 : 0)).putShort((short) scale);
    for (int group = 0; group < count; group++) {
      int start = point + 4 * (group - before) + (group < before ? 0 : 1);
      int digit = 0;
      for (int i = start; i < start + 4; i++) {
        digit = 10 * digit + (i < 0 || i >= text.length() ? 0 : text.charAt(i) - '0');
      }
      out.putShort((short) digit);
    }
    return true;
  }
}
