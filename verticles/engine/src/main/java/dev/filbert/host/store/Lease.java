package dev.filbert.host.store;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * A host owns its runs while it has a row among the hosts. It counts that row up, and the others
 * remove one that they have seen stand still. No two clocks are compared. For one thread at a time.
 */
final class Lease {
  private record Sighting(long beat, long sinceNanos) {}

  private final Sql sql;
  private final String host;
  private final long termNanos;
  private Map<String, Sighting> seen = Map.of();
  private long lastNanos;

  Lease(Sql sql, String host, Duration term) {
    this.sql = sql;
    this.host = host;
    termNanos = term.toNanos();
  }

  /** Tells whether this host's lease had lapsed, so that its runs may have been taken. */
  boolean renew() {
    boolean lapsed = !sql.change("update filbert_hosts set beat = beat + 1 where id = ?", host);
    if (lapsed) {
      sql.change("insert into filbert_hosts values (?, 0)", host);
    }
    var beats =
        sql.all(
            "select id, beat from filbert_hosts where id <> ?",
            row -> Map.entry(row.getString(1), row.getLong(2)),
            host);
    long now = System.nanoTime();
    // If the store was away, nobody could renew.
    Map<String, Sighting> before = now - lastNanos < termNanos / 2 ? seen : Map.of();
    lastNanos = now;
    seen = new HashMap<>();
    for (var other : beats) {
      Sighting last = before.get(other.getKey());
      if (last == null || last.beat != other.getValue()) {
        seen.put(other.getKey(), new Sighting(other.getValue(), now));
      } else if (now - last.sinceNanos < termNanos) {
        seen.put(other.getKey(), last);
      } else {
        sql.change(
            "delete from filbert_hosts where id = ? and beat = ?", other.getKey(), last.beat);
      }
    }
    return lapsed;
  }

  void end() {
    sql.change("delete from filbert_hosts where id = ?", host);
  }
}
