package dev.filbert.result;

import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Program;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A local master that is driven over its public addresses. */
record BusHost(Filbert filbert) implements AutoCloseable {
  static BusHost start(
      Path state, String store, Map<String, Program> programs, Object... settings) {
    FilbertOptions options =
        new FilbertOptions(fields(settings))
            .setMaster("local[2]")
            .set("state-dir", state.toString())
            .set("runs.store", store);
    Filbert filbert = Filbert.start(options).await();
    programs.forEach(filbert::register);
    return new BusHost(filbert);
  }

  static JsonObject fields(Object... pairs) {
    JsonObject json = new JsonObject();
    for (int i = 0; i < pairs.length; i += 2) {
      json.put((String) pairs[i], pairs[i + 1]);
    }
    return json;
  }

  static List<Object> column(JsonObject json, String list, String field) {
    return json.getJsonArray(list).stream()
        .map(item -> ((JsonObject) item).getValue(field))
        .toList();
  }

  JsonObject ask(String operation, Object... request) {
    var bus = filbert.vertx().eventBus();
    return bus.<JsonObject>request("filbert.runs." + operation, fields(request)).await().body();
  }

  /** The status and the detail. */
  String refusal(String operation, Object... request) {
    ReplyException refusal =
        catchThrowableOfType(ReplyException.class, () -> ask(operation, request));
    return refusal == null ? "not refused" : refusal.failureCode() + " " + refusal.getMessage();
  }

  String submit(Object... request) {
    return ask("submit", request).getString("id");
  }

  Object result(String id) {
    return ask("result", "id", id, "wait", "25s").getValue("result");
  }

  JsonObject once(String id, String state) {
    return await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1))
        .until(() -> ask("get", "id", id), run -> run.getString("state").equals(state));
  }

  @Override
  public void close() {
    filbert.close().await();
  }
}
