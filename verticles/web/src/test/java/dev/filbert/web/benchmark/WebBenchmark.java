package dev.filbert.web.benchmark;

import dev.filbert.cluster.Secrets;
import dev.filbert.config.Settings;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.ClientWebSocket;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpResponseExpectation;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.http.WebSocketConnectOptions;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * What watchers cost a job, in time and in memory, and how fast the API answers while every core is
 * busy. The server is a process of its own; the clients share the machine's cores with it.
 */
public final class WebBenchmark {
  private static final int ONE_IN_THIS_MANY_NEVER_READS = 5;
  private static final int TASKS_PER_CORE = 100;
  private static final int TINY_TASKS = 50_000;
  private static final long REQUEST_INTERVAL_MILLIS = 10;

  private final Vertx vertx = Vertx.vertx();
  private final HttpClientAgent http = vertx.createHttpClient();
  private final String token = Secrets.httpToken(Settings.of(new JsonObject()));
  private final int port;

  private WebBenchmark(int port) {
    this.port = port;
  }

  /** Arguments: the number of clients, of rounds, and of seconds that a job should take. */
  public static void main(String[] args) throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process server =
        new ProcessBuilder(
                java,
                "-Xmx1g",
                "-cp",
                System.getProperty("java.class.path"),
                BenchmarkServer.class.getName())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    WebBenchmark benchmark = new WebBenchmark(Integer.parseInt(server.inputReader().readLine()));
    try {
      JsonObject job = benchmark.jobOf(Double.parseDouble(args[2]));
      benchmark.slowdown(job, Integer.parseInt(args[0]), Integer.parseInt(args[1]));
      benchmark.latency(job, Integer.parseInt(args[1]));
      benchmark.memory(Integer.parseInt(args[0]));
    } finally {
      benchmark.vertx.close().await();
      server.destroyForcibly().waitFor();
    }
  }

  /** Sizes the job by trial, which also warms the server up. */
  private JsonObject jobOf(double seconds) {
    JsonObject job =
        JsonObject.of(
            "tasks", TASKS_PER_CORE * Runtime.getRuntime().availableProcessors(), "steps", 100_000);
    for (int trial = 0; trial < 3; trial++) {
      job.put(
          "steps",
          (long) (job.getLong("steps") * seconds / runWatched(job, 0).getDouble("seconds")));
    }
    return job;
  }

  private void slowdown(JsonObject job, int clients, int rounds) {
    runWatched(job, clients);
    List<Double> alone = new ArrayList<>();
    List<Double> watched = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      JsonObject without = runWatched(job, 0);
      JsonObject with = runWatched(job, clients);
      if (!without.getLong("checksum").equals(with.getLong("checksum"))) {
        throw new IllegalStateException("Watchers changed the job's answer.");
      }
      alone.add(without.getDouble("seconds"));
      watched.add(with.getDouble("seconds"));
    }
    System.out.printf(
        "job: %.2f s alone, %.2f s with %d clients, of which %d never read: %+.1f%% (medians of %d;"
            + " goal: under 10%%)%n",
        quantile(alone, 0.5),
        quantile(watched, 0.5),
        clients,
        clients / ONE_IN_THIS_MANY_NEVER_READS,
        100 * (quantile(watched, 0.5) / quantile(alone, 0.5) - 1),
        rounds);
  }

  /** Requests go out at a fixed rate, so that a slow answer does not hide those behind it. */
  private void latency(JsonObject job, int rounds) {
    Queue<Future<Double>> millis = new ConcurrentLinkedQueue<>();
    for (int round = -1; round < rounds; round++) {
      if (round == 0) {
        Future.all(List.copyOf(millis)).await();
        millis.clear(); // That was the warm-up.
      }
      String run = submit("work", job);
      submit("go", new JsonObject());
      long timer =
          vertx.setPeriodic(
              REQUEST_INTERVAL_MILLIS,
              tick -> {
                long start = System.nanoTime();
                millis.add(
                    call(HttpMethod.GET, "/runs/" + run, "")
                        .map(reply -> (System.nanoTime() - start) / 1e6));
              });
      resultOf(run);
      vertx.cancelTimer(timer);
    }
    List<Double> times = millis.stream().map(time -> time.await()).toList();
    System.out.printf(
        "GET /runs/:id with every core busy: median %.1f ms, p99 %.1f ms, max %.1f ms (%d requests;"
            + " goal: p99 under 50 ms)%n",
        quantile(times, 0.5), quantile(times, 0.99), quantile(times, 1), times.size());
  }

  /** Task events fill the buffers of those who never read. The ended runs are in both figures. */
  private void memory(int clients) {
    for (int tasks : List.of(TINY_TASKS, 4 * TINY_TASKS)) {
      String run = submit("work", JsonObject.of("tasks", tasks, "steps", 0));
      Crowd crowd = new Crowd(run, clients, "?tasks=true");
      submit("go", new JsonObject());
      crowd.awaitReaders();
      double connected = liveMemory();
      crowd.close();
      System.out.printf(
          "server memory after %,d tasks: %.0f MiB with the stalled clients connected, %.0f MiB"
              + " once they have left%n",
          tasks, connected, liveMemory());
    }
  }

  private double liveMemory() {
    return resultOf(submit("memory", new JsonObject())).getDouble("result");
  }

  private JsonObject runWatched(JsonObject job, int clients) {
    String run = submit("work", job);
    Crowd crowd = new Crowd(run, clients, "");
    submit("go", new JsonObject());
    crowd.awaitReaders();
    JsonObject result = resultOf(run).getJsonObject("result");
    crowd.close();
    return result;
  }

  /** The clients of one run. Every one that reads must get the run's end. */
  private final class Crowd {
    private final Vertx own = Vertx.vertx();
    private final List<Future<?>> ends = new ArrayList<>();
    private final WebSocketClient client;

    Crowd(String run, int clients, String stalledQuery) {
      client =
          own.createWebSocketClient(
              new WebSocketClientOptions().setMaxConnections(clients + 1).setClosingTimeout(0));
      for (int i = 1; i <= clients; i++) {
        boolean reads = i % ONE_IN_THIS_MANY_NEVER_READS != 0;
        ClientWebSocket socket = client.webSocket();
        if (reads) {
          Promise<Void> end = Promise.promise();
          ends.add(end.future());
          socket.endHandler(closed -> end.tryFail("A client was closed before run-ended."));
          socket.textMessageHandler(
              text -> {
                if (text.contains("\"run-ended\"")) {
                  end.complete();
                }
              });
        }
        String uri = "/api/v1/runs/" + run + "/events" + (reads ? "" : stalledQuery);
        socket
            .connect(
                new WebSocketConnectOptions()
                    .setHost("127.0.0.1")
                    .setPort(port)
                    .setURI(uri)
                    .addHeader("Authorization", "Bearer " + token))
            .await();
        if (!reads) {
          socket.pause();
        }
      }
    }

    void awaitReaders() {
      Future.all(ends).await();
    }

    void close() {
      own.close().await();
    }
  }

  private String submit(String program, JsonObject args) {
    return call(HttpMethod.POST, "/runs", JsonObject.of("program", program, "args", args).encode())
        .await()
        .getString("id");
  }

  private JsonObject resultOf(String run) {
    return call(HttpMethod.GET, "/runs/" + run + "/result?wait=5m", "").await();
  }

  private Future<JsonObject> call(HttpMethod method, String path, String body) {
    RequestOptions options =
        new RequestOptions()
            .setMethod(method)
            .setHost("127.0.0.1")
            .setPort(port)
            .setURI("/api/v1" + path)
            .addHeader("Authorization", "Bearer " + token);
    return http.request(options)
        .compose(
            request ->
                request
                    .send(body)
                    .expecting(HttpResponseExpectation.SC_SUCCESS)
                    .compose(HttpClientResponse::body))
        .map(Buffer::toJsonObject);
  }

  private static double quantile(List<Double> values, double share) {
    return values.stream()
        .sorted()
        .toList()
        .get(Math.max(0, (int) Math.ceil(share * values.size()) - 1));
  }
}
