package dev.filbert.sort;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Pair;
import dev.filbert.column.Columns;
import dev.filbert.column.Use;
import dev.filbert.flow.Costs;
import dev.filbert.flow.Workspace;
import dev.filbert.function.Ordering;
import dev.filbert.key.KeyOrder;
import dev.filbert.serial.Codec;
import dev.filbert.storage.BlockShelf;
import dev.filbert.storage.ColumnWriter;
import dev.filbert.storage.Frames;
import dev.filbert.storage.MemoryBudget;
import dev.filbert.storage.ScratchFolder;
import dev.filbert.table.PairInput;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ExternalSortTest {
  record Account(String region, int number) {}

  record Wide(Optional<String> note, Long count, LocalDate day, Account owner, boolean open) {}

  /** Its order is that of its components, until a number is large. */
  record Ranked(String name, long rank) implements Comparable<Ranked> {
    @Override
    public int compareTo(Ranked other) {
      int byName = name.compareTo(other.name);
      return byName != 0 ? byName : Long.compare(rank % 1000, other.rank % 1000);
    }
  }

  private static final double[] FRACTIONS = {
    0.0, -0.0, Double.NaN, Double.longBitsToDouble(-1), Double.NEGATIVE_INFINITY, 1e-300
  };

  private static final List<IntFunction<Object>> KINDS =
      List.of(
          n -> new Account("r" + n % 3, n),
          n -> (n % 2 == 0 ? "one long start " : "another start ") + n,
          n -> n == 0 ? null : (Object) (long) n,
          n -> n * 0x9E3779B97F4A7C15L,
          n -> n - 100,
          n -> n < FRACTIONS.length ? FRACTIONS[n] : 1.0 / (500 - n),
          n -> n < FRACTIONS.length ? (float) FRACTIONS[n] : 1f / (500 - n),
          n -> n == 1 ? null : text(n, "\0\1þÿ"),
          n -> n == 1 ? null : text(n, "\0ÿĀ\ud800\uffff"),
          n -> "x".repeat(600) + n,
          n -> n == 1 ? null : LocalDate.ofEpochDay(97L * n - 800_000),
          n -> n == 1 ? null : Instant.ofEpochMilli(77L * n - 5000),
          n -> LocalDateTime.ofEpochSecond(n / 3 - 9, n % 3, ZoneOffset.UTC),
          n -> BigDecimal.valueOf(n - 50, n % 3).pow(1 + n % 7),
          n -> DayOfWeek.of(1 + n % 7),
          n -> Pair.of((char) (n % 5 * 16_000), text(n, "ab")),
          n -> List.of(n % 7, n),
          n -> new Ranked("n" + n % 5, n),
          n ->
              new Wide(
                  n % 3 == 0 ? Optional.empty() : Optional.of("n" + n % 4),
                  n % 5 == 0 ? null : (Long) (n % 7 - 3L),
                  LocalDate.ofEpochDay(n % 2),
                  n % 11 == 0 ? null : new Account(n % 13 == 0 ? null : "r", n / 2),
                  n % 2 == 0));

  @TempDir Path folder;

  static IntStream seeds() {
    return IntStream.range(0, 8 * KINDS.size());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void pairsComeOutAsAStableSortByComparisonLeavesThem(int seed) throws Exception {
    var random = new Random(seed * 7919L);
    IntFunction<Object> key = KINDS.get(seed % KINDS.size());
    IntFunction<Object> value = KINDS.get(random.nextInt(KINDS.size()));
    List<Ordering<Object>> orderings =
        Arrays.asList(null, null, null, KeyOrder::compare, (a, b) -> ("" + a).compareTo("" + b));
    var order = new SortOrder(orderings.get(random.nextInt(5)), random.nextBoolean());
    int distinct = 1 << random.nextInt(16);
    long memory = random.nextBoolean() ? 1L << 30 : 1 << (14 + random.nextInt(5));
    var workspace =
        new Workspace(
            Codec.ENGINE,
            new BlockShelf(new MemoryBudget(0), new ScratchFolder(folder)),
            memory,
            new Semaphore(1),
            new Costs(),
            new AtomicBoolean());
    List<Pair<Object, Object>> all = new ArrayList<>();
    List<byte[]> frames = new ArrayList<>();
    // Each map task finds its own layout.
    for (int map = 0; map < 3; map++) {
      List<Pair<Object, Object>> pairs = new ArrayList<>();
      for (int i = random.nextInt(1 << random.nextInt(8, 13)); i > 0; i--) {
        int number = random.nextInt(4) == 0 ? 2 : random.nextInt(distinct);
        pairs.add(Pair.of(key.apply(number), Pair.of(all.size() + i, value.apply(i))));
      }
      var writer =
          new ColumnWriter(1, 1 << 14, (to, frame, end) -> frames.add(Arrays.copyOf(frame, end)));
      PairInput.computed(workspace.flow(pairs.iterator()), Use.WHOLE)
          .batches()
          .pushTo(batch -> writer.write(Columns.pairs(batch.keys(), batch.values()), 0));
      writer.flush();
      all.addAll(pairs);
    }

    List<Pair<Object, Object>> sorted = new ArrayList<>();
    ExternalSort.of(Frames.of(frames), order, workspace).pushTo(sorted::add);

    all.sort(Comparator.comparing(Pair::key, order));
    assertThat(sorted).isEqualTo(all);
    assertThat(workspace.release(null)).isNull();
  }

  /** The digits of a number, in these characters. */
  private static String text(int number, String units) {
    var text = new StringBuilder(number % 2 == 0 ? "" : "shared");
    for (int rest = number / 2; rest > 0; rest = (rest - 1) / units.length()) {
      text.append(units.charAt(rest % units.length()));
    }
    return text.toString();
  }
}
