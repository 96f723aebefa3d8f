package dev.filbert.transport;

import dev.filbert.id.Names;
import io.vertx.core.Vertx;

/** The fabric of one local master. Two of them never meet, even on one Vert.x. */
public final class LocalFabric implements Fabric {
  private final Exchange exchange;
  private final SharedMap tracker = new LocalMap();
  private final SharedMap chunks = new LocalMap();
  private final SharedMap registry = new LocalMap();

  public LocalFabric(Vertx vertx) {
    exchange = new Exchange(vertx, new Members(Names.random()), "localhost", null);
  }

  @Override
  public boolean isLocal() {
    return true;
  }

  @Override
  public boolean isBusTrusted() {
    return true;
  }

  @Override
  public SharedMap tracker() {
    return tracker;
  }

  @Override
  public SharedMap chunks() {
    return chunks;
  }

  @Override
  public SharedMap registry() {
    return registry;
  }

  @Override
  public Exchange exchange() {
    return exchange;
  }
}
