package dev.filbert.web;

import dev.filbert.host.bus.Refusal;
import io.vertx.core.http.HttpConnection;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Memory that waits for one client: a body that has not all come, or output that it has not read.
 * All backlogs of the process share one limit. At that limit, the clients that have stalled are cut
 * off, and so make room for the others. Thread-safe.
 */
final class Backlog {
  /** Up to this much always fits, since the number of connections bounds the sum. */
  private static final int SMALL = 32 << 10;

  private static final long LIMIT = Runtime.getRuntime().maxMemory() / 16;

  /** The large ones, from the longest unchanged. */
  private static final Set<Backlog> ALL = new LinkedHashSet<>();

  private static long total;

  private final HttpConnection client;
  private volatile long bytes;
  private long changedNanos;

  Backlog(HttpConnection client) {
    this.client = client;
  }

  static Refusal noRoom() {
    return new Refusal(503, "Too much is on its way to and from other clients. Try again.");
  }

  /** Sets its size. If others that are making progress leave no room, it is empty, and false. */
  boolean resize(long size) {
    if (size <= SMALL && bytes == 0) {
      return true;
    }
    synchronized (ALL) {
      leave();
      while (size > SMALL && total >= LIMIT) {
        Backlog oldest = ALL.iterator().next();
        if (!Connections.hasStalled(oldest.changedNanos)) {
          return false;
        }
        oldest.leave();
        oldest.cutOff();
      }
      if (size > SMALL) {
        bytes = size;
        total += size;
        changedNanos = System.nanoTime();
        ALL.add(this);
      }
      return true;
    }
  }

  void cutOff() {
    Connections.cut(client);
  }

  private void leave() {
    ALL.remove(this);
    total -= bytes;
    bytes = 0;
  }
}
