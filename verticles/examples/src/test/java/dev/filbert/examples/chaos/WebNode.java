package dev.filbert.examples.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.web.WebVerticle;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** A JVM that serves the API, runs the {@link Ledger}, and shares a store with others like it. */
final class WebNode implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static final String PORT = "port ";

  private final Process process;
  private final Path state;
  private final Map<String, CompletableFuture<Long>> lines = new ConcurrentHashMap<>();
  private volatile String port;

  WebNode(Path state, String store, String lease, Path log) throws IOException {
    this.state = state;
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                WebNode.class.getName(),
                state.toString(),
                store,
                lease)
            .redirectError(log.toFile())
            .start();
    new Thread(() -> process.inputReader(UTF_8).lines().forEach(this::heard)).start();
  }

  /** The arguments: the state folder, the store and the lease. It ends with its input. */
  public static void main(String[] args) throws IOException {
    var options =
        new FilbertOptions()
            .setMaster("local[2]")
            .set("state-dir", args[0])
            .set("work-dir", args[0] + "-work")
            .set("runs.store", args[1])
            .set("runs.lease", args[2])
            .set("web.port", 0);
    Filbert filbert = Filbert.start(options).await().register("ledger", new Ledger());
    var web = new WebVerticle();
    filbert
        .vertx()
        .deployVerticle(web, new DeploymentOptions().setConfig(options.toJson()))
        .await();
    System.out.println(PORT + web.port());
    System.in.transferTo(OutputStream.nullOutputStream());
    Runtime.getRuntime().halt(0);
  }

  WebNode ready() {
    await().atMost(PATIENCE).until(() -> port != null || !process.isAlive());
    assertThat(port).isNotNull();
    return this;
  }

  /** Waits until it has said this, and gives the {@link System#nanoTime} of that. */
  long timeOf(String line) throws Exception {
    return lineOf(line).get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  boolean hasSaid(String line) {
    return lineOf(line).isDone();
  }

  String submit(JsonObject args) throws Exception {
    String body = JsonObject.of("program", "ledger", "args", args).encode();
    return ask("runs", HttpRequest.newBuilder().POST(HttpRequest.BodyPublishers.ofString(body)))
        .getString("id");
  }

  JsonObject resultOf(String run) throws Exception {
    return ask(
        "runs/" + run + "/result?wait=" + PATIENCE.toSeconds() + "s", HttpRequest.newBuilder());
  }

  void signal(String name) throws Exception {
    String kill = "kill -" + name + " " + process.pid();
    assertThat(new ProcessBuilder("sh", "-c", kill).start().waitFor()).isZero();
  }

  /** By SIGKILL. */
  @Override
  public void close() {
    process.toHandle().destroyForcibly();
    process.onExit().join();
  }

  private JsonObject ask(String route, HttpRequest.Builder request) throws Exception {
    request
        .uri(URI.create("http://127.0.0.1:" + port + "/api/v1/" + route))
        .header("Authorization", "Bearer " + Files.readString(state.resolve("token")).strip());
    HttpResponse<String> reply = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    assertThat(reply.statusCode()).as(reply.body()).isLessThan(300);
    return new JsonObject(reply.body());
  }

  private void heard(String line) {
    port = line.startsWith(PORT) ? line.substring(PORT.length()) : port;
    lineOf(line).complete(System.nanoTime());
  }

  private CompletableFuture<Long> lineOf(String line) {
    return lines.computeIfAbsent(line, first -> new CompletableFuture<>());
  }
}
