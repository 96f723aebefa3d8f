package dev.filbert.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Pair;
import dev.filbert.Program;
import dev.filbert.Run;
import dev.filbert.RunOptions;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.core.streams.ReadStream;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ProgramHostingTest {
  private static final JsonObject NONE = new JsonObject();

  private Filbert filbert;

  @BeforeEach
  void start() {
    filbert =
        Filbert.start(
                new FilbertOptions()
                    .setMaster("local[2]")
                    .set("runs.max-concurrent", 1)
                    .set("runs.max-queued", 2)
                    .set("runs.max-result-size", 1_000))
            .await();
  }

  @AfterEach
  void close() {
    filbert.close().await();
  }

  @Test
  void aProgramMayAwaitOnItsOwnThreadWithItsRunsLoader() {
    ClassLoader loader = new ClassLoader(getClass().getClassLoader()) {};
    Program program =
        (run, args) ->
            Future.succeededFuture(
                List.of(
                    run.range(0, 10).count().await(),
                    Thread.currentThread().getContextClassLoader() == loader));

    Run run = filbert.submit(program, NONE, new RunOptions().setClassLoader(loader)).await();

    assertThat(run.result().await()).isEqualTo(List.of(10L, true));
  }

  @Test
  void eventsReplayFromTheStartAndPairUp() {
    filbert.register(
        "sum",
        (run, args) ->
            run.range(0, 100, 3)
                .mapToPair(n -> Pair.of(n % 2, n))
                .reduceByKey(Long::sum, 2)
                .collect());
    Run run = filbert.submit("sum", NONE).await();
    run.result().await();

    List<String> types = typesOf(run.events(true));

    assertThat(
            types.stream()
                .filter(
                    type ->
                        !type.startsWith("task")
                            && !type.startsWith("executor")
                            && !type.equals("stage-progress")))
        .containsExactly(
            "run-started",
            "job-started",
            "stage-submitted",
            "stage-completed",
            "stage-submitted",
            "stage-completed",
            "job-ended",
            "run-ended");
    assertThat(Collections.frequency(types, "task-started")).isEqualTo(5);
    assertThat(Collections.frequency(types, "task-ended")).isEqualTo(5);
  }

  @Test
  void aPausedBlockedOrThrowingListenerAffectsNobodyElse() {
    Run run = filbert.newRun("listeners");
    List<String> late = new CopyOnWriteArrayList<>();
    AtomicInteger thrown = new AtomicInteger();
    ReadStream<JsonObject> paused =
        run.events().pause().handler(event -> late.add(event.getString("type")));
    run.events()
        .exceptionHandler(e -> thrown.incrementAndGet())
        .handler(
            event -> {
              throw new IllegalStateException("listener");
            });

    Semaphore blocked = new Semaphore(0);
    run.events().handler(event -> blocked.acquireUninterruptibly());
    await().atMost(Duration.ofMinutes(1)).until(blocked::hasQueuedThreads);

    assertThat(run.range(0, 10).count().await()).isEqualTo(10);
    blocked.release(100);
    run.close().await();

    assertThat(typesOf(run.events())).endsWith("job-ended", "run-ended");
    assertThat(late).isEmpty();
    paused.fetch(1);
    await().atMost(Duration.ofMinutes(1)).until(() -> late.equals(List.of("run-started")));
    paused.resume();
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> late.contains("run-ended") && thrown.get() > 4);
  }

  @Test
  void aRunIsCancelledOnlyOnceItsProgramHasStopped() throws InterruptedException {
    filbert.register(
        "stubborn",
        (run, args) -> {
          try {
            Latches.open("asleep");
            Latches.pass("never");
          } catch (InterruptedException e) {
            Latches.open("interrupted");
            Latches.pass("cleaned up");
          }
          return Future.succeededFuture("ignored");
        });
    Run run = filbert.submit("stubborn", NONE).await();
    Latches.pass("asleep");

    run.cancel("enough");
    Latches.pass("interrupted");
    assertThat(stateOf(run)).isEqualTo("running");
    Latches.open("cleaned up");

    assertThatThrownBy(() -> run.result().await())
        .isInstanceOf(CancellationException.class)
        .hasMessageContaining("enough");
    assertThat(stateOf(run)).isEqualTo("cancelled");
  }

  @Test
  void programsQueueInOrderAndACancelledOneNeverStarts() {
    List<String> started = new CopyOnWriteArrayList<>();
    filbert.register(
        "wait",
        (run, args) -> {
          started.add(run.id());
          Latches.pass("queue");
          return Future.succeededFuture();
        });
    List<Run> runs = Stream.generate(() -> filbert.submit("wait", NONE).await()).limit(3).toList();

    assertThatThrownBy(() -> filbert.submit("wait", NONE).await())
        .hasMessageContaining("queue is full");
    assertThat(runs.stream().map(this::stateOf)).containsExactly("running", "queued", "queued");
    runs.get(1).cancel("not needed");
    assertThat(typesOf(runs.get(1).events())).containsExactly("run-started", "run-ended");
    Latches.open("queue");
    runs.get(2).result().await();

    assertThat(started).containsExactly(runs.get(0).id(), runs.get(2).id());
  }

  @Test
  void aResultOverTheLimitFailsARunThatWasAskedForByName() {
    Program large = (run, args) -> run.range(0, 1_000).collect();
    filbert.register("large", large);

    assertThatThrownBy(() -> filbert.submit("large", NONE).compose(Run::result).await())
        .hasMessageContaining("write()");
    assertThat((List<?>) filbert.submit(large, NONE, new RunOptions()).compose(Run::result).await())
        .hasSize(1_000);
  }

  @Test
  void whateverAProgramThrowsOrOmitsFailsItsRun() {
    filbert.register("null", (run, args) -> null);
    filbert.register(
        "error",
        (run, args) -> {
          throw new StackOverflowError();
        });

    assertThatThrownBy(() -> filbert.submit("null", NONE).compose(Run::result).await())
        .hasMessageContaining("returned null");
    assertThatThrownBy(() -> filbert.submit("error", NONE).compose(Run::result).await())
        .isInstanceOf(StackOverflowError.class);
    assertThatThrownBy(() -> filbert.submit("eror", NONE).await())
        .hasMessageContaining("Did you mean 'error'?");
  }

  @Test
  void futuresCompleteOnTheCallersContext() {
    filbert.register("one", (run, args) -> Future.succeededFuture(1));
    Promise<List<Context>> seen = Promise.promise();

    filbert
        .vertx()
        .deployVerticle(
            caller ->
                filbert
                    .submit("one", NONE)
                    .compose(
                        run -> {
                          Context afterSubmit = Vertx.currentContext();
                          return run.result()
                              .map(result -> List.of(caller, afterSubmit, Vertx.currentContext()));
                        })
                    .onComplete(seen));

    assertThat(new HashSet<>(seen.future().await())).hasSize(1);
  }

  @Test
  void closingStopsProgramsAndFailsTheirRuns() throws InterruptedException {
    filbert.register(
        "forever",
        (run, args) -> {
          Latches.open("running forever");
          Latches.pass("never");
          return Future.succeededFuture();
        });
    Future<Object> running = filbert.submit("forever", NONE).await().result();
    Future<Object> queued = filbert.submit("forever", NONE).await().result();
    Latches.pass("running forever");

    filbert.close().await();

    assertThat(running.cause()).hasMessageContaining("closed");
    assertThat(queued.cause()).hasMessageContaining("closed");
    assertThatThrownBy(() -> filbert.newRun("late")).hasMessageContaining("closed");
    assertThatThrownBy(() -> filbert.submit("forever", NONE).await())
        .hasMessageContaining("closed");
  }

  private String stateOf(Run run) {
    return filbert
        .vertx()
        .eventBus()
        .<JsonObject>request("filbert.runs.get", JsonObject.of("id", run.id()))
        .await()
        .body()
        .getString("state");
  }

  private static List<String> typesOf(ReadStream<JsonObject> events) {
    return events
        .collect(Collectors.mapping(event -> event.getString("type"), Collectors.toList()))
        .await();
  }
}
