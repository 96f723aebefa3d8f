package dev.filbert.formats;

import dev.filbert.Filbert;
import dev.filbert.Run;
import io.vertx.core.json.JsonObject;
import java.util.List;

/** What a run's stages say that the optimiser did, as the event bus tells it. */
public record StageReports(List<JsonObject> stages) {
  public static StageReports of(Filbert filbert, Run run) {
    JsonObject report =
        filbert
            .vertx()
            .eventBus()
            .<JsonObject>request("filbert.runs.jobs", JsonObject.of("id", run.id()))
            .await()
            .body();
    return new StageReports(
        report.getJsonArray("stages").stream().map(JsonObject.class::cast).toList());
  }

  public long skipped(String what) {
    return stages.stream().mapToLong(it -> it.getJsonObject("skipped").getLong(what)).sum();
  }

  public String joins() {
    return stages.stream().flatMap(it -> it.getJsonArray("joins").stream()).toList().toString();
  }
}
