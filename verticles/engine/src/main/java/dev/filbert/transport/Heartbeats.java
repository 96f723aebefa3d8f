package dev.filbert.transport;

import dev.filbert.config.Settings;
import java.time.Duration;

/** How often peers show that they are alive, and the silence after which one is lost. */
public record Heartbeats(Duration interval, Duration timeout) {
  static final Heartbeats DEFAULT = new Heartbeats(Duration.ofSeconds(1), Duration.ofSeconds(15));
  private static final Duration SHORTEST_INTERVAL = Duration.ofMillis(20);

  public static Heartbeats of(Settings settings) {
    Duration interval = settings.duration("cluster.heartbeat-interval");
    Duration timeout = settings.duration("cluster.heartbeat-timeout");
    if (interval.compareTo(SHORTEST_INTERVAL) < 0) {
      throw new IllegalArgumentException(
          "The setting 'cluster.heartbeat-interval' must be at least 20ms.");
    }
    if (timeout.compareTo(interval.multipliedBy(2)) < 0) {
      throw new IllegalArgumentException(
          "The setting 'cluster.heartbeat-timeout' must be at least twice"
              + " 'cluster.heartbeat-interval'.");
    }
    return new Heartbeats(interval, timeout);
  }

  long tickMillis() {
    return interval.toMillis() / Link.TICKS_PER_BEAT;
  }

  long timeoutTicks() {
    return timeout.toMillis() / tickMillis();
  }

  String silence() {
    return "it was silent for " + timeout.toMillis() / 1000.0 + " s";
  }
}
