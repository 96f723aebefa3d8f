package dev.filbert.shuffle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.column.Columns;
import dev.filbert.column.Use;
import dev.filbert.sort.SortOrder;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class RangePartitionerTest {
  @Property(seed = "1", tries = 300)
  void aKeyGoesBehindEveryBoundThatPrecedesIt(@ForAll long seed) {
    var random = new Random(seed);
    List<Supplier<Object>> kinds =
        List.of(
            () -> random.nextLong() >> random.nextInt(64),
            () -> random.nextInt(20) - 10,
            () -> {
              var text = new StringBuilder(random.nextInt(8) == 0 ? "" : "start");
              random.ints(random.nextInt(7), 0, 3).forEach(i -> text.append("\0a\uffff".charAt(i)));
              return text.toString();
            });
    Supplier<Object> kind = kinds.get(random.nextInt(kinds.size()));
    var order = new SortOrder(null, random.nextBoolean());
    List<Object> bounds =
        Stream.generate(kind).limit(random.nextInt(12)).distinct().sorted(order).toList();
    var keys = new Columns(Use.WHOLE);
    Stream.concat(bounds.stream(), Stream.generate(kind).limit(100)).forEach(keys::add);

    int[] partitions = new int[keys.size()];
    new RangePartitioner(bounds.size() + 1, bounds, order).partitionsOf(keys, partitions);

    for (int i = 0; i < partitions.length; i++) {
      Object key = keys.get(i);
      assertThat(bounds.stream().filter(it -> order.compare(it, key) < 0)).hasSize(partitions[i]);
    }
  }
}
