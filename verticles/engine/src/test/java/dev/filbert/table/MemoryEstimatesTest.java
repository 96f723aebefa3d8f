package dev.filbert.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.column.PairBatch;
import dev.filbert.column.Use;
import dev.filbert.flow.Costs;
import dev.filbert.flow.Workspace;
import dev.filbert.serial.Codec;
import dev.filbert.serial.Footprint;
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
  void aListWhoseLargeElementsComeLastIsLarge() {
    List<byte[]> list = new ArrayList<>(Collections.nCopies(400, new byte[1]));
    list.addAll(Collections.nCopies(100, new byte[10_000]));

    assertThat(Footprint.of(list)).isBetween(500_000L, 2_000_000L);
  }

  @SuppressWarnings("unchecked")
  private static CombineTable gathering() {
    var workspace =
        new Workspace(Codec.ENGINE, null, 1 << 30, null, new Costs(), new AtomicBoolean());
    var aggregator =
        new Aggregator(
            Aggregator.Start.FUNCTION,
            value -> new ArrayList<>(List.of(value)),
            (list, value) -> {
              ((List<Object>) list).add(value);
              return list;
            });
    return new CombineTable(workspace, aggregator, false);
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
