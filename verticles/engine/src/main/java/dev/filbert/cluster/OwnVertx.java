package dev.filbert.cluster;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.internal.VertxBootstrap;
import java.util.List;

/** Makes a Vert.x for Filbert's own use. */
public final class OwnVertx {
  private OwnVertx() {}

  /** One that is not clustered, with one event loop. */
  public static Vertx local() {
    return bootstrap(new VertxOptions().setEventLoopPoolSize(1)).init().vertx();
  }

  /** It keeps no cache folder, and looks up no providers, one of which would load Hazelcast. */
  static VertxBootstrap bootstrap(VertxOptions options) {
    options.setFileSystemOptions(
        new FileSystemOptions().setFileCachingEnabled(false).setClassPathResolvingEnabled(false));
    return VertxBootstrap.create()
        .options(options)
        .serviceProviders(List.of())
        .verticleFactories(List.of());
  }
}
