package dev.filbert.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.column.Columns;
import dev.filbert.column.Use;
import dev.filbert.key.Keys;
import dev.filbert.serial.Codec;
import dev.filbert.shuffle.BucketSizes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class KeysTest {
  record Tagged(TimeUnit unit, int[] numbers, List<Object> more) {}

  @Property(seed = "1")
  void theSizeOfABucketIsClose(@ForAll @LongRange(min = 1, max = 1L << 40) long size) {
    assertThat(BucketSizes.expand(BucketSizes.compress(size)))
        .isBetween(size - size / 100, size + size / 8);
  }

  @Test
  void enumsAndArraysHashByValueAndNotByIdentity() {
    var key = new Tagged(TimeUnit.DAYS, new int[] {1}, List.of(new byte[] {2}, TimeUnit.HOURS));
    var twin =
        new Tagged(
            TimeUnit.DAYS, new int[] {1}, new ArrayList<>(List.of(new byte[] {2}, TimeUnit.HOURS)));

    assertThat(Keys.equal(key, twin)).isTrue();
    assertThat(Keys.hash(key)).isEqualTo(Keys.hash(twin));
    assertThat(Keys.hash(TimeUnit.DAYS)).isEqualTo(Keys.hash("DAYS"));
    assertThat(Keys.equal(key, new Tagged(TimeUnit.DAYS, new int[] {2}, key.more))).isFalse();
  }

  @Test
  void stringsThatWereMadeToCollideStillGetTheirOwnNumbers() {
    List<String> colliding = List.of("");
    for (int i = 0; i < 17; i++) {
      colliding =
          colliding.stream().flatMap(start -> Stream.of(start + "Aa", start + "BB")).toList();
    }
    Columns batch = columnOf(colliding);
    var index = new KeyIndex(Codec.ENGINE);

    // With one hash for all, these 131,072 keys would take billions of comparisons.
    assertThat(index.addAll(batch, false)).isEqualTo(IntStream.range(0, 1 << 17).toArray());
    assertThat(index.findAll(batch)).isEqualTo(IntStream.range(0, 1 << 17).toArray());
  }

  @Property(seed = "1", tries = 100)
  void keysOfEveryKindAreNumberedInTheOrderThatTheyFirstCome(@ForAll long seed) {
    var random = new Random(seed);
    List<IntFunction<Object>> kinds =
        List.of(
            n -> (long) n,
            n -> (double) n,
            n -> n == 0 ? null : n,
            n -> "\0".repeat(n % 18) + (char) (n / 18),
            n -> "x".repeat(n % 20),
            n -> (char) (n * 13) + "x".repeat(n % 17));
    var index = new KeyIndex(Codec.ENGINE);
    Map<Object, Integer> expected = new HashMap<>();
    for (int round = 0; round < 20; round++) {
      int kind = random.nextInt(kinds.size() + 1);
      List<Object> keys = new ArrayList<>();
      random
          .ints(random.nextInt(1, 200), 0, 500)
          .forEach(n -> keys.add(kinds.get(kind < kinds.size() ? kind : n % kind).apply(n)));

      assertThat(index.findAll(columnOf(keys)))
          .startsWith(
              keys.stream().mapToInt(key -> expected.getOrDefault(key, KeyIndex.ABSENT)).toArray());
      keys.forEach(key -> expected.putIfAbsent(key, expected.size()));
      assertThat(index.addAll(columnOf(keys), true))
          .startsWith(keys.stream().mapToInt(expected::get).toArray());
    }
  }

  private static Columns columnOf(List<?> values) {
    var column = new Columns(Use.WHOLE);
    values.forEach(column::add);
    return column;
  }
}
