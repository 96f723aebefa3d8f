package dev.filbert.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Dataset;
import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.JobFailedException;
import dev.filbert.Run;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxException;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.json.JsonObject;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DownloadTest {
  record Line(long id, String note) {}

  enum Version {
    HTTP_1_0,
    HTTP_1_1,
    HTTP_2
  }

  private record Answer(int status, String type, String body) {}

  private static final AtomicInteger STARTED = new AtomicInteger();
  private static volatile CountDownLatch gate;
  private static Filbert filbert;

  private final Vertx vertx = Vertx.vertx();
  private final List<HttpClient> clients = new ArrayList<>();
  private final List<JsonObject> events = new CopyOnWriteArrayList<>();
  private volatile Future<Void> sent;
  private Run run;
  private int port;

  @BeforeAll
  static void start() {
    filbert = Filbert.start(new FilbertOptions().setMaster("local[2]")).await();
  }

  @AfterAll
  static void stop() {
    filbert.close().await();
  }

  @BeforeEach
  void open() {
    run = filbert.newRun("download");
    run.events().handler(events::add);
    gate = new CountDownLatch(1);
    STARTED.set(0);
  }

  @AfterEach
  void close() {
    run.close().await();
    vertx.close().await();
  }

  @ParameterizedTest
  @EnumSource
  void thereIsOneHeaderAndFormulasAreDisarmed(Version version) {
    var lines = run.range(0, 40_000, 5).filter(n -> n >= 8_000).map(n -> new Line(n, "=é" + n));
    serve(request -> Csv.send(lines, Line.class, request));

    String rows =
        LongStream.range(8_000, 40_000)
            .mapToObj(n -> n + ",\"'=é" + n + "\"\n")
            .collect(Collectors.joining());
    assertThat(fetch(version))
        .isEqualTo(new Answer(200, "text/csv; charset=utf-8", "id,note\n" + rows));
    outcome().await();
    await().until(() -> events.toString().contains("stream at DownloadTest.java"));
  }

  @ParameterizedTest
  @EnumSource
  void noRowsGiveTheHeaderAlone(Version version) {
    serve(request -> Csv.send(run.parallelize(List.<Line>of()), Line.class, request));
    assertThat(fetch(version).body).isEqualTo("id,note\n");
    serve(request -> JsonLines.send(run.parallelize(List.<Line>of()), Line.class, request));
    assertThat(fetch(version)).isEqualTo(new Answer(200, "application/x-ndjson", ""));
  }

  @Test
  void looseRowsGetTheColumnsOfAll() {
    var rows = run.parallelize(List.of(Map.of("a", "=1"), Map.of("b", "2")), 2);
    serve(request -> Csv.send(rows, Map.class, request, ';', FormulaGuard.OFF));
    assertThat(fetch(Version.HTTP_1_1).body).isEqualTo("a;b\n=1;\n;2\n");
    serve(request -> JsonLines.send(rows, Map.class, request));
    assertThat(fetch(Version.HTTP_1_1).body).isEqualTo("{\"a\":\"=1\"}\n{\"b\":\"2\"}\n");
  }

  @ParameterizedTest
  @EnumSource
  void aFailureBeforeTheFirstByteIsAStatus(Version version) {
    gate.countDown();
    serve(request -> Csv.send(failingAt(0), Line.class, request));

    assertThat(fetch(version)).isEqualTo(new Answer(500, "text/plain", "The download failed.\n"));
    assertThatThrownBy(outcome()::await).isInstanceOf(JobFailedException.class);
  }

  @ParameterizedTest
  @EnumSource(names = {"HTTP_1_1", "HTTP_2"})
  void aFailureHalfWayBreaksTheBody(Version version) {
    serve(request -> Csv.send(failingAt(1), Line.class, request));
    var body =
        get(
            version,
            response -> {
              gate.countDown();
              return response.statusCode() == 200 ? response.body() : Future.succeededFuture();
            });

    assertThatThrownBy(body::await).isInstanceOf(VertxException.class);
    assertThatThrownBy(outcome()::await).isInstanceOf(JobFailedException.class);
  }

  @Test
  void withoutChunksAFailureHalfWayIsAStatusToo() {
    serve(request -> Csv.send(failingAt(1), Line.class, request));
    var status = get(Version.HTTP_1_0, response -> Future.succeededFuture(response.statusCode()));
    // The third partition starts only when the first has been written.
    await().until(() -> STARTED.get() >= 3);
    gate.countDown();

    assertThat(status.await()).isEqualTo(500);
  }

  @ParameterizedTest
  @EnumSource
  void aClientThatLeavesBeforeTheFirstByteCancelsTheJob(Version version) {
    serve(request -> Csv.send(failingAt(0), Line.class, request));
    var request = client(version).request(HttpMethod.GET, port, "127.0.0.1", "/").await();
    request.end();
    await().until(() -> STARTED.get() > 0);

    request.reset(8);

    assertCancelled();
  }

  @Test
  void aClientThatDoesNotReadHoldsTheJobBack() throws Exception {
    var lines = counted(2_000).map(n -> new Line(n, "x".repeat(1 << 20)));
    serve(request -> JsonLines.send(lines, Line.class, request));

    try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.getOutputStream().write("GET / HTTP/1.1\r\nHost: x\r\n\r\n".getBytes(UTF_8));
      assertThat(socket.getInputStream().readNBytes(12)).asString(UTF_8).isEqualTo("HTTP/1.1 200");
      // Each of these takes turns with the download's tasks.
      for (int i = 0; i < 200; i++) {
        run.range(0, 2, 2).count().await();
      }
      assertThat(STARTED.get()).isLessThan(40);
    }

    assertCancelled();
  }

  private void assertCancelled() {
    assertThatThrownBy(outcome()::await).isInstanceOf(CancellationException.class);
    await()
        .until(
            () ->
                events.stream()
                    .anyMatch(
                        event ->
                            event.getString("type").equals("job-ended")
                                && event.getString("state").equals("cancelled")));
  }

  private Dataset<Long> counted(int partitions) {
    return run.range(0, partitions, partitions).filter(n -> STARTED.incrementAndGet() > 0);
  }

  private Dataset<Line> failingAt(long partition) {
    return counted(4)
        .map(
            n -> {
              if (n == partition) {
                gate.await();
                throw new IllegalStateException("a secret row");
              }
              return new Line(n, "");
            });
  }

  private void serve(Function<HttpServerRequest, Future<Void>> answer) {
    port =
        vertx
            .createHttpServer()
            .requestHandler(request -> sent = answer.apply(request))
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
  }

  private Future<Void> outcome() {
    return await().until(() -> sent, future -> future != null);
  }

  private Answer fetch(Version version) {
    return get(
            version,
            response ->
                response
                    .body()
                    .map(
                        body ->
                            new Answer(
                                response.statusCode(),
                                response.getHeader("Content-Type"),
                                body.toString())))
        .await();
  }

  private <T> Future<T> get(Version version, Function<HttpClientResponse, Future<T>> reader) {
    return client(version)
        .request(HttpMethod.GET, port, "127.0.0.1", "/")
        .compose(request -> request.send().compose(reader));
  }

  private HttpClient client(Version version) {
    var options =
        new HttpClientOptions()
            .setProtocolVersion(HttpVersion.valueOf(version.name()))
            .setHttp2ClearTextUpgrade(false);
    clients.add(vertx.createHttpClient(options));
    return clients.get(clients.size() - 1);
  }

  private static ConditionFactory await() {
    return Awaitility.await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(5));
  }
}
