package dev.filbert.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Pair;
import dev.filbert.column.ColumnKeys;
import dev.filbert.column.Columns;
import dev.filbert.column.Layout;
import dev.filbert.column.Use;
import dev.filbert.flow.Costs;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Workspace;
import dev.filbert.function.Combiner;
import dev.filbert.key.Keys;
import dev.filbert.serial.Codec;
import dev.filbert.storage.BlockShelf;
import dev.filbert.storage.MemoryBudget;
import dev.filbert.storage.ScratchFolder;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables that hold keys of every layout, against maps of objects. */
class FlatTablesTest {
  record Route(long supplier, String mode, Integer stop) {}

  record Small(float ratio, short code, byte level, char mark, boolean flag, double amount) {}

  record Any(Object held, Optional<Object> maybe) {}

  record Key(Object held) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Key key && Keys.equal(held, key.held);
    }

    @Override
    public int hashCode() {
      return (int) Keys.hash(held);
    }
  }

  private static final long AMPLE = 1 << 30;

  private static final double[] ODD = {
    Double.NaN, Double.longBitsToDouble(0x7FF8000000000001L), 0.0, -0.0
  };

  private static final List<IntFunction<Object>> KINDS =
      List.of(
          n -> n - 9L,
          n -> n - 9,
          n -> n * 0x9E3779B97F4A7C15L,
          n -> n < 2 ? Long.MAX_VALUE + n : n,
          n -> n % 9 == 0 ? null : (Object) (n * 3L),
          n -> n % 9 == 0 ? Optional.empty() : Optional.of(n),
          FlatTablesTest::odd,
          n -> "w" + n,
          n ->
              n % 40 == 0
                  ? null
                  : (n % 9 == 0 ? "a string that is too long to pack " : "\u0100".repeat(n % 2))
                      + n,
          n -> BigDecimal.valueOf(n / 2).setScale(n % 3),
          LocalDate::ofEpochDay,
          n -> Pair.of(DayOfWeek.of(1 + n % 7), Pair.of(Instant.ofEpochSecond(n / 7), null)),
          n -> new Route(n / 4, "mode " + n % 2, n % 4 < 2 ? null : n % 4),
          n ->
              new Small(
                  (float) odd(n % 5), (short) -n, (byte) n, (char) -n, n % 2 == 0, odd(n % 7)),
          n -> new Any(n % 2 == 0 ? (Object) (n / 2) : (Object) (long) (n / 2), Optional.empty()),
          n ->
              n % 5 == 0
                  ? null
                  : new Any(odd(n / 2), n % 2 == 0 ? Optional.empty() : Optional.of("x")),
          n -> Pair.of(Pair.of(-n / 9, n % 3 == 0 ? null : "mode " + n % 9), (long) n << (n / 400)),
          n -> Pair.of("name " + n / 2, n % 2 == 0),
          n -> new double[] {odd(n)},
          n -> new Any(new int[] {n}, Optional.of(odd(n))));

  @TempDir Path folder;

  @Test
  void columnsHashAsTheirObjectsDo() {
    for (IntFunction<Object> kind : KINDS) {
      Columns keys = columnOf(IntStream.range(0, 50).mapToObj(kind).toList());
      for (long seed : new long[] {0, 77}) {
        long[] hashes = new long[50];
        ColumnKeys.hashes(keys, seed, hashes);

        assertThat(hashes)
            .as("%s", keys.layout())
            .isEqualTo(
                IntStream.range(0, 50).mapToLong(n -> Keys.hash(kind.apply(n), seed)).toArray());
      }
    }
  }

  @Test
  void aggregatesHaveTheSameBitsAndOrderWithAnyMemory() throws Exception {
    List<Combiner<Object, Object, Object>> functions =
        List.of(
            (a, b) -> (Double) a * 0.9 + (Double) b,
            // It widens the aggregates, until they are flat no more.
            (a, b) ->
                a instanceof Double sum && sum > 3
                    ? new double[] {sum}
                    : a instanceof Double sum ? sum + (Double) b : addTo((double[]) a, b));
    for (int seed = 0; seed < 2 * KINDS.size(); seed++) {
      var random = new Random(seed);
      List<Pair<Object, Object>> pairs = pairs(random, seed, 9000, n -> random.nextDouble());
      Combiner<Object, Object, Object> add = functions.get(random.nextInt(2));
      Map<Key, Integer> places = new HashMap<>();
      List<Pair<Object, Object>> expected = new ArrayList<>();
      for (Pair<Object, Object> pair : pairs) {
        Integer place = places.putIfAbsent(new Key(pair.key()), expected.size());
        if (place == null) {
          expected.add(pair);
        } else {
          var sum = expected.get(place);
          expected.set(place, Pair.of(sum.key(), add.apply(sum.value(), pair.value())));
        }
      }
      for (long memory : new long[] {AMPLE, 60_000, 8_000}) {
        Workspace workspace = workspace(memory);
        assertSame(
            Aggregation.of(input(pairs, workspace), Aggregator.reducing(add), workspace),
            expected,
            random);
        workspace.release(null);
      }
    }
  }

  @Test
  void broadcastHeldAndSpilledJoinsGiveTheSameRowsInTheSameOrder() throws Exception {
    for (int seed = 0; seed < 3 * KINDS.size(); seed++) {
      var random = new Random(seed);
      IntFunction<Object> value = KINDS.get(random.nextInt(KINDS.size()));
      var held = pairs(random, seed, seed % 11 == 0 ? 0 : 1200, value);
      var streamed =
          pairs(random, random.nextInt(5) == 0 ? random.nextInt(9) : seed, 1500, n -> "s" + n);
      JoinKind kind =
          List.of(JoinKind.INNER, JoinKind.LEFT_OUTER, JoinKind.RIGHT_OUTER, JoinKind.LEFT_ONLY)
              .get(random.nextInt(4));
      boolean left = kind == JoinKind.INNER ? random.nextBoolean() : kind.canHold(true);
      Map<Key, List<Object>> byKey = new HashMap<>();
      held.forEach(
          pair ->
              byKey
                  .computeIfAbsent(new Key(pair.key()), key -> new ArrayList<>())
                  .add(pair.value()));
      List<Pair<Object, Object>> expected = new ArrayList<>();
      for (Pair<Object, Object> pair : streamed) {
        List<Object> found = byKey.get(new Key(pair.key()));
        if (found == null ? kind != JoinKind.INNER : kind.matched) {
          for (Object match : found == null ? Collections.singletonList(null) : found) {
            expected.add(
                Pair.of(
                    pair.key(),
                    left ? Pair.of(match, pair.value()) : Pair.of(pair.value(), match)));
          }
        }
      }
      for (long memory : new long[] {AMPLE, 8_000}) {
        Workspace workspace = workspace(memory);
        assertSame(
            HashJoin.holding(
                left, input(held, workspace), input(streamed, workspace), kind, workspace),
            expected,
            random);
        workspace.release(null);
      }
      Workspace workspace = workspace(AMPLE);
      var halves =
          List.of(
              input(held.subList(0, held.size() / 2), workspace),
              input(held.subList(held.size() / 2, held.size()), workspace));
      JoinTable table = JoinTable.of(halves, AMPLE, workspace);
      assertSame(table.join(input(streamed, workspace), kind, left, workspace), expected, random);

      int[] rows = IntStream.range(0, streamed.size()).toArray();
      int kept =
          table.retain(
              columnOf(streamed.stream().map(Pair::key).toList()), rows, rows.length, rows);
      assertThat(
              IntStream.range(0, rows.length)
                  .filter(i -> byKey.containsKey(new Key(streamed.get(i).key()))))
          .allMatch(row -> Arrays.binarySearch(rows, 0, kept, row) >= 0);
    }
  }

  @Test
  void aTableBoundsAndSievesWholeNumbersAndKnowsWhenItIsTooLarge() throws Exception {
    Workspace workspace = workspace(AMPLE);
    for (long step : new long[] {2, 1L << 40}) {
      List<Pair<Object, Object>> pairs =
          IntStream.range(-500, 500).mapToObj(n -> Pair.<Object, Object>of(-n * step, n)).toList();
      JoinTable table = JoinTable.of(List.of(input(pairs, workspace)), AMPLE, workspace);
      var odd = new Columns(Layout.LONG, 1000);
      Arrays.setAll(odd.bits()[0], n -> 2L * n + 1);
      int[] rows = IntStream.range(0, 1000).toArray();

      assertThat(table.keyBounds()).isEqualTo(Pair.of(-499 * step, 500 * step));
      assertThat(table.retain(odd, rows, 1000, rows)).isLessThan(100);
      assertThat(JoinTable.of(List.of(input(pairs, workspace)), table.bytes() - 1, workspace))
          .isNull();
    }
  }

  @Test
  void stringsThatRecurTakeLittleRoomWhetherOrNotTheyCameShared() throws Exception {
    Workspace workspace = workspace(AMPLE);
    long[] bytes = new long[2];
    for (int i = 0; i < 2; i++) {
      boolean shared = i == 0;
      List<Pair<Object, Object>> pairs =
          IntStream.range(0, 10_000)
              .mapToObj(
                  n ->
                      Pair.<Object, Object>of(
                          n, Pair.of(n, shared ? ("mode " + n % 7).intern() : "mode " + n % 7)))
              .toList();
      bytes[i] = JoinTable.of(List.of(input(pairs, workspace)), AMPLE, workspace).bytes();
    }

    assertThat(bytes[0]).isEqualTo(bytes[1]).isLessThan(400_000);
  }

  @Test
  void aMutableObjectThatAFunctionReturnsForEveryKeyIsNotShared() throws Exception {
    Workspace workspace = workspace(AMPLE);
    List<Pair<Object, Object>> pairs =
        new ArrayList<>(Collections.nCopies(30_000, Pair.of(0L, 0L)));
    IntStream.range(0, 400).forEach(n -> pairs.add(Pair.of(n % 200L, n + 1L)));
    long[] reused = {0};
    Combiner<Object, Object, Object> last =
        (total, value) -> {
          reused[0] = (Long) value;
          return reused[0] == 0 ? value : reused;
        };
    List<Long> lasts = new ArrayList<>();

    Aggregation.of(input(pairs, workspace), Aggregator.reducing(last), workspace)
        .pushTo(entry -> lasts.add(((long[]) entry.value())[0]));

    assertThat(lasts).isEqualTo(IntStream.range(0, 200).mapToObj(n -> n + 201L).toList());
  }

  private static double odd(int n) {
    return n < ODD.length ? ODD[n] : n;
  }

  private static Object addTo(double[] sum, Object value) {
    sum[0] += (Double) value;
    return sum;
  }

  /** Keys of one kind, which may come in order and may give way to another kind. */
  private static List<Pair<Object, Object>> pairs(
      Random random, int kind, int count, IntFunction<Object> value) {
    int[] numbers =
        random.ints(count, 0, List.of(60, 2000, 20_000).get(random.nextInt(3))).toArray();
    Arrays.sort(numbers, 0, count * random.nextInt(3) / 2);
    if (random.nextInt(3) == 0) {
      numbers = Arrays.stream(numbers).distinct().toArray();
    }
    int change = random.nextInt(4) == 0 ? numbers.length * 9 / 10 : count;
    List<Pair<Object, Object>> pairs = new ArrayList<>();
    for (int n : numbers) {
      int now = pairs.size() < change ? kind : kind + random.nextInt(2);
      pairs.add(Pair.of(KINDS.get(now % KINDS.size()).apply(n), value.apply(pairs.size())));
    }
    return pairs;
  }

  private static void assertSame(
      Flow<Pair<Object, Object>> flow, List<Pair<Object, Object>> expected, Random random)
      throws Exception {
    List<Pair<Object, Object>> rows = new ArrayList<>();
    if (random.nextInt(4) == 0) {
      flow.iterator().forEachRemaining(rows::add);
    } else {
      flow.pushTo(rows::add);
    }
    assertThat(rows.size()).isEqualTo(expected.size());
    assertThat(
            IntStream.range(0, rows.size())
                .filter(i -> !Keys.equal(rows.get(i), expected.get(i)))
                .limit(1)
                .mapToObj(i -> rows.get(i) + " for " + expected.get(i)))
        .isEmpty();
  }

  private static Columns columnOf(List<?> values) {
    var column = new Columns(Use.WHOLE);
    values.forEach(column::add);
    return column;
  }

  private static PairInput input(List<Pair<Object, Object>> pairs, Workspace workspace) {
    return PairInput.computed(workspace.flow(pairs.iterator()), Use.WHOLE);
  }

  private Workspace workspace(long memory) {
    var shelf = new BlockShelf(new MemoryBudget(0), new ScratchFolder(folder));
    return new Workspace(
        Codec.ENGINE, shelf, memory, new Semaphore(1), new Costs(), new AtomicBoolean());
  }
}
