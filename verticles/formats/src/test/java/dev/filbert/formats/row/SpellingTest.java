package dev.filbert.formats.row;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.formats.DateOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpellingTest {
  enum Grade {
    A,
    NA,
    VERY_GOOD
  }

  private static Object parse(String text, Class<?> type, Consumer<ReadOptions> options) {
    return new ReadOptions()
        .with(options)
        .spelling(Numbers.Mark.PROBABLY_POINT, null)
        .parse(text, ValueType.of(type));
  }

  private static Object parse(String text, Class<?> type) {
    return parse(text, type, options -> {});
  }

  @Test
  void theFirstAndLastInstantsReadAsTheyAreWritten() {
    assertThat(parse(Instant.MIN.toString(), Instant.class)).isEqualTo(Instant.MIN);
    assertThat(parse(Instant.MAX.toString(), Instant.class)).isEqualTo(Instant.MAX);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2025-03-04 10:15             | java.time.LocalDateTime  | 2025-03-04T10:15
          4-Mar-2025 1:02:03.5 pm      | java.time.LocalDateTime  | 2025-03-04T13:02:03.500
          05/05/2025                   | java.time.LocalDate      | 2025-05-05
          2025-03-04 10:15:00+01       | java.time.Instant        | 2025-03-04T09:15:00Z
          2025-03-04 10:15:00 UTC      | java.time.Instant        | 2025-03-04T10:15:00Z
          2025-03-04T10:15:00-0530     | java.time.OffsetDateTime | 2025-03-04T10:15-05:30
          12:30 AM                     | java.time.LocalTime      | 00:30
          YES                          | java.lang.Boolean        | true
          1,234,567                    | java.lang.Long           | 1234567
          9007199254740993             | java.lang.Long           | 9007199254740993
          1 234.50                     | java.math.BigDecimal     | 1234.50
          -inf                         | java.lang.Double         | -Infinity
          """)
  void reads(String text, Class<?> type, String value) {
    assertThat(parse(text, type)).isInstanceOf(type).hasToString(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2025-02-30            | java.time.LocalDate     | datePattern
          2025-0x-03            | java.time.LocalDate     | datePattern
          03/04/25              | java.time.LocalDate     | pivotYear
          45720                 | java.time.LocalDate     | datePattern
          2025-03-04 10:15      | java.time.LocalDate     | LocalDateTime
          2025-03-04 10:15      | java.time.Instant       | zone(ZoneId)
          2025-03-04T10:15Z     | java.time.LocalDateTime | Instant
          1.5                   | java.lang.Integer       | does not fit
          128                   | java.lang.Byte          | does not fit
          1e39                  | java.lang.Float         | does not fit
          1-1-1-1-1             | java.util.UUID          | not a valid UUID
          """)
  void refuses(String text, Class<?> type, String remedy) {
    assertThatThrownBy(() -> parse(text, type))
        .isInstanceOf(BadValue.class)
        .hasMessageContaining(remedy);
  }

  @Test
  void aZonePlacesLocalTimesUnlessTheClocksChange() {
    Consumer<ReadOptions> paris = options -> options.zone = ZoneId.of("Europe/Paris");
    assertThat(parse("2025-07-01 12:00", Instant.class, paris)).hasToString("2025-07-01T10:00:00Z");
    assertThatThrownBy(() -> parse("2025-10-26 02:30", Instant.class, paris))
        .hasMessageContaining("clock change");
  }

  @Test
  void aPatternKeepsTheTimeOfDay() {
    assertThat(
            parse(
                "04/03/25 13:05",
                LocalDateTime.class,
                options -> options.datePattern = "dd/MM/yy HH:mm"))
        .isEqualTo(LocalDate.of(2025, 3, 4).atTime(LocalTime.of(13, 5)));
  }

  @Test
  void aYearOfTwoDigitsNeedsItsCentury() {
    Consumer<ReadOptions> pattern = options -> options.datePattern = "EEE dd/MM/yy";
    Consumer<ReadOptions> pivot = options -> options.pivotYear = 1950;
    assertThatThrownBy(() -> parse("Fri 25/12/99", LocalDate.class, pattern))
        .hasMessageContaining("pivotYear");
    assertThatThrownBy(() -> parse("1/2/99", LocalDate.class, o -> o.datePattern = "d/M/y"))
        .hasMessageContaining("pivotYear");
    assertThat(parse("Sat 25/12/99", LocalDate.class, pattern.andThen(pivot)))
        .hasToString("1999-12-25");
    assertThat(parse("25-Dec-49", LocalDate.class, pivot)).hasToString("2049-12-25");
    assertThatThrownBy(() -> parse("25/12/03", LocalDate.class, pivot))
        .hasMessageContaining("dateOrder");
    assertThat(
            parse(
                "25/12/50", LocalDate.class, pivot.andThen(o -> o.dateOrder = DateOrder.DAY_FIRST)))
        .hasToString("1950-12-25");
  }

  @ParameterizedTest
  @CsvSource({
    "2025-07-01 12:00 UTC, , 2025-07-01T12:00:00Z",
    "2025-07-01 12:00 GMT, Europe/London, 2025-07-01T12:00:00Z",
    "2025-07-01 12:00 GMT+02:00, , 2025-07-01T10:00:00Z",
    "2025-07-01 12:00 Europe/Paris, , 2025-07-01T10:00:00Z",
    "2025-07-01 12:00 BST, Europe/London, 2025-07-01T11:00:00Z",
    "2025-07-01 12:00 IST, Asia/Kolkata, 2025-07-01T06:30:00Z",
    "2025-11-02 01:30 EST, America/New_York, 2025-11-02T06:30:00Z",
    "2025-07-01 12:00 EST, America/New_York, ",
    "2025-07-01 12:00 PDT, America/New_York, ",
    "2025-07-01 12:00 CET, , ",
    "2025-07-01 12:00 IST, , "
  })
  void aZonesNameCountsOnlyIfItIsCertain(String text, ZoneId zone, Instant instant) {
    Consumer<ReadOptions> options =
        given -> {
          given.datePattern = "yyyy-MM-dd HH:mm z";
          given.zone = zone;
        };
    if (instant == null) {
      assertThatThrownBy(() -> parse(text, Instant.class, options)).hasMessageContaining("zone()");
    } else {
      assertThat(parse(text, Instant.class, options)).isEqualTo(instant);
    }
  }

  @Test
  void anHourOfHalfADayNeedsItsHalf() {
    assertThatThrownBy(
            () ->
                parse(
                    "01/02/2025 03:30",
                    LocalDateTime.class,
                    o -> o.datePattern = "dd/MM/yyyy hh:mm"))
        .hasMessageContainingAll("AM or PM", "HH");
  }

  @Test
  void aCountSince1970NeedsItsUnit() {
    Consumer<ReadOptions> seconds = options -> options.epochUnit = TimeUnit.SECONDS;
    assertThatThrownBy(() -> parse("1766664000", Instant.class)).hasMessageContaining("epochUnit");
    assertThat(parse("1766664000.25", Instant.class, seconds))
        .hasToString("2025-12-25T12:00:00.250Z");
    assertThat(parse("-1500", Instant.class, o -> o.epochUnit = TimeUnit.MILLISECONDS))
        .hasToString("1969-12-31T23:59:58.500Z");
    assertThat(parse("20447", LocalDate.class, o -> o.epochUnit = TimeUnit.DAYS))
        .hasToString("2025-12-25");
    assertThat(parse("20251225", LocalDate.class, seconds)).hasToString("2025-12-25");
    assertThatThrownBy(() -> parse("1766664000000", Instant.class, seconds))
        .hasMessageContaining("Is the unit right?");
    assertThatThrownBy(() -> parse("1766664000", LocalDateTime.class, seconds))
        .hasMessageContaining("zone(ZoneId)");
  }

  @Test
  void enumsIgnoreCaseButNotPunctuation() {
    assertThat(parse("very good", Grade.class)).isEqualTo(Grade.VERY_GOOD);
    assertThat(parse("NA", Grade.class)).isEqualTo(Grade.NA);
    assertThat(parse("null", Grade.class)).isNull();
    assertThatThrownBy(() -> parse("A-", Grade.class))
        .hasMessageContaining("none of [A, NA, VERY_GOOD]");
  }

  @Test
  void textInAMessageIsShortAndInert() {
    assertThat(BadValue.show("\u001b[2J\n" + "x".repeat(1000)))
        .startsWith("'\\u001b[2J\\u000a")
        .hasSizeLessThan(80);
  }
}
