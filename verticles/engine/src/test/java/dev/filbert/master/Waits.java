package dev.filbert.master;

import dev.filbert.Filbert;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits for conditions, with room for a busy machine. */
public final class Waits {
  public static final Duration PATIENCE = Duration.ofSeconds(90);

  private Waits() {}

  public static void until(String what, Callable<Boolean> condition) {
    patiently(what).until(condition);
  }

  public static ConditionFactory patiently(String what) {
    return Awaitility.await(what)
        .dontCatchUncaughtExceptions()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .atMost(PATIENCE);
  }

  /** How many executors the leading scheduler has. */
  public static int executorsOf(Filbert filbert) {
    var bus = filbert.vertx().eventBus();
    JsonObject reply =
        bus.<JsonObject>request("filbert.executors.list", new JsonObject()).await().body();
    return reply.getJsonArray("executors").size();
  }
}
