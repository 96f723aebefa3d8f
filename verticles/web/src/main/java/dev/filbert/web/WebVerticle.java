package dev.filbert.web;

import static java.util.Objects.requireNonNull;

import dev.filbert.cluster.Secrets;
import dev.filbert.config.Settings;
import dev.filbert.spi.Prerequisite;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.WorkerExecutor;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.ext.web.Router;
import java.net.BindException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Serves the API and the dashboard. Its configuration is Filbert's settings. */
public final class WebVerticle extends VerticleBase {
  /** Longer than the longest wait for a result, and than the time between a socket's pings. */
  private static final int IDLE_TIMEOUT_MINUTES = 6;

  private static final long CLOSE_MILLIS = 1_000;

  private final Connections connections = new Connections();
  private volatile @Nullable HttpServer server;
  private @Nullable Uploads uploads;
  private @Nullable Metrics metrics;

  @Override
  public Future<?> start() {
    Prerequisite.requireForHttp();
    Settings settings = Settings.of(config());
    HttpServerOptions options = serverOptions(settings);
    WorkerExecutor workers = FilbertRoutes.workers(vertx);
    return workers
        .executeBlocking(() -> Secrets.httpToken(settings))
        .compose(
            token -> {
              uploads = settings.flag("web.uploads") ? new Uploads(vertx, workers, settings) : null;
              metrics = new Metrics(vertx, workers);
              Router router =
                  new Routes(vertx, settings, workers)
                      .whole(Gate.strict(settings), new TokenAccess(token), uploads, metrics);
              router.route().order(-1).handler(connections::follow);
              for (int status : List.of(400, 404, 405)) {
                router.errorHandler(status, request -> Problems.send(request, status));
              }
              return vertx
                  .createHttpServer(options)
                  .connectionHandler(connections::add)
                  .requestHandler(router)
                  .listen()
                  .recover(failure -> cannotListen(options, failure));
            })
        .onSuccess(listening -> server = listening);
  }

  @Override
  public Future<?> stop() {
    Uploads held = uploads;
    if (metrics != null) {
      metrics.close();
    }
    vertx.setTimer(CLOSE_MILLIS, late -> connections.cutAll());
    return requireNonNull(server)
        .close()
        .eventually(() -> held == null ? Future.<Void>succeededFuture() : held.close());
  }

  /** The port that this deployed verticle listens on. */
  public int port() {
    return requireNonNull(server, "The verticle has not been deployed.").actualPort();
  }

  private static HttpServerOptions serverOptions(Settings settings) {
    HttpServerOptions options =
        new HttpServerOptions()
            .setHost(settings.string("web.bind"))
            .setPort(settings.integer("web.port", 0, 65_535))
            .setHttp2ClearTextEnabled(false)
            .setIdleTimeout(IDLE_TIMEOUT_MINUTES)
            .setIdleTimeoutUnit(TimeUnit.MINUTES)
            // Compression would be paid for each watcher, where encoding is paid once for all.
            .setPerFrameWebSocketCompressionSupported(false)
            .setPerMessageWebSocketCompressionSupported(false);
    String certificate = settings.string("web.tls.certificate");
    String key = settings.string("web.tls.key");
    if (certificate.isEmpty() != key.isEmpty()) {
      throw new IllegalArgumentException(
          "HTTPS needs both 'web.tls.certificate' and 'web.tls.key'.");
    } else if (!certificate.isEmpty()) {
      options
          .setSsl(true)
          .setKeyCertOptions(new PemKeyCertOptions().setCertPath(certificate).setKeyPath(key));
    } else if (!Gate.isLoopback(options.getHost())) {
      LoggerFactory.getLogger(WebVerticle.class)
          .warn(
              "HTTP listens on {} without TLS, so its token crosses the network in clear. Set"
                  + " web.tls.",
              options.getHost());
    }
    return options;
  }

  private static Future<HttpServer> cannotListen(HttpServerOptions options, Throwable failure) {
    String remedy =
        failure instanceof BindException
            ? "Choose another web.port or web.bind."
            : "Check the web settings.";
    return Future.failedFuture(
        new IllegalStateException(
            "Cannot serve HTTP on "
                + options.getHost()
                + ":"
                + options.getPort()
                + ": "
                + failure.getMessage()
                + ". "
                + remedy,
            failure));
  }
}
