package dev.filbert.examples.embedding;

import dev.filbert.FilbertOptions;
import dev.filbert.web.FilbertRoutes;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.handler.AuthenticationHandler;

/** Filbert's routes in an application's router. */
public final class Mounted {
  private Mounted() {}

  public static void mount(Vertx vertx, Router router, AuthenticationHandler administrators) {
    FilbertOptions options = new FilbertOptions().set("web.allowed-hosts", "reports.example.com");
    router.route("/admin/*").handler(administrators);
    router.route("/admin/filbert/*").subRouter(FilbertRoutes.create(vertx, options));
    router.route("/progress/*").subRouter(FilbertRoutes.forWatchers(vertx, options));
  }
}
