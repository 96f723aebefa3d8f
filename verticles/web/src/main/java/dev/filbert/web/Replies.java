package dev.filbert.web;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import java.util.function.Supplier;
import java.util.stream.Stream;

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

  static void text(RoutingContext request, int status, String type, String... parts) {
    HttpServerResponse response = request.response();
    if (!response.closed() && !response.headWritten()) {
      response
          .setStatusCode(status)
          .putHeader("Content-Type", type)
          .putHeader("Cache-Control", "no-store")
          .putHeader("X-Content-Type-Options", "nosniff");
      int size = Stream.of(parts).mapToInt(String::length).sum();
      end(request, size, () -> Buffer.buffer(String.join("", parts)));
    }
  }

  /** Sends a body of about that size, or a refusal if too much is waiting for its readers. */
  static void end(RoutingContext request, int size, Supplier<Buffer> body) {
    Backlog unread = new Backlog(request.request().connection());
    if (unread.resize(size)) {
      request.response().end(body.get()).onComplete(sent -> unread.resize(0));
    } else {
      Problems.send(request, Backlog.noRoom(), new JsonObject());
    }
  }

  /** Holds a request back while its client has not read the answers to its earlier ones. */
  static void inTurn(RoutingContext request) {
    HttpServerResponse response = request.response();
    if (!response.writeQueueFull()) {
      request.next();
      return;
    }
    request.request().pause();
    response.drainHandler(
        drained -> {
          response.drainHandler(null);
          request.request().resume();
          request.next();
        });
  }
}
