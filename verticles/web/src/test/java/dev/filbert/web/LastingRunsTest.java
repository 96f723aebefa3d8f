package dev.filbert.web;

import static dev.filbert.web.NodeProcess.patiently;
import static org.assertj.core.api.Assertions.as;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.FILE;

import dev.filbert.jdbc.testing.PostgresServer;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real processes, killed with SIGKILL and paused with SIGSTOP. */
class LastingRunsTest {
  private static final String SOURCE =
      """
      import dev.filbert.*;
      public class Uploaded implements Program {
        public boolean resumable() { return true; }
        public io.vertx.core.Future<?> execute(Run run, io.vertx.core.json.JsonObject args) throws Exception {
          while (!new java.io.File(args.getString("gate", ".")).exists()) Thread.sleep(10);
          return run.range(0, 4, 2).map(n -> n * n).reduce(Long::sum);
        }
      }
      """;

  @TempDir Path folder;

  @Test
  void nothingThatWasAcknowledgedIsLostInAKill() throws Exception {
    try (var node =
        new NodeProcess(folder, JsonObject.of("master", "local[2]", "runs.max-concurrent", 3))
            .start()) {
      JsonObject keyed =
          JsonObject.of("program", "echo", "idempotencyKey", "k", "args", JsonObject.of("n", 1));
      String ended = node.submit(keyed);
      node.result(ended);
      String resumable = node.submit(gated("resumable", "a"));
      String plain = node.submit(gated("plain", "b"));
      String retried = node.submit(gated("plain", "c").put("retries", 1));
      String first = firstResult("a");
      long seq = node.run(resumable).getLong("seq");
      JsonObject upload =
          JsonObject.of(
              "upload", node.post("/uploads", SOURCE).getString("upload"), "idempotencyKey", "u");
      String queued = node.submit(upload);
      String cancelled = node.submit(JsonObject.of("program", "echo"));
      node.post("/runs/" + cancelled + "/cancel", "{}");

      node.close();
      node.start();
      for (String gate : List.of("a", "b", "c")) {
        Files.createFile(folder.resolve(gate));
      }

      assertThat(node.submit(keyed)).isEqualTo(ended);
      assertThat(node.result(ended)).isEqualTo(JsonObject.of("n", 1));
      assertThat(node.result(resumable)).isEqualTo(first);
      assertThat(node.run(resumable).getLong("seq")).isGreaterThan(seq);
      assertThat(tries(node, resumable)).containsExactly("lost", "succeeded");
      node.result(retried);
      assertThat(node.result(queued)).isEqualTo(14);
      assertThat(node.submit(upload)).isEqualTo(queued);
      assertThat(node.run(cancelled).getString("state")).isEqualTo("cancelled");
      assertThat(node.get("/runs/" + plain + "/result").text()).contains("failed", "was lost");
      node.post("/runs/" + plain + "/retry", "");
      node.result(plain);
      var schema = new ApiSchema(node.get("/openapi.json").json());
      for (String id : List.of(ended, resumable, queued, cancelled)) {
        schema.check("get", "/runs/{id}", node.get("/runs/" + id));
        schema.check("get", "/runs/{id}/jobs", node.get("/runs/" + id + "/jobs"));
      }
    }
  }

  @Test
  void aRunThatKeepsKillingItsNodeIsGivenUpAndTheOthersAreNot() throws Exception {
    try (var node = new NodeProcess(folder, JsonObject.of("master", "local[2]")).start()) {
      String fatal = node.submit(gated("fatal", "die"));
      String bystander = node.submit(gated("resumable", "a"));
      Files.createFile(folder.resolve("die"));
      for (int deaths = 1; deaths < 5; deaths++) {
        patiently().until(() -> !node.process.isAlive());
        node.launch();
      }
      patiently().until(() -> !node.process.isAlive());
      Files.createFile(folder.resolve("a"));

      node.start();

      assertThat(node.get("/runs/" + fatal + "/result").text()).contains("5 times", "not resumed");
      node.result(bystander);
    }
  }

