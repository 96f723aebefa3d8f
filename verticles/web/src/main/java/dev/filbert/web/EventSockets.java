package dev.filbert.web;

import static java.util.Objects.requireNonNull;

import dev.filbert.host.bus.Operation;
import dev.filbert.host.bus.Refusal;
import dev.filbert.host.bus.Request;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;

/** Upgrades requests to WebSockets that follow a run. */
final class EventSockets {
  private static final String SUBPROTOCOL = "filbert.v1";
  private static final int MAX_WATCHERS = 10_000;

  private final Vertx vertx;
  private final Bus bus;
  private final AtomicInteger open = new AtomicInteger();

  EventSockets(Vertx vertx, Bus bus) {
    this.vertx = vertx;
    this.bus = bus;
  }

  void open(RoutingContext request, JsonObject query) {
    HttpServerRequest http = request.request();
    // An upgrade needs the request unread, and the run may have to be looked up on another node.
    if (!http.isEnded()) {
      http.pause();
    }
    Backlog backlog = new Backlog(http.connection());
    bus.ask(Operation.EVENTS, query)
        .compose(
            first ->
                upgrade(request)
                    .onSuccess(socket -> watch(socket, backlog, new Request(query), first)))
        .onFailure(request::fail);
  }

  private Future<ServerWebSocket> upgrade(RoutingContext request) {
    if (!request.request().canUpgradeToWebSocket()) {
      request.response().putHeader("Upgrade", "websocket");
      throw new Refusal(426, "This route is a WebSocket.");
    } else if (open.get() >= MAX_WATCHERS) {
      throw new Refusal(503, "This server has " + MAX_WATCHERS + " watchers already.");
    } else if (Credentials.subprotocolsOf(request).anyMatch(SUBPROTOCOL::equals)) {
      // Set here, so that an application's server needs no option for it.
      request.response().putHeader("Sec-WebSocket-Protocol", SUBPROTOCOL);
    }
    return request.request().toWebSocket();
  }

  private void watch(ServerWebSocket socket, Backlog backlog, Request query, JsonObject first) {
    // Servers on several event loops may share a router; each context keeps its own audience.
    Context loop = vertx.getOrCreateContext();
    Audience audience =
        Objects.requireNonNullElseGet(loop.get(this), () -> new Audience(vertx, bus));
    loop.put(this, audience);
    Watcher watcher =
        new Watcher(socket, backlog, requireNonNull(query.name("id")), query.flag("tasks", false));
    open.incrementAndGet();
    socket.exceptionHandler(broken -> {}); // A client that vanishes is no news; the close follows.
    socket.closeHandler(
        closed -> {
          open.decrementAndGet();
          backlog.resize(0);
          if (audience.leave(watcher)) {
            loop.remove(this);
          }
        });
    audience.join(watcher, Watcher.Messages.of(first));
  }
}
