package dev.filbert.formats.parquet;

import dev.filbert.formats.row.BadValue;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import org.apache.parquet.format.FileMetaData;
import org.jspecify.annotations.Nullable;

/**
 * Gives old dates and times as their writer meant them. Spark 2, Hive and Spark's {@code LEGACY}
 * modes count as {@link GregorianCalendar} does: Julian before October 1582, and with no local mean
 * time before 1900.
 *
 * @param zone the writer's time zone, if the footer or the caller gives it
 */
record ParquetCalendar(boolean legacy, boolean legacyInt96, @Nullable String zone) {
  static final long FIRST_GREGORIAN_DAY = LocalDate.of(1582, 10, 15).toEpochDay();
  static final long SECOND_OF_1900 = LocalDate.of(1900, 1, 1).toEpochDay() * 86_400;
  private static final String SPARK = "org.apache.spark.";

  static ParquetCalendar of(FileMetaData footer, @Nullable ZoneId given) {
    Map<String, String> notes = new HashMap<>();
    if (footer.isSetKey_value_metadata()) {
      footer.key_value_metadata.forEach(note -> notes.put(note.key, note.value));
    }
    String spark = notes.get(SPARK + "version");
    // Spark has stated its version since 2.4.6.
    boolean old =
        spark == null
            ? notes.containsKey(SPARK + "sql.parquet.row.metadata")
                && String.valueOf(footer.created_by).startsWith("parquet-mr")
            : spark.startsWith("2.");
    old |= "false".equals(notes.get("writer.date.proleptic"));
    return new ParquetCalendar(
        old || notes.containsKey(SPARK + "legacyDateTime"),
        old || notes.containsKey(SPARK + "legacyINT96") || String.valueOf(spark).startsWith("3.0."),
        notes.getOrDefault(SPARK + "timeZone", given == null ? null : given.getId()));
  }

  LocalDate date(long day) {
    return legacy && day < FIRST_GREGORIAN_DAY
        ? dateOf(hybrid(Math.multiplyExact(day, 86_400_000), ZoneOffset.UTC))
        : LocalDate.ofEpochDay(day);
  }

  Instant timestamp(Instant stored) {
    return legacy ? rebase(stored) : stored;
  }

  Instant int96(Instant stored) {
    return legacyInt96 ? rebase(stored) : stored;
  }

  /** The instant at which the writer's clock and calendar showed the same. */
  private Instant rebase(Instant stored) {
    if (stored.getEpochSecond() >= SECOND_OF_1900) {
      return stored;
    } else if (zone == null) {
      throw new BadValue(
          "the file counts times before 1900 in a legacy calendar, and does not say in which time"
              + " zone. Give that of its writer, as in zone(ZoneOffset.UTC).");
    }
    ZoneId region = ZoneId.of(zone, ZoneId.SHORT_IDS);
    Calendar shown = hybrid(stored.toEpochMilli(), region);
    LocalTime time =
        LocalTime.of(
            shown.get(Calendar.HOUR_OF_DAY),
            shown.get(Calendar.MINUTE),
            shown.get(Calendar.SECOND),
            stored.getNano());
    return dateOf(shown).atTime(time).atZone(region).toInstant();
  }

  private static Calendar hybrid(long millis, ZoneId zone) {
    var calendar = new GregorianCalendar(TimeZone.getTimeZone(zone.normalized()), Locale.ROOT);
    calendar.setTimeInMillis(millis);
    return calendar;
  }

  /** A leap day that only the Julian calendar has becomes 1 March, as in Spark. */
  private static LocalDate dateOf(Calendar shown) {
    int year = shown.get(Calendar.YEAR);
    return LocalDate.of(
            shown.get(Calendar.ERA) == GregorianCalendar.BC ? 1 - year : year,
            shown.get(Calendar.MONTH) + 1,
            1)
        .plusDays(shown.get(Calendar.DAY_OF_MONTH) - 1L);
  }
}
