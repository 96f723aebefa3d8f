package dev.filbert.cluster;

import dev.filbert.concurrent.BlockingPool;
import dev.filbert.config.Settings;
import dev.filbert.spi.Prerequisite;
import dev.filbert.transport.Fabric;
import dev.filbert.transport.LocalFabric;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** One user's share in the fabric of a Vert.x, which closes with the last share. */
public final class FabricLease {
  private static final Map<Vertx, Shared> BY_VERTX = new HashMap<>();

  private static final class Shared {
    final Promise<Fabric> fabric = Promise.promise();
    final String secret;
    int leases;

    Shared(String secret) {
      this.secret = secret;
    }
  }

  private final Vertx vertx;
  private final Shared shared;
  private final AtomicBoolean released = new AtomicBoolean();

  private FabricLease(Vertx vertx, Shared shared) {
    this.vertx = vertx;
    this.shared = shared;
  }

  /** Takes a share. The future completes on a thread of its own. */
  static Future<FabricLease> take(Vertx vertx, Settings settings) {
    return BlockingPool.once(
        "filbert-join",
        () -> {
          if (!vertx.isClustered()) {
            return take(vertx, "", () -> new LocalFabric(vertx));
          }
          Prerequisite.requireForCluster();
          String secret = Secrets.clusterSecret(settings);
          return take(
              vertx, secret, () -> HazelcastFabric.join(vertx, vertx, settings, secret, true));
        });
  }

  public Fabric fabric() {
    return shared.fabric.future().result();
  }

  public Future<Void> release() {
    synchronized (BY_VERTX) {
      if (released.getAndSet(true) || --shared.leases > 0) {
        return Future.succeededFuture();
      }
      BY_VERTX.remove(vertx);
      return fabric() instanceof HazelcastFabric open ? open.close() : Future.succeededFuture();
    }
  }

  /** Blocks until the fabric is open. */
  static FabricLease take(Vertx vertx, String secret, Supplier<Fabric> opener) {
    Shared shared;
    boolean first;
    synchronized (BY_VERTX) {
      shared = BY_VERTX.computeIfAbsent(vertx, key -> new Shared(secret));
      if (!shared.secret.equals(secret)) {
        throw new IllegalArgumentException(
            "The Filbert verticles of one Vert.x need one secret: give them the same 'state-dir'.");
      }
      first = shared.leases++ == 0;
    }
    if (first) {
      Future.succeededFuture().map(now -> opener.get()).onComplete(shared.fabric);
    }
    FabricLease lease = new FabricLease(vertx, shared);
    shared.fabric.future().onFailure(e -> lease.release()).await();
    return lease;
  }
}
