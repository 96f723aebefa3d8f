package dev.filbert.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.column.PairBatch;
import dev.filbert.column.Use;
import dev.filbert.flow.Costs;
import dev.filbert.flow.Workspace;
import dev.filbert.serial.Codec;
import dev.filbert.serial.Footprint;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** What is uneven is not taken for small, or it would fill the heap before it spills. */
class MemoryEstimatesTest {
  @Test
  void aFewHotAggregatesAmongManyAreNoticed() throws Exception {
    CombineTable table = gathering();
    add(table, 20_000, i -> -i - 1L, new byte[1]);
    long before = table.bytes();

    add(table, 20_000, i -> i % 50L, new byte[1000]);

    assertThat(table.bytes() - before).isBetween(15_000_000L, 30_000_000L);
  }

  @Test
  void largeValuesAfterManySmallOnesAreNoticed() throws Exception {
    CombineTable table = gathering();
    add(table, 200_000, i -> i % 10L, new byte[0]);
    long before = table.bytes();

    add(table, 50, i -> 10L + i % 2, new byte[1_000_000]);

    assertThat(table.bytes() - before).isGreaterThan(35_000_000L);
  }

  @Test
  void aRareHugeValueAmongManySmallOnesIsNoticed() throws Exception {
    CombineTable table = gathering();
    add(table, 50_000, i -> (long) i, new byte[0]);
    long before = table.bytes();

    for (long key = 0; key < 20; key++) {
      var batch = new PairBatch(Use.WHOLE);
      for (int i = 0; i < 100; i++) {
        batch.keys().add(100 * key + i);
        batch.values().add(new byte[i == 50 ? 1_000_000 : 0]);
      }
      table.add(batch);
    }

    assertThat(table.bytes() - before).isBetween(14_000_000L, 30_000_000L);
  }

  @Test
  void aBatchWhoseKeysStartLargeAggregatesDoesNotOverfillTheTable() throws Exception {
    var aggregator = new Aggregator(Aggregator.Start.FUNCTION, n -> new byte[100_000], (a, b) -> a);
    List<Integer> flushed = new ArrayList<>();
    var combiner =
        new MapSideCombiner(workspace(), aggregator, (keys, values) -> flushed.add(keys.size()));
    var batch = new PairBatch(Use.WHOLE);
    for (long key = 0; key < 1000; key++) {
      batch.keys().add(key);
      batch.values().add(key);
    }

    combiner.accept(batch);
    combiner.flush();

    assertThat(flushed).allMatch(keys -> keys * 100_000L < MapSideCombiner.TABLE_SIZE * 1.1);
    assertThat(flushed.stream().mapToInt(keys -> keys).sum()).isEqualTo(1000);
  }

  @Test
  void aFewHugeDecimalsFillABatch() {
    var batch = new PairBatch(Use.WHOLE);
    while (!batch.isFull()) {
      batch.keys().addWaiting(1L);
      batch.values().addWaiting(new BigDecimal(BigInteger.ONE.shiftLeft(400_000)));
    }

    assertThat(batch.size()).isLessThan(10);
  }

  @Test
  void aListWhoseLargeElementsComeLastIsLarge() {
    List<byte[]> list = new ArrayList<>(Collections.nCopies(400, new byte[1]));
    list.addAll(Collections.nCopies(100, new byte[10_000]));

    assertThat(Footprint.of(list)).isBetween(500_000L, 2_000_000L);
  }

  private static Workspace workspace() {
    return new Workspace(Codec.ENGINE, null, 1 << 30, null, new Costs(), new AtomicBoolean());
  }

  @SuppressWarnings("unchecked")
  private static CombineTable gathering() {
    var aggregator =
        new Aggregator(
            Aggregator.Start.FUNCTION,
            value -> new ArrayList<>(List.of(value)),
            (list, value) -> {
              ((List<Object>) list).add(value);
              return list;
            });
    return new CombineTable(workspace(), aggregator, false);
  }

  private static void add(CombineTable table, int pairs, IntFunction<Long> key, byte[] value)
      throws Exception {
    for (int i = 0; i < pairs; ) {
      var batch = new PairBatch(Use.WHOLE);
      while (i < pairs && batch.size() < 256) {
        batch.keys().add(key.apply(i++));
        batch.values().add(value);
      }
      table.add(batch);
    }
  }
}
