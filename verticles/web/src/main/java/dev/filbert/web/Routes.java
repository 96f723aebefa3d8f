package dev.filbert.web;

import static io.vertx.core.http.HttpMethod.DELETE;
import static io.vertx.core.http.HttpMethod.GET;
import static io.vertx.core.http.HttpMethod.POST;

import dev.filbert.config.Settings;
import dev.filbert.host.bus.Operation;
import dev.filbert.host.bus.Refusal;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The table of routes. Most turn a request into a message for one public address. */
final class Routes {
  static final String API = "/api/v1";

  private static final String RUN = API + "/runs/:id";

  private final Router router;
  private final Bus bus;
  private final Bodies bodies;
  private final EventSockets sockets;
  private final StaticFiles files;
  private final Map<String, List<String>> methodsByPath = new LinkedHashMap<>();

  Routes(Vertx vertx, Settings settings, WorkerExecutor workers) {
    router = Router.router(vertx);
    bus = new Bus(vertx);
    bodies = new Bodies(settings.bytes("web.max-body-size"));
    sockets = new EventSockets(vertx, bus);
    files = new StaticFiles(workers);
  }

  Router whole(Gate gate, Access access, @Nullable Uploads uploads, Metrics metrics) {
    router.route().handler(Replies::inTurn).handler(metrics::time).failureHandler(Problems::send);
    add(GET, "/health/live", request -> Replies.json(request, 200, JsonObject.of("status", "UP")));
    add(GET, "/health/ready", new Readiness(bus));
    router.route("/metrics").handler(gate).handler(access::requireFull);
    add(GET, "/metrics", metrics::scrape);

    router.route(API + "/*").handler(gate);
    add(POST, API + "/session", access::signIn);
    add(DELETE, API + "/session", access::signOut);
    addReadsOfOneRun(access::requireFullOrWatcher);

    router.route(API + "/*").handler(access::requireFull);
    add(
        GET,
        API + "/session",
        request ->
            Replies.json(
                request,
                200,
                JsonObject.of("signIn", access.hasSessions(), "uploads", uploads != null)));
    add(POST, API + "/session/codes", access::issueCode);
    add(GET, API + "/openapi.json", request -> files.send(request, "openapi.json"));
    add(GET, API + "/programs", query(Operation.PROGRAMS));
    add(GET, API + "/executors", query(Operation.EXECUTORS));
    add(GET, API + "/stats", query(Operation.STATS));
    add(GET, API + "/shared", query(Operation.SHARED));
    add(DELETE, API + "/shared/:name", query(Operation.DROP_SHARED));
    add(
        GET,
        API + "/runs",
        query(Operation.LIST, "limit", "cursor", "state", "program", "since", "until"));
    add(POST, API + "/runs", request -> submit(request, uploads));
    add(GET, RUN + "/logs", query(Operation.LOGS, "after"));
    add(POST, RUN + "/cancel", command(Operation.CANCEL));
    add(POST, RUN + "/retry", command(Operation.RETRY));
    add(POST, RUN + "/kill", command(Operation.KILL));
    add(
        POST,
        API + "/uploads",
        request -> Replies.json(request, 201, enabled(uploads).receive(request)));
    refuseTheRest();
    route(GET, "/*").handler(files::sendDashboard);
    return router;
  }

  Router forWatchers(Gate gate) {
    router.route(API + "/*").handler(Replies::inTurn).handler(gate).failureHandler(Problems::send);
    addReadsOfOneRun(Credentials::requireWatcher);
    refuseTheRest();
    return router;
  }

  private void addReadsOfOneRun(Handler<RoutingContext> guard) {
    Map<String, Handler<RoutingContext>> reads = new LinkedHashMap<>();
    reads.put(RUN, query(Operation.GET));
    reads.put(RUN + "/result", this::result);
    reads.put(RUN + "/jobs", query(Operation.JOBS, "limit", "before"));
    reads.put(RUN + "/stages/:stage", query(Operation.STAGE));
    reads.put(RUN + "/stages/:stage/attempts", query(Operation.ATTEMPTS, "from", "limit"));
    reads.put(
        RUN + "/events", request -> sockets.open(request, message(request, "after", "tasks")));
    reads.forEach(
        (path, handler) -> {
          route(GET, path).handler(guard);
          add(GET, path, handler);
        });
  }

