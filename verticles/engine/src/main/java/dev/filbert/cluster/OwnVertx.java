package dev.filbert.cluster;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.internal.VertxBootstrap;
import io.vertx.core.internal.VertxInternal;
import io.vertx.core.spi.cluster.ClusterManager;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes a Vert.x for Filbert's own use. */
public final class OwnVertx {
  private OwnVertx() {}

  /** Marks the cluster manager of a {@link ClusterMember}, and needs no Hazelcast to test for. */
  interface OwnManager {}

  /** One that is not clustered, with one event loop. */
  public static Vertx local() {
    VertxOptions options = options().setEventLoopPoolSize(1);
    try {
      // The public way looks up providers, one of which would load Hazelcast.
      return VertxBootstrap.create()
          .options(options)
          .serviceProviders(List.of())
          .verticleFactories(List.of())
          .init()
          .vertx();
    } catch (NoSuchMethodError otherInternals) {
      return Vertx.vertx(options);
    }
  }

  /** Whether Filbert clustered this Vert.x, whose bus therefore trusts only what is sealed. */
  public static boolean isClusteredByFilbert(Vertx vertx) {
    return clusterManagerOf(vertx) instanceof OwnManager;
  }

  /** The public API does not tell which manager clusters a Vert.x. */
  static @Nullable ClusterManager clusterManagerOf(Vertx vertx) {
    return ((VertxInternal) vertx).clusterManager();
  }

  /** With these, it keeps no cache folder. */
  static VertxOptions options() {
    return new VertxOptions()
        .setFileSystemOptions(
            new FileSystemOptions()
                .setFileCachingEnabled(false)
                .setClassPathResolvingEnabled(false));
  }
}
