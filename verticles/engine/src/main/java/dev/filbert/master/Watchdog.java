package dev.filbert.master;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.filbert.concurrent.BlockingPool;
import dev.filbert.config.Settings;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.SoftReference;
import java.time.Duration;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.JMRuntimeException;
import javax.management.ObjectName;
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

  private static final int CHUNK = 64 << 10;
  private static final int TERMINATED = 143;

  private static volatile boolean errorEscaped;

  private final Runtime jvm = Runtime.getRuntime();
  private final FileOutputStream err = new FileOutputStream(FileDescriptor.err);
  private final byte[] lateNote = "The node is halted: it did not stop in time.\n".getBytes(UTF_8);
  private final byte[] memoryNote = "The node is halted: it ran out of memory.\n".getBytes(UTF_8);
  private final long graceNanos;
  private final boolean onlyExecutor;
  private final Consumer<String> stop;

  /**
   * The JVM clears it before any thread gets the error, which that thread may well swallow. It also
   * does when clearing a user's soft references is enough.
   */
  private SoftReference<Object> canary = new SoftReference<>(new Object());

  private int knownErrors;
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
          // Work that outlasts the event loops, as for a cut-off upload, has nobody to answer.
          if (!(ending && failure instanceof RejectedExecutionException)) {
            LoggerFactory.getLogger(Watchdog.class).error("{} died.", thread.getName(), failure);
          }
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

  /**
   * Makes a crash of a {@code System.exit} in code that the node runs. Nothing is blamed for an
   * orderly exit, so that code would go on to end one node after another.
   */
  static void haltIfCodeExits() {
    Thread.getAllStackTraces()
        .forEach(
            (thread, frames) -> {
              // A signal does not pass through Runtime.exit, and the main thread is Filbert's own.
              if (!thread.getName().equals("main")
                  && Stream.of(frames)
                      .anyMatch(at -> at.toString().contains("java.lang.Runtime.exit("))) {
                System.err.println(
                    "The node is halted: " + thread.getName() + " called System.exit.");
                Runtime.getRuntime().halt(1);
              }
            });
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
    canary = new SoftReference<>(new Object());
    return hasRunOut();
  }

  /** Whether an error was thrown since the last call, from which this node must not go on. */
  boolean hasRunOut() {
    int errors = heapErrors();
    boolean thrown = errors > knownErrors;
    knownErrors = errors;
    return thrown && (onlyExecutor || !hasRoom());
  }

  /** How often the heap has run out. Only the JVM's report has that, and not before the first. */
  private int heapErrors() {
    try {
      var commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
      Object report =
          ManagementFactory.getPlatformMBeanServer().invoke(commands, "vmInfo", null, null);
      Matcher count = Pattern.compile("java_heap_errors=(\\d+)").matcher(report.toString());
      return count.find() ? Integer.parseInt(count.group(1)) : 0;
    } catch (JMException | JMRuntimeException | OutOfMemoryError unknown) {
      return knownErrors + 1;
    }
  }

  /** Takes a tenth of the heap for a moment, since the JVM counts soft references as used. */
  private boolean hasRoom() {
    try {
      return new byte[(int) (jvm.maxMemory() / 10 / CHUNK)][CHUNK].length > 0;
    } catch (OutOfMemoryError full) {
      return false;
    }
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
