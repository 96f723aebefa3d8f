package dev.filbert.spi;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Starts the master that the options name. */
public interface Launcher {
  static Launcher load() {
    try {
      Prerequisite.requireForAnyMaster();
    } catch (IllegalStateException unfit) {
      // The real one could not even be loaded.
      return (vertx, options) -> Future.failedFuture(unfit);
    }
    return ServiceLoader.load(Launcher.class, Launcher.class.getClassLoader())
        .findFirst()
        .orElseThrow(
            () -> new IllegalStateException("filbert-engine's META-INF/services is missing"));
  }

  /** Gives a {@code Filbert}, in the given Vert.x or in one of its own if that is null. */
  Future<?> start(@Nullable Vertx vertx, JsonObject options);
}
