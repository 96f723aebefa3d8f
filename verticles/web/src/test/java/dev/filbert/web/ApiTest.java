package dev.filbert.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.filbert.FilbertOptions;
import dev.filbert.Run;
import dev.filbert.web.testing.Site;
import dev.filbert.web.testing.Site.Reply;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Route;
import java.io.ByteArrayInputStream;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ApiTest {
  private static Site site;
  private static ApiSchema schema;

  @BeforeAll
  static void start() {
    site =
        Site.start(
            new FilbertOptions()
                .setMaster("local[2]")
                .set("runs.max-concurrent", 1)
                .set("runs.max-queued", 1));
    Programs.registerOn(site.filbert());
    schema = new ApiSchema(site.get("/openapi.json").json());
  }

  @AfterAll
  static void stop() {
    site.close();
  }

  @Test
  void theDocumentListsExactlyTheRoutes() {
    Set<String> documented = new TreeSet<>();
    schema
        .document()
        .getJsonObject("paths")
        .forEach(
            path ->
                ((JsonObject) path.getValue())
                    .fieldNames()
                    .forEach(
                        method ->
                            documented.add(
                                method.toUpperCase(Locale.ROOT)
                                    + " "
                                    + path.getKey().replaceAll("\\{(\\w+)}", ":$1"))));

    Set<String> served = new TreeSet<>();
    for (Route route :
        FilbertRoutes.create(site.filbert().vertx(), new FilbertOptions()).getRoutes()) {
      if (route.methods() != null && route.isExactPath()) {
        route.methods().forEach(method -> served.add(method + " " + route.getPath()));
      }
    }

    served.removeIf(route -> route.startsWith("HEAD "));
    assertThat(documented).isEqualTo(served);
  }

  @Test
  void aSharedDatasetIsListedAndDropped() {
    Run run = site.filbert().newRun("sharing");
    run.range(0, 1000, 3).shared("numbers").count().eventually(run::close).await();

    JsonObject listed = get("/shared", "").json().getJsonArray("datasets").getJsonObject(0);
    assertThat(listed.getMap()).containsEntry("name", "numbers").containsEntry("partitions", 3);
    assertThat(listed.getLong("bytes")).isGreaterThanOrEqualTo(8000);

    Reply dropped = Site.send(site.request("/shared/numbers").DELETE());
    schema.check("delete", "/shared/{name}", dropped);
    assertThat(dropped.json()).isEqualTo(listed);
    assertThat(site.get("/shared").json().getJsonArray("datasets")).isEmpty();
    assertThat(Site.send(site.request("/shared/numbers").DELETE()).status()).isEqualTo(404);
  }

  @Test
  void aRunIsSubmittedFollowedAndReadAsTheDocumentSays() {
    Reply submitted =
        site.post("/runs", "{\"program\":\"count\",\"pool\":\"p\",\"args\":{\"end\":\"api\"}}");
    schema.check("post", "/runs", submitted);
    String id = submitted.json().getString("id");
    assertThat(submitted.status()).isEqualTo(202);
    assertThat(submitted.header("Location")).isEqualTo("/api/v1/runs/" + id);

    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                get("/runs/{id}", id)
                    .json()
                    .getJsonObject("progress")
                    .equals(JsonObject.of("done", 3, "total", 4)));
    assertThat(get("/runs/{id}/result", id).status()).isEqualTo(202);
    assertThat(site.get("/runs/" + id + "/result?wait=50ms").status()).isEqualTo(202);
    JsonObject attempts = get("/runs/{id}/stages/{stage}/attempts", id).json();
    assertThat(attempts.getJsonArray("ended")).hasSize(3);
    assertThat(get("/executors", id).json().getJsonArray("executors")).hasSize(1);

    Programs.open("api");
    assertThat(site.get("/runs/" + id + "/result?wait=1m").text()).isEqualTo("{\"result\":4}");
    assertThat(
            site.get("/runs/" + id + "/stages/0/attempts?from=" + attempts.getInteger("next"))
                .json()
                .getJsonArray("ended"))
        .hasSize(1);
    assertThat(get("/runs/{id}/stages/{stage}", id).json().getInteger("measured")).isEqualTo(4);
    assertThat(get("/runs/{id}/jobs", id).text()).contains("Programs.java:");
    for (String path :
        List.of("/runs", "/runs/{id}", "/runs/{id}/result", "/programs", "/stats", "/session")) {
      assertThat(get(path, id).status()).isEqualTo(200);
    }
    schema.check("post", "/runs/{id}/cancel", site.post("/runs/" + id + "/cancel", ""));
    schema.check("post", "/runs/{id}/kill", site.post("/runs/" + id + "/kill", "{\"stage\":0}"));
  }

  @Test
  void aFailedRunsResultIsAConflictThatPointsAtTheUsersLine() {
    String id = submit("{\"program\":\"fail\"}");

    Reply result = site.get("/runs/" + id + "/result?wait=1m");

    assertProblem(result, 409, "<b>!");
    schema.check("get", "/runs/{id}/result", result);
    JsonObject error = result.json().getJsonObject("error");
    assertThat(error.getJsonArray("causes").getJsonObject(0).getString("class"))
        .isEqualTo("java.lang.IllegalStateException");
    assertThat(error.getJsonObject("userFrame").getString("file")).isEqualTo("Programs.java");
  }

  @Test
  void aResultOf8MiBIsServedAndALargerOneFailsItsRun() {
    String fits = submit("{\"program\":\"text\",\"args\":{\"length\":" + ((8 << 20) - 2) + "}}");
    assertThat(site.get("/runs/" + fits + "/result?wait=1m").json().getString("result"))
        .hasSize((8 << 20) - 2);

    String over = submit("{\"program\":\"text\",\"args\":{\"length\":" + (8 << 20) + "}}");
    assertProblem(site.get("/runs/" + over + "/result?wait=1m"), 409, "write()");
  }

  @Test
  void badRequestsGetProblemDocuments() {
    assertProblem(site.post("/runs", "{\"program\":"), 400, "not valid JSON");
    assertProblem(site.post("/runs", "[]"), 400, "JSON object");
    assertProblem(site.post("/runs", "{\"args\":" + "[".repeat(100_000)), 400, "not valid JSON");
    assertProblem(site.post("/runs", ""), 400, "'program' is required");
    assertProblem(site.post("/runs", "{\"program\":\"cuont\"}"), 404, "'count'");
    assertProblem(
        site.post("/runs", "{\"program\":\"count\",\"args\":{\"tasks\":\"4\"}}"),
        400,
        "whole number");
    assertProblem(site.get("/runs/none"), 404, "no run");
    assertProblem(site.get("/runs/none/result?wait=soon"), 400, "'wait'");
    assertProblem(site.get("/runs?limit=0"), 400, "'limit'");
    assertProblem(site.get("/nothing"), 404, "nothing to serve");
    assertProblem(site.post("/programs", ""), 405, "GET");
    assertProblem(
        Site.send(HttpRequest.newBuilder(URI.create(site.url("/nothing.js")))),
        404,
        "nothing to serve");
  }

  @Test
  void aBodyOver1MiBIsRefusedWithOrWithoutItsLength() {
    byte[] body = new byte[(1 << 20) + 1];

    assertProblem(
        Site.send(site.request("/runs").POST(BodyPublishers.ofByteArray(body))),
        413,
        "web.max-body-size");
    assertProblem(
        Site.send(
            site.request("/runs")
                .POST(BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body)))),
        413,
        "web.max-body-size");
  }

  @Test
  void aFullQueueRefusesNewRunsButNotARepeat() {
    String body =
        "\uFEFF{\"program\":\"count\",\"args\":{\"start\":\"queue\"},\"idempotencyKey\":\"%s\"}";
    submit(body.formatted("running"));
    String queued = submit(body.formatted("queued"));

    assertProblem(site.post("/runs", body.formatted("third")), 429, "queue is full");
    assertThat(site.post("/runs", body.formatted("queued")).json().getMap())
        .containsEntry("id", queued)
        .containsEntry("state", "queued");

    Programs.open("queue");
    assertThat(site.get("/runs/" + queued + "/result?wait=1m").status()).isEqualTo(200);
    assertThat(site.get("/runs/" + submit(body.formatted("third")) + "/result?wait=1m").status())
        .isEqualTo(200);
  }

  @Test
  void metricsCountWorkAndCarryNoTextOfTheUsers() {
    String id = submit("{\"program\":\"count\",\"pool\":\"secret-pool\"}");
    site.get("/runs/" + id + "/result?wait=1m");
    site.get("/secret-path");

    String text = Site.send(site.request("").uri(URI.create(site.url("/metrics")))).text();

    assertThat(text)
        .containsPattern("filbert_runs_ended_total\\{state=\"succeeded\"} [1-9]")
        .containsPattern("filbert_attempts_ended_total\\{state=\"succeeded\"} [1-9]")
        .contains("filbert_cores 2.0", "route=\"/api/v1/runs/:id/result\"", "jvm_memory_used_bytes")
        .doesNotContain("secret-", id);
  }

  private static Reply get(String path, String id) {
    Reply reply = site.get(path.replace("{id}", id).replace("{stage}", "0"));
    schema.check("get", path, reply);
    return reply;
  }

  private static String submit(String body) {
    Reply reply = site.post("/runs", body);
    assertThat(reply.status()).as(reply.text()).isEqualTo(202);
    return reply.json().getString("id");
  }

  static void assertProblem(Reply reply, int status, String detail) {
    assertThat(reply.status()).as(reply.text()).isEqualTo(status);
    assertThat(reply.header("Content-Type")).isEqualTo("application/problem+json");
    assertThat(reply.json().getInteger("status")).isEqualTo(status);
    assertThat(reply.json().getString("detail")).contains(detail);
  }
}
