package dev.filbert.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Program;
import dev.filbert.Run;
import dev.filbert.TaskContext;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PublicAddressesTest {
  private static final Vertx VERTX = Vertx.vertx();
  private static Filbert first;
  private static Filbert second;

  /** Every test runs against two local masters, which the bus asks in turn. */
  @BeforeAll
  static void start() {
    FilbertOptions options =
        new FilbertOptions().setMaster("local[2]").set("runs.max-retained", 10);
    first = Filbert.start(VERTX, options).await();
    second = Filbert.start(VERTX, options).await();
    Program echo = (run, args) -> Future.succeededFuture(args);
    first.register("echo", echo).register("block", PublicAddressesTest::block);
    second.register("echo", echo).register("second", echo);
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                Stream.generate(
                        () -> ask("filbert.executors.list").getJsonArray("executors").size())
                    .limit(2)
                    .allMatch(count -> count == 2));
  }

  @AfterAll
  static void close() {
    Future.all(first.close(), second.close()).await();
    VERTX.close().await();
  }

  /** One task, whose first attempt waits for the latch that the arguments name. */
  private static Future<?> block(Run run, JsonObject args) {
    String latch = args.getString("latch");
    String retry = "retry " + run.id();
    return run.range(0, 1, 1)
        .map(
            n -> {
              Latches.pass(TaskContext.get().attemptNumber() == 0 ? latch : retry);
              return TaskContext.get().attemptNumber();
            })
        .collect();
  }

  @Test
  void eitherMasterAnswersForBoth() {
    for (int turn = 0; turn < 3; turn++) {
      String id =
          ask("filbert.runs.submit", "program", "second", "args", JsonObject.of("n", turn))
              .getString("id");
      for (int asked = 0; asked < 2; asked++) {
        assertThat(ask("filbert.runs.result", "id", id, "wait", "25s"))
            .isEqualTo(JsonObject.of("result", JsonObject.of("n", turn)));
      }
    }
    assertThat(field(ask("filbert.programs.list").getJsonArray("programs"), "name"))
        .contains("block", "echo", "second");
  }

  @Test
  void oneKeyGivesOneRunAndOtherArgumentsConflict() {
    List<Future<JsonObject>> repeats = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      JsonObject args =
          i % 2 == 0 ? JsonObject.of("a", 1, "b", 2) : JsonObject.of("b", 2.0, "a", 1);
      repeats.add(
          request("filbert.runs.submit", "program", "echo", "args", args, "idempotencyKey", "k"));
    }

    assertThat(
            repeats.stream()
                .map(reply -> reply.await())
                .map(reply -> reply.getString("id") + reply.getString("watchToken"))
                .distinct())
        .hasSize(1);
    assertThat(refusal("filbert.runs.submit", "program", "echo", "idempotencyKey", "k"))
        .startsWith("409");
  }

  @Test
  void eventsArePublishedInOrderUpToTheEnd() {
    String id = submitBlocked("publish");
    List<JsonObject> events = new CopyOnWriteArrayList<>();
    VERTX
        .eventBus()
        .<JsonObject>consumer("filbert.events." + id, message -> events.add(message.body()))
        .completion()
        .await();

    Latches.open("publish");

    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> field(new JsonArray(events), "type").contains("run-ended"));
    assertThat(field(new JsonArray(events), "type"))
        .endsWith("stage-progress", "stage-completed", "job-ended", "run-ended");
    assertThat(events.stream().map(event -> event.getLong("seq")).toList())
        .isSorted()
        .doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @ValueSource(strings = {"attempt", "stage"})
  void aKilledAttemptIsRetried(String what) {
    String id = submitBlocked("never");

    assertThat(
            ask("filbert.runs.kill", "id", id, what, idOf(what, id), "reason", "stuck")
                .getBoolean("found"))
        .isTrue();

    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(
                        ask("filbert.runs.attempts", "id", id, "stage", idOf("stage", id))
                            .getJsonArray("ended")
                            .encode())
                    .contains("killed", "stuck"));
    Latches.open("retry " + id);
    assertThat(ask("filbert.runs.result", "id", id, "wait", "25s").getJsonArray("result"))
        .containsExactly(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "job", "stage"})
  void aCancellationEndsTheRunWithItsReason(String what) {
    String id = submitBlocked("never");
    assertThat(ask("filbert.runs.result", "id", id))
        .isEqualTo(JsonObject.of("id", id, "state", "running"));

    assertThat(
            ask("filbert.runs.cancel", "id", id, what, idOf(what, id), "reason", "too slow")
                .getBoolean("found"))
        .isTrue();

    assertThat(refusal("filbert.runs.result", "id", id, "wait", "25s"))
        .startsWith("409")
        .contains("too slow");
    assertThat(ask("filbert.runs.get", "id", id).getString("state")).isEqualTo("cancelled");
    assertThat(ask("filbert.runs.cancel", "id", id).getBoolean("found")).isFalse();
  }

  @Test
  void badRequestsAreRefusedWithTheirStatus() {
    String id = submitBlocked("bad requests");

    assertThat(refusal("filbert.runs.submit", "program", "ecko"))
        .startsWith("404")
        .contains("'echo'");
    assertThat(refusal("filbert.runs.submit", "program", "echo", "args", "text")).startsWith("400");
    assertThat(refusal("filbert.runs.submit", "program", "echo", "upload", "u"))
        .startsWith("400")
        .contains("registered");
    assertThat(refusal("filbert.runs.get")).startsWith("400").contains("'id'");
    assertThat(refusal("filbert.runs.get", "id", "nothing")).startsWith("404");
    assertThat(refusal("filbert.runs.get", "id", id, "watchToken", "wrong")).startsWith("401");
    assertThat(refusal("filbert.runs.cancel", "id", id, "jbo", "0"))
        .startsWith("400")
        .contains("'job'");
    assertThat(refusal("filbert.runs.kill", "id", id)).startsWith("400");
    assertThat(refusal("filbert.runs.result", "id", id, "wait", "1h")).startsWith("400");
    assertThatThrownBy(() -> VERTX.eventBus().request("filbert.runs.get", "text").await())
        .hasMessageContaining("JSON object");

    Latches.open("bad requests");
    assertThat(ask("filbert.runs.result", "id", id, "wait", "25s").getJsonArray("result"))
        .containsExactly(0);
  }

  @Test
  void pagesListEachKeptRunOnceNewestFirstAndOldRunsExpire() {
    List<String> ids = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      Run run = second.newRun("paged");
      ids.add(0, run.id());
      run.close().compose(closed -> run.result()).await();
    }

    List<String> listed = new ArrayList<>();
    String cursor = null;
    do {
      JsonObject page =
          ask("filbert.runs.list", "limit", 3, "cursor", cursor, "state", "succeeded");
      listed.addAll(field(page.getJsonArray("runs"), "id"));
      cursor = page.getString("next");
    } while (cursor != null);

    assertThat(listed)
        .doesNotHaveDuplicates()
        .filteredOn(ids::contains)
        .isEqualTo(ids.subList(0, 10));
    assertThat(refusal("filbert.runs.result", "id", ids.get(11))).startsWith("404");
  }

  /** Returns once its attempt is running. */
  private static String submitBlocked(String latch) {
    String id =
        ask("filbert.runs.submit", "program", "block", "args", JsonObject.of("latch", latch))
            .getString("id");
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                field(ask("filbert.runs.get", "id", id).getJsonArray("stages"), "running")
                    .contains("1"));
    return id;
  }

  private static String idOf(String what, String run) {
    return switch (what) {
      case "id" -> run;
      case "attempt" ->
          ask("filbert.runs.attempts", "id", run, "stage", idOf("stage", run))
              .getJsonArray("running")
              .getJsonArray(0)
              .getString(0);
      default -> field(ask("filbert.runs.get", "id", run).getJsonArray(what + "s"), "id").get(0);
    };
  }

  private static List<String> field(JsonArray objects, String name) {
    return objects.stream().map(object -> ((JsonObject) object).getString(name)).toList();
  }

  private static Future<JsonObject> request(String address, Object... fields) {
    JsonObject body = new JsonObject();
    for (int i = 0; i < fields.length; i += 2) {
      body.put((String) fields[i], fields[i + 1]);
    }
    return VERTX.eventBus().<JsonObject>request(address, body).map(reply -> reply.body());
  }

  private static JsonObject ask(String address, Object... fields) {
    return request(address, fields).await();
  }

  private static String refusal(String address, Object... fields) {
    ReplyException failure = (ReplyException) catchThrowable(() -> ask(address, fields));
    return failure.failureCode() + " " + failure.getMessage();
  }
}
