package dev.filbert.master.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Run;
import dev.filbert.master.Waits;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a run's events say about its recovery. */
final class Timeline {
  private final List<JsonObject> events = new CopyOnWriteArrayList<>();
  private final Semaphore endedTasks = new Semaphore(0);
  private final CompletableFuture<Void> ended = new CompletableFuture<>();

  Timeline(Run run) {
    run.events(true)
        .endHandler(ended::complete)
        .handler(
            event -> {
              events.add(event);
              if (is(event, "task-ended")) {
                endedTasks.release();
              }
            });
  }

  void awaitEndedTasks(int count) throws InterruptedException {
    assertThat(endedTasks.tryAcquire(count, Waits.PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
  }

  void awaitEnd() {
    Waits.until("the run's last event", ended::isDone);
  }

  long attempts() {
    return ofType("task-started").count();
  }

  /** From the fault to the first attempt of a new scheduler, or the first repeat of a task. */
  Optional<Duration> resumedAfter(long faultMillis) {
    Set<String> tasks = new HashSet<>();
    Set<String> terms = new HashSet<>();
    for (JsonObject start : ofType("task-started").toList()) {
      boolean newTerm = terms.add(start.getString("attempt").split("-")[0]) && terms.size() > 1;
      if (!tasks.add(taskOf(start)) || newTerm) {
        return Optional.of(Duration.ofMillis(start.getLong("time") - faultMillis));
      }
    }
    return Optional.empty();
  }

  /** Map tasks that ran again although the executor that had finished them was never lost. */
  long needlessRepeats() {
    Set<String> lost =
        ofType("executor-removed").map(e -> e.getString("executor")).collect(Collectors.toSet());
    Set<String> surviving = new HashSet<>();
    long repeats = 0;
    for (JsonObject event : events) {
      if (is(event, "task-ended")
          && wroteShuffle(event)
          && !lost.contains(event.getString("executor"))) {
        surviving.add(taskOf(event));
      } else if (is(event, "task-started") && surviving.contains(taskOf(event))) {
        repeats++;
      }
    }
    return repeats;
  }

  private static boolean wroteShuffle(JsonObject end) {
    return end.getString("state").equals("succeeded")
        && end.getJsonObject("metrics").getLong("shuffleBytesWritten") > 0;
  }

  private Stream<JsonObject> ofType(String type) {
    return events.stream().filter(event -> is(event, type));
  }

  private static boolean is(JsonObject event, String type) {
    return event.getString("type").equals(type);
  }

  private static String taskOf(JsonObject event) {
    return event.getString("stage") + "/" + event.getInteger("partition");
  }
}
