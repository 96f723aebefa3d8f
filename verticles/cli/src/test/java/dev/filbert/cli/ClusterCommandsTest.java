package dev.filbert.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.cluster.Secrets;
import dev.filbert.config.Settings;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetSocket;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ClusterCommandsTest {
  @RegisterExtension final Shell shell = new Shell();
  private final Vertx vertx = Vertx.vertx();

  @AfterEach
  void closeVertx() {
    vertx.close().await();
  }

  @Test
  void aRunIsSubmittedOnOneNodeWatchedOnAnotherAndReadOnAThird() throws Exception {
    Child first = shell.node("--roles=scheduler,web");
    Child second = shell.node("--roles=executor,web", "--join", first.clusterAddress());
    Child third = shell.node("--roles=web", "--join", first.clusterAddress());
    third.url();
    second.url();
    String id = detach(first);
    shell.awaitFile("started");
    NodeClient watcher = clientOf(second);
    List<JsonObject> events = new CopyOnWriteArrayList<>();
    Future<Void> watching = watcher.watch(id, events::add);
    Child.patiently().until(() -> !events.isEmpty());

    shell.write("open", "");

    watching.await(1, TimeUnit.MINUTES);
    assertThat(watcher.get("/runs/" + id).json().getString("state")).isEqualTo("succeeded");
    assertThat(events.get(0).getString("state")).isEqualTo("running");
    assertThat(events.get(events.size() - 1).getMap())
        .containsEntry("type", "run-ended")
        .containsEntry("state", "succeeded");
    first.signal("TERM");
    assertThat(first.end().status()).isEqualTo(143);
    assertThat(clientOf(third).get("/runs/" + id + "/result").body()).isEqualTo("{\"result\":6}");
    assertThat(shell.run("status", id, "--url", third.url()).quietOutput())
        .contains("Gated", "succeeded", "4/4");
  }

  @Test
  void theClientsDriveANode() throws Exception {
    Child node = shell.node();
    shell.environment.put("FILBERT_URL", node.url());
    Path text = shell.write("text", "b a b\n");

    assertThat(shell.run("programs").quietOutput()).contains("wordcount input=STRING [top=20]");
    assertThat(shell.run("submit", "wordcount", "input=" + text, "top=1").quietOutput())
        .isEqualTo("b  2\n");
    assertThat(shell.run("submit", shell.source("Faulty")).message(1))
        .contains("/ by zero", "at Faulty.java:12");
    assertThat(shell.run("submit", "wordcount").message(2)).contains("'input'");
    assertThat(shell.run("status", "absent").message(2)).contains("absent");

    String id = detach(node);
    assertThat(shell.run("cancel", id).quietOutput()).contains(id, "cancelled");
    Child.patiently()
        .until(
            () ->
                shell.run("status").quietOutput().matches("(?s).*" + id + " +Gated +cancelled.*"));

    shell.write("open", "");
    assertThat(shell.run("retry", id).quietOutput()).isEqualTo("6\n");
    assertThat(
            shell
                .run("submit", "wordcount", "input=" + text, "--retries=1", "--timeout=soon")
                .message(2))
        .contains("'timeout'");
    for (String command : List.of("run", "submit")) {
      assertThat(shell.run(command, "wordcount", "input=" + text, "top=4294967298").message(2))
          .contains("'top' must be a whole number from 0 to 2147483647");
    }

    shell.environment.put("FILBERT_TOKEN", "not-the-token-of-that-node");
    assertThat(shell.run("programs").message(2)).contains("FILBERT_TOKEN");
  }

  @Test
  void submitSurvivesADroppedConnectionAndANodeDrainsOnSigterm() throws Exception {
    Child node = shell.node("--roles=scheduler,web");
    Child worker = shell.node("--roles=executor", "--join", node.clusterAddress());
    List<NetSocket> connections = new CopyOnWriteArrayList<>();
    String relay = "127.0.0.1:" + relay(URI.create(node.url()).getPort(), connections);
    worker.clusterAddress();
    Child submit =
        shell.start("submit", shell.jar("Gated"), "folder=" + shell.folder(), "--url", relay);
    shell.awaitFile("started");

    Child.patiently()
        .until(
            () -> {
              connections.forEach(NetSocket::close);
              return submit.output().contains("Trying again");
            });
    worker.signal("TERM");
    var client = clientOf(node);
    Child.patiently().until(() -> client.get("/executors").body().contains("\"draining\":true"));
    assertThat(Stallers.answerTo(node, "GET /health/ready")).contains(" 503 ", "No executor can");
    shell.write("open", "");

    assertThat(submit.end().out()).isEqualTo("6\n");
    assertThat(worker.end().status()).isEqualTo(143);
  }

  @Test
  void aTakenPortIsOneLine() throws Exception {
    try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String port = Integer.toString(taken.getLocalPort());
      assertThat(shell.node("--port", port).end().message(1)).contains(port).hasLineCount(1);
    }
  }

  private String detach(Child node) throws Exception {
    return shell
        .run(
            "submit",
            "--jar",
            shell.jar("Gated"),
            "folder=" + shell.folder(),
            "--detach",
            "--url",
            node.url())
        .quietOutput()
        .strip();
  }

  private NodeClient clientOf(Child node) throws IOException {
    Settings settings =
        Settings.of(JsonObject.of("state-dir", shell.environment.get("FILBERT_STATE_DIR")));
    return new NodeClient(
        vertx, new Endpoint(URI.create(node.url()), ""), Secrets.httpToken(settings));
  }

  /** Passes connections on to a port, and gives its own. */
  private int relay(int port, List<NetSocket> connections) {
    NetClient client = vertx.createNetClient();
    return vertx
        .createNetServer()
        .connectHandler(
            inbound -> {
              connections.add(inbound.pause());
              client
                  .connect(port, "127.0.0.1")
                  .onSuccess(
                      outbound -> {
                        inbound.pipeTo(outbound);
                        outbound.pipeTo(inbound);
                      });
            })
        .listen(0, "127.0.0.1")
        .await()
        .actualPort();
  }
}
