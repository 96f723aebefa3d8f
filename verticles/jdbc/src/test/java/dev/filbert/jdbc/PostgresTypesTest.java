package dev.filbert.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresTypesTest extends PostgresJobs {
  enum Mood {
    HAPPY,
    SO_SO
  }

  record Address(String postCode, List<Integer> floors) {}

  record Everything(
      boolean flag,
      Short small,
      BigInteger big,
      Float single,
      Double twice,
      BigDecimal exact,
      LocalDate day,
      LocalTime clock,
      OffsetTime zonedClock,
      LocalDateTime wall,
      Instant moment,
      Duration span,
      Period term,
      UUID uuid,
      byte[] bytes,
      Mood mood,
      JsonObject object,
      JsonArray list,
      Address address,
      Map<String, Long> counts,
      List<String> tags,
      List<List<Integer>> grid,
      List<Mood> moods,
      List<LocalDateTime> walls,
      List<Instant> moments,
      Optional<String> host) {}

  private static final LocalDateTime IN_THE_GAP = LocalDateTime.parse("2025-03-09T02:30:00.000001");

  @Test
  void everyTypeComesBackUnchanged() {
    db.execute(
        "create type mood as enum ('HAPPY', 'so so')",
        """
        create table everything (flag bool, small int2, big numeric, single real, twice float8,
          exact numeric, day date, clock time, zoned_clock timetz, wall timestamp,
          moment timestamptz, span interval, term interval, uuid uuid, bytes bytea, mood mood,
          object jsonb, list json, address jsonb, counts jsonb, tags text[], grid int[],
          moods mood[], walls timestamp[], moments timestamptz[], host inet)
        """,
        "insert into everything (flag) values (false)");
    var full =
        new Everything(
            true,
            Short.MIN_VALUE,
            BigInteger.TEN.pow(40),
            0.1f,
            Double.MIN_VALUE,
            new BigDecimal("0.1250"),
            LocalDate.parse("1582-10-10"),
            LocalTime.parse("23:59:59.999999"),
            OffsetTime.parse("02:30+05:45"),
            IN_THE_GAP,
            Instant.parse("2025-11-02T05:30:00Z"),
            Duration.parse("-PT49H0.5S"),
            Period.of(1, 2, 3),
            UUID.randomUUID(),
            new byte[] {0, '\\', -1},
            Mood.SO_SO,
            new JsonObject().put("a\\b", "line\nbreak"),
            new JsonArray().add(1).addNull(),
            new Address("N1", List.of(2)),
            Map.of("k", Long.MAX_VALUE),
            Arrays.asList("NULL", null, "", "a,\"b\"\\{\t"),
            List.of(List.of(1, 2), List.of(3, 4)),
            List.of(Mood.SO_SO, Mood.HAPPY),
            List.of(IN_THE_GAP),
            List.of(Instant.EPOCH),
            Optional.of("127.0.0.1"));
    Everything empty = read("table everything", Everything.class).get(0);
    assertThat(empty).hasAllNullFieldsOrPropertiesExcept("flag", "host");

    write("everything", full).await();
    write("everything", empty).await();

    assertThat(read("table everything order by flag", Everything.class))
        .usingRecursiveComparison()
        .isEqualTo(List.of(empty, empty, full));
    assertThat(
            db.rows(
                "select wall::text, extract(epoch from moment)::int, mood from everything where"
                    + " flag"))
        .containsExactly("2025-03-09 02:30:00.000001|1762061400|so so");
  }

  /** The first type goes through COPY's binary format, and the second through its text. */
  @ParameterizedTest
  @ValueSource(strings = {"int", "oid"})
  void randomRowsComeBackUnchanged(String idType) {
    record Row(
        int id, String text, double number, BigDecimal exact, LocalDate day, Instant moment) {}
    String[] pieces = {"\\", "\t", "\n", "\r", "\\N", "\\.", "\"", "'", ",", " ", "é", "😀", "x"};
    var random = new Random(15);
    List<Row> rows = new ArrayList<>();
    rows.add(new Row(0, "", -0.0, BigDecimal.valueOf(7), LocalDate.MAX, Instant.MAX));
    rows.add(new Row(1, null, Double.NEGATIVE_INFINITY, null, LocalDate.MIN, Instant.MIN));
    rows.add(new Row(2, "\\N", Double.NaN, BigDecimal.ZERO, null, null));
    for (int id = 3; id < 3000; id++) {
      var text = new StringBuilder();
      random.ints(random.nextInt(5), 0, pieces.length).forEach(i -> text.append(pieces[i]));
      long day = random.nextLong(-2_400_000, 4_000_000);
      rows.add(
          new Row(
              id,
              text.toString(),
              id % 2 == 0
                  ? random.nextInt() / 100.0
                  : random.nextGaussian() * Math.pow(10, id % 600 - 300),
              BigDecimal.valueOf(random.nextLong() >> id % 64, random.nextInt(30)),
              LocalDate.ofEpochDay(day),
              Instant.ofEpochSecond(day * 86_400 + id, 1000L * random.nextInt(1_000_000))));
    }
    db.execute(
        "create table t (id "
            + idType
            + ", text text, number float8, exact numeric, day date, moment timestamptz)");

    run.parallelize(rows, 2).write(Jdbc.sink(db.url(), "t", Row.class)).await();

    assertThat(read("table t order by id", Row.class)).isEqualTo(rows);
  }

  @Test
  void theOtherTypesOfTheBinaryFormatComeBackUnchanged() {
    record Row(
        short small,
        long big,
        float single,
        boolean flag,
        BigDecimal round,
        LocalDateTime wall,
        String code,
        JsonObject json,
        UUID uuid,
        byte[] bytes) {}
    db.execute(
        "create table t (small int2, big bigserial, single real, flag bool, round numeric(9),"
            + " wall timestamp, code char(2), json json, uuid uuid, bytes bytea)");
    var row =
        new Row(
            (short) -2,
            Long.MIN_VALUE,
            0.1f,
            true,
            new BigDecimal("-12E+4"),
            IN_THE_GAP,
            "é😀",
            new JsonObject().put("a", 1),
            UUID.randomUUID(),
            new byte[200_000]);

    write("t", row).await();

    assertThat(read("table t", Row.class).get(0))
        .usingRecursiveComparison()
        .withComparatorForType(BigDecimal::compareTo, BigDecimal.class)
        .isEqualTo(row);
  }

  record Whole(int v) {}

  record Exact(BigDecimal v) {}

  record Near(double v) {}

  record Text(String v) {}

  record Wall(LocalDateTime v) {}

  record Moment(Instant v) {}

  record Prices(List<BigDecimal> v) {}

  record Span(Duration v) {}

  @Test
  void aValueThatDoesNotFitItsComponentNamesItsColumn() {
    assertThat(read("select unnest(array[7, 0.125]) as v", Exact.class))
        .containsExactly(new Exact(new BigDecimal("7")), new Exact(new BigDecimal("0.125")));
    assertThat(read("select 7.0 as v", Whole.class)).containsExactly(new Whole(7));
    refusesToRead("'NaN'::numeric", Exact.class, "'NaN' does not fit");
    refusesToRead("0.125", Whole.class, "'0.125' does not fit");
    refusesToRead("3000000000", Whole.class, "does not fit");
    refusesToRead("9007199254740993", Near.class, "does not fit");
    refusesToRead("null::int", Whole.class, "missing");
    refusesToRead("'NA'", Exact.class, "'NA' does not fit");
    refusesToRead("localtimestamp", Moment.class, "time zone");
    refusesToRead("now()", Wall.class, "time zone");
    refusesToRead("'03/04/2025'", Wall.class, "Spell it as in");
    refusesToRead("array[1]", Text.class, "does not fit");
    refusesToRead("interval '1 month'", Span.class, "P1M");
  }

  @Test
  void aValueThatItsColumnWouldChangeIsRefused() {
    refusesToWrite("numeric(6, 2)", new Exact(new BigDecimal("0.125")));
    refusesToWrite("numeric(6, 2)", new Near(0.125));
    refusesToWrite("numeric(6, 2)", new Text("0.125"));
    refusesToWrite("numeric(6, 2)[]", new Prices(List.of(new BigDecimal("0.125"))));
    refusesToWrite("money", new Exact(new BigDecimal("0.125")));
    refusesToWrite("int2", new Whole(40_000));
    refusesToWrite("serial", new Near(3e9));
    refusesToWrite("timestamp", new Wall(LocalDateTime.of(300_000, 1, 1, 0, 0)));
    refusesToWrite("int", new Near(1.5));
    refusesToWrite("real", new Near(0.1));
    refusesToWrite("float8", new Exact(new BigDecimal("0.12345678901234567890")));
    refusesToWrite("varchar(2)", new Text("ab "));
    refusesToWrite("text", new Text("\ud83d"));
    refusesToWrite("timestamp(3)", new Wall(IN_THE_GAP));
    refusesToWrite("timestamptz", new Moment(Instant.ofEpochSecond(0, 1)));
    refusesToWrite("interval", new Span(Duration.ofNanos(1)));
    refusesToWrite("date", new Wall(IN_THE_GAP));
    refusesToWrite("timestamp", new Moment(Instant.EPOCH));
    refusesToWrite("timestamptz", new Wall(IN_THE_GAP));
    db.execute("create domain price as numeric(6, 2)");
    refusesToWrite("price", new Exact(new BigDecimal("0.125")));
  }

  @Test
  void limitsThatTheDriverDoesNotTellAreKeptToo() {
    record Term(Period v) {}
    record Moments(List<Instant> v) {}
    db.execute(
        "create domain price as numeric(6, 2)",
        "create domain amount as numeric",
        "create domain moment as timestamptz");
    var eighth = new Prices(List.of(new BigDecimal("0.125")));
    refusesToWrite("price[]", eighth);
    keeps("amount[]", eighth);
    refusesToWrite("moment[]", new Moments(List.of(Instant.ofEpochSecond(0, 1))));
    keeps("moment[]", new Moments(List.of(Instant.ofEpochSecond(0, 1000))));
    refusesToWrite("numeric(4, -2)", new Whole(150));
    keeps("numeric(4, -2)", new Whole(100));
    refusesToWrite("name", new Text("é".repeat(32)));
    refusesToWrite("\"char\"", new Text("ab"));
    refusesToWrite("interval day", new Span(Duration.ofDays(2)));
    refusesToWrite("interval day to hour", new Span(Duration.ofMinutes(90)));
    keeps("interval hour to minute", new Span(Duration.ofMinutes(90)));
    refusesToWrite("interval day to second(1)", new Span(Duration.ofMillis(10)));
    keeps("interval minute to second", new Span(Duration.ofMillis(10)));
    refusesToWrite("interval year", new Term(Period.ofMonths(14)));
    refusesToWrite("interval year to month", new Term(Period.ofDays(3)));
    keeps("interval day", new Term(Period.ofDays(3)));
  }

  @Test
  void collectionsAndSpansAreParameters() {
    String among = "select v from generate_series(1, 5) v where v = any(?)";
    assertThat(read(among, Whole.class, Map.of(2L, "", 9L, "").keySet()))
        .containsExactly(new Whole(2));
    assertThat(read(among, Whole.class, List.of())).isEmpty();
    assertThat(read("select unnest(?::text[]) as v", Text.class, List.of("a\",'}\\", Mood.SO_SO)))
        .containsExactly(new Text("a\",'}\\"), new Text("SO_SO"));
    var span = Duration.ofMillis(-1500);
    assertThat(read("select ?::interval as v", Span.class, span)).containsExactly(new Span(span));
  }

  @Test
  void whatTheDatabaseRefusesNamesTheColumnToo() {
    db.execute("create table t (v numeric(2))", "create table u (v timestamp)");
    assertFails(write("t", new Whole(40_000)), "overflow", "column v");
    assertFails(
        write("u", new Wall(LocalDateTime.of(-9_000, 1, 1, 0, 0))), "out of range", "column v");
  }

  @Test
  void timesAsParametersIgnoreTheJvmsZone() {
    OffsetDateTime noon = OffsetDateTime.of(2025, 3, 9, 12, 0, 0, 0, ZoneOffset.UTC);
    assertThat(read("select ?::timestamptz::text as v", Text.class, noon.toInstant()))
        .containsExactly(new Text("2025-03-09 12:00:00+00"));
    assertThat(read("select ? as v", Wall.class, IN_THE_GAP)).containsExactly(new Wall(IN_THE_GAP));
  }

  private void refusesToRead(String value, Class<?> record, String problem) {
    var source = Jdbc.source(db.url(), "select " + value + " as v", record);
    assertFails(run.read(source).collect(), "column 'v'", problem);
  }

  private void keeps(String type, Object row) {
    db.execute("drop table if exists t", "create table t (v " + type + ")");
    write("t", row).await();
    assertThat(read("table t", row.getClass())).isEqualTo(List.of(row));
  }

  private void refusesToWrite(String type, Object row) {
    db.execute("drop table if exists t", "create table t (v " + type + ")");
    assertFails(write("t", row), "column 'v'", "does not fit");
  }
}
