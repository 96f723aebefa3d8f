package dev.filbert.jobs;

import static dev.filbert.jobs.LocalFilbert.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Dataset;
import dev.filbert.LongAccumulator;
import dev.filbert.Resource;
import dev.filbert.Run;
import dev.filbert.TaskContext;
import dev.filbert.function.Opener;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MapAsyncTest {
  @RegisterExtension static final LocalFilbert LOCAL = new LocalFilbert("local[2]");

  private static final AtomicInteger CONNECTIONS = new AtomicInteger();
  private static final List<HttpServerRequest> HELD = new CopyOnWriteArrayList<>();
  private static final Map<Long, Promise<Long>> CALLS = new ConcurrentHashMap<>();
  private static final List<String> NOTES = new CopyOnWriteArrayList<>();
  private static Vertx service;
  private static int port;

  /** Has a close() like Vert.x's clients, and is not AutoCloseable. */
  private record Wrapper(HttpClient client) {
    @SuppressWarnings({"UnusedMethod", "EffectivelyPrivate"})
    public Future<Void> close() {
      return get(client, "/goodbye").onSuccess(NOTES::add).mapEmpty();
    }
  }

  @BeforeAll
  static void serve() {
    service = Vertx.vertx();
    port =
        service
            .createHttpServer()
            .connectionHandler(
                connection -> {
                  CONNECTIONS.incrementAndGet();
                  connection.closeHandler(closed -> CONNECTIONS.decrementAndGet());
                })
            .requestHandler(
                request -> {
                  if (request.path().equals("/hold")) {
                    HELD.add(request);
                  } else {
                    request.response().end(request.path().substring(1));
                  }
                })
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
  }

  @AfterAll
  static void stop() {
    service.close().await();
  }

  @BeforeEach
  void forget() {
    await().until(() -> CONNECTIONS.get() == 0);
    HELD.clear();
    CALLS.clear();
    NOTES.clear();
  }

  @Test
  void aSlowCallHoldsUpNoOtherUntilTheLookaheadIsFull() {
    Future<List<Long>> all = numbers(100, 1).mapAsync(3, MapAsyncTest::byHand).collect();

    for (long n = 1; n < 12; n++) {
      long next = n;
      int room = (int) Math.min(12, n + 2);
      await().until(() -> CALLS.size() >= room);
      assertThat(CALLS).hasSize(room);
      CALLS.get(next).complete(-next);
    }
    assertThat(CALLS).hasSize(12);
    await()
        .until(
            () -> {
              CALLS.forEach((n, call) -> call.tryComplete(-n));
              return all.isComplete();
            });
    assertThat(all.await()).isEqualTo(LongStream.range(0, 100).map(n -> -n).boxed().toList());
  }

  @Test
  void aFailureDoesNotWaitForEarlierCalls() {
    var results =
        numbers(10, 1)
            .mapAsync(4, n -> n == 2 ? Future.failedFuture(new IOException("no")) : byHand(n));

    assertThatThrownBy(() -> results.count().await()).hasRootCauseInstanceOf(IOException.class);
    assertThat(CALLS).containsOnlyKeys(0L, 1L);
  }

  @Test
  void aCallTimesOut() {
    var results = numbers(10, 1).mapAsync(2, Duration.ofMillis(20), MapAsyncTest::byHand);

    assertThatThrownBy(() -> results.count().await())
        .hasMessageContaining("timed out after 20 ms")
        .hasRootCauseInstanceOf(TimeoutException.class);
  }

  @Test
  void badUseIsNamed() {
    var numbers = numbers(3, 1);
    Resource<Object> nothing = LOCAL.run().resource(() -> null);

    assertThat(numbers.mapAsync(1, n -> Future.succeededFuture()).collect().await())
        .containsExactly(null, null, null);
    assertThatThrownBy(() -> numbers.mapAsync(0, Future::succeededFuture))
        .hasMessageContaining("a concurrency of 1 or more");
    assertThatThrownBy(() -> numbers.mapAsync(1, Duration.ZERO, Future::succeededFuture))
        .hasMessageContaining("a timeout above zero");
    assertThatThrownBy(() -> numbers.mapAsync(1, n -> null).count().await())
        .hasMessageContaining("returned null, not a future");
    assertThatThrownBy(nothing::get).hasMessageContaining("only on a task's thread");
    assertThatThrownBy(() -> numbers.foreach(n -> nothing.get()).await())
        .hasMessageContaining("resource() returned null");
  }

  @Test
  void aKillWithoutAnInterruptEndsTheCallsOfTheTasksOwnClients() {
    Future<Long> count =
        numbers(100, 1)
            .mapAsync(3, n -> get(TaskContext.get().vertx().createHttpClient(), "/hold"))
            .count();
    await().until(() -> HELD.size() == 3);

    String job = LOCAL.events("job-started", 1).get(0).getString("job");
    LOCAL.run().cancelJob(job, "enough", false).await();

    assertThatThrownBy(count::await).isInstanceOf(CancellationException.class);
    await().until(() -> CONNECTIONS.get() == 0);
    assertThat(HELD).hasSize(3);
    assertThat(numbers(2, 2).count().await()).isEqualTo(2);
  }

  @Test
  void aTaskMayAwaitItsCallsAndLeavesNothingBehind() {
    Resource<Vertx> vertx = LOCAL.run().resource(() -> TaskContext.get().vertx());
    var deployed =
        numbers(1, 1)
            .map(
                n -> {
                  HttpClient client = vertx.get().createHttpClient();
                  NOTES.add(get(client, "/during").await());
                  TaskContext.get()
                      .addCompletionListener(() -> NOTES.add(get(client, "/end").await()));
                  return Vertx.currentContext().deploymentID();
                });

    String id = deployed.first().await();

    assertThat(NOTES).containsExactly("during", "end");
    await().until(() -> CONNECTIONS.get() == 0);
    await()
        .until(
            () ->
                !numbers(1, 1).map(n -> vertx.get().deploymentIDs().contains(id)).first().await());
    // The executor's own Vert.x is not the run's to close.
    LOCAL.run().close().await();
    Run next = LOCAL.filbert().newRun("next");
    assertThat(
            next.range(0, 2).mapAsync(1, n -> TaskContext.get().vertx().timer(1)).count().await())
        .isEqualTo(2);
    next.close().await();
  }

  @Test
  void aResourceOutlivesAttemptsAndIsClosedWithTheRun() {
    Run run = LOCAL.run();
    LongAccumulator opens = run.longAccumulator("opens");
    Resource<Wrapper> http =
        run.resource(
            () -> {
              opens.add(1);
              var client = TaskContext.get().vertx().createHttpClient();
              get(client, "/slow-enough-for-a-race").await();
              return new Wrapper(client);
            });
    // Only a callback asks for it.
    var echoes =
        numbers(200, 8)
            .mapAsync(
                4,
                n ->
                    TaskContext.get()
                        .vertx()
                        .timer(1)
                        .compose(due -> get(http.get().client, "/" + n)));

    for (int job = 0; job < 2; job++) {
      assertThat(echoes.map(Long::parseLong).collect().await())
          .isEqualTo(LongStream.range(0, 200).boxed().toList());
    }
    assertThat(opens.value()).isEqualTo(1);
    assertThat(CONNECTIONS.get()).isPositive();

    run.close().await();

    await().until(() -> CONNECTIONS.get() == 0);
    assertThat(NOTES).containsExactly("goodbye");
  }

  @Test
  void aFailedOpenIsTriedAgainAndLeavesNoClient() {
    Resource<AutoCloseable> flaky =
        LOCAL
            .run()
            .resource(
                () -> {
                  NOTES.add("open");
                  if (NOTES.size() == 1) {
                    get(TaskContext.get().vertx().createHttpClient(), "/").await();
                    throw new IOException("not yet");
                  }
                  return () -> NOTES.add("close");
                });

    numbers(1, 1)
        .foreach(
            n -> {
              assertThatThrownBy(flaky::get).hasMessage("not yet");
              assertThat(flaky.get()).isSameAs(flaky.get());
            })
        .await();

    await().until(() -> CONNECTIONS.get() == 0);
    LOCAL.run().close().await();
    await().untilAsserted(() -> assertThat(NOTES).containsExactly("open", "open", "close"));
  }

  @Test
  void eachResourceHasItsOwnInstanceAndMayUseAnother() {
    Run run = LOCAL.run();
    var name = run.broadcast("inner");
    Resource<AutoCloseable> inner = closing(run, () -> name.value());
    Resource<AutoCloseable> outer = closing(run, () -> inner.get() == null ? "" : "outer");

    numbers(4, 4).foreach(n -> outer.get()).await();
    run.close().await();

    await().untilAsserted(() -> assertThat(NOTES).containsExactly("outer", "inner"));
  }

  private static Resource<AutoCloseable> closing(Run run, Opener<String> name) {
    return run.resource(
        () -> {
          String known = name.open();
          return () -> NOTES.add(known);
        });
  }

  private static Future<Long> byHand(long n) {
    Promise<Long> call = Promise.promise();
    CALLS.put(n, call);
    return call.future();
  }

  private static Future<String> get(HttpClient client, String path) {
    return client
        .request(HttpMethod.GET, port, "127.0.0.1", path)
        .compose(request -> request.send().compose(HttpClientResponse::body))
        .map(Object::toString);
  }

  private static Dataset<Long> numbers(long count, int partitions) {
    return LOCAL.run().range(0, count, partitions);
  }
}