  @Test
  void aRestartOfTheFounderAndTheMergeAfterItLoseNothing() throws Exception {
    // No beat of so long a lease tells its store that it has a peer.
    try (var a =
            new NodeProcess(folder.resolve("a-node"), JsonObject.of("runs.lease", "1h")).start();
        var b = new NodeProcess(folder.resolve("b-node"), joining(a)).start()) {
      a.settings.remove("runs.lease");
      JsonObject keyA = JsonObject.of("program", "echo", "idempotencyKey", "a");
      JsonObject keyB = JsonObject.of("program", "echo", "idempotencyKey", "b");
      String ofA = a.submit(keyA);
      String ofB = b.submit(keyB);
      a.result(ofA);
      String resumable = a.submit(gated("resumable", "gate"));
      String first = firstResult("gate");
      Vertx vertx = Vertx.vertx();
      try {
        EventClient watcher = watch(vertx, b, resumable);

        a.close();
        patiently().until(() -> "queued".equals(b.run(resumable).getString("state")));
        assertThat(b.submit(keyA)).isEqualTo(ofA);
        a.start();
        assertThat(List.of(a.submit(keyA), a.submit(keyB))).containsExactly(ofA, ofB);
        patiently().until(() -> a.get("/runs").text().contains('"' + ofB + '"'));
        Files.createFile(folder.resolve("gate"));

        assertThat(watcher.untilClosed())
            .last()
            .extracting(end -> end.getString("state"))
            .isEqualTo("succeeded");
      } finally {
        vertx.close().await();
      }
      for (NodeProcess node : List.of(a, b)) {
        assertThat(List.of(node.submit(keyA), node.submit(keyB))).containsExactly(ofA, ofB);
        assertThat(List.of(node.result(ofA), node.result(ofB))).containsOnly(new JsonObject());
        assertThat(node.result(resumable)).isEqualTo(first);
        assertThat(node.get("/runs?state=succeeded").json().getJsonArray("runs")).hasSize(3);
        assertThat(node.get("/runs?state=queued").json().getJsonArray("runs")).isEmpty();
      }
    }
  }

  @Test
  void anotherNodeTakesOverThroughPostgresAndAPausedOwnerIsFencedOff() throws Exception {
    JsonObject store = JsonObject.of("runs.store", PostgresServer.get().newDatabase().url());
    Vertx vertx = Vertx.vertx();
    try (var b = new NodeProcess(folder.resolve("b-node"), store).start();
        var a = new NodeProcess(folder.resolve("a-node"), joining(b).mergeIn(store)).start()) {
      String paused = a.submit(gated("resumable", "paused"));
      String plain = a.submit(gated("plain", "plain"));
      String first = firstResult("paused");
      EventClient watcher = watch(vertx, b, paused);

      a.signal("STOP");
      patiently().until(() -> b.run(paused).getInteger("try", 0) == 2);
      Files.createFile(folder.resolve("paused"));
      a.signal("CONT");

      assertThat(List.of(a.result(paused), b.result(paused))).containsOnly(first);
      assertThat(EventClient.types(watcher.untilClosed())).containsOnlyOnce("run-ended");
      assertThat(
              folder
                  .resolve("paused.out")
                  .toFile()
                  .listFiles((out, name) -> name.startsWith("part-")))
          .singleElement(as(FILE))
          .hasContent("" + b.process.pid());
      patiently().until(() -> "running".equals(b.run(plain).getString("state")));
      assertThat(tries(b, plain)).containsExactly("running");

      String uploaded =
          a.submit(
              JsonObject.of(
                  "upload",
                  a.post("/uploads", SOURCE).getString("upload"),
                  "args",
                  JsonObject.of("gate", folder.resolve("killed").toString())));
      String killed = a.submit(gated("resumable", "killed"));
      first = firstResult("killed");
      a.close();
      Files.createFile(folder.resolve("killed"));

      assertThat(b.result(killed)).isEqualTo(first);
      assertThat(tries(b, killed)).containsExactly("lost", "succeeded");
      assertThat(b.get("/runs/" + plain + "/result?wait=2m").text()).contains("was lost");
      assertThat(b.result(uploaded)).isEqualTo(14);
      assertThat(b.get("/runs/" + plain + "/logs").text()).contains("waits for its gate");
      assertThat(b.get("/runs").json().getJsonArray("runs")).hasSize(4);
      assertThat(b.get("/runs?program=plain&since=1").json().getJsonArray("runs"))
          .extracting(run -> ((JsonObject) run).getString("id"))
          .containsExactly(plain);
      assertThat(a.log() + b.log()).doesNotContain(PostgresServer.PASSWORD, "run store");
    } finally {
      vertx.close().await();
    }
  }

  private static JsonObject joining(NodeProcess seed) {
    return JsonObject.of("cluster.join", "127.0.0.1:" + seed.port);
  }

  private static EventClient watch(Vertx vertx, NodeProcess node, String run) {
    return new EventClient(
        vertx, EventClient.to(node.httpPort, "/api/v1/runs/" + run + "/events", NodeProcess.TOKEN));
  }

  private JsonObject gated(String program, String gate) {
    return JsonObject.of(
        "program", program, "args", JsonObject.of("gate", folder.resolve(gate).toString()));
  }

  private String firstResult(String gate) throws IOException {
    Path file = folder.resolve(gate + ".first");
    patiently().until(() -> file.toFile().length() > 0);
    return Files.readString(file);
  }

  private static List<String> tries(NodeProcess node, String id) {
    var tries = node.run(id).getJsonArray("tries");
    return IntStream.range(0, tries.size())
        .mapToObj(i -> tries.getJsonObject(i).getString("state"))
        .toList();
  }
}
