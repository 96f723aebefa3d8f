package dev.filbert.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.host.program.ProgramFiles;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Keeps two nodes busy with mixed runs and stalled clients, and fails if what they hold grows. See
 * scripts/soak.
 */
class Soak {
  private static final String TOKEN = UUID.randomUUID().toString();
  private static final List<String> KINDS =
      List.of("shuffle", "cache", "broadcast", "large", "fail", "hang", "drop");
  private static final int SUBMITTERS = 3;
  private static final int STALLERS = 20;
  private static final JsonObject LARGE_RESULT = JsonObject.of("deed", "large-result");
  private static final int ROUNDS = 10;
  private static final int WARM_UP_ROUNDS = 4;
  private static final double CORES = 0.5;

  /** What is measured, with the growth that pools and lazily loaded code may explain. */
  enum Gauge {
    HEAP_KIB(6 << 10),
    // Each of Netty's arenas takes 4 MiB when a thread first uses it.
    DIRECT_KIB(16 << 10),
    METASPACE_KIB(4 << 10),
    THREADS(10),
    DESCRIPTORS(10),
    DISK_KIB(256),
    MAP_ENTRIES(10);

    final long slack;

    Gauge(long slack) {
      this.slack = slack;
    }
  }

  @RegisterExtension final Shell shell = new Shell();
  private final Vertx vertx = Vertx.vertx();
  private final ExecutorService submitters = Executors.newCachedThreadPool();
  private final List<Child> nodes = new ArrayList<>();
  private final List<NodeClient> clients = new ArrayList<>();
  private final Map<List<Object>, String> uploads = new HashMap<>();
  private final Instant started = Instant.now();
  private final AtomicInteger runs = new AtomicInteger();

  @AfterEach
  void stop() {
    submitters.shutdownNow();
    vertx.close().await();
  }

  @Test
  @Timeout(value = 30, unit = TimeUnit.DAYS)
  void nothingGrows() throws Exception {
    Duration round = Duration.parse("PT" + System.getProperty("soak.duration")).dividedBy(ROUNDS);
    shell.environment.put("FILBERT_TOKEN", TOKEN);
    // Kept runs are bounded; a low bound is reached within the warm-up.
    shell.environment.put("FILBERT_SET_RUNS_MAX_RETAINED", "5");
    nodes.add(shell.node("--cores=2"));
    nodes.add(shell.node("--cores=2", "--join", nodes.get(0).clusterAddress()));
    for (Child node : nodes) {
      clients.add(new NodeClient(vertx, new Endpoint(URI.create(node.url()), ""), TOKEN));
    }
    List<Path> jars = new ArrayList<>();
    for (int version = 0; version <= SUBMITTERS; version++) {
      Path source =
          shell.write(
              "Mixed.java",
              Shell.sourceOf("Mixed").replace("VERSION = 0", "VERSION = " + (version + 1)));
      jars.add(ProgramFiles.compile(source, shell.folder().resolve("version" + version)));
    }
    Path gauges = Path.of(shell.jar("Gauges"));
    Path unruly = Path.of(shell.jar("Unruly"));
    List<List<JsonObject>> samples = new ArrayList<>();
    System.out.printf("%6s %4s%s%n", "RUNS", "NODE", columns(Gauge::name));
    while (samples.size() < ROUNDS) {
      work(jars, unruly, round);
      samples.add(sample(gauges));
    }
    assertThat(growth(samples)).isEmpty();
    for (Child node : nodes) {
      assertThat(node.output()).doesNotContain("LEAK", " ERROR ", "\tat ");
    }
  }

