package dev.filbert.host.bus;

import dev.filbert.host.RunHost;
import dev.filbert.host.journal.Clip;
import dev.filbert.host.program.ResultJson;
import dev.filbert.protocol.ExecutorInfo;
import dev.filbert.protocol.ToSubmitter;
import dev.filbert.protocol.ToSubmitter.ClusterState;
import dev.filbert.protocol.ToSubmitter.ExecutorAdded;
import dev.filbert.protocol.ToSubmitter.ExecutorRemoved;
import dev.filbert.protocol.ToSubmitter.ExecutorState;
import dev.filbert.submitter.Submitter;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The executors and pools as the scheduler last told them, and the latest losses. */
final class ExecutorRoster implements Consumer<ToSubmitter.Notice> {
  private static final int MAX_LOSSES = 100;

  private final Submitter submitter;
  private final RunHost host;
  private final Deque<Object> losses = new ArrayDeque<>();

  ExecutorRoster(Submitter submitter, RunHost host) {
    this.submitter = submitter;
    this.host = host;
  }

  @Override
  public void accept(ToSubmitter.Notice change) {
    if (change instanceof ExecutorAdded added) {
      host.executorChanged(added.executor(), null);
    } else if (change instanceof ExecutorRemoved removed) {
      host.executorChanged(removed.executor(), removed.reason());
      losses.addFirst(
          describe(removed.executor())
              .put("reason", Clip.REASON.of(removed.reason()))
              .put("time", System.currentTimeMillis()));
      if (losses.size() > MAX_LOSSES) {
        losses.removeLast();
      }
    }
  }

  JsonObject toJson() {
    Optional<ClusterState> cluster = submitter.clusterState();
    JsonArray executors = new JsonArray();
    JsonArray pools = new JsonArray();
    cluster.ifPresent(
        state -> {
          state.executors().forEach(executor -> executors.add(describe(executor)));
          state
              .pools()
              .forEach(pool -> pools.add(fields(pool).put("name", Clip.NAME.of(pool.name()))));
        });
    return new JsonObject()
        .put("connected", cluster.isPresent())
        .put("executors", executors)
        .put("lost", new JsonArray(new ArrayList<>(losses)))
        .put("pools", pools);
  }

  /** Local masters that share a Vert.x each have executors of their own. */
  static JsonObject merge(Collection<JsonObject> rosters) {
    JsonObject merged =
        JsonObject.of(
            "connected", rosters.stream().anyMatch(roster -> roster.getBoolean("connected")));
    for (String list : List.of("executors", "lost", "pools")) {
      Map<String, Object> items = new LinkedHashMap<>();
      rosters.stream()
          .flatMap(roster -> roster.getJsonArray(list).stream())
          .map(JsonObject.class::cast)
          .forEach(item -> items.putIfAbsent(item.getString("id", item.getString("name")), item));
      merged.put(list, new JsonArray(new ArrayList<>(items.values())));
    }
    return merged;
  }

  private static JsonObject describe(ExecutorInfo executor) {
    return new JsonObject()
        .put("id", executor.id().value())
        .put("host", executor.host())
        .put("cores", executor.cores());
  }

  private static JsonObject describe(ExecutorState executor) {
    JsonObject json =
        describe(executor.info())
            .put("running", executor.running())
            .put("stuckCores", executor.stuckCores())
            .put("draining", executor.draining())
            .put("metrics", fields(executor.metrics()));
    String resting = executor.resting();
    return resting == null ? json : json.put("resting", Clip.REASON.of(resting));
  }

  private static JsonObject fields(Record record) {
    return new JsonObject(ResultJson.components(record));
  }
}
