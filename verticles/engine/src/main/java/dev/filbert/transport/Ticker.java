package dev.filbert.transport;

import io.vertx.core.Vertx;

/**
 * A periodic timer that never catches up. Silence is counted in its ticks, so a process that was
 * itself paused sees one tick pass, and does not blame its peers.
 */
final class Ticker {
  private final Vertx vertx;
  private final long millis;
  private final Runnable tick;
  private long timer = -1;

  Ticker(Vertx vertx, long millis, Runnable tick) {
    this.vertx = vertx;
    this.millis = millis;
    this.tick = tick;
  }

  /** Ticks on the current context from now on. */
  void start() {
    timer =
        vertx.setTimer(
            millis,
            id -> {
              start();
              tick.run();
            });
  }

  void stop() {
    vertx.cancelTimer(timer);
  }
}
