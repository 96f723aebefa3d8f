package dev.filbert.cli;

import io.vertx.core.json.JsonObject;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Shows a run's events as one line on a terminal: the oldest stage that is still running. */
final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 24;
  private static final long REDRAW_MILLIS = 80;

  private final Console console;
  private final Map<String, JsonObject> runningStages = new LinkedHashMap<>();
  private String idle = "";
  private final CountDownLatch closed = new CountDownLatch(1);

  ProgressBar(Console console) {
    this.console = console;
    if (console.isTerminal()) {
      // A terminal can block its writer, so the event loops only bring the numbers.
      var painter = new Thread(this::paint, "filbert-progress");
      painter.setDaemon(true);
      painter.start();
    }
  }

  synchronized void accept(JsonObject event) {
    String type = event.getString("type");
    switch (type) {
      case "snapshot" -> {
        idle = event.getString("state");
        runningStages.clear();
        for (JsonObject stage : Documents.objects(event, "stages")) {
          if (stage.getString("state").equals("running")) {
            runningStages.put(stage.getString("id"), stage);
          }
        }
      }
      case "run-started" -> idle = "running";
      case "stage-submitted" -> runningStages.put(event.getString("stage"), event.copy());
      case "stage-progress" ->
          runningStages.computeIfPresent(
              event.getString("stage"), (id, stage) -> stage.mergeIn(event));
      case "stage-completed" -> runningStages.remove(event.getString("stage"));
      default -> {}
    }
  }

  private void paint() {
    try {
      while (!closed.await(REDRAW_MILLIS, TimeUnit.MILLISECONDS)) {
        String status = status();
        synchronized (console) {
          if (closed.getCount() > 0) {
            console.showStatus(status);
          }
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized String status() {
    if (runningStages.isEmpty()) {
      return idle;
    }
    Map.Entry<String, JsonObject> oldest = runningStages.entrySet().iterator().next();
    JsonObject stage = oldest.getValue();
    long done = stage.getLong("done");
    long total = stage.getLong("total");
    long failed = stage.getLong("failed", 0L);
    int filled = (int) (WIDTH * done / Math.max(1, total));
    return "["
        + "█".repeat(filled)
        + "·".repeat(WIDTH - filled)
        + "] "
        + done
        + "/"
        + total
        + (failed > 0 ? " (" + failed + " failed)" : "")
        + "  stage "
        + oldest.getKey()
        + ": "
        + stage.getString("callSite")
        + (runningStages.size() > 1 ? ", and " + (runningStages.size() - 1) + " more" : "");
  }

  @Override
  public void close() {
    closed.countDown();
    console.clearStatus();
  }
}
