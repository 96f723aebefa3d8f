package dev.filbert.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Dataset;
import dev.filbert.JobFailedException;
import dev.filbert.LongAccumulator;
import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.Run;
import dev.filbert.RunOptions;
import dev.filbert.StorageLevel;
import dev.filbert.TaskContext;
import dev.filbert.io.local.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** With no memory for blocks, every map output is a file, which these tests delete. */
class LostShuffleTest {
  @RegisterExtension
  static final LocalFilbert local =
      new LocalFilbert("local[1]", "executor.memory", 1, "executor.task-memory", "1MiB");

  @Test
  void aLostOutputIsRecomputedWithTheCaptureAsItWasAndCountsOnce() {
    long[] factor = {2};
    LongAccumulator seen = local.run().longAccumulator("seen");
    var doubled =
        local
            .run()
            .range(0, 100, 4)
            .keyBy(
                x -> {
                  seen.add(1);
                  return x * factor[0];
                })
            .partitionBy(3);
    List<Pair<Long, Long>> first = doubled.collect().await();

    factor[0] = 3;
    loseOutputs();

    assertThat(doubled.collect().await()).isEqualTo(first);
    assertThat(seen.value()).isEqualTo(100);
  }

  @Test
  void onlyTheOutputsWhoseFilesHaveGoneAreComputedAgain() {
    var runs = new Probe();
    var shuffled =
        local
            .run()
            .range(0, 20, 20)
            .keyBy(
                x -> {
                  runs.note(x);
                  return x;
                })
            .partitionBy(1);
    shuffled.count().await();

    assertThat(local.files().subList(0, 6)).allMatch(file -> file.toFile().delete());

    assertThat(shuffled.keys().reduce(Long::sum).await()).isEqualTo(190);
    assertThat(runs.notes()).hasSize(26);
  }

  @Test
  void aDeletedWorkFolderIsMadeAgainWithTheFilesThatTheRunShips(@TempDir Path folder)
      throws IOException {
    Path words = Files.writeString(folder.resolve("words"), "four");
    Run run = local.filbert().newRun(new RunOptions().addFile(words.toString()));
    var shuffled =
        run.range(0, 8, 8).keyBy(x -> Files.size(TaskContext.get().file("words"))).partitionBy(2);
    shuffled.count().await();

    Folders.deleteTree(local.workFolder());

    assertThat(shuffled.keys().reduce(Long::sum).await()).isEqualTo(32);
    run.close().await();
  }

  @Test
  void userCodeThatSwallowsAFetchFailureHidesNothingAndCachesNothing() {
    var shuffled = local.run().range(0, 100, 4).keyBy(x -> x).partitionBy(1);
    shuffled.count().await();
    loseOutputs();

    Dataset<Integer> sizes =
        shuffled
            .<Integer>mapPartitions(
                pairs -> {
                  List<Object> read = new ArrayList<>();
                  try {
                    pairs.forEachRemaining(read::add);
                  } catch (RuntimeException swallowed) {
                    read.clear();
                  }
                  return List.of(read.size()).iterator();
                })
            .persist(StorageLevel.DISK_ONLY);

    assertThat(sizes.collect().await()).containsExactly(100);
  }

  @Test
  void resultsBuiltOnAnOutputThatCameBackDifferentAreDiscarded() {
    var probe = new Probe();

    List<Long> values = randomlyShuffled(probe).values().collect().await();

    assertThat(values)
        .containsExactlyInAnyOrderElementsOf(LongStream.range(0, 1000).boxed().toList());
    assertThat(probe.notes()).hasSize(1);
  }

  @Test
  void aJobThatHasHandedOutSuchResultsFailsAndSaysWhy() {
    var handled = new Probe();
    Dataset<Pair<Long, Long>> shuffled = randomlyShuffled(new Probe());

    assertThatThrownBy(
            () ->
                local
                    .run()
                    .runJob(
                        shuffled,
                        List.of(0, 1, 2, 3),
                        Iterator::hasNext,
                        (partition, any) -> handled.note(partition))
                    .await())
        .isInstanceOf(JobFailedException.class)
        .hasMessageContaining("have been handed out");
    assertThat(handled.notes()).doesNotHaveDuplicates();
  }

  @Test
  void aCachedPartitionWhoseFileIsLostIsComputedAgain() {
    Dataset<Long> cached = local.run().range(0, 100, 2).persist(StorageLevel.DISK_ONLY);
    cached.count().await();

    loseOutputs();

    assertThat(cached.reduce(Long::sum).await()).isEqualTo(4950);
  }

  /**
   * A shuffle by random keys, whose outputs are lost once, after its second reducer has read them.
   */
  private static PairDataset<Long, Long> randomlyShuffled(Probe losses) {
    return local
        .run()
        .range(0, 1000, 3)
        .keyBy(x -> ThreadLocalRandom.current().nextLong())
        .groupByKey(4)
        .flatMapValues(
            values -> {
              if (TaskContext.get().partitionId() == 1 && losses.notes().isEmpty()) {
                losses.note("lost");
                loseOutputs();
              }
              return values;
            });
  }

  private static void loseOutputs() {
    assertThat(local.files()).isNotEmpty().allMatch(file -> file.toFile().delete());
  }
}
