package dev.filbert.jobs;

import static dev.filbert.jobs.LocalFilbert.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Dataset;
import dev.filbert.JobFailedException;
import dev.filbert.Run;
import dev.filbert.TaskContext;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AttemptsTest {
  @RegisterExtension static final LocalFilbert local = new LocalFilbert("local[2,3]");

  static final class Unsendable extends RuntimeException {
    private static final long serialVersionUID = 1L;
    final Thread owner = Thread.currentThread();

    Unsendable() {
      super("outer", new IOException("inner"));
    }
  }

  @Test
  void noMoreAttemptsRunAtOnceThanThereAreCores() {
    var probe = new Probe();

    Future<Void> job =
        local
            .run()
            .range(0, 6, 6)
            .foreach(
                x -> {
                  probe.note(Thread.currentThread().getName());
                  probe.pass();
                });

    probe.awaitNotes(2);
    assertThat(local.events("task-started", 2)).hasSize(2);
    probe.open();
    job.await();
    assertThat(new HashSet<>(probe.notes()))
        .containsExactlyInAnyOrder("filbert-task-1", "filbert-task-2");
  }

  @Test
  void aTaskIsRetriedUntilItsLastAllowedFailureWhichNamesTheUsersLine() {
    Dataset<Long> numbers = local.run().range(0, 2, 2);

    assertThat(numbers.map(x -> failBefore(2)).collect().await()).containsExactly(2, 2);
    assertThatThrownBy(() -> numbers.filter(x -> x == 1).map(x -> failBefore(3)).collect().await())
        .isInstanceOf(JobFailedException.class)
        .hasMessageContainingAll(
            "collect at AttemptsTest.java:",
            "java.io.IOException: attempt 2 (at AttemptsTest.java:")
        .hasCauseInstanceOf(IOException.class);
  }

  @Test
  void aCheckedExceptionStaysTheCauseWhenItPassesThroughAnIterator() {
    assertThatThrownBy(
            () -> local.run().range(0, 1, 1).map(x -> failBefore(9)).glom().count().await())
        .hasCauseExactlyInstanceOf(IOException.class);
  }

  @Test
  void anExceptionThatCannotBeSerialisedArrivesAsText() {
    assertThatThrownBy(
            () ->
                local
                    .run()
                    .range(0, 1, 1)
                    .foreach(
                        x -> {
                          throw new Unsendable();
                        })
                    .await())
        .hasMessageContaining("Unsendable: outer")
        .cause()
        .hasMessageContainingAll(
            "Unsendable: outer", "AttemptsTest.java", "Caused by: java.io.IOException: inner");
  }

  @Test
  void aResultThatCannotBeSerialisedFailsTheJobWithoutARetry() {
    var probe = new Probe();

    assertThatThrownBy(
            () ->
                local
                    .run()
                    .range(0, 1, 1)
                    .map(x -> probe.note(Thread.currentThread()))
                    .collect()
                    .await())
        .hasMessageContaining("Cannot serialise a java.lang.Thread");
    assertThat(probe.notes()).hasSize(1);
  }

  @Test
  void errorsOfTheJvmFailTheAttemptAndNotTheExecutor() {
    Dataset<Long> one = local.run().range(0, 1, 1);

    assertThatThrownBy(() -> one.map(AttemptsTest::forever).count().await())
        .hasCauseInstanceOf(StackOverflowError.class);
    assertThatThrownBy(() -> one.map(x -> new long[Integer.MAX_VALUE].length).count().await())
        .hasCauseInstanceOf(OutOfMemoryError.class);
    assertThat(one.count().await()).isEqualTo(1);
  }

  @Test
  void completionListenersRunLastFirstAndDoNotHideTheTasksException() {
    var probe = new Probe();

    assertThatThrownBy(
            () ->
                local
                    .run()
                    .range(0, 1, 1)
                    .foreach(
                        x -> {
                          TaskContext.get().addCompletionListener(() -> probe.note("first"));
                          TaskContext.get()
                              .addCompletionListener(
                                  () -> {
                                    throw new IllegalStateException(probe.note("second"));
                                  });
                          failBefore(9);
                        })
                    .await())
        .hasCauseInstanceOf(IOException.class);

    assertThat(probe.notes())
        .containsExactly("second", "first", "second", "first", "second", "first");
  }

  @Test
  void aKilledAttemptIsRetriedAndItsInterruptReachesNoLaterOne() {
    var probe = new Probe();
    Future<List<Boolean>> job =
        local
            .run()
            .range(0, 1, 1)
            .map(
                x -> {
                  if (TaskContext.get().attemptNumber() < 5) {
                    probe.note(TaskContext.get().attemptId());
                    while (!Thread.currentThread().isInterrupted()) {
                      Thread.onSpinWait();
                    }
                  }
                  return Thread.currentThread().isInterrupted();
                })
            .collect();

    for (int kills = 0; kills < 5; kills++) {
      probe.awaitNotes(kills + 1);
      assertThat(local.run().killAttempt((String) probe.notes().get(kills), "a test", true).await())
          .isTrue();
    }

    assertThat(job.await()).containsExactly(false);
    assertThat(local.events("task-ended", 6).get(0).encode()).contains("a test");
    assertThat(local.run().killAttempt((String) probe.notes().get(0), "again", true).await())
        .isFalse();
  }

  @Test
  void aKillWithoutAnInterruptTakesEffectBetweenRecords() {
    var probe = new Probe();
    Future<Long> job =
        local
            .run()
            .range(0, Long.MAX_VALUE, 1)
            .map(
                x -> {
                  if (x == 0) {
                    TaskContext.get().addCompletionListener(() -> probe.note("ended"));
                    probe.note("started");
                  }
                  return x;
                })
            .count();
    probe.awaitNotes(1);

    assertThat(local.run().cancelJob("0", "enough", false).await()).isTrue();

    assertThatThrownBy(job::await)
        .isInstanceOf(CancellationException.class)
        .hasMessageContaining("enough");
    probe.awaitNotes(2);
    assertThat(local.run().range(0, 3).count().await()).isEqualTo(3);
  }

  @Test
  void anAttemptThatIgnoresItsKillIsReportedAsStuckWhileItsJobEndsAtOnce() {
    var probe = new Probe();
    Future<Void> job =
        local
            .run()
            .range(0, 1, 1)
            .foreach(
                x -> {
                  probe.note(x);
                  while (!probe.isOpen()) {
                    java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
                    Thread.interrupted();
                  }
                });
    probe.awaitNotes(1);

    local.run().cancelStage("0", "enough", true).await();

    assertThatThrownBy(job::await).isInstanceOf(CancellationException.class);
    await().until(() -> stuckCores() == 1);
    assertThat(local.run().range(0, 3, 3).count().await()).isEqualTo(3);
    probe.open();
    await().until(() -> stuckCores() == 0);
  }

  @Test
  void cancellingOrClosingARunEndsItsJobsAndRefusesNewOnes() {
    var probe = new Probe();
    Run closed = local.filbert().newRun("closed");
    List<Future<Void>> jobs =
        Stream.of(local.run(), closed)
            .map(run -> run.range(0, 1, 1).map(probe::note).foreach(x -> probe.pass()))
            .toList();
    probe.awaitNotes(2);

    local.run().cancel("no longer wanted");
    closed.close().await();

    assertThatThrownBy(jobs.get(0)::await)
        .isInstanceOf(CancellationException.class)
        .hasMessageContaining("no longer wanted");
    assertThatThrownBy(jobs.get(1)::await).isInstanceOf(CancellationException.class);
    assertThatThrownBy(() -> local.run().range(0, 1).count().await())
        .isInstanceOf(CancellationException.class);
    assertThatThrownBy(() -> closed.range(0, 1).count().await())
        .isInstanceOf(CancellationException.class);
  }

  @Test
  void everyAttemptReportsWhatItCost() {
    local
        .run()
        .range(0, 5000, 1)
        .keyBy(x -> x)
        .groupByKey(1)
        .filter(group -> failBefore(1) > 0)
        .collect()
        .await();

    List<JsonObject> metrics =
        local.events("task-ended", 3).stream()
            .map(event -> event.getJsonObject("metrics"))
            .toList();
    assertThat(metrics)
        .allSatisfy(
            each ->
                assertThat(List.of("runNanos", "cpuNanos", "decodeNanos"))
                    .allMatch(name -> each.getLong(name) > 0));
    assertThat(metrics)
        .extracting(each -> each.getLong("recordsRead"))
        .containsExactly(5000L, 5000L, 5000L);
    assertThat(metrics.get(0).getLong("shuffleBytesWritten"))
        .isPositive()
        .isEqualTo(metrics.get(1).getLong("shuffleBytesRead"));
    assertThat(List.of("resultBytes", "resultEncodeNanos", "peakMemoryBytes"))
        .allMatch(name -> metrics.get(2).getLong(name) > 0);
  }

  @Test
  void thereIsNoTaskContextOutsideATask() {
    assertThatThrownBy(TaskContext::get).isInstanceOf(IllegalStateException.class);
  }

  private static int stuckCores() {
    var reply =
        local
            .filbert()
            .vertx()
            .eventBus()
            .<JsonObject>request("filbert.executors.list", new JsonObject())
            .await();
    return reply.body().getJsonArray("executors").getJsonObject(0).getInteger("stuckCores");
  }

  private static int failBefore(int attempt) throws IOException {
    int number = TaskContext.get().attemptNumber();
    if (number < attempt) {
      throw new IOException("attempt " + number);
    }
    return number;
  }

  private static long forever(long depth) {
    return depth < 0 ? 0 : forever(depth + 1) + 1;
  }
}
