package dev.filbert.transport;

import io.vertx.core.Context;
import java.util.function.Consumer;

/** Where a verticle runs: alone in this JVM, or on a node of a cluster. Thread-safe. */
public interface Fabric {
  default String nodeId() {
    return exchange().members().self();
  }

  default String host() {
    return exchange().host();
  }

  /** Whether this is a local master: one JVM, in which nothing is encoded or lost. */
  boolean isLocal();

  /**
   * Whether the public addresses may be cluster-wide consumers, as on an application's own Vert.x.
   * If not, they are local, and what crosses nodes goes through a {@link Service} or {@link Topic}.
   */
  boolean isBusTrusted();

  /** Map statuses, with one backup. */
  SharedMap tracker();

  /** The block store's chunks, with no backup. */
  SharedMap chunks();

  /** The records of runs, with one backup. */
  SharedMap registry();

  /** Calls the listener, on the context, with each node that leaves. Returns what unsubscribes. */
  default Runnable onNodeLeft(Context context, Consumer<String> listener) {
    return exchange().members().onChange(context, left -> left.forEach(listener));
  }

  /** What sessions, services and topics send through. */
  Exchange exchange();
}
