package dev.filbert.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Parameter;
import dev.filbert.Program;
import dev.filbert.Run;
import dev.filbert.log.Capture;
import dev.filbert.master.Node;
import dev.filbert.web.testing.Site;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A node with a store, in a process that a test kills, pauses and starts again. */
final class NodeProcess implements AutoCloseable {
  static final String TOKEN = "made-up-token-of-the-tests";

  /** A job whose result is never the same twice, a wait for the file {@code gate}, and a write. */
  record Gated(boolean resumable) implements Program {
    /** The first job captures them, and so is reused only if the store gives them back the same. */
    @Override
    public List<Parameter> parameters() {
      return List.of(
          Parameter.required("gate", Parameter.Type.STRING, ""),
          Parameter.optional("step", Parameter.Type.INTEGER, "", 1L));
    }

    @Override
    public Future<?> execute(Run run, JsonObject args) throws Exception {
      Path gate = Path.of(args.getString("gate"));
      long first =
          run.range(0, 1, 1).map(n -> System.nanoTime() + args.getLong("step")).first().await();
      System.out.println("It waits for its gate.");
      Files.writeString(Path.of(gate + ".first"), Long.toString(first));
      while (!Files.exists(gate)) {
        Thread.sleep(10);
      }
      return run.parallelize(List.of("" + ProcessHandle.current().pid()), 1)
          .saveAsTextFile(gate + ".out")
          .map(Long.toString(first));
    }
  }

  record Fatal(boolean resumable) implements Program {
    @Override
    public Future<?> execute(Run run, JsonObject args) throws Exception {
      while (!Files.exists(Path.of(args.getString("gate")))) {
        Thread.sleep(10);
      }
      Runtime.getRuntime().halt(1);
      return Future.succeededFuture();
    }
  }

  final int port = RawHttp.freePort();
  final int httpPort = RawHttp.freePort();
  final JsonObject settings;
  private final Path folder;
  Process process;

  /** Without a {@code master}, it is a node of a cluster. */
  NodeProcess(Path folder, JsonObject given) throws IOException {
    this.folder = Files.createDirectories(folder);
    settings =
        JsonObject.of(
                "state-dir",
                folder.resolve("state").toString(),
                "runs.store",
                "embedded",
                "executor.cores",
                2,
                "cluster.port",
                port,
                "web.port",
                httpPort)
            .mergeIn(given);
  }

  static ConditionFactory patiently() {
    return Awaitility.await().pollInterval(Duration.ofMillis(20)).atMost(Duration.ofMinutes(2));
  }

  NodeProcess launch() throws IOException {
    var builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                System.getProperty("java.class.path"),
                NodeProcess.class.getName(),
                settings.encode())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile());
    builder.environment().put("FILBERT_TOKEN", TOKEN);
    builder.environment().put("FILBERT_SECRET", "made-up-secret-of-the-tests");
    process = builder.start();
    return this;
  }

  NodeProcess start() throws IOException {
    launch();
    patiently().until(() -> !process.isAlive() || log().contains("Ready."));
    assertThat(log()).contains("Ready.");
    return this;
  }

  String log() throws IOException {
    return Files.readString(folder.resolve("log"));
  }

  void signal(String name) throws Exception {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor())
        .isZero();
  }

  Site.Reply get(String path) {
    return Site.send(request(path));
  }

  JsonObject post(String path, Object body) {
    Site.Reply reply =
        Site.send(request(path).POST(HttpRequest.BodyPublishers.ofString(body.toString())));
    assertThat(reply.status()).as(reply.text()).isLessThan(300);
    return reply.json();
  }

  String submit(JsonObject submission) {
    return post("/runs", submission).getString("id");
  }

  Object result(String id) {
    Site.Reply reply = get("/runs/" + id + "/result?wait=2m");
    assertThat(reply.status()).as(reply.text()).isEqualTo(200);
    return reply.json().getValue("result");
  }

  JsonObject run(String id) {
    return get("/runs/" + id).json();
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + httpPort + "/api/v1" + path))
        .header("Authorization", "Bearer " + TOKEN);
  }

  /** With SIGKILL. */
  @Override
  public void close() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
  }

  public static void main(String[] args) throws Exception {
    try {
      Capture.install();
      JsonObject settings = new JsonObject(args[0]);
      FilbertOptions options = new FilbertOptions(settings);
      Filbert filbert =
          settings.containsKey("master")
              ? Filbert.start(options).await()
              : Node.start(options, EnumSet.allOf(Node.Role.class)).await().filbert().orElseThrow();
      filbert
          .register("resumable", new Gated(true))
          .register("plain", new Gated(false))
          .register("fatal", new Fatal(true))
          .register("echo", (run, given) -> Future.succeededFuture(given));
      filbert
          .vertx()
          .deployVerticle(new WebVerticle(), new DeploymentOptions().setConfig(settings))
          .await();
      System.out.println("Ready.");
      System.in.readAllBytes(); // Until the test's process has gone.
    } catch (RuntimeException e) {
      System.out.println("Cannot start: " + e);
    } finally {
      Runtime.getRuntime().halt(0);
    }
  }
}
