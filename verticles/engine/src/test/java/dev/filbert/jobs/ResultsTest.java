package dev.filbert.jobs;

import static dev.filbert.jobs.LocalFilbert.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Dataset;
import dev.filbert.JobFailedException;
import dev.filbert.TaskContext;
import io.vertx.core.streams.ReadStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ResultsTest {
  @RegisterExtension
  static final LocalFilbert local =
      new LocalFilbert("local[2,2]", "results.max-size", "8MiB", "executor.memory", 1);

  record Fragile(long value) {
    Fragile {
      if (!Thread.currentThread().getName().startsWith("filbert-task")) {
        throw new IllegalStateException("decoded on " + Thread.currentThread().getName());
      }
    }
  }

  @Test
  void onlyAResultThatFillsAFrameGoesThroughTheBlockStoreAndIsThenRemoved() {
    int limit = (1 << 20) - 1024;
    int encodingOverhead = 8;

    List<byte[]> arrays =
        local
            .run()
            .range(0, 2, 2)
            .map(x -> new byte[(int) (limit - encodingOverhead - 1 + x)])
            .collect()
            .await();

    assertThat(arrays)
        .extracting(array -> array.length + encodingOverhead)
        .containsExactly(limit - 1, limit);
    assertThat(local.events("task-getting-result", 1))
        .extracting(event -> event.getInteger("partition"))
        .containsExactly(1);
    await().until(() -> local.files().isEmpty());
  }

  @Test
  void aStoredResultThatIsLostIsComputedAgain() {
    List<byte[]> arrays =
        local
            .run()
            .range(0, 1, 1)
            .map(
                x -> {
                  if (TaskContext.get().attemptNumber() == 0) {
                    TaskContext.get()
                        .addCompletionListener(
                            () -> local.files().forEach(file -> file.toFile().delete()));
                  }
                  return new byte[(2 << 20) + TaskContext.get().attemptNumber()];
                })
            .collect()
            .await();

    assertThat(arrays.get(0)).hasSize((2 << 20) + 1);
  }

  @Test
  void resultsPastTheLimitFailAndPointToTheAlternativesWhichWork() {
    Dataset<byte[]> large = local.run().range(0, 24, 2).map(x -> new byte[1 << 20]);

    assertThatThrownBy(() -> large.collect().await())
        .isInstanceOf(JobFailedException.class)
        .hasMessageContainingAll("8 MiB", "stream()", "write()");
    assertThatThrownBy(() -> local.run().range(0, 1_000_000, 2).collect().await())
        .hasMessageContaining("stream()");
    await().until(() -> local.files().isEmpty());
    assertThat(read(large.stream()).join()).hasSize(24);
  }

  @Test
  void aResultIsDecodedOffTheEventLoopAndOneThatCannotBeNamesItsClass() {
    assertThatThrownBy(() -> local.run().range(0, 1, 1).map(Fragile::new).collect().await())
        .isInstanceOf(JobFailedException.class)
        .hasMessageContainingAll("ResultsTest$Fragile", "decoded on filbert-submitter");
  }

  @Test
  void aStreamGivesEveryElementInPartitionOrder() {
    Dataset<Long> numbers = local.run().range(0, 100_000, 50).filter(x -> x < 30_000 || x > 70_000);

    assertThat(read(numbers.stream()).join()).isEqualTo(numbers.collect().await());
    assertThat(read(numbers.filter(x -> false).stream()).join()).isEmpty();
  }

  @Test
  void aPausedStreamRunsOnePartitionPerCoreAheadHoldsNoCoreAndCanBeCancelled() {
    var computed = new Probe();
    var received = new Probe();
    ReadStream<Long> stream =
        local.run().range(0, 1000, 100).map(computed::note).stream()
            .pause()
            .handler(received::note);

    stream.fetch(15);
    received.awaitNotes(15);
    computed.awaitNotes(30);
    var both = new Probe();
    local.run().range(0, 2, 2).map(both::note).foreach(x -> both.awaitNotes(2)).await();

    assertThat(computed.notes()).hasSize(30);
    assertThat(received.notes()).isEqualTo(LongStream.range(0, 15).boxed().toList());
    stream.handler(null);
    assertThat(local.events("job-ended", 2).get(1).getString("state")).isEqualTo("cancelled");
  }

  @Test
  void aStreamReportsItsJobsFailure() {
    assertThatThrownBy(() -> read(local.run().range(0, 9, 9).map(x -> 1 / (x - 5)).stream()).join())
        .hasCauseInstanceOf(JobFailedException.class)
        .hasRootCauseInstanceOf(ArithmeticException.class);
  }

  static <T> CompletableFuture<List<T>> read(ReadStream<T> stream) {
    List<T> elements = new ArrayList<>();
    CompletableFuture<List<T>> done = new CompletableFuture<>();
    stream
        .handler(elements::add)
        .endHandler(end -> done.complete(elements))
        .exceptionHandler(done::completeExceptionally);
    return done;
  }
}
