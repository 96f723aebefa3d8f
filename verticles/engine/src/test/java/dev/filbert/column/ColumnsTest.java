package dev.filbert.column;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Pair;
import dev.filbert.function.Combiner;
import dev.filbert.function.Condition;
import dev.filbert.function.Mapper;
import dev.filbert.key.Keys;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each test has enough rows to go by reflection first, and by generated code later. */
class ColumnsTest {
  private static final int ROWS = 40_000;

  private enum Mode {
    PLAIN,
    ODD {}
  }

  private record Every(
      long l,
      double d,
      int i,
      float f,
      short s,
      byte b,
      char c,
      boolean z,
      Long boxed,
      String text,
      Mode mode,
      Optional<LocalDate> day,
      Object any) {}

  private record Sum(long count, Double total) {}

  private record Checked(String name) {
    Checked {
      name = name.trim();
    }
  }

  private static Every every(Random random, Object any) {
    long n = random.nextLong();
    return new Every(
        n,
        n % 7 == 0 ? -0.0 : random.nextGaussian(),
        (int) n,
        n % 5 == 0 ? Float.NaN : -random.nextFloat(),
        (short) n,
        (byte) n,
        (char) n,
        n > 0,
        n % 3 == 0 ? null : n,
        n % 4 == 0 ? null : "t" + n,
        n % 2 == 0 ? Mode.PLAIN : Mode.ODD,
        n % 9 == 0 ? Optional.of(LocalDate.ofEpochDay(n % 1000)) : Optional.empty(),
        any);
  }

  @Test
  void valuesComeBackWhileTheLayoutWidens() {
    var random = new Random(1);
    Object[] phases = {1L, null, 2L, BigDecimal.ONE, List.of(1)};
    var columns = new Columns(Use.WHOLE);
    List<Object> added = new ArrayList<>();
    for (Object any : phases) {
      for (int i = 0; i < ROWS / 2; i++) {
        added.add(every(random, any));
        columns.add(added.get(added.size() - 1));
      }
      assertThat(columns.layout().isFlat).isEqualTo(any == null || any instanceof Long);
      assertThat(contentOf(columns)).isEqualTo(added);
    }
  }

  @Test
  void decimalsAndTimesTakeOneLongUntilOneIsTooLarge() {
    var noon = LocalDateTime.of(2026, 2, 28, 12, 0);
    var last = LocalDateTime.of(65_535, 12, 31, 23, 59, 59, 999_999_000);
    Map<List<?>, List<?>> largeBySmall =
        Map.of(
            decimals("0", "0.00", "-99999999999999999", "9.9999999999999999", "-1e-31"),
            decimals("100000000000000000", "1e-32", "1e1", "-9223372036854775808"),
            List.of(Instant.ofEpochSecond(-9_223_372_035L, 1), Instant.ofEpochSecond(-1, 5)),
            List.of(Instant.ofEpochSecond(9_223_372_036L, 999_999_999), Instant.MIN),
            List.of(noon, last, noon.withYear(0)),
            List.of(noon.withNano(1), last.plusSeconds(1), noon.withYear(-1)));
    largeBySmall.forEach(
        (small, large) -> {
          for (Object misfit : large) {
            var columns = new Columns(Use.WHOLE);
            List<Object> added = new ArrayList<>();
            for (int i = 0; i < ROWS; i++) {
              added.add(i == 7 ? null : small.get(i % small.size()));
              columns.add(added.get(i));
            }
            assertThat(columns.layout().objects).isZero();
            long[] hashes = new long[ROWS];
            ColumnKeys.hashes(columns, 0, hashes);
            assertThat(hashes).isEqualTo(added.stream().mapToLong(Keys::hash).toArray());

            added.addAll(List.of(misfit, small.get(0)));
            columns.add(misfit);
            columns.add(small.get(0));
            assertThat(columns.layout()).isEqualTo(Layout.value(misfit.getClass()));
            assertThat(contentOf(columns)).isEqualTo(added);
          }
        });
  }

