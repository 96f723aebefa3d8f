package dev.filbert.examples.embedding;

import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;

/** Filbert's verticles on an application's own cluster, driven with no Filbert class. */
public final class ByName {
  private ByName() {}

  public static Future<?> deploy(Vertx vertx, JsonObject settings) {
    DeploymentOptions options = new DeploymentOptions().setConfig(settings);
    return Future.all(
        vertx.deployVerticle("dev.filbert.scheduler.SchedulerVerticle", options),
        vertx.deployVerticle("dev.filbert.executor.ExecutorVerticle", options),
        vertx.deployVerticle("dev.filbert.result.ResultGetterVerticle", options),
        vertx.deployVerticle("dev.filbert.web.WebVerticle", options));
  }

  public static Future<JsonArray> topWords(EventBus bus, String path) {
    JsonObject submission =
        JsonObject.of("program", "wordcount", "args", JsonObject.of("input", path));
    return bus.<JsonObject>request("filbert.runs.submit", submission)
        .map(reply -> JsonObject.of("id", reply.body().getString("id"), "wait", "25s"))
        .compose(query -> bus.<JsonObject>request("filbert.runs.result", query))
        .map(reply -> reply.body().getJsonArray("result"));
  }
}
