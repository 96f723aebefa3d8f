package dev.filbert.result;

import static dev.filbert.result.BusHost.column;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.filbert.Parameter;
import dev.filbert.Program;
import dev.filbert.Run;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunStoreTest {
  private static final JsonObject LOGIN =
      JsonObject.of(
          "pin",
          "s3cret-pin",
          "url",
          "jdbc:postgresql://db/x?user=me&password=hunter2",
          "town",
          "Uppsala");

  private record Login() implements Program {
    @Override
    public List<Parameter> parameters() {
      return List.of(
          Parameter.optional("pin", Parameter.Type.STRING, "", "s3cret-default").secret(),
          Parameter.required("url", Parameter.Type.STRING, ""),
          Parameter.required("town", Parameter.Type.STRING, ""));
    }

    @Override
    public Future<?> execute(Run run, JsonObject args) {
      String message = "Refused " + args.getString("pin") + " at " + args.getString("url");
      return run.range(0, 1, 1)
          .foreach(
              n -> {
                throw new IllegalStateException(message);
              });
    }
  }

  private static final Map<String, Program> PROGRAMS =
      Map.of(
          "login", new Login(),
          "text", (run, args) -> Future.succeededFuture("x".repeat(args.getInteger("length", 1))),
          "jobs",
              (run, args) -> run.range(0, 2, 1).count().compose(two -> run.range(0, 3, 1).count()));

  @TempDir Path state;

  private BusHost start(Object... settings) {
    return BusHost.start(state, "embedded", PROGRAMS, settings);
  }

  private Path database() {
    return state.resolve("runs/1/runs.db");
  }

  @Test
  void aSearchByProgramAndTimeReachesBeyondThePageAndTheRestart() {
    List<String> ids = new ArrayList<>();
    List<Long> times = new ArrayList<>();
    try (var host = start("runs.max-retained", 1)) {
      for (String program : List.of("jobs", "text", "jobs", "text", "text")) {
        String id = host.submit("program", program);
        long submitted = host.once(id, "succeeded").getLong("submitted");
        ids.add(id);
        times.add(submitted);
        await().pollDelay(Duration.ZERO).until(() -> System.currentTimeMillis() > submitted);
      }
      checkSearches(host, ids, times);
    }
    try (var host = start()) {
      checkSearches(host, ids, times);
    }
  }

  private static void checkSearches(BusHost host, List<String> ids, List<Long> times) {
    JsonObject page = host.ask("list", "program", "jobs", "limit", 1);
    assertThat(column(page, "runs", "id")).containsExactly(ids.get(2));
    page = host.ask("list", "program", "jobs", "limit", 1, "cursor", page.getString("next"));
    assertThat(column(page, "runs", "id")).containsExactly(ids.get(0));
    assertThat(page.containsKey("next")).isFalse();
    assertThat(column(host.ask("list", "since", times.get(1), "until", times.get(3)), "runs", "id"))
        .containsExactly(ids.get(2), ids.get(1));
    assertThat(
            column(
                host.ask("list", "program", "text", "until", times.get(4), "limit", 1),
                "runs",
                "id"))
        .containsExactly(ids.get(3));
    for (String other : List.of("job", "JOBS", "%", "jobs\"", "\0")) {
      assertThat(column(host.ask("list", "program", other), "runs", "id")).isEmpty();
    }
    assertThat(host.refusal("list", "since", "today")).contains("400", "'since'");
  }

  @Test
  void runsResultsAndKeysOutliveTheHostAndItsMemory() {
    List<Object> ids = new ArrayList<>();
    JsonObject first;
    try (var host = start("runs.max-retained", 1)) {
      first = host.ask("submit", "program", "jobs", "idempotencyKey", "k");
      ids.add(first.getString("id"));
      host.result(first.getString("id"));
      for (int i = 0; i < 3; i++) {
        ids.add(0, host.submit("program", "text"));
        host.result((String) ids.get(0));
      }
      assertThat(host.submit("program", "jobs", "idempotencyKey", "k"))
          .isEqualTo(first.getString("id"));
    }

    try (var host = start()) {
      String id = first.getString("id");
      assertThat(host.ask("submit", "program", "jobs", "idempotencyKey", "k"))
          .isEqualTo(first.put("state", "succeeded"));
      assertThat(host.refusal("submit", "program", "text", "idempotencyKey", "k"))
          .startsWith("409");
      assertThat(host.result(id)).isEqualTo(3);
      JsonObject last = host.ask("jobs", "id", id, "limit", 1);
      assertThat(column(last, "jobs", "id")).containsExactly("1");
      assertThat(
              column(host.ask("jobs", "id", id, "before", last.getString("next")), "stages", "id"))
          .containsExactly("0");
      assertThat(column(host.ask("events", "id", id), "events", "type"))
          .containsExactly("snapshot", "run-ended");
      JsonObject page = host.ask("list", "limit", 3);
      assertThat(column(page, "runs", "id")).isEqualTo(ids.subList(0, 3));
      assertThat(column(host.ask("list", "cursor", page.getString("next")), "runs", "id"))
          .containsExactly(id);
      assertThat(column(host.ask("list", "state", "failed"), "runs", "id")).isEmpty();
    }
  }

  @Test
  void secretsAreNeitherShownNorStoredInClear() throws IOException {
    JsonObject run;
    try (var host = start()) {
      run = host.ask("submit", "program", "login", "args", LOGIN);
      host.once(run.getString("id"), "failed");
      showsNoSecret(host, run);
      Object programs =
          host.filbert().vertx().eventBus().request("filbert.programs.list", null).await().body();
      assertThat(programs.toString()).doesNotContain("s3cret");
      try (Stream<Path> files = Files.walk(state.resolve("runs"))) {
        for (Path file : files.toList()) {
          assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
              .as("%s", file)
              .endsWith("------");
        }
      }
    }
    assertThat(Files.readString(database(), ISO_8859_1))
        .contains("Refused ***")
        .doesNotContain("s3cret", "hunter2", "Uppsala", run.getString("watchToken"));
    try (var host = start()) {
      showsNoSecret(host, run);
    }

    Files.writeString(state.resolve("secret"), "another");
    try (var host = start()) {
      assertThat(host.once(run.getString("id"), "failed").fieldNames()).doesNotContain("args");
      assertThat(host.refusal("retry", "id", run.getString("id")))
          .contains("another cluster secret");
    }
  }

  private static void showsNoSecret(BusHost host, JsonObject run) {
    String id = run.getString("id");
    assertThat(host.ask("get", "id", id).getJsonObject("args"))
        .isEqualTo(
            JsonObject.of(
                "pin",
                "***",
                "url",
                "jdbc:postgresql://db/x?user=me&password=***",
                "town",
                "Uppsala"));
    assertThat(
            List.of(
                host.ask("get", "id", id, "watchToken", run.getString("watchToken")).encode(),
                host.ask("events", "id", id).encode(),
                host.ask("events", "id", id, "after", 0, "tasks", true).encode(),
                host.ask("jobs", "id", id).encode(),
                host.ask("list").encode(),
                host.refusal("result", "id", id)))
        .allSatisfy(
            shown ->
                assertThat(shown)
                    .contains("Refused ***")
                    .doesNotContain("s3cret", "hunter2", "Uppsala"));
  }

  @Test
  void theOldestRunsGoWhenTheStoreIsTooLargeAndAllWhenTheyAreTooOld() {
    List<String> ids = new ArrayList<>();
    try (var host = start("runs.store-size", 250_000)) {
      for (int i = 0; i < 4; i++) {
        ids.add(
            host.submit(
                "program",
                "text",
                "args",
                JsonObject.of("length", 100_000),
                "idempotencyKey",
                "k" + i));
        host.result(ids.get(i));
      }
      awaitListed(host, ids.get(3), ids.get(2));
      assertThat(host.refusal("get", "id", ids.get(0))).startsWith("404");
      assertThat(host.submit("program", "text", "idempotencyKey", "k0")).isNotIn(ids);
    }
    try (var host = start("runs.store-age", "1ms")) {
      awaitListed(host);
    }
  }

  private static void awaitListed(BusHost host, Object... ids) {
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> assertThat(column(host.ask("list"), "runs", "id")).containsExactly(ids));
  }

  @Test
  void aNewerOrDamagedStoreIsRefusedAndLeftAsItIs() throws Exception {
    start().close();
    try (var connection = DriverManager.getConnection("jdbc:sqlite:" + database());
        var statement = connection.createStatement()) {
      statement.execute("update filbert_store set version = 99");
    }
    byte[] newer = Files.readAllBytes(database());
    byte[] overwritten = newer.clone();
    Arrays.fill(overwritten, 3 * 4096, 5 * 4096, (byte) 7);

    isRefused(newer, "version 99, which is newer");
    isRefused(overwritten, "is damaged");
    isRefused(Arrays.copyOf(newer, 5000), "is damaged");
    isRefused("not a database".repeat(100).getBytes(ISO_8859_1), "is damaged");
  }

  private void isRefused(byte[] content, String why) throws IOException {
    Files.write(database(), content);
    assertThatThrownBy(this::start).hasMessageContainingAll("runs.db", why);
    assertThat(database()).hasBinaryContent(content);
  }

  @Test
  void aFullStoreRefusesSubmissionsAndKeepsWhatItHas() {
    String url = "jdbc:sqlite:" + state.resolve("small.db") + "?max_page_count=40";
    try (var host = BusHost.start(state, url, PROGRAMS)) {
      String kept = host.submit("program", "text");
      host.result(kept);
      JsonObject large = JsonObject.of("filler", "x".repeat(500_000));

      assertThat(host.refusal("submit", "program", "text", "args", large, "idempotencyKey", "k"))
          .startsWith("507")
          .contains("small.db is full");

      awaitListed(host, kept);
      assertThat(host.result(host.submit("program", "text", "idempotencyKey", "k"))).isEqualTo("x");
    }
  }

  @Test
  void anEndIsToldOnlyOnceItIsStored() {
    String url = "jdbc:sqlite:" + state.resolve("small.db") + "?max_page_count=40";
    try (var host = BusHost.start(state, url, PROGRAMS)) {
      String id = host.submit("program", "text", "args", JsonObject.of("length", 500_000));

      assertThat(host.refusal("result", "id", id, "wait", "25s")).startsWith("507");
    }
  }

  @Test
  void hostsThatShareAStateFolderGetTheirOwnRunsBackInAnyOrder() {
    String ofFirst;
    String ofSecond;
    try (var first = start("cluster.port", 1);
        var second = start("cluster.port", 2)) {
      ofFirst = first.submit("program", "text");
      ofSecond = second.submit("program", "text");
    }
    try (var second = start("cluster.port", 2);
        var moved = start("cluster.port", 3)) {
      awaitListed(second, ofSecond);
      awaitListed(moved, ofFirst);
    }
  }

  @Test
  void aLibraryStoresNothingUnlessAskedAndABadStoreIsNamedWithoutItsPassword() {
    try (var host = BusHost.start(state, "", PROGRAMS)) {
      host.result(host.submit("program", "text"));
    }
    assertThat(state).isEmptyDirectory();
    assertThatThrownBy(
            () -> BusHost.start(state, "jdbc:postgresql://me:hunter2@127.0.0.1/x", PROGRAMS))
        .hasMessageContaining("runs.store")
        .hasMessageNotContaining("hunter2");
  }
}
