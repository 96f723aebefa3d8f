package dev.filbert.cli;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Turns Ctrl-C and SIGTERM into an interrupt of the main thread, and holds the exit back until that
 * thread has cleaned up. The JVM then exits with 130 or 143.
 */
final class Interruption extends Thread {
  /** How long a clean-up that has nothing to wait for may take. */
  static final Duration CLEAN_UP = Duration.ofSeconds(20);

  private final Thread main = Thread.currentThread();
  private final CountDownLatch finished = new CountDownLatch(1);
  private volatile Duration patience = CLEAN_UP;
  private volatile boolean happened;

  static Interruption install() {
    var hook = new Interruption();
    Runtime.getRuntime().addShutdownHook(hook);
    return hook;
  }

  /** Blocks the main thread until the signal comes. */
  static void await() throws InterruptedException {
    new CountDownLatch(1).await();
  }

  void allowExtra(Duration time) {
    patience = CLEAN_UP.plus(time);
  }

  boolean happened() {
    return happened;
  }

  void finished() {
    finished.countDown();
  }

  @Override
  public void run() {
    happened = true;
    main.interrupt();
    try {
      finished.await(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      interrupt();
    }
  }
}
