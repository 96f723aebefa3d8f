package dev.filbert.examples.service;

import static java.util.Objects.requireNonNull;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Program;
import dev.filbert.web.FilbertRoutes;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.handler.StaticHandler;
import org.jspecify.annotations.Nullable;

/**
 * Starts a report for {@code POST /reports}. The page gets a token that reads that one run, and
 * follows it over Filbert's WebSocket.
 */
public final class ReportService extends VerticleBase {
  private final Program report;
  private final int requestedPort;
  private @Nullable Filbert filbert;
  private volatile int port;

  /** Serves on loopback; port 0 means any free one. */
  public ReportService(Program report, int port) {
    this.report = report;
    requestedPort = port;
  }

  public static void main(String[] args) {
    ReportService service =
        new ReportService(new SalesReport(), args.length > 0 ? Integer.parseInt(args[0]) : 8080);
    Vertx vertx = Vertx.vertx();
    vertx.deployVerticle(service).onFailure(failure -> vertx.close()).await();
    System.out.println("Open http://127.0.0.1:" + service.port() + "/");
  }

  @Override
  public Future<?> start() {
    FilbertOptions options = new FilbertOptions(config());
    Router router = Router.router(vertx);
    // A real service authenticates this route; Filbert's below need only their watch token.
    router.post("/reports").respond(request -> startReport());
    router.route("/filbert/*").subRouter(FilbertRoutes.forWatchers(vertx, options));
    router.get().handler(StaticHandler.create("dev/filbert/examples/service/page"));

    return Filbert.start(vertx, options)
        .onSuccess(started -> filbert = started.register("sales", report))
        .compose(
            started ->
                vertx.createHttpServer().requestHandler(router).listen(requestedPort, "127.0.0.1"))
        .onSuccess(server -> port = server.actualPort());
  }

  /** Replies with the run's id and its watch token. */
  private Future<JsonObject> startReport() {
    return vertx
        .eventBus()
        .<JsonObject>request("filbert.runs.submit", JsonObject.of("program", "sales"))
        .map(reply -> reply.body());
  }

  @Override
  public Future<?> stop() {
    return requireNonNull(filbert).close();
  }

  public int port() {
    return port;
  }
}
