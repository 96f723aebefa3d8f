package dev.filbert.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One small node, and clients and programs that behave badly. */
class EnduranceTest {
  private static final String TOKEN = UUID.randomUUID().toString();

  @RegisterExtension final Shell shell = new Shell();
  private final Vertx vertx = Vertx.vertx();
  private NodeClient client;
  private String upload;

  @AfterEach
  void closeVertx() {
    vertx.close().await();
  }

  @Test
  void aNodeServesOthersThroughAllOfItAndEndsOnlyWhenItsHeapStaysFull() throws Exception {
    shell.environment.put("FILBERT_TOKEN", TOKEN);
    shell.environment.merge("FILBERT_JAVA_OPTS", " -Xmx256m", String::concat);
    Child node = shell.node("--cores=2", "--set", "runs.max-concurrent=1");
    Path jar = Path.of(shell.jar("Unruly"));
    client = new NodeClient(vertx, new Endpoint(URI.create(node.url()), ""), TOKEN);
    upload = client.upload(jar).json().getString("upload");
    String large = start("large-result");
    result(start("close-in-task"));

    String hanging = start("hang");
    Child.patiently().until(() -> client.get("/executors").body().contains("\"running\":1"));
    client.post(hanging + "/cancel", new JsonObject());
    assertThatThrownBy(this::fillTheQueue).hasMessageContaining("no room for arguments");

    try (var stallers = new Stallers(node, TOKEN)) {
      stallers.stallInEveryWay(300, large);

      assertThat(Stallers.answerTo(node, "GET /health/ready")).contains(" 200 ");
      upload = patiently(() -> client.upload(jar).json().getString("upload"));
      assertThat(result(start("served"))).isEqualTo("served");
      assertThat((String) patiently(() -> result(large))).hasSize(6 << 20);
      assertThat(node.output()).contains("ignores its cancel").doesNotContain("\tat ", "Error");

      start("hoard");
      assertThat(node.end().status()).isEqualTo(1);
      assertThat(node.output()).contains("ran out of memory");
    }
  }

  private void fillTheQueue() {
    for (int run = 0; run < 10; run++) {
      start("x".repeat(1_000_000));
    }
  }

  /** A refusal that asks to try again is part of being served. */
  private static <T> T patiently(Callable<T> request) {
    return Child.patiently().ignoreExceptions().until(request, answer -> true);
  }

  private String start(String deed) {
    JsonObject body = JsonObject.of("upload", upload, "args", JsonObject.of("deed", deed));
    return NodeClient.runPath(client.post("/runs", body).json().getString("id"));
  }

  private Object result(String run) {
    return Child.patiently()
        .until(() -> client.get(run + "/result?wait=20s"), reply -> reply.status() == 200)
        .json()
        .getValue("result");
  }
}
