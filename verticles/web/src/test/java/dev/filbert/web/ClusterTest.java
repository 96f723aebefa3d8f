package dev.filbert.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Three members, driven with JSON alone. Only the last one, a process, has the program Remote. */
@ParameterizedClass
@EnumSource(Members.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private static Members.Member first;
  private static Members.Member second;
  private static Process third;
  private static int httpPort;

  @TempDir static Path folder;

  @Parameter Members kind;

  @BeforeParameterizedClassInvocation
  static void start(Members kind) throws Exception {
    first = kind.start(0, folder, Programs.Count.class);
    third = kind.fork(first.port(), folder);
    second = kind.start(first.port(), folder, Programs.Count.class);
    httpPort = RawHttp.freePort();
    DeploymentOptions web = new DeploymentOptions().setConfig(JsonObject.of("web.port", httpPort));
    (kind == Members.BY_NAME
            ? second.vertx().deployVerticle("dev.filbert.web.WebVerticle", web)
            : second.vertx().deployVerticle(new WebVerticle(), web))
        .await();
    await()
        .atMost(PATIENCE)
        .until(
            () ->
                Stream.of(first, second)
                    .allMatch(
                        member ->
                            ask(member, "filbert.programs.list", new JsonObject())
                                .encode()
                                .contains("Remote")));
  }

  @AfterParameterizedClassInvocation
  static void stop() throws InterruptedException {
    third.destroyForcibly().waitFor();
    second.close().get().await();
    first.close().get().await();
  }

  @Test
  void aRunIsSubmittedOnOneNodeAndFollowedOnAnother() {
    String gate = "cluster " + kind;
    JsonObject run =
        ask(
            first,
            "filbert.runs.submit",
            JsonObject.of("program", "count", "args", JsonObject.of("start", gate)));
    List<JsonObject> published = listen(second, run);
    EventClient watcher = watch(run);

    Programs.open(gate);

    assertThat(EventClient.types(watcher.untilClosed()))
        .startsWith("snapshot")
        .endsWith("job-ended", "run-ended");
    await()
        .atMost(PATIENCE)
        .untilAsserted(() -> assertThat(EventClient.types(published)).endsWith("run-ended"));
    JsonObject query = JsonObject.of("id", run.getString("id"));
    for (int turn = 0; turn < 3; turn++) {
      assertThat(second.vertx().eventBus().request("filbert.runs.result", query).await().body())
          .isEqualTo(JsonObject.of("result", 4));
    }
    assertThat(ask(second, "filbert.executors.list", new JsonObject()).getJsonArray("executors"))
        .hasSize(1);
  }

  @Test
  void anUpgradeThatFollowsALookUpOnAnotherNodeAlwaysSucceeds() {
    JsonObject run = ask(second, "filbert.runs.submit", JsonObject.of("program", "Remote"));
    List<EventClient> watchers = Stream.generate(() -> watch(run)).limit(25).toList();

    ask(first, "filbert.runs.cancel", JsonObject.of("id", run.getString("id")));

    assertThat(watchers)
        .allSatisfy(
            watcher ->
                assertThat(watcher.untilClosed())
                    .last()
                    .extracting(end -> end.getString("state"))
                    .isEqualTo("cancelled"));
  }

  @Test
  void aSearchFindsTheRunsOfOtherNodes() {
    JsonObject search = JsonObject.of("program", "Remote", "since", System.currentTimeMillis());
    JsonObject remote = JsonObject.of("program", "Remote", "args", JsonObject.of("length", 1));
    String id = ask(first, "filbert.runs.submit", remote).getString("id");
    ask(first, "filbert.runs.submit", JsonObject.of("program", "count"));

    assertThat(ask(second, "filbert.runs.list", search.put("limit", 1)).getJsonArray("runs"))
        .extracting(run -> ((JsonObject) run).getString("id"))
        .containsExactly(id);
  }

  @Test
  void oneKeyGivesOneRunWhicheverNodeIsAsked() {
    JsonObject submission = JsonObject.of("program", "count", "idempotencyKey", "once");

    List<Future<JsonObject>> replies =
        IntStream.range(0, 12)
            .mapToObj(i -> request(i % 2 == 0 ? first : second, "filbert.runs.submit", submission))
            .toList();

    assertThat(replies.stream().map(reply -> reply.await().getString("id")).distinct()).hasSize(1);
    assertThatThrownBy(
            () ->
                ask(
                    second,
                    "filbert.runs.submit",
                    submission.copy().put("args", JsonObject.of("tasks", 9))))
        .isInstanceOfSatisfying(
            ReplyException.class, conflict -> assertThat(conflict.failureCode()).isEqualTo(409));
  }

  @Test
  @Order(Integer.MAX_VALUE - 1)
  void aPausedNodeCountsAsLostUntilItIsBack() throws Exception {
    assumeTrue(kind == Members.NODES, "Hazelcast's own defaults take minutes to notice.");
    JsonObject run = ask(first, "filbert.runs.submit", JsonObject.of("program", "Remote"));

    signalThird("STOP");
    try {
      awaitListedAs("failed", run);
    } finally {
      signalThird("CONT");
    }

    awaitListedAs("running", run);
    JsonObject query = JsonObject.of("id", run.getString("id"));
    assertThat(ask(second, "filbert.runs.cancel", query).getBoolean("found")).isTrue();
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void whenANodeIsKilledItsResultsStayAndItsUnfinishedRunsFail() {
    JsonObject finishing =
        JsonObject.of(
            "program",
            "Remote",
            "args",
            JsonObject.of("length", 4 << 20),
            "idempotencyKey",
            "kept");
    JsonObject unfinished = ask(first, "filbert.runs.submit", JsonObject.of("program", "Remote"));
    EventClient watcher = watch(unfinished);
    List<JsonObject> published = listen(first, unfinished);
    JsonObject finished = ask(first, "filbert.runs.submit", finishing);
    assertThat((String) resultOf(first, finished)).hasSize(4 << 20);

    third.destroyForcibly();

    JsonObject end = watcher.untilClosed().stream().reduce((earlier, later) -> later).orElseThrow();
    assertThat(end.getString("state")).isEqualTo("failed");
    assertThat(end.getJsonObject("error").getString("message")).contains("was lost");
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () -> assertThat(EventClient.types(published)).containsOnlyOnce("run-ended"));
    assertThat((String) resultOf(second, finished)).hasSize(4 << 20);
    assertThat(ask(first, "filbert.runs.submit", finishing).getString("id"))
        .isEqualTo(finished.getString("id"));
    awaitListedAs("failed", unfinished);
  }

  private static void signalThird(String signal) throws Exception {
    Process kill = new ProcessBuilder("sh", "-c", "kill -" + signal + " " + third.pid()).start();
    assertThat(kill.waitFor()).isZero();
  }

  private static void awaitListedAs(String state, JsonObject run) {
    JsonObject query = JsonObject.of("state", state);
    for (Members.Member member : List.of(first, second)) {
      await()
          .atMost(PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(ask(member, "filbert.runs.list", query).encode())
                      .contains('"' + run.getString("id") + '"'));
    }
  }

  private static EventClient watch(JsonObject run) {
    return new EventClient(
        first.vertx(),
        EventClient.to(
            httpPort,
            "/api/v1/runs/" + run.getString("id") + "/events",
            run.getString("watchToken")));
  }

  private static List<JsonObject> listen(Members.Member member, JsonObject run) {
    List<JsonObject> events = new CopyOnWriteArrayList<>();
    member
        .vertx()
        .eventBus()
        .<JsonObject>consumer(
            "filbert.events." + run.getString("id"), message -> events.add(message.body()))
        .completion()
        .await();
    return events;
  }

  private static Object resultOf(Members.Member member, JsonObject run) {
    return ask(
            member, "filbert.runs.result", JsonObject.of("id", run.getString("id"), "wait", "25s"))
        .getValue("result");
  }

  private static Future<JsonObject> request(
      Members.Member member, String address, JsonObject body) {
    // Otherwise Vert.x asks the members in turn, and for a moment a dead one too.
    return member
        .vertx()
        .eventBus()
        .<JsonObject>request(address, body, new DeliveryOptions().setLocalOnly(true))
        .map(reply -> reply.body());
  }

  private static JsonObject ask(Members.Member member, String address, JsonObject body) {
    return request(member, address, body).await();
  }
}