  private static List<BigDecimal> decimals(String... numbers) {
    return Stream.of(numbers).map(BigDecimal::new).toList();
  }

  @Test
  void unusedComponentsTakeNoRoomAndComeBackAsPoison() {
    var columns = new Columns(Use.only(Part.of(Every.class, "i"), Use.WHOLE));
    Every whole = every(new Random(2), new ArrayList<>());
    for (int i = 0; i < ROWS; i++) {
      columns.add(whole);
      var pruned = (Every) columns.get(i);
      assertThat(List.of(pruned.i, pruned.l, pruned.d))
          .containsExactly(whole.i, Layout.POISON, Double.NaN);
    }
    assertThat(columns.layout().bits + columns.layout().objects).isOne();
  }

  @Test
  void aRecordWithCodeOfItsOwnIsNotTakenApart() {
    var columns = new Columns(Use.SHELL);
    var checked = new Checked("a");
    columns.add(checked);
    assertThat(columns.get(0)).isSameAs(checked);
  }

  @Test
  void aChainGivesWhatItsFunctionsGive() throws Exception {
    var random = new Random(3);
    Condition<Every> keep = row -> row.i % 3 != 0;
    Mapper<Every, Object> key = row -> Pair.of(row.l % 5000 == 0 ? null : row.l, row);
    Mapper<Every, Object> value = row -> row.l % 9973 == 0 ? "rare" : new Sum(row.s, row.d);
    var killed = new AtomicBoolean();
    var filter = new Chain(List.of(new Chain.Step(Chain.Role.FILTER, keep)), killed);
    var chain =
        new Chain(
            List.of(
                new Chain.Step(Chain.Role.MAP, key), new Chain.Step(Chain.Role.MAP_VALUES, value)),
            killed);
    var input = new Columns(Use.WHOLE);
    var pairs = new PairBatch(Use.WHOLE);
    List<Object> expected = new ArrayList<>();
    List<Object> found = new ArrayList<>();
    for (int round = 0; round < 200; round++, input.clear()) {
      while (input.size() < 1000) {
        Every row = every(random, round);
        input.add(row);
        if (keep.test(row)) {
          expected.add(Pair.of(((Pair<?, ?>) key.apply(row)).key(), value.apply(row)));
        }
      }
      Batch batch = new Batch().of(input, input.size());
      filter.choose(batch);
      for (int at = 0; at < batch.count(); ) {
        at = chain.collect(batch, at, pairs);
        if (pairs.isFull()) {
          found.addAll(contentOf(Columns.pairs(pairs.keys(), pairs.values())));
          pairs.clear();
        }
      }
    }
    found.addAll(contentOf(Columns.pairs(pairs.keys(), pairs.values())));
    assertThat(found).isEqualTo(expected);
  }

  @Test
  void aFoldWidensItsAggregatesAndGoesOn() throws Exception {
    Combiner<Sum, Long, Sum> add =
        (sum, n) -> sum == null || sum.count == ROWS / 2 - 1 ? null : new Sum(sum.count + n, null);
    var chain = new Chain(List.of(new Chain.Step(Chain.Role.FOLD, add)), new AtomicBoolean());
    var aggregates = new Columns(Use.WHOLE);
    aggregates.add(new Sum(0, 0.0));
    aggregates.add(new Sum(-ROWS, 0.0));
    var ones = new Columns(Use.WHOLE);
    int[] ids = new int[1000];
    for (int i = 0; i < ids.length; i++) {
      ones.add(1L);
      ids[i] = i % 2;
    }
    for (int round = 0; round < 2 * ROWS / ids.length; round++) {
      for (int at = 0; at < ids.length; ) {
        at = chain.fold(new Batch().of(ones, ids.length), at, ids, aggregates);
      }
    }
    assertThat(contentOf(aggregates)).containsExactly(null, new Sum(0, null));
  }

  private static List<Object> contentOf(Columns columns) {
    List<Object> all = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      all.add(columns.get(i));
    }
    return all;
  }
}
