package dev.filbert.master;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Run;
import dev.filbert.master.Node.Role;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CrashingLeadersTest {
  @TempDir Path folder;
  private final List<JsonObject> events = new CopyOnWriteArrayList<>();

  @Test
  void aTaskThatKillsTwoLeadersFailsItsJobAndWatchersHearOfEachLoss() throws IOException {
    Node submitter = Node.start(options(), Set.of(Role.RESULT_GETTER)).await();
    Filbert filbert = submitter.filbert().orElseThrow();
    try (Jvm first = schedulerAndExecutor(submitter, "first")) {
      Waits.until("the first executor", () -> Waits.executorsOf(filbert) == 1);
      Run run = filbert.newRun("lethal");
      run.events(true).handler(events::add);
      try (Jvm second = schedulerAndExecutor(submitter, "second")) {
        Waits.until("the second executor", () -> Waits.executorsOf(filbert) == 2);
        var shuffled = run.range(0, 4, 4).keyBy(n -> n).partitionBy(1);

        assertThatThrownBy(() -> shuffled.foreach(pair -> Runtime.getRuntime().halt(1)).await())
            .hasMessageContaining("Two executors crashed while running partition 0");

        assertThat(List.of(first.awaitExit(), second.awaitExit())).containsOnly(1);
      }
      Waits.until("both removals", () -> eventsOf("executor-removed").size() == 2);
      assertThat(eventsOf("executor-removed"))
          .allMatch(event -> event.getString("reason").contains("left the cluster"));
      assertThat(eventsOf("task-resubmitted")).isNotEmpty();
    } finally {
      submitter.shutdown().await();
    }
  }

  private List<JsonObject> eventsOf(String type) {
    return events.stream().filter(event -> event.getString("type").equals(type)).toList();
  }

  private Jvm schedulerAndExecutor(Node seed, String name) throws IOException {
    String settings = options().set("cluster.join", "127.0.0.1:" + seed.port()).toJson().encode();
    return new Jvm(
        List.of(), folder.resolve(name), NodeMain.class, settings, "SCHEDULER", "EXECUTOR");
  }

  private FilbertOptions options() {
    return new FilbertOptions()
        .set("cluster.port", 0)
        .set("cluster.heartbeat-interval", "200ms")
        .set("executor.cores", 1)
        .set("work-dir", folder.resolve("work").toString())
        .set("state-dir", folder.resolve("state").toString());
  }
}
