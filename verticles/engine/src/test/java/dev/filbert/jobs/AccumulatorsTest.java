package dev.filbert.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Accumulator;
import dev.filbert.Dataset;
import dev.filbert.DoubleAccumulator;
import dev.filbert.LongAccumulator;
import dev.filbert.TaskContext;
import dev.filbert.function.Condition;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AccumulatorsTest {
  @RegisterExtension static final LocalFilbert local = new LocalFilbert("local[2,4]");

  @Test
  void aPassCountsOnceHoweverOftenItIsRetriedOrRecomputed() {
    LongAccumulator seen = local.run().longAccumulator("seen");
    Dataset<Long> counted =
        local
            .run()
            .range(0, 100, 4)
            .map(
                x -> {
                  seen.add(1);
                  return x;
                });

    counted.keyBy(x -> failFirstAttemptAt(x, 60)).groupByKey().count().await();
    assertThat(seen.value()).isEqualTo(100);
    counted.sortBy(x -> x, true).zipWithIndex().count().await();
    counted.union(counted).cartesian(counted).count().await();
    assertThat(seen.value()).isEqualTo(100);
  }

  @Test
  void eachActionAndEachTransformationCountsForItself() {
    LongAccumulator seen = local.run().longAccumulator("seen");
    Condition<Long> counting =
        x -> {
          seen.add(1);
          return true;
        };
    Dataset<Long> twice = local.run().range(0, 10, 3).filter(counting).filter(counting);

    twice.foreach(x -> seen.add(100)).await();
    twice.foreach(x -> seen.add(100)).await();
    seen.add(5);

    assertThat(seen.value()).isEqualTo(2025);
  }

  @Test
  void aPassThatStopsEarlyDoesNotCount() {
    Accumulator<Long, List<Long>> seen = local.run().collectionAccumulator("seen");
    Dataset<Long> counted =
        local
            .run()
            .range(0, 6, 2)
            .map(
                x -> {
                  seen.add(x);
                  return x;
                });

    counted.take(2).await();
    assertThat(seen.value()).isEmpty();
    counted.count().await();
    assertThat(seen.value()).containsExactly(0L, 1L, 2L, 3L, 4L, 5L);
  }

  @Test
  void updatesSurviveWhenTheAttemptThatCachedTheirPartitionFails() {
    LongAccumulator seen = local.run().longAccumulator("seen");
    Dataset<Long> cached =
        local
            .run()
            .range(0, 10, 1)
            .map(
                x -> {
                  seen.add(1);
                  return x;
                })
            .cache();

    assertThat(cached.glom().map(all -> failFirstAttemptAt(all.size(), 10)).collect().await())
        .containsExactly(10L);

    assertThat(seen.value()).isEqualTo(10);
  }

  @Test
  void partitionsAreMergedInTheirOrderWhicheverFinishesFirst() {
    var probe = new Probe();
    Accumulator<Long, String> text =
        local.run().accumulator("text", "", (all, x) -> all + x, String::concat);
    DoubleAccumulator sum = local.run().doubleAccumulator("sum");

    local
        .run()
        .range(0, 3, 3)
        .foreach(
            x -> {
              if (x == 0) {
                probe.pass();
              } else if (x == 2) {
                probe.open();
              }
              text.add(x);
              sum.add(x == 0 ? 1e16 : 1);
            })
        .await();

    assertThat(text.value()).isEqualTo("012");
    assertThat(sum.value()).isEqualTo(1e16);
  }

  @Test
  void aTaskCannotReadAnAccumulator() {
    LongAccumulator seen = local.run().longAccumulator("seen");

    assertThatThrownBy(() -> local.run().range(0, 1, 1).map(x -> seen.value()).count().await())
        .hasMessageContaining("cannot read the accumulator 'seen'");
  }

  private static long failFirstAttemptAt(long value, long trigger) {
    if (value == trigger && TaskContext.get().attemptNumber() == 0) {
      throw new IllegalStateException("first attempt");
    }
    return value;
  }
}
