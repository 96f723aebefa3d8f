package dev.filbert.jobs;

import static dev.filbert.Aggregates.all;
import static dev.filbert.Aggregates.approxDistinctCount;
import static dev.filbert.Aggregates.approxQuantiles;
import static dev.filbert.Aggregates.count;
import static dev.filbert.Aggregates.distinctCount;
import static dev.filbert.Aggregates.max;
import static dev.filbert.Aggregates.maxBy;
import static dev.filbert.Aggregates.mean;
import static dev.filbert.Aggregates.min;
import static dev.filbert.Aggregates.minBy;
import static dev.filbert.Aggregates.stats;
import static dev.filbert.Aggregates.sumDecimal;
import static dev.filbert.Aggregates.sumDouble;
import static dev.filbert.Aggregates.sumLong;
import static java.lang.Double.NaN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.filbert.Aggregate;
import dev.filbert.Aggregates;
import dev.filbert.Dataset;
import dev.filbert.Pair;
import dev.filbert.Stats;
import dev.filbert.TaskContext;
import dev.filbert.function.Mapper;
import io.vertx.core.buffer.Buffer;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AggregatesTest {
  @RegisterExtension static final LocalFilbert LOCAL = new LocalFilbert("local[2]");

  @RegisterExtension
  static final LocalFilbert TIGHT = new LocalFilbert("local[2,2]", "executor.task-memory", "64KiB");

  record Order(String shop, String customer, long cents, Integer items, BigDecimal tax) {}

  record Summary(long orders, long cents) {}

  record Report(
      long orders,
      long items,
      BigDecimal tax,
      double meanItems,
      String firstCustomer,
      Order largest,
      long customers,
      long prices) {}

  private static final List<Order> ORDERS =
      List.of(
          new Order("a", "Zoe", 500, 2, new BigDecimal("0.10")),
          new Order("b", null, 100, null, null),
          new Order("a", "Ada", 700, null, new BigDecimal("0.2")),
          new Order("a", "Zoe", 700, 5, null));

  private static final Aggregate<Order, Report> REPORT =
      all(
          Report::new,
          count(),
          sumLong(Order::items),
          sumDecimal(Order::tax),
          mean(Order::items),
          min(Order::customer),
          maxBy(Order::cents),
          distinctCount(o -> o.customer()),
          distinctCount(Order::cents));

  @Test
  void callsInferAsUsersWriteThem() {
    Dataset<Order> orders = LOCAL.run().parallelize(ORDERS, 3);
    var summary =
        Aggregates.all(Summary::new, Aggregates.count(), Aggregates.sumLong(Order::cents));
    var inline =
        orders
            .keyBy(Order::shop)
            .aggregateByKey(all(Summary::new, count(), sumLong(o -> o.cents())));

    assertThat(orders.aggregate(summary).await()).isEqualTo(new Summary(4, 2000));
    assertThat(inline.lookup("a").await()).containsExactly(new Summary(3, 1900));
    assertThat(orders.aggregate(Aggregates.<Order>count()).await()).isEqualTo(4);
    assertThat(orders.aggregate(Aggregates.<Order>distinctCount(o -> o.customer())).await())
        .isEqualTo(2);
    assertThat(orders.aggregate(minBy(Order::items)).await().cents()).isEqualTo(500);
    assertThat(orders.aggregate(count(Order::tax)).await()).isEqualTo(2);
  }

  @Test
  void nullsAreLeftOutAndTheEarlierOfEqualsWins() {
    for (int partitions = 1; partitions <= 5; partitions++) {
      var byShop = LOCAL.run().parallelize(ORDERS, partitions).keyBy(Order::shop);

      assertThat(byShop.aggregateByKey(REPORT).collectAsMap().await())
          .isEqualTo(
              Map.of(
                  "a",
                  new Report(3, 7, new BigDecimal("0.30"), 3.5, "Ada", ORDERS.get(2), 2, 2),
                  "b",
                  new Report(1, 0, BigDecimal.ZERO, NaN, null, ORDERS.get(1), 0, 1)));
      assertThat(byShop.aggregateByKey(distinctCount(Order::customer)).collectAsMap().await())
          .isEqualTo(Map.of("a", 2L, "b", 0L));
    }
  }

  @Test
  void noElementsHaveAResult() {
    Dataset<Order> none = LOCAL.run().parallelize(List.of());

    assertThat(none.aggregate(REPORT).await())
        .isEqualTo(new Report(0, 0, BigDecimal.ZERO, NaN, null, null, 0, 0));
    assertThat(
            none.aggregate(
                    all(
                        (a, b, c, d) -> List.of(a, b, c, d),
                        sumDouble(Order::cents),
                        stats(Order::cents),
                        approxDistinctCount(Order::cents),
                        approxQuantiles(Order::cents, 0, 0.5)))
                .await())
        .isEqualTo(List.of(0.0, new Stats(0, 0, NaN, NaN, NaN, NaN), 0L, List.of(NaN, NaN)));
    assertThatThrownBy(() -> none.aggregate(all(Summary::new, count(), max(Order::cents))).await())
        .hasMessageContaining("Measure 2 of all() found no value");
  }

  @Test
  void onlyATotalThatDoesNotFitOverflows() {
    long most = Long.MAX_VALUE;
    for (int partitions = 1; partitions <= 4; partitions++) {
      var fits = LOCAL.run().parallelize(List.of(most, most, -most, -1L), partitions);
      var over = LOCAL.run().parallelize(List.of(most, -5L, most, 2L), partitions);
      var under = LOCAL.run().parallelize(List.of(-most, -2L), partitions).keyBy(n -> "key");

      assertThat(fits.aggregate(sumLong(n -> n)).await()).isEqualTo(most - 1);
      assertThatThrownBy(() -> over.aggregate(sumLong(n -> n)).await())
          .hasMessageContaining("18446744073709551611 does not fit a long")
          .hasCauseInstanceOf(ArithmeticException.class);
      assertThatThrownBy(() -> under.aggregateByKey(sumLong(n -> n)).collect().await())
          .hasMessageContaining("-9223372036854775809 does not fit a long");
    }
    assertThatThrownBy(() -> LOCAL.run().range(0, 3).aggregate(sumLong(n -> n / 2.0)).await())
        .hasMessageContaining("cannot add a java.lang.Double");
  }

  @Test
  void theVarianceOfLargeNumbersIsNotLostToRounding() {
    Stats stats =
        LOCAL
            .run()
            .parallelize(Arrays.asList(null, 1e9 + 4, 1e9 + 7, null, 1e9 + 13, 1e9 + 16), 3)
            .aggregate(stats(x -> x))
            .await();

    assertThat(List.of(stats.count(), stats.mean(), stats.min(), stats.max()))
        .isEqualTo(List.of(4L, 1e9 + 10, 1e9 + 4, 1e9 + 16));
    assertThat(stats.variance()).isCloseTo(22.5, within(1e-6));
    assertThat(stats.sampleVariance()).isCloseTo(30, within(1e-6));
  }

  /** Enough rows for generated loops, whose layouts then meet a first null and a first object. */
  @Test
  void generatedLoopsFollowStatesThatChangeTheirLayout() {
    var measures =
        all(
            (a, b, c, d, e) -> Arrays.asList(a, b, c, d, e),
            Aggregates.<Long>count(),
            Aggregates.<Long>sumLong(n -> n < 150_000 ? n : null),
            Aggregates.<Long, Long>max(n -> n < 50_000 ? null : n),
            Aggregates.<Long>minBy(n -> -n),
            Aggregates.<Long, List<Long>>min(
                n -> n < 199_990 ? null : new ArrayList<>(List.of(n))));
    var numbers = LOCAL.run().range(0, 200_000, 1).cache();
    assertThat(numbers.count().await()).isEqualTo(200_000);

    assertThat(numbers.keyBy(n -> n % 2).aggregateByKey(measures).lookup(1L).await())
        .containsExactly(
            List.of(100_000L, 75_000L * 75_000, 199_999L, 199_999L, List.of(199_991L)));
  }

  @Test
  void oneKeyMayHaveMoreDifferentValuesThanMemoryHolds() {
    var numbers = TIGHT.run().range(0, 60_000, 3).keyBy(n -> n < 10 ? "few" : "many");
    var found =
        numbers.aggregateByKey(all(Summary::new, count(), distinctCount(n -> "value " + n / 2)));

    assertThat(found.collectAsMap().await())
        .isEqualTo(Map.of("few", new Summary(10, 5), "many", new Summary(59_990, 29_995)));
    assertThat(TIGHT.events("task-ended", 9))
        .anyMatch(task -> task.getJsonObject("metrics").getLong("spilledBytes") > 0);
  }

  @Test
  void sketchesAreCloseAndTheSameWhateverFailedOrSpilled() {
    Aggregate<Long, Pair<Long, List<Double>>> sketches =
        all(
            Pair::new,
            approxDistinctCount(n -> "user " + n / 14),
            approxQuantiles(n -> n * 7919 % 280_000, 0, 0.01, 0.5, 0.99, 1));
    var calm = LOCAL.run().range(0, 280_000, 4);
    var troubled =
        TIGHT
            .run()
            .range(0, 280_000, 4)
            .filter(n -> n != 100_000 || 1 / TaskContext.get().attemptNumber() > 0);

    var found = calm.keyBy(n -> n % 7).aggregateByKey(sketches).collectAsMap().await();

    assertThat(troubled.keyBy(n -> n % 7).aggregateByKey(sketches).collectAsMap().await())
        .isEqualTo(found);
    assertThat(found.get(0L).value()).startsWith(0.0).endsWith(279_993.0);
    for (var sketch : found.values()) {
      assertThat(sketch.key()).isCloseTo(20_000L, withinPercentage(5));
      assertThat(sketch.value().get(1)).isCloseTo(2_800, within(1000.0));
      assertThat(sketch.value().get(2)).isCloseTo(140_000, within(1000.0));
      assertThat(sketch.value().get(3)).isCloseTo(277_200, within(1000.0));
    }
  }

  @Test
  void smallSketchesAreExact() {
    var numbers = LOCAL.run().range(1, 101, 3);
    var sameHashCode = LOCAL.run().parallelize(List.of("AaAa", "BBBB", "AaBB", "BBBB"));

    assertThat(numbers.aggregate(approxQuantiles(n -> n, 0.07, 0.5, 0.501)).await())
        .containsExactly(7.0, 50.0, 51.0);
    assertThat(sameHashCode.aggregate(approxDistinctCount(text -> text)).await()).isEqualTo(3);
    assertThatThrownBy(() -> approxQuantiles((Long n) -> n, 50)).hasMessageContaining("[50.0]");
  }

  @Test
  void smallSketchesTellApartValuesThatHaveOneHashCode() {
    List<Mapper<Long, Object>> kinds =
        List.of(
            n -> new UUID(n, n),
            n -> Instant.ofEpochSecond(-51 * n + 10_000, n),
            n -> LocalDate.of(2025, 1, 1).plusDays(n / 10).atTime(LocalTime.ofNanoOfDay(n % 10)),
            n -> Duration.ofSeconds(-51 * n + 10_000, n),
            n -> Timestamp.from(Instant.ofEpochSecond(0, n)),
            n -> BigInteger.valueOf((n << 32) + 31 * (100 - n)),
            n -> BigDecimal.valueOf(n * Integer.MAX_VALUE, 2),
            n -> InetAddress.getByAddress(ByteBuffer.allocate(16).putLong(n).putLong(~n).array()),
            n -> BitSet.valueOf(new long[] {(n << 32) + n}),
            n -> Buffer.buffer().appendInt(n.intValue()).appendInt(-31 * n.intValue()),
            n -> Pair.of("held", new UUID(n, n)));
    var numbers = LOCAL.run().range(0, 200, 3).map(n -> n % 100);
    var scales =
        numbers.zipWithIndex().map(p -> BigDecimal.valueOf(p.key()).setScale(p.value().intValue()));

    assertThat(kinds)
        .map(kind -> numbers.aggregate(approxDistinctCount(kind)).await())
        .containsOnly(100L);
    assertThat(scales.aggregate(approxDistinctCount(n -> n)).await()).isEqualTo(100);
  }

  @Test
  void topByKeyKeepsTheEarlierOfEquals() {
    var numbers = TIGHT.run().range(0, 9000, 4).keyBy(n -> n % 3);

    assertThat(new TreeMap<>(numbers.topByKey(3, n -> n % 1000).collectAsMap().await()).values())
        .containsExactly(
            List.of(999L, 3999L, 6999L),
            List.of(1999L, 4999L, 7999L),
            List.of(2999L, 5999L, 8999L));
    assertThat(numbers.topByKey(0, n -> n).values().collect().await()).containsOnly(List.of());
    assertThat(numbers.topByKey(Integer.MAX_VALUE, n -> -n).lookup(0L).await())
        .containsExactly(LongStream.range(0, 3000).map(n -> 3 * n).boxed().toList());
  }
}
