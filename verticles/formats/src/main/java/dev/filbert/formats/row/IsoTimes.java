package dev.filbert.formats.row;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** Dates and times as programs write them, from their bytes. */
final class IsoTimes {
  private IsoTimes() {}

  /** Gives null for whatever {@link Dates} must judge. */
  static @Nullable Object parse(byte[] bytes, int from, int to, Kind kind) {
    try {
      if (kind == Kind.TIME) {
        return time(bytes, from, to);
      } else if (!kind.hasDate() || !hasThreeParts(bytes, from + 2, to, '-')) {
        return null;
      }
      int year = 100 * pair(bytes, from) + pair(bytes, from + 2);
      LocalDate date = LocalDate.of(year, pair(bytes, from + 5), pair(bytes, from + 8));
      if (to - from < 19 || (bytes[from + 10] != 'T' && bytes[from + 10] != ' ')) {
        return kind == Kind.DATE && to - from == 10 ? date : null;
      }
      int end = from + 19;
      while (end < to && (bytes[end] == '.' || Bytes.isDigit(bytes[end]))) {
        end++;
      }
      LocalTime time = time(bytes, from + 11, end);
      if (time == null || kind == Kind.DATE || (kind == Kind.DATE_TIME) != (end == to)) {
        return null;
      }
      LocalDateTime local = date.atTime(time);
      ZoneOffset offset = end == to ? ZoneOffset.UTC : offset(bytes, end, to);
      return offset == null
          ? null
          : switch (kind) {
            case DATE_TIME -> local;
            case INSTANT -> local.toInstant(offset);
            case OFFSET_DATE_TIME -> local.atOffset(offset);
            default -> local.atZone(offset);
          };
    } catch (DateTimeException e) {
      return null;
    }
  }

  private static @Nullable LocalTime time(byte[] bytes, int from, int to) {
    int decimals = to - from - 9;
    if (!hasThreeParts(bytes, from, to, ':')
        || (decimals >= 0 && (decimals == 0 || decimals > 9 || bytes[from + 8] != '.'))) {
      return null;
    }
    int nanos = 0;
    for (int i = from + 9; i < from + 18; i++) {
      nanos = 10 * nanos + (i < to ? digit(bytes[i]) : 0);
    }
    return LocalTime.of(pair(bytes, from), pair(bytes, from + 3), pair(bytes, from + 6), nanos);
  }

  private static @Nullable ZoneOffset offset(byte[] bytes, int from, int to) {
    int sign = bytes[from] == '+' ? 1 : bytes[from] == '-' ? -1 : 0;
    if (sign != 0 && (to - from == 3 || (to - from == 6 && bytes[from + 3] == ':'))) {
      int minutes = to - from == 3 ? 0 : pair(bytes, from + 4);
      return ZoneOffset.ofHoursMinutes(sign * pair(bytes, from + 1), sign * minutes);
    }
    return to - from == 1 && bytes[from] == 'Z' ? ZoneOffset.UTC : null;
  }

  private static boolean hasThreeParts(byte[] bytes, int from, int to, char between) {
    return to - from >= 8 && bytes[from + 2] == between && bytes[from + 5] == between;
  }

  private static int pair(byte[] bytes, int at) {
    return 10 * digit(bytes[at]) + digit(bytes[at + 1]);
  }

  private static int digit(byte b) {
    if (!Bytes.isDigit(b)) {
      throw new DateTimeException("Not a digit");
    }
    return b - '0';
  }
}
