package dev.filbert.result;

import static dev.filbert.result.BusHost.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.filbert.Program;
import dev.filbert.Run;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TriesTest {
  private static final AtomicInteger FIRST_JOBS = new AtomicInteger();
  private static final AtomicInteger FAILURES_LEFT = new AtomicInteger();
  private static volatile Promise<Object> gate = Promise.promise();

  /** Two jobs with the gate between them, of which the second fails while failures are left. */
  private record TwoJobs(boolean resumable) implements Program {
    @Override
    public Future<?> execute(Run run, JsonObject args) {
      long first = run.range(0, 1, 1).map(n -> FIRST_JOBS.incrementAndGet()).first().await();
      return gate.future()
          .compose(
              open ->
                  run.range(0, 1, 1)
                      .map(
                          n -> {
                            if (FAILURES_LEFT.getAndDecrement() > 0) {
                              throw new IllegalStateException("not yet");
                            }
                            return first;
                          })
                      .first());
    }
  }

  private static final Map<String, Program> PROGRAMS =
      Map.of(
          "resumable",
          new TwoJobs(true),
          "plain",
          new TwoJobs(false),
          "sleep",
          (run, args) -> Promise.promise().future().map(sleep()),
          "echo",
          (run, args) -> Future.succeededFuture(args));

  @TempDir Path state;

  private static Object sleep() throws InterruptedException {
    Thread.sleep(Long.MAX_VALUE);
    return "";
  }

  @BeforeEach
  void reset() {
    FIRST_JOBS.set(0);
    FAILURES_LEFT.set(0);
    gate = Promise.promise();
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "embedded"})
  void retriesRepeatOnlyTheJobThatFailedAndWatchersFollow(String store) {
    gate.complete();
    FAILURES_LEFT.set(2);
    try (var host = BusHost.start(state, store, PROGRAMS)) {
      String id = host.submit("program", "resumable", "retries", 2);

      assertThat(host.result(id)).isEqualTo(1);
      JsonObject run = host.ask("get", "id", id);
      assertThat(column(run, "tries", "state")).containsExactly("failed", "failed", "succeeded");
      assertThat(column(run, "tries", "reusedCount")).containsExactly(0, 1, 1);
      assertThat(column(run, "tries", "code")).doesNotContainNull();
      assertThat(column(run, "tries", "reused").get(2)).asString().contains("first");
      assertThat(column(host.ask("events", "id", id, "after", 0), "events", "type"))
          .containsOnlyOnce("run-started", "run-ended")
          .containsSubsequence("run-queued", "try-started", "run-queued", "try-started");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "embedded"})
  void retryKeepsTheIdAndOnlyAResumableProgramKeepsItsWork(String store) {
    gate.complete();
    try (var host = BusHost.start(state, store, PROGRAMS)) {
      for (String program : List.of("resumable", "plain")) {
        FIRST_JOBS.set(0);
        FAILURES_LEFT.set(1);
        String id = host.submit("program", program);
        long seq = host.once(id, "failed").getLong("seq");

        assertThat(host.ask("retry", "id", id).getString("id")).isEqualTo(id);

        assertThat(host.result(id)).isEqualTo(program.equals("plain") ? 2 : 1);
        assertThat(column(host.ask("events", "id", id, "after", seq), "events", "type"))
            .startsWith("try-started")
            .endsWith("run-ended");
        assertThat(host.refusal("retry", "id", id)).startsWith("409").contains("succeeded");
      }
      assertThat(column(host.ask("list"), "runs", "state"))
          .containsExactly("succeeded", "succeeded");
    }
  }

  @Test
  void aTimeoutCancelsTheRunAndIsNotRetried() {
    try (var host = BusHost.start(state, "none", PROGRAMS)) {
      String id = host.submit("program", "sleep", "timeout", "50ms", "retries", 3);

      JsonObject run = host.once(id, "cancelled");
      assertThat(run.getString("cancelReason")).contains("timeout is 50 ms");
      assertThat(run.getInteger("try")).isEqualTo(1);
      assertThat(host.refusal("submit", "program", "echo", "timeout", "soon")).startsWith("400");
      assertThat(host.refusal("submit", "program", "echo", "timeout", "0s"))
          .contains("400", "from 1ms");
      assertThat(host.refusal("submit", "program", "echo", "retries", -1)).startsWith("400");
    }
  }

  @Test
  void aRunCanBeCancelledBetweenItsTries() {
    gate.complete();
    FAILURES_LEFT.set(1000);
    try (var host = BusHost.start(state, "none", PROGRAMS)) {
      String id = host.submit("program", "plain", "retries", 100);
      host.once(id, "queued");

      host.ask("cancel", "id", id);

      host.once(id, "cancelled");
      JsonObject totals =
          (JsonObject)
              host.filbert().vertx().eventBus().request("filbert.stats", null).await().body();
      assertThat(List.of(totals.getInteger("queued"), totals.getInteger("running")))
          .containsOnly(0);
    }
  }

  @Test
  void afterAnOrderlyStopQueuedAndResumableRunsGoOn() {
    String resumable;
    String plain;
    String queued;
    try (var host = BusHost.start(state, "embedded", PROGRAMS, "runs.max-concurrent", 2)) {
      resumable = host.submit("program", "resumable");
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () ->
                  column(host.ask("get", "id", resumable), "jobs", "state").contains("succeeded"));
      plain = host.submit("program", "sleep");
      queued = host.submit("program", "echo", "args", JsonObject.of("n", 7));
    }
    gate = Promise.promise();
    gate.complete();

    try (var host = BusHost.start(state, "embedded", PROGRAMS)) {
      assertThat(host.result(resumable)).isEqualTo(1);
      assertThat(column(host.ask("get", "id", resumable), "tries", "state"))
          .containsExactly("interrupted", "succeeded");
      assertThat(host.result(queued)).isEqualTo(JsonObject.of("n", 7));
      assertThat(host.refusal("result", "id", plain)).startsWith("409").contains("was closed");
    }
  }

  @Test
  void aRunThatWaitsForItsProgramCanBeCancelledAndRetried() {
    String queued;
    try (var host = BusHost.start(state, "embedded", PROGRAMS, "runs.max-concurrent", 1)) {
      host.submit("program", "sleep");
      queued = host.submit("program", "echo");
    }
    try (var host = BusHost.start(state, "embedded", Map.of())) {
      assertThat(host.ask("get", "id", queued).getString("waiting")).contains("its program");
      assertThat(host.ask("cancel", "id", queued).getString("state")).isEqualTo("cancelled");
      assertThat(host.refusal("retry", "id", queued)).startsWith("409").contains("'echo'");

      PROGRAMS.forEach(host.filbert()::register);
      host.ask("retry", "id", queued);

      assertThat(host.result(queued)).isEqualTo(new JsonObject());
    }
  }
}
