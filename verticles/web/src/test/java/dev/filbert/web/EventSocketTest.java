package dev.filbert.web;

import static dev.filbert.web.EventClient.types;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.filbert.FilbertOptions;
import dev.filbert.web.testing.Site;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class EventSocketTest {
  private static Site site;

  @BeforeAll
  static void start() {
    site = Site.start(new FilbertOptions().setMaster("local[2]"));
    Programs.registerOn(site.filbert());
  }

  @AfterAll
  static void stop() {
    site.close();
  }

  @Test
  void aSnapshotIsFollowedByLiveProgressAndTheEnd() {
    JsonObject run = submit("count", JsonObject.of("start", "live start", "end", "live end"));
    EventClient client = watch(run, "");
    assertThat(client.socket().subProtocol()).isEqualTo("filbert.v1");

    Programs.open("live start");
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> client.events().stream().anyMatch(event -> event.getInteger("done", 0) == 3));
    Programs.open("live end");

    assertThat(types(client.untilClosed()))
        .startsWith("snapshot", "job-started", "stage-submitted", "stage-progress")
        .endsWith("stage-progress", "stage-completed", "job-ended", "run-ended");
  }

  @Test
  void afterResumesWithNothingMissedOrRepeated() {
    JsonObject run = submit("count", JsonObject.of("jobs", 3));
    List<JsonObject> all =
        watch(run, "?after=0").untilClosed().stream()
            .filter(event -> !event.getString("type").equals("stage-progress"))
            .toList();

    List<JsonObject> resumed = watch(run, "?after=" + all.get(4).getLong("seq")).untilClosed();

    assertThat(types(all)).startsWith("run-started");
    assertThat(resumed)
        .filteredOn(event -> !event.getString("type").equals("stage-progress"))
        .isEqualTo(all.subList(5, all.size()));
    assertThat(types(watch(run, "").untilClosed())).containsExactly("snapshot", "run-ended");
  }

  @Test
  void aDefaultClientWatches50000TasksWhileAnotherDoesNotRead() {
    JsonObject run = submit("count", JsonObject.of("tasks", 50_000, "start", "many"));
    EventClient reader = watch(run, "");
    EventClient sleeper = watch(run, "?tasks=true");
    sleeper.socket().pause();

    Programs.open("many");

    assertThat(types(reader.untilClosed())).endsWith("job-ended", "run-ended");
    sleeper.socket().resume();
    List<String> late = types(sleeper.untilClosed());
    assertThat(Collections.frequency(late, "task-ended")).isEqualTo(50_000);
    assertThat(late).endsWith("job-ended", "run-ended");
  }

  @Test
  void manyWatchersEachSeeEveryJobEnd() {
    JsonObject run = submit("count", JsonObject.of("jobs", 100, "start", "crowd"));
    List<EventClient> clients = Stream.generate(() -> watch(run, "")).limit(10).toList();

    Programs.open("crowd");

    assertThat(clients)
        .allSatisfy(
            client ->
                assertThat(Collections.frequency(types(client.untilClosed()), "job-ended"))
                    .isEqualTo(100));
  }

  @Test
  void aFailureWithAMegabyteOfMessageStillReachesADefaultClient() {
    JsonObject run = submit("fail", JsonObject.of("length", 1 << 20));

    for (String query : List.of("?after=0&tasks=true", "")) {
      List<JsonObject> events = watch(run, query).untilClosed();
      assertThat(events.get(events.size() - 1).getMap())
          .containsEntry("type", "run-ended")
          .containsEntry("state", "failed");
    }
  }

  @Test
  void anUpgradeIsRefusedForAWrongTokenOrCursor() {
    JsonObject run = submit("count", new JsonObject());

    assertThatThrownBy(() -> watch(run.copy().put("watchToken", "wrong"), ""))
        .hasMessageContaining("401");
    assertThatThrownBy(() -> watch(run, "?after=x")).hasMessageContaining("400");
  }

  private static JsonObject submit(String program, JsonObject args) {
    return site.post("/runs", JsonObject.of("program", program, "args", args)).json();
  }

  private static EventClient watch(JsonObject run, String query) {
    return new EventClient(
        site.filbert().vertx(),
        EventClient.to(
            site.port(),
            "/api/v1/runs/" + run.getString("id") + "/events" + query,
            run.getString("watchToken")));
  }
}
