package dev.filbert.formats.row;

import static java.util.Objects.requireNonNull;

import dev.filbert.formats.DateOrder;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Dates and times as people write them. Nothing depends on the machine's locale or time zone. */
public record Dates(
    @Nullable DateOrder order,
    @Nullable DatePattern pattern,
    @Nullable ZoneId zone,
    @Nullable Integer pivotYear,
    @Nullable TimeUnit epochUnit) {
  private static final Pattern COUNT =
      Pattern.compile("-?\\d{1,19}(?:\\.\\d{1,9})?(?:[eE]\\+?\\d\\d?)?");
  private static final long LAST_SECOND = 253_402_300_799L;
  private static final String REST = "(?:(?:T|,? +)(?<time>.+))?";
  private static final Pattern YEAR_FIRST =
      Pattern.compile("(?<y>\\d{4}|[+-]\\d{4,9})([-/.])(?<m>\\d\\d?)\\2(?<d>\\d\\d?)" + REST);
  private static final Pattern YEAR_LAST =
      Pattern.compile("(\\d\\d?)([-/.])(\\d\\d?)\\2(?<y>\\d{4}|\\d\\d)" + REST);
  private static final List<Pattern> UNAMBIGUOUS =
      List.of(
          YEAR_FIRST,
          Pattern.compile("(?<y>\\d{4})(?<m>\\d\\d)(?<d>\\d\\d)" + REST),
          Pattern.compile("(?<d>\\d\\d?)[-/ ](?<m>[A-Za-z]{3,9})[-/ ](?<y>\\d{4}|\\d\\d)" + REST),
          Pattern.compile("(?<m>[A-Za-z]{3,9})\\.? (?<d>\\d\\d?),? (?<y>\\d{4})" + REST));
  private static final Pattern TIME =
      Pattern.compile(
          "(?i)(?<h>\\d\\d?):(?<m>\\d\\d)(?::(?<s>\\d\\d)(?:[.,](?<f>\\d{1,9}))?)?(?:\\h?(?<half>[AP])M)?"
              + " ?(?<offset>Z|UTC|GMT|[+-][\\d:]{2,8})?(?:\\[(?<region>.+)])?");

  record Parts(
      LocalDate date, LocalTime time, @Nullable ZoneOffset offset, @Nullable ZoneId region) {}

  /** The order that this text proves, as {@code 25/12/2025} does. */
  public static Optional<DateOrder> evidence(String text) {
    Matcher date = YEAR_LAST.matcher(text);
    // With a year of two digits, 25/12/03 could also start with its year.
    if (!date.matches() || date.group("y").length() == 2) {
      return Optional.empty();
    }
    boolean dayFirst = Integer.parseInt(date.group(1)) > 12;
    return dayFirst == (Integer.parseInt(date.group(3)) > 12)
        ? Optional.empty()
        : Optional.of(dayFirst ? DateOrder.DAY_FIRST : DateOrder.MONTH_FIRST);
  }

  public static boolean isDate(String text) {
    return YEAR_FIRST.matcher(text).matches() || YEAR_LAST.matcher(text).matches();
  }

  Object parse(String text, Kind kind) {
    Parts parts;
    try {
      // Instant.MIN and MAX lie in years that no other type has.
      if (kind == Kind.INSTANT && text.startsWith("1000000000-", 1)) {
        return Instant.parse(text);
      }
      parts = isCount(text, kind) ? sinceEpoch(text, kind) : split(text);
    } catch (DateTimeException e) {
      if (COUNT.matcher(text).matches()) {
        throw BadValue.about(
            text,
            "is a number. If it counts from 1970, give its unit with epochUnit, as in"
                + " epochUnit(TimeUnit.SECONDS). A spreadsheet's day number does not:"
                + " save it as a date. For other spellings, use datePattern.");
      }
      throw BadValue.about(
          text,
          "is not a date"
              + (pattern == null ? " in a known spelling" : " of the given pattern")
              + ". Give the spelling with datePattern, as in datePattern(\"dd/MM/yy\").");
    }
    LocalDateTime local = parts.date.atTime(parts.time);
    if (kind == Kind.DATE || kind == Kind.DATE_TIME) {
      if (parts.offset != null || parts.region != null) {
        throw BadValue.about(
            text, "has a time zone. Read it into an Instant or an OffsetDateTime.");
      } else if (kind == Kind.DATE && !parts.time.equals(LocalTime.MIDNIGHT)) {
        throw BadValue.about(text, "has a time of day. Read it into a LocalDateTime.");
      }
      return kind == Kind.DATE ? parts.date : local;
    }
    ZonedDateTime zoned = place(text, local, parts);
    return switch (kind) {
      case INSTANT -> zoned.toInstant();
      case OFFSET_DATE_TIME -> zoned.toOffsetDateTime();
      default -> zoned;
    };
  }

  /** Beside a column of epoch times, one of dates may be spelled {@code 20251225}. */
  private boolean isCount(String text, Kind kind) {
    return epochUnit != null
        && COUNT.matcher(text).matches()
        && !(kind == Kind.DATE && text.length() == 8);
  }

  private Parts sinceEpoch(String text, Kind kind) {
    TimeUnit unit = requireNonNull(epochUnit);
    boolean local = kind == Kind.DATE || kind == Kind.DATE_TIME;
    ZoneId region = unit == TimeUnit.DAYS || !local ? ZoneOffset.UTC : zone;
    if (region == null) {
      throw BadValue.about(
          text, "is an instant. Read it into an Instant, or give a zone with zone(ZoneId).");
    }
    BigDecimal seconds = new BigDecimal(text).multiply(BigDecimal.valueOf(unit.toNanos(1), 9));
    if (seconds.abs().doubleValue() > LAST_SECOND || seconds.stripTrailingZeros().scale() > 9) {
      throw BadValue.about(
          text,
          "in the epochUnit "
              + unit
              + " is beyond the year 9999, or finer than a nanosecond. Is the unit right?");
    }
    long nanos = seconds.remainder(BigDecimal.ONE).movePointRight(9).longValue();
    ZonedDateTime time = Instant.ofEpochSecond(seconds.longValue(), nanos).atZone(region);
    return new Parts(time.toLocalDate(), time.toLocalTime(), local ? null : ZoneOffset.UTC, null);
  }

  private ZonedDateTime place(String text, LocalDateTime local, Parts parts) {
    if (parts.offset != null) {
      return ZonedDateTime.ofInstant(
          local, parts.offset, parts.region == null ? parts.offset : parts.region);
    }
    ZoneId region = parts.region == null ? zone : parts.region;
    if (region == null) {
      throw BadValue.about(
          text, "has no time zone. Give one with zone(ZoneId), or read it into a LocalDateTime.");
    } else if (region.getRules().getValidOffsets(local).size() != 1) {
      throw BadValue.about(
          text,
          "is skipped or repeated by a clock change in "
              + region
              + ". Read it into a LocalDateTime, or give zone() a fixed offset.");
    }
    return local.atZone(region);
  }

  private Parts split(String text) {
    if (pattern != null) {
      try {
        return pattern.parse(text, zone);
      } catch (DateTimeException e) {
        // Other columns of the file may well be in ISO 8601.
        if (!YEAR_FIRST.matcher(text).matches()) {
          throw e;
        }
      }
    }
    // The commonest spelling is spared the regular expressions.
    if (text.length() == 10 && text.charAt(4) == '-' && text.charAt(7) == '-') {
      var day = LocalDate.of(digits(text, 0, 4), digits(text, 5, 7), digits(text, 8, 10));
      return new Parts(day, LocalTime.MIDNIGHT, null, null);
    }
    for (Pattern spelling : UNAMBIGUOUS) {
      Matcher date = spelling.matcher(text);
      if (date.matches()) {
        return withTime(date, month(date.group("m")), Integer.parseInt(date.group("d")));
      }
    }
    Matcher date = YEAR_LAST.matcher(text);
    if (!date.matches()) {
      throw new DateTimeException(text);
    }
    int first = Integer.parseInt(date.group(1));
    int second = Integer.parseInt(date.group(3));
    boolean shortYear = date.group("y").length() == 2;
    if (shortYear && pivotYear == null) {
      throw DatePattern.needsPivot(text);
    } else if (order == null && (shortYear || (first != second && first <= 12 && second <= 12))) {
      throw BadValue.about(
          text,
          "is ambiguous. Say which comes first, with dateOrder(DateOrder.DAY_FIRST) or"
              + " dateOrder(DateOrder.MONTH_FIRST).");
    } else if (order != null && evidence(text).orElse(order) != order) {
      throw BadValue.about(text, "does not follow this column's dateOrder, " + order);
    }
    boolean dayFirst = order == null ? first > 12 : order == DateOrder.DAY_FIRST;
    return dayFirst ? withTime(date, second, first) : withTime(date, first, second);
  }

  private static int digits(String text, int from, int until) {
    int value = 0;
    for (int i = from; i < until; i++) {
      char c = text.charAt(i);
      if (c < '0' || c > '9') {
        throw new DateTimeException(text);
      }
      value = 10 * value + (c - '0');
    }
    return value;
  }

  private static int month(String text) {
    if (Character.isDigit(text.charAt(0))) {
      return Integer.parseInt(text);
    }
    return Stream.of(Month.values())
        .filter(month -> month.name().startsWith(text.toUpperCase(Locale.ROOT)))
        .findFirst()
        .orElseThrow(() -> new DateTimeException(text))
        .getValue();
  }

  private Parts withTime(Matcher date, int month, int day) {
    int year = Integer.parseInt(date.group("y"));
    if (date.group("y").length() == 2) {
      if (pivotYear == null) {
        throw DatePattern.needsPivot(date.group());
      }
      year = pivotYear + Math.floorMod(year - pivotYear, 100);
    }
    LocalDate local = LocalDate.of(year, month, day);
    if (date.group("time") == null) {
      return new Parts(local, LocalTime.MIDNIGHT, null, null);
    }
    Matcher time = matchTime(date.group("time"));
    String shift = time.group("offset");
    String region = time.group("region");
    ZoneOffset offset =
        shift == null ? null : ZoneOffset.of(Character.isLetter(shift.charAt(0)) ? "Z" : shift);
    return new Parts(local, timeOfDay(time), offset, region == null ? null : ZoneId.of(region));
  }

  static LocalTime parseTime(String text) {
    Matcher time = matchTime(text);
    if (time.group("offset") != null || time.group("region") != null) {
      throw new DateTimeException(text);
    }
    return timeOfDay(time);
  }

  private static Matcher matchTime(String text) {
    Matcher time = TIME.matcher(text);
    if (!time.matches()) {
      throw new DateTimeException(text);
    }
    return time;
  }

  private static LocalTime timeOfDay(Matcher time) {
    int hour = Integer.parseInt(time.group("h"));
    if (time.group("half") != null) {
      hour =
          ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12
              + (time.group("half").equalsIgnoreCase("P") ? 12 : 0);
    }
    String second = time.group("s");
    String fraction = time.group("f");
    return LocalTime.of(
        hour,
        Integer.parseInt(time.group("m")),
        second == null ? 0 : Integer.parseInt(second),
        fraction == null ? 0 : Integer.parseInt(fraction + "0".repeat(9 - fraction.length())));
  }
}