  private void add(HttpMethod method, String path, Handler<RoutingContext> handler) {
    methodsByPath.computeIfAbsent(path, key -> new ArrayList<>()).add(method.name());
    route(method, path).handler(request -> handler.handle(Metrics.label(request, path)));
  }

  private Route route(HttpMethod method, String path) {
    Route route = router.route(method, path);
    return method.equals(GET) ? route.method(HttpMethod.HEAD) : route;
  }

  private void refuseTheRest() {
    methodsByPath.forEach(
        (path, methods) ->
            router
                .route(path)
                .handler(
                    request -> {
                      request
                          .response()
                          .putHeader(
                              "Allow", String.join(", ", methods).replace("GET", "GET, HEAD"));
                      throw new Refusal(
                          405, "This route takes " + String.join(" or ", methods) + ".");
                    }));
    router.route(API + "/*").handler(request -> request.fail(404));
  }

  /** The path's parameters, the named ones of the query, and the caller's watch token. */
  private static JsonObject message(RoutingContext request, String... queryParameters) {
    JsonObject message = new JsonObject();
    for (String name : List.of("id", "stage", "name")) {
      Optional.ofNullable(request.pathParam(name)).ifPresent(value -> message.put(name, value));
    }
    for (String name : queryParameters) {
      Optional.ofNullable(request.queryParams().get(name))
          .filter(value -> !value.isEmpty())
          .ifPresent(value -> message.put(name, value));
    }
    Credentials.watchTokenOf(request).ifPresent(token -> message.put("watchToken", token));
    return message;
  }

  private Handler<RoutingContext> query(Operation operation, String... parameters) {
    return request -> Replies.json(request, 200, bus.ask(operation, message(request, parameters)));
  }

  private Handler<RoutingContext> command(Operation operation) {
    return request ->
        Replies.json(
            request,
            200,
            bodies
                .read(request)
                .compose(body -> bus.ask(operation, body.mergeIn(message(request)))));
  }

  private void submit(RoutingContext request, @Nullable Uploads uploads) {
    Future<JsonObject> submitted =
        bodies
            .read(request)
            .compose(
                body ->
                    body.containsKey("upload")
                        ? enabled(uploads).submit(body)
                        : bus.ask(Operation.SUBMIT, body))
            .andThen(
                run -> {
                  if (run.succeeded()) {
                    String runs = request.normalizedPath();
                    request
                        .response()
                        .putHeader(
                            "Location",
                            runs + (runs.endsWith("/") ? "" : "/") + run.result().getString("id"));
                  }
                });
    Replies.json(request, 202, submitted);
  }

  private void result(RoutingContext request) {
    // The result comes as text, so that megabytes are not parsed only to be written again.
    bus.ask(Operation.RESULT, message(request, "wait").put("asText", true))
        .onComplete(
            reply -> {
              if (reply.containsKey("json")) {
                Replies.text(
                    request, 200, Replies.JSON, "{\"result\":", reply.getString("json"), "}");
              } else {
                Replies.json(request, 202, reply);
              }
            },
            failure -> {
              Refusal refusal = Refusal.of(failure);
              if (refusal.status() != 409) {
                request.fail(refusal);
                return;
              }
              bus.ask(Operation.GET, message(request))
                  .onComplete(
                      run ->
                          Problems.send(
                              request,
                              refusal,
                              JsonObject.of(
                                  "state",
                                  run.getString("state"),
                                  "error",
                                  run.getJsonObject("error"))),
                      request::fail);
            });
  }

  private static Uploads enabled(@Nullable Uploads uploads) {
    if (uploads == null) {
      throw new Refusal(403, "Uploads are off here. Register the program on a node instead.");
    }
    return uploads;
  }
}
