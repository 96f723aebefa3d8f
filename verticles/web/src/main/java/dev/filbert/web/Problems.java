package dev.filbert.web;

import dev.filbert.host.bus.Refusal;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.HttpException;

/** Answers a failed request with an RFC 9457 problem document. */
final class Problems {
  /** Closing on a client that is still sending would reset the connection under the answer. */
  private static final long LINGER_MILLIS = 2_000;

  private Problems() {}

  static void send(RoutingContext request) {
    Throwable failure = request.failure();
    if (failure == null || failure instanceof HttpException || request.statusCode() == 400) {
      send(request, request.statusCode());
    } else {
      send(request, Refusal.of(failure), new JsonObject());
    }
  }

  /** For what the router itself refuses. */
  static void send(RoutingContext request, int status) {
    String detail =
        status == 400
            ? "The request's URL or headers are malformed."
            : "There is nothing to serve at this path.";
    send(request, new Refusal(status, detail), new JsonObject());
  }

  static void send(RoutingContext request, Refusal refusal, JsonObject extensions) {
    int status = refusal.status();
    if (request.response().headWritten()) {
      return;
    } else if (status == 401) {
      request.response().putHeader("WWW-Authenticate", "Bearer");
    } else if (status == 429 || status == 503) {
      request.response().putHeader("Retry-After", "1");
    }
    JsonObject problem =
        JsonObject.of(
            "type",
            "about:blank",
            "title",
            HttpResponseStatus.valueOf(status).reasonPhrase(),
            "status",
            status,
            "detail",
            refusal.detail());
    Replies.text(request, status, "application/problem+json", problem.mergeIn(extensions).encode());
    discardBody(request);
  }

  private static void discardBody(RoutingContext request) {
    HttpServerRequest http = request.request();
    if (!http.isEnded()) {
      long timer = request.vertx().setTimer(LINGER_MILLIS, late -> http.connection().close());
      http.handler(null).endHandler(end -> request.vertx().cancelTimer(timer)).resume();
    }
  }
}