  /** Some submitters upload their jars. One joins the cluster with its jar, and leaves again. */
  private void work(List<Path> jars, Path unruly, Duration round) throws Exception {
    long start = System.nanoTime();
    double cpuBefore = cpuSeconds();
    List<Callable<Object>> tasks = new ArrayList<>();
    for (int submitter = 0; submitter < SUBMITTERS; submitter++) {
      NodeClient client = clients.get(submitter % clients.size());
      String upload = upload(client, jars.get(submitter));
      int version = submitter + 1;
      tasks.add(
          () -> {
            for (long elapsed = 0; elapsed < round.toNanos(); elapsed = System.nanoTime() - start) {
              if (cpuSeconds() - cpuBefore > CORES * elapsed / 1e9) {
                Thread.sleep(100);
              } else {
                submit(client, upload, KINDS.get(runs.getAndIncrement() % KINDS.size()), version);
              }
            }
            return null;
          });
    }
    String master = "filbert://" + nodes.get(0).clusterAddress();
    Child guest =
        shell.start("run", jars.get(SUBMITTERS).toString(), "kind=cache", "--master", master);
    try (var first = new Stallers(nodes.get(0), TOKEN);
        var second = new Stallers(nodes.get(1), TOKEN)) {
      String large = start(clients.get(0), upload(clients.get(0), unruly), LARGE_RESULT);
      result(clients.get(0), large);
      first.stallInEveryWay(STALLERS, large);
      second.stallInEveryWay(STALLERS, large);
      for (var task : submitters.invokeAll(tasks)) {
        task.get();
      }
    }
    assertThat(guest.end().out()).as(guest.output()).isEqualTo(SUBMITTERS + 1 + "\n");
  }

  /** A node keeps each upload for an hour, so sending one more often would look like a leak. */
  private String upload(NodeClient client, Path jar) {
    long halfHours = Duration.between(started, Instant.now()).toMinutes() / 30;
    return uploads.computeIfAbsent(
        List.of(client, jar, halfHours), key -> client.upload(jar).json().getString("upload"));
  }

  private static void submit(NodeClient client, String upload, String kind, int version) {
    String path = start(client, upload, JsonObject.of("kind", kind));
    if (kind.equals("hang") || kind.equals("drop")) {
      // One is cancelled with its tasks under way, and the other wherever it has got to.
      int tasks = kind.equals("hang") ? 1 : 0;
      Child.patiently()
          .until(
              () -> client.get(path).json().getJsonObject("progress").getInteger("done") >= tasks);
      client.post(path + "/cancel", new JsonObject());
      assertThatThrownBy(() -> result(client, path)).hasMessageContaining("cancelled");
    } else if (kind.equals("fail")) {
      assertThatThrownBy(() -> result(client, path)).hasMessageContaining("/ by zero");
    } else {
      assertThat(result(client, path)).as(kind).isEqualTo(version);
    }
  }

  private static String start(NodeClient client, String upload, JsonObject args) {
    return NodeClient.runPath(
        client.post("/runs", JsonObject.of("upload", upload, "args", args)).json().getString("id"));
  }

  private static Object result(NodeClient client, String path) {
    return Child.patiently()
        .until(() -> client.get(path + "/result?wait=30s"), reply -> reply.status() == 200)
        .json()
        .getValue("result");
  }

  private List<JsonObject> sample(Path gauges) {
    List<JsonObject> sample = new ArrayList<>();
    for (NodeClient client : clients) {
      String path = start(client, upload(client, gauges), new JsonObject());
      JsonObject values = (JsonObject) result(client, path);
      sample.add(values);
      System.out.printf(
          "%6d %4d%s%n", runs.get(), sample.size(), columns(gauge -> values.getLong(gauge.name())));
    }
    return sample;
  }

  /**
   * Compares the end of the warm-up with the lower of the last two samples, which evens out noise.
   */
  private static List<String> growth(List<List<JsonObject>> samples) {
    List<String> grown = new ArrayList<>();
    for (int node = 0; node < samples.get(0).size(); node++) {
      for (Gauge gauge : Gauge.values()) {
        int index = node;
        long[] values =
            samples.stream().mapToLong(s -> s.get(index).getLong(gauge.name())).toArray();
        if (Math.min(values[ROUNDS - 2], values[ROUNDS - 1])
            > values[WARM_UP_ROUNDS - 1] + gauge.slack) {
          grown.add(gauge + " on node " + (node + 1) + ": " + Arrays.toString(values));
        }
      }
    }
    return grown;
  }

  private static String columns(Function<Gauge, Object> cell) {
    return Arrays.stream(Gauge.values())
        .map(cell)
        .map("%15s"::formatted)
        .collect(Collectors.joining());
  }

  private double cpuSeconds() {
    return nodes.stream()
            .mapToLong(node -> node.process.info().totalCpuDuration().orElseThrow().toMillis())
            .sum()
        / 1e3;
  }
}
