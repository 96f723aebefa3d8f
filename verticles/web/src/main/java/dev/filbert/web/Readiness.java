package dev.filbert.web;

import dev.filbert.host.bus.Operation;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;

/** Answers whether this node can do its job and, if not, why. */
record Readiness(Bus bus) implements Handler<RoutingContext> {
  @Override
  public void handle(RoutingContext request) {
    Future<JsonObject> node = bus.ask(Operation.STATS, new JsonObject());
    Future<JsonObject> cluster = bus.ask(Operation.EXECUTORS, new JsonObject());
    Future.join(node, cluster)
        .onComplete(
            answered -> {
              // A web server may rely on the result getter of another node.
              JsonArray reasons =
                  node.succeeded() ? node.result().getJsonArray("troubles") : new JsonArray();
              if (cluster.failed()) {
                reasons.add("No result getter answers.");
              } else if (!cluster.result().getBoolean("connected")) {
                reasons.add("No scheduler answers.");
              } else if (cluster.result().getJsonArray("executors").stream()
                  .noneMatch(executor -> isUsable((JsonObject) executor))) {
                reasons.add("No executor can take tasks.");
              }
              if (reasons.isEmpty()) {
                Replies.json(request, 200, JsonObject.of("status", "UP"));
              } else {
                Replies.json(request, 503, JsonObject.of("status", "DOWN", "reasons", reasons));
              }
            });
  }

  private static boolean isUsable(JsonObject executor) {
    return !executor.getBoolean("draining")
        && executor.getInteger("stuckCores") < executor.getInteger("cores");
  }
}
