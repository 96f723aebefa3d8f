package dev.filbert.delta;

import static dev.filbert.delta.ForeignLog.field;
import static dev.filbert.delta.ForeignLog.object;
import static dev.filbert.delta.ForeignLog.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.formats.Column;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class TypesTest extends Tables {
  record Inner(int count, List<LocalDate> days) {}

  record Everything(
      boolean flag,
      byte tiny,
      short small,
      int number,
      Long large,
      float single,
      double fraction,
      @Column(scale = 2) BigDecimal price,
      BigInteger huge,
      String text,
      byte[] bytes,
      LocalDate day,
      Instant instant,
      LocalDateTime local,
      LocalTime time,
      OffsetDateTime offset,
      UUID uuid,
      DayOfWeek weekday,
      Optional<Inner> inner,
      Map<String, List<Double>> map) {}

  @Test
  void everyKindOfComponentComesBack() {
    var full =
        new Everything(
            true,
            (byte) -1,
            (short) 2,
            3,
            Long.MIN_VALUE,
            -0f,
            Double.NEGATIVE_INFINITY,
            new BigDecimal("-1.50"),
            BigInteger.TEN.pow(37),
            "é😀",
            new byte[] {0, -1},
            LocalDate.of(1500, 2, 28),
            Instant.parse("1969-12-31T23:59:59.999999Z"),
            LocalDateTime.of(2025, 3, 9, 2, 30),
            LocalTime.ofNanoOfDay(1),
            OffsetDateTime.parse("2025-01-01T00:00+05:30"),
            new UUID(1, 2),
            DayOfWeek.MONDAY,
            Optional.of(new Inner(1, Arrays.asList(LocalDate.EPOCH, null))),
            Map.of("a", List.of(1.5)));
    var empty =
        new Everything(
            false,
            (byte) 0,
            (short) 0,
            0,
            null,
            0,
            0,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            Optional.empty(),
            null);
    write(List.of(full, empty), Delta.sink(table, Everything.class));

    assertThat(read(Everything.class)).usingRecursiveComparison().isEqualTo(List.of(full, empty));
  }

  record Keys(
      int id,
      Boolean flag,
      Byte tiny,
      Long large,
      Double fraction,
      Float single,
      @Column(scale = 3) BigDecimal price,
      LocalDate day,
      Instant instant,
      LocalDateTime local,
      DayOfWeek weekday) {}

  @Test
  void everyKindOfPartitionValueComesBackAndIsReplaced() {
    var time = LocalDateTime.of(2025, 12, 25, 13, 5, 0, 250_001_000);
    var rows =
        List.of(
            new Keys(0, null, null, null, null, null, null, null, null, null, null),
            new Keys(
                1,
                true,
                (byte) -8,
                Long.MAX_VALUE,
                1e-10,
                1.234f,
                new BigDecimal("1.234"),
                time.toLocalDate(),
                time.toInstant(ZoneOffset.UTC),
                time,
                DayOfWeek.FRIDAY),
            new Keys(
                2,
                false,
                (byte) 0,
                0L,
                Double.NaN,
                Float.NEGATIVE_INFINITY,
                new BigDecimal("0.000"),
                LocalDate.of(1, 1, 1),
                Instant.EPOCH,
                LocalDateTime.of(9999, 1, 1, 0, 0),
                null));
    var sink =
        Delta.sink(table, Keys.class)
            .partitionBy(
                "flag",
                "tiny",
                "large",
                "fraction",
                "single",
                "price",
                "day",
                "instant",
                "local",
                "weekday");
    write(rows, sink);
    write(rows, sink.replacePartitions());

    assertThat(read(Keys.class)).containsExactlyInAnyOrderElementsOf(rows);
  }

  private void createOrders() throws IOException {
    new ForeignLog(table)
        .plainProtocol()
        .metadata(
            struct(
                field("order_id", "long").put("nullable", false),
                field("count", "short"),
                field("price", "decimal(12,2)"),
                field("rate", "decimal(5,4)"),
                field("total", "decimal(25,2)"),
                field("at", "timestamp"),
                field("code", "string", "__CHAR_VARCHAR_TYPE_STRING", "varchar(3)"),
                field(
                    "tags",
                    object("type", "array", "elementType", "integer", "containsNull", false)),
                field("unfilled", "date")),
            List.of())
        .commit(0);
  }

  record Order(
      Integer orderId,
      long count,
      BigDecimal price,
      double rate,
      BigInteger total,
      OffsetDateTime at,
      String code,
      List<Long> tags) {}

  @Test
  void filesHaveTheTablesOwnNamesAndTypes() throws Exception {
    createOrders();
    var at = OffsetDateTime.parse("2025-01-01T05:30:00.000001+05:30");
    var order =
        new Order(
            1, -2, new BigDecimal("-3.500"), 0.1, BigInteger.TEN.pow(22), at, "é😀x", List.of(4L));
    write(List.of(order), Delta.sink(table, Order.class).append());

    String from = " from read_parquet('" + dataFiles().get(0) + "')";
    assertThat(duck("select column_name, column_type from (describe select *" + from + ")"))
        .containsExactly(
            "order_id|BIGINT",
            "count|SMALLINT",
            "price|DECIMAL(12,2)",
            "rate|DECIMAL(5,4)",
            "total|DECIMAL(25,2)",
            "at|TIMESTAMP WITH TIME ZONE",
            "code|VARCHAR",
            "tags|INTEGER[]");
    assertThat(duck("select order_id, count, price, rate, total, epoch_us(\"at\"), tags" + from))
        .containsExactly("1|-2|-3.50|0.1000|10000000000000000000000.00|1735689600000001|[4]");
  }

  @Test
  void aValueThatDoesNotFitIsAnErrorAndLeavesNothing() throws Exception {
    createOrders();
    var sink = Delta.sink(table, Order.class).append();
    var fine = OffsetDateTime.parse("2025-01-01T00:00:00.000000001Z");
    Map.of(
            new Order(null, 0, null, 0, null, null, null, null),
                "'orderId': the value is null, but the column is NOT NULL",
            new Order(1, 40_000, null, 0, null, null, null, null), "'count': '40000' does not fit",
            new Order(1, 0, new BigDecimal("0.125"), 0, null, null, null, null),
                "'price': 0.125 does not fit the type decimal(12,2)",
            new Order(1, 0, new BigDecimal("1E+10"), 0, null, null, null, null),
                "'price': 1E+10 does not fit",
            new Order(1, 0, null, 1 / 3.0, null, null, null, null), "'rate': 0.333",
            new Order(1, 0, null, Double.NaN, null, null, null, null), "'rate': 'NaN' does not fit",
            new Order(1, 0, null, 0, null, fine, null, null),
                "'at': 2025-01-01T00:00:00.000000001Z is finer",
            new Order(1, 0, null, 0, null, null, "four", null),
                "'code': 'four' is too long for the type varchar(3)",
            new Order(1, 0, null, 0, null, null, null, Arrays.asList(1L, null)),
                "'tags': the value is null")
        .forEach((order, problem) -> assertRefused(order, sink).hasMessageContaining(problem));

    assertThat(dataFiles()).isEmpty();
    assertThat(log(1, "json")).doesNotExist();
  }

  @Test
  void aRecordThatDoesNotFitIsRefusedBeforeAnyTask() throws Exception {
    createOrders();
    record Extra(long orderId, String note) {}
    record Lacking(short count) {}
    record Mistyped(long orderId, String price) {}
    record Local(long orderId, LocalDateTime at) {}
    record Spaced(@Column("a b") int value) {}

    assertUnfit(table, Extra.class, "there is no column 'note' for Extra among [order_id, count,");
    assertUnfit(table, Lacking.class, "'order_id': it is NOT NULL, but Lacking has no component");
    assertUnfit(table, Mistyped.class, "'price': its type, decimal(12,2), does not take a String");
    assertUnfit(table, Local.class, "'at': its type, timestamp, does not take a LocalDateTime");
    assertUnfit(table + "2", Spaced.class, "a b");
  }

  private static void assertUnfit(String path, Class<?> record, String problem) {
    assertThatThrownBy(() -> Delta.sink(path, record).overwrite().open(List.of()))
        .hasMessageContainingAll(path, problem);
  }

  record Measured(
      long id,
      String text,
      Double fraction,
      Double odd,
      Instant at,
      LocalDate day,
      @Column(scale = 2) BigDecimal price,
      String none) {}

  @Test
  void theLogHasTrueBoundsOrNone() throws Exception {
    var at = Instant.parse("2025-01-01T00:00:00.123999Z");
    var rows =
        List.of(
            new Measured(
                Long.MAX_VALUE,
                "\uFF5E",
                -1.5,
                1.0,
                at,
                LocalDate.EPOCH,
                new BigDecimal("12345678901234567890.12"),
                null),
            new Measured(
                -1,
                "😀",
                null,
                Double.NaN,
                at.plusSeconds(1),
                LocalDate.of(1000, 1, 1),
                BigDecimal.ONE,
                null));
    run.parallelize(rows, 1).write(Delta.sink(table, Measured.class)).await();

    assertThat(actions(0, "add").get(0).getString("stats"))
        .isEqualTo(
            """
            {"numRecords":2,\
            "minValues":{"id":-1,"text":"\uFF5E","fraction":-1.5,"at":"2025-01-01T00:00:00.123Z","price":1.00},\
            "maxValues":{"id":9223372036854775807,"text":"😀","fraction":-1.5,\
            "at":"2025-01-01T00:00:01.123Z","price":12345678901234567890.12},\
            "nullCount":{"id":0,"text":0,"fraction":1,"odd":0,"at":0,"day":0,"price":0,"none":2}}\
            """);
  }
}
