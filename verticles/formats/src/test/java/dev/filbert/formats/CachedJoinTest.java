package dev.filbert.formats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Dataset;
import dev.filbert.Filbert;
import dev.filbert.Pair;
import dev.filbert.Run;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** A cache makes a join lie by key, which must not show in what was made of it before. */
class CachedJoinTest {
  @Test
  void whatDependsOnOrderKeepsItsElementsWhenTheJoinIsPersistedOrReleased() {
    Filbert filbert = Filbert.start("local[2]").await();
    Run run = filbert.newRun("test");
    var small = run.range(0, 50, 4).keyBy(i -> i);
    List<Function<Dataset<Long>, Dataset<?>>> consumers =
        List.of(
            ids -> ids.groupBy(id -> id % 7),
            ids -> ids.sortBy(id -> id % 7, true).zipWithIndex(),
            ids -> ids.keyBy(id -> id % 7).leftOuterJoin(small).zipWithIndex());
    for (var consumer : consumers) {
      for (boolean cachedFirst : new boolean[] {false, true}) {
        Dataset<Long> ids =
            run.range(0, 2000, 4).keyBy(i -> i % 50).join(small).values().map(Pair::key);
        Dataset<?> made = consumer.apply(cachedFirst ? ids.cache() : ids);
        List<?> before = made.collect().await();
        (cachedFirst ? ids.unpersist() : ids.cache()).count().await();
        assertThat(made.collect().await()).isEqualTo(before);
      }
    }
    filbert.close().await();
  }
}
