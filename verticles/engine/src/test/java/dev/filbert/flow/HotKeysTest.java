package dev.filbert.flow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Pair;
import dev.filbert.column.Columns;
import dev.filbert.column.Use;
import dev.filbert.serial.Codec;
import dev.filbert.serial.Snapshots;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HotKeysTest {
  private static final int RECORDS = 40_000;
  private static final int HOT = -1;

  private record Mute(int id) {
    @Override
    public String toString() {
      throw new UnsupportedOperationException();
    }
  }

  @Test
  void theCountIsCloseAndNeverTooHighWhereverTheKeyComes() {
    List<IntFunction<Object>> kinds =
        List.of(
            n -> (long) n, n -> "k" + n, n -> ("k" + n).intern(), n -> Pair.of(n, "x"), List::of);
    List<IntUnaryOperator> spreads =
        List.of(
            n -> n % 2 == 0 ? HOT : n,
            n -> n > RECORDS / 2 ? HOT : n / 500,
            n -> n % 10_000 < 4000 ? HOT : n % 3,
            n -> new Random(n * 0x9E3779B97F4A7C15L).nextInt(10) < 3 ? HOT : n % 5);
    for (IntFunction<Object> kind : kinds) {
      for (IntUnaryOperator spread : spreads) {
        long exact = IntStream.range(0, RECORDS).map(spread).filter(n -> n == HOT).count();

        Pair<String, Long> found = hottest(n -> kind.apply(spread.applyAsInt(n)));

        assertThat(found.key()).isEqualTo(kind.apply(HOT).toString());
        assertThat(found.value()).isBetween(exact - exact / 50, exact);
      }
    }
  }

  @Test
  void evenlySpreadKeysHaveNoHotOne() {
    assertThat(hottest(n -> n % 50)).isNull();
    assertThat(hottest(n -> n / 1500)).isNull();
  }

  @Test
  void keysThatCannotBeHashedHaveNoHotOne() {
    assertThat(hottest(n -> new Random())).isNull();
  }

  @Test
  void aKeyIsNamedWhateverItsText() {
    assertThat(hottest(n -> null)).isEqualTo(Pair.of("null", (long) RECORDS));
    assertThat(hottest(n -> new Mute(1)).key()).isEqualTo("a " + Mute.class.getName());
    assertThat(hottest(n -> new int[] {1, 2}).key()).isEqualTo("[1, 2]");
    String faces = "😀".repeat(5000);
    assertThat(hottest(n -> faces).key()).isEqualTo("😀".repeat(100) + "…");
  }

  private static Pair<String, Long> hottest(IntFunction<Object> keyAt) {
    var hot = new HotKeys(new Snapshots(Codec.ENGINE));
    var keys = new Columns(Use.WHOLE);
    for (int n = 0; n < RECORDS; n++) {
      keys.add(keyAt.apply(n));
      if (keys.size() == 500) {
        hot.see(keys);
        keys.clear();
      }
    }
    return hot.hottest();
  }
}
