package dev.filbert.examples.service;

import static java.util.Objects.requireNonNull;

import dev.filbert.Dataset;
import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Program;
import dev.filbert.Run;
import dev.filbert.formats.Csv;
import dev.filbert.web.FilbertRoutes;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.StaticHandler;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Answers queries from a shared dataset, and starts a report each night and for {@code POST
 * /reports}. The page gets a token that reads that one run, and follows it over Filbert's
 * WebSocket.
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
    // With a store, a report outlives this process.
    JsonObject config =
        JsonObject.of(
            "filbert",
            JsonObject.of("runs.store", "jdbc:sqlite:sales-runs.db"),
            "reports",
            "sales-reports");
    vertx
        .deployVerticle(service, new DeploymentOptions().setConfig(config))
        .onFailure(failure -> vertx.close())
        .await();
    System.out.println("Open http://127.0.0.1:" + service.port() + "/");
  }

  @Override
  public Future<?> start() {
    FilbertOptions options =
        new FilbertOptions(config().getJsonObject("filbert", new JsonObject()));
    Router router = Router.router(vertx);
    // A real service authenticates these routes; Filbert's below need only their watch token.
    router.get("/revenue/:region").respond(request -> revenue(request.pathParam("region")));
    router.get("/orders/:region").handler(this::download);
    router.post("/reports").respond(request -> submit(JsonObject.of("program", "sales")));
    router.route("/filbert/*").subRouter(FilbertRoutes.forWatchers(vertx, options));
    router.get().handler(StaticHandler.create("dev/filbert/examples/service/page"));

    return Filbert.start(vertx, options)
        .onSuccess(started -> filbert = started.register("sales", report))
        .compose(
            started ->
                vertx.createHttpServer().requestHandler(router).listen(requestedPort, "127.0.0.1"))
        .onSuccess(server -> port = server.actualPort())
        .onSuccess(server -> reportNightly());
  }

  /** Each query is a run, with its own progress, cancellation and share of the cores. */
  private Future<JsonObject> revenue(String region) {
    Run run = requireNonNull(filbert).newRun("revenue");
    return Order.recent(run)
        .filter(order -> order.region().equals(region))
        .map(Order::cents)
        .fold(0L, Long::sum)
        .map(cents -> JsonObject.of("region", region, "cents", cents))
        .eventually(run::close);
  }

  private void download(RoutingContext request) {
    String region = request.pathParam("region");
    Run run = requireNonNull(filbert).newRun("download");
    Dataset<Order> orders = Order.recent(run).filter(order -> order.region().equals(region));
    Csv.send(orders, Order.class, request.request()).eventually(run::close);
  }

  /**
   * Asks for the day's report now and every hour. Its key lets only the first of those start it.
   */
  private void reportNightly() {
    String folder = config().getString("reports");
    if (folder != null) {
      vertx.setPeriodic(
          1,
          TimeUnit.HOURS.toMillis(1),
          timer -> startReport(folder, LocalDate.now(ZoneOffset.UTC)));
    }
  }

  private void startReport(String folder, LocalDate day) {
    JsonObject args = JsonObject.of("output", folder + "/" + day);
    submit(
            JsonObject.of(
                "program", "sales", "args", args, "retries", 2, "idempotencyKey", "sales-" + day))
        .onFailure(failure -> System.err.println("The report has not started: " + failure));
  }

  /** Replies with the run's id and its watch token. */
  private Future<JsonObject> submit(JsonObject request) {
    return vertx
        .eventBus()
        .<JsonObject>request("filbert.runs.submit", request)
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
