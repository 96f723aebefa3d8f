package dev.filbert.master;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.TaskContext;
import dev.filbert.cluster.TestMembers;
import dev.filbert.master.Node.Role;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeTest {
  @TempDir Path folder;
  private final Deque<Node> nodes = new ArrayDeque<>();
  private Node first;
  private Filbert filbert;

  @BeforeEach
  void startFirstNode() {
    first = Node.start(options(), Set.of(Role.SCHEDULER, Role.RESULT_GETTER)).await();
    nodes.push(first);
    filbert = first.filbert().orElseThrow();
  }

  @AfterEach
  void stopNodes() {
    Future.join(nodes.stream().map(Node::shutdown).toList()).await();
  }

  @Test
  void anExecutorThatJoinsGetsTheWaitingWorkAndFinishesItBeforeItLeaves() throws IOException {
    Path started = folder.resolve("started");
    Path gate = folder.resolve("gate");
    Future<List<Integer>> attempts = gated(started, gate);

    Node executor = addExecutor();
    Waits.until("the task's start", () -> Files.exists(started));
    Future<Void> left = executor.shutdown();
    Waits.until("the drain", () -> executors().encode().contains("\"draining\":true"));
    Files.createFile(gate);

    assertThat(attempts.await()).containsExactly(0);
    left.await();
    Waits.until("the executor's removal", () -> Waits.executorsOf(filbert) == 0);
  }

  @Test
  void aNodeWithAnotherSecretIsTurnedAwayAndARunningJobDoesNotNotice() throws IOException {
    addExecutor();
    Path started = folder.resolve("started");
    Path gate = folder.resolve("gate");
    Future<List<Integer>> attempts = gated(started, gate);
    Waits.until("the task's start", () -> Files.exists(started));

    List<String> otherSecret = List.of("env", "FILBERT_SECRET=another");
    String settings = joining().toJson().encode();
    try (Jvm stranger =
        new Jvm(otherSecret, folder.resolve("log"), NodeMain.class, settings, "SCHEDULER")) {
      assertThat(stranger.awaitExit()).isNotZero();
      assertThat(stranger.output()).contains("their secrets differ");
    }

    Files.createFile(gate);
    assertThat(attempts.await()).containsExactly(0);
  }

  @Test
  void aKilledSubmittersRunFailsAndItsCoresAreFreed() throws IOException {
    addExecutor();
    Path tasks = Files.createDirectory(folder.resolve("tasks"));
    String settings = options().setMaster("filbert://127.0.0.1:" + first.port()).toJson().encode();
    String run;

    try (Jvm submitter =
        new Jvm(
            List.of(), folder.resolve("log"), SubmitterMain.class, settings, tasks.toString())) {
      Waits.until(
          "its task", () -> tasks.toFile().list().length > 0 || !submitter.handle().isAlive());
      Waits.until(
          "its run",
          () -> !request("filbert.runs.list", new JsonObject()).getJsonArray("runs").isEmpty());
      run =
          request("filbert.runs.list", new JsonObject())
              .getJsonArray("runs")
              .getJsonObject(0)
              .getString("id");
      // A run that is no program reaches the registry about a second after it opens.
      var registry = TestMembers.hazelcastOf(first.vertx()).getMap("filbert.registry");
      Waits.until("its record", () -> registry.containsKey("run/" + run));
    }

    assertThat(filbert.newRun("next").range(0, 10).count().await()).isEqualTo(10);
    Waits.until(
        "its failure",
        () ->
            request("filbert.runs.get", JsonObject.of("id", run))
                .getString("state")
                .equals("failed"));
  }

  /** A job whose one task says that it has started, waits for a file, and gives its attempt. */
  private Future<List<Integer>> gated(Path started, Path gate) {
    return filbert
        .newRun("gated")
        .range(0, 1, 1)
        .map(
            n -> {
              Files.writeString(started, "");
              Waits.until("the gate", () -> Files.exists(gate));
              return TaskContext.get().attemptNumber();
            })
        .collect();
  }

  private JsonObject executors() {
    return request("filbert.executors.list", new JsonObject());
  }

  private JsonObject request(String address, JsonObject body) {
    return filbert.vertx().eventBus().<JsonObject>request(address, body).await().body();
  }

  private Node addExecutor() {
    nodes.push(Node.start(joining(), Set.of(Role.EXECUTOR)).await());
    return nodes.element();
  }

  private FilbertOptions joining() {
    return options().set("cluster.join", "127.0.0.1:" + first.port());
  }

  private FilbertOptions options() {
    return new FilbertOptions()
        .set("cluster.port", 0)
        .set("cluster.heartbeat-interval", "200ms")
        .set("executor.cores", 1)
        .set("state-dir", folder.resolve("state").toString());
  }
}
