package dev.filbert.web;

import dev.filbert.FilbertOptions;
import dev.filbert.config.Settings;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import io.vertx.ext.web.Router;

/** Filbert's routes for an application's own router. They need a result getter on the same bus. */
public final class FilbertRoutes {
  private static final int WORKER_THREADS = 4;

  private FilbertRoutes() {}

  /**
   * The API and the dashboard, with uploads off. They ask for no token, so mount them behind the
   * application's own authentication: whoever reaches them can start and cancel programs.
   */
  public static Router create(Vertx vertx, FilbertOptions options) {
    Settings settings = Settings.of(options.toJson());
    WorkerExecutor workers = workers(vertx);
    return new Routes(vertx, settings, workers)
        .whole(
            Gate.mounted(settings),
            Access.GRANTED_BY_APPLICATION,
            null,
            new Metrics(vertx, workers));
  }

  /**
   * Only the routes that read one run, each of which asks for that run's {@code watchToken}. They
   * need no other authentication.
   */
  public static Router forWatchers(Vertx vertx, FilbertOptions options) {
    Settings settings = Settings.of(options.toJson());
    return new Routes(vertx, settings, workers(vertx)).forWatchers(Gate.mounted(settings));
  }

  /** Vert.x's default pool can fill up with look-ups when a cluster member is paused. */
  static WorkerExecutor workers(Vertx vertx) {
    return vertx.createSharedWorkerExecutor("filbert-web", WORKER_THREADS);
  }
}
