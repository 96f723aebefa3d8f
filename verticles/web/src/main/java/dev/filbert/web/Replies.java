package dev.filbert.web;

import io.vertx.core.Future;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;

/** Writes the API's responses. */
final class Replies {
  static final String JSON = "application/json";

  private Replies() {}

  static void json(RoutingContext request, int status, Future<JsonObject> body) {
    body.onComplete(json -> json(request, status, json), request::fail);
  }

  static void json(RoutingContext request, int status, JsonObject body) {
    text(request, status, JSON, body.encode());
  }

  static void text(RoutingContext request, int status, String type, String body) {
    HttpServerResponse response = request.response();
    if (!response.closed() && !response.headWritten()) {
      response
          .setStatusCode(status)
          .putHeader("Content-Type", type)
          .putHeader("Cache-Control", "no-store")
          .putHeader("X-Content-Type-Options", "nosniff")
          .end(body);
    }
  }
}
