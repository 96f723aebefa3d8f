package dev.filbert.master;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.filbert.concurrent.BlockingPool;
import dev.filbert.config.Settings;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Ends a node's own process when memory has run out, and halts one whose exit takes too long. It
 * needs no free heap for either. An application that embeds Filbert has none.
 */
public final class Watchdog {
  private static final long TICK_NANOS = Duration.ofMillis(100).toNanos();
  private static final Duration LEAVING = Duration.ofSeconds(15);

  /** How long what ran out of memory has to report that, or to let go of it. */
  private static final long SETTLE_NANOS = Duration.ofSeconds(2).toNanos();

  private static final double FULL = 0.9;
  private static final int TERMINATED = 143;

  private static volatile boolean errorEscaped;

  private final Runtime jvm = Runtime.getRuntime();
  private final FileOutputStream err = new FileOutputStream(FileDescriptor.err);
  private final byte[] lateNote = "The node is halted: it did not stop in time.\n".getBytes(UTF_8);
  private final byte[] memoryNote = "The node is halted: it ran out of memory.\n".getBytes(UTF_8);
  private final long graceNanos;
  private final boolean onlyExecutor;
  private final Consumer<String> stop;

  /** The JVM clears it before any thread gets the error, which that thread may well swallow. */
  private SoftReference<Object> canary = new SoftReference<>(new Object());

  private volatile boolean ending;
  private volatile boolean failed;
  private volatile long deadline;

  /**
   * @param onlyExecutor whether it ends even when a task's failure has freed the heap again
   * @param stop begins an orderly exit with status 1, for this reason
   */
  public Watchdog(Settings settings, boolean onlyExecutor, Consumer<String> stop) {
    this(settings.duration("executor.shutdown-grace").plus(LEAVING), onlyExecutor, stop);
  }

  Watchdog(Duration grace, boolean onlyExecutor, Consumer<String> stop) {
    graceNanos = grace.toNanos();
    this.onlyExecutor = onlyExecutor;
    this.stop = stop;
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          notice(failure);
          LoggerFactory.getLogger(Watchdog.class).error("{} died.", thread.getName(), failure);
        });
    jvm.addShutdownHook(new Thread(this::beginEnding, "filbert-deadline"));
    BlockingPool.daemon("filbert-watchdog", this::watch).start();
  }

  /** Hears of a failure that no run has taken as its own, so that the node's state is in doubt. */
  public static void notice(@Nullable Throwable failure) {
    if (failure instanceof OutOfMemoryError) {
      errorEscaped = true;
    }
  }

  /** Stops the node, which cannot go on. */
  public void fail(String reason) {
    failed = true;
    beginEnding();
    stop.accept(reason);
  }

  private synchronized void beginEnding() {
    if (!ending) {
      deadline = System.nanoTime() + graceNanos;
      ending = true;
    }
  }

  private void watch() {
    boolean late = false;
    try {
      while (!late && !isOutOfMemory()) {
        LockSupport.parkNanos(TICK_NANOS);
        late = ending && System.nanoTime() - deadline > 0;
      }
      if (!late) {
        fail("It ran out of memory.");
        LockSupport.parkNanos(2 * SETTLE_NANOS);
      }
    } finally {
      halt(late ? lateNote : memoryNote, late && !failed ? TERMINATED : 1);
    }
  }

  private boolean isOutOfMemory() {
    if (errorEscaped || canary.get() != null) {
      return errorEscaped;
    }
    LockSupport.parkNanos(SETTLE_NANOS);
    jvm.gc();
    canary = new SoftReference<>(new Object());
    return onlyExecutor || jvm.totalMemory() - jvm.freeMemory() > FULL * jvm.maxMemory();
  }

  private void halt(byte[] note, int status) {
    try {
      err.write(note);
    } catch (IOException closed) {
      // The status has to do.
    } finally {
      jvm.halt(status);
    }
  }
}
