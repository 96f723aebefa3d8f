package dev.filbert.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Accumulator;
import dev.filbert.Dataset;
import dev.filbert.JobFailedException;
import dev.filbert.LongAccumulator;
import dev.filbert.Pair;
import dev.filbert.StorageLevel;
import io.vertx.core.Future;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A persisted dataset has one value for its run, or the job fails. */
class CachedValueTest {
  @RegisterExtension
  static final LocalFilbert local = new LocalFilbert("local[3,2]", "executor.memory", "2MiB");

  @ParameterizedTest
  @EnumSource(StorageLevel.class)
  void jobsThatWantAPartitionAtOnceComputeItOnce(StorageLevel level) {
    var probe = new Probe();
    Dataset<UUID> ids =
        local
            .run()
            .range(0, 1, 1)
            .map(
                n -> {
                  probe.pass();
                  return probe.note(UUID.randomUUID());
                })
            .persist(level);

    List<Future<UUID>> jobs = List.of(ids.first(), ids.max(), ids.reduce((a, b) -> a));
    local.events("task-started", 3);
    probe.open();

    assertThat(Future.all(jobs).await().list()).containsOnly(probe.notes().get(0));
    assertThat(probe.notes()).hasSize(1);
  }

  record Reading(long id, Double level, String site, Object note) {
    static Reading of(long n, long firstList) {
      Object note = n < firstList ? "note " + n : List.of(n);
      return new Reading(n, n > 1500 && n % 3 == 0 ? null : n / 4.0, "site " + n % 5, note);
    }
  }

  /** The larger size does not fit, and a list among the records ends their columns. */
  @ParameterizedTest
  @EnumSource(StorageLevel.class)
  void recordsComeBackWhetherOrNotColumnsCanHoldThem(StorageLevel level) {
    for (long size : new long[] {3000, 30_000}) {
      for (long firstList : new long[] {0, 2500, size}) {
        List<Reading> all =
            LongStream.range(0, size).mapToObj(n -> Reading.of(n, firstList)).toList();
        Dataset<Reading> cached =
            local.run().range(0, size, 1).map(n -> Reading.of(n, firstList)).persist(level);

        assertThat(cached.take(2).await()).isEqualTo(all.subList(0, 2));
        assertThat(cached.collect().await()).isEqualTo(all);
        assertThat(cached.filter(it -> it.level() == null).count().await())
            .isEqualTo(all.stream().filter(it -> it.level() == null).count());
      }
    }
  }

  @Test
  void flatRecordsThatDoNotFitAndComeBackDifferentFailTheJob() {
    Dataset<Pair<Long, Double>> noise =
        local
            .run()
            .range(0, 200_000, 1)
            .map(n -> Pair.of(n, n == 199_999 ? Math.random() : 0))
            .persist(StorageLevel.MEMORY_ONLY);
    noise.count().await();

    assertThatThrownBy(() -> noise.count().await()).hasMessageContaining("differ");
  }

  @Test
  void everyReaderWithinAJobSeesTheSameValue() {
    Supplier<Dataset<UUID>> ids =
        () -> local.run().range(0, 50, 2).map(n -> UUID.randomUUID()).cache();
    Dataset<UUID> zipped = ids.get();
    Dataset<UUID> joined = ids.get();
    Dataset<UUID> taken = ids.get();

    assertThat(zipped.zip(zipped).collect().await()).allMatch(p -> p.key().equals(p.value()));
    assertThat(joined.intersection(joined).count().await()).isEqualTo(50);
    assertThat(taken.take(3).await()).isEqualTo(taken.collect().await().subList(0, 3));
  }

  @Test
  void onePartitionThatDoesNotFitAndComesBackDifferentFailsTheJob() {
    Dataset<Pair<UUID, byte[]>> ids =
        local
            .run()
            .range(0, 40, 1)
            .map(n -> Pair.of(UUID.randomUUID(), new byte[100_000]))
            .persist(StorageLevel.MEMORY_ONLY);
    ids.map(Pair::key).first().await();

    for (Dataset<?> later : List.of(ids.map(Pair::key), ids.map(Pair::key).repartition(2))) {
      assertThatThrownBy(() -> later.count().await())
          .isInstanceOf(JobFailedException.class)
          .hasMessageContainingAll("map at CachedValueTest.java:", "different", "checkpoint()");
    }
    assertThat(ids.unpersist().count().await()).isEqualTo(40);
  }

  @Test
  void anEvictedPartitionIsComparedByValue() {
    var probe = new Probe();
    Dataset<Object> same =
        local
            .run()
            .range(0, 1, 1)
            .<Object>map(
                n -> {
                  // Each pass makes an equal set, which iterates and is encoded in another order.
                  Set<Integer> set = new HashSet<>(probe.notes().isEmpty() ? 1024 : 2);
                  set.addAll(List.of(probe.note(16), 1));
                  return List.of(set, new Thread(), new IllegalStateException("as a value"));
                })
            .persist(StorageLevel.MEMORY_ONLY);
    Dataset<Double> random =
        local.run().range(0, 1, 1).map(n -> Math.random()).persist(StorageLevel.MEMORY_ONLY);
    same.count().await();
    random.count().await();

    local.run().range(0, 40, 2).map(n -> new byte[100_000]).cache().count().await();

    assertThat(same.map(Object::toString).take(1).await()).hasSize(1);
    assertThat(probe.notes()).hasSize(2);
    assertThatThrownBy(() -> random.count().await()).hasMessageContaining("came back different");
  }

  @Test
  void elementsThatCannotBeEncodedPassThroughACacheThatIsTooSmall() {
    assertThat(local.run().range(0, 5000, 1).map(n -> new Thread()).cache().count().await())
        .isEqualTo(5000);
  }

  @Test
  void aCachedPartitionBringsOnlyTheUpdatesOfItsOwnFunctions() {
    LongAccumulator others = local.run().longAccumulator("others");
    LongAccumulator own = local.run().longAccumulator("own");
    Dataset<Long> cached = counted(own).cache();
    Dataset<Long> failing =
        counted(others).union(cached).union(local.run().range(0, 1, 1).map(n -> 1 / n)).coalesce(1);
    assertThatThrownBy(() -> failing.count().await()).isInstanceOf(JobFailedException.class);

    cached.count().await();

    assertThat(List.of(own.value(), others.value())).containsExactly(3L, 0L);
  }

  @Test
  void jobsAddToAnAccumulatorInTheOrderThatTheyStarted() {
    var probe = new Probe();
    Accumulator<Long, List<Long>> seen = local.run().collectionAccumulator("seen");
    Future<Void> first =
        local
            .run()
            .range(0, 3, 3)
            .foreach(
                n -> {
                  if (n == 0) {
                    probe.pass();
                  }
                  seen.add(n);
                });
    local.events("task-ended", 2);

    local.run().range(3, 5, 2).foreach(seen::add).await();
    local.run().range(0, 1, 1).count().await();
    probe.open();
    first.await();

    assertThat(seen.value()).containsExactly(0L, 1L, 2L, 3L, 4L);
  }

  private static Dataset<Long> counted(LongAccumulator count) {
    return local
        .run()
        .range(0, 3, 1)
        .map(
            n -> {
              count.add(1);
              return n;
            });
  }
}
