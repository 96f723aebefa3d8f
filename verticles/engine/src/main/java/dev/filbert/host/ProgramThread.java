package dev.filbert.host;

import dev.filbert.Run;
import dev.filbert.concurrent.Contexts;
import dev.filbert.host.program.ResultJson;
import dev.filbert.log.Capture;
import dev.filbert.log.LogAllowance;
import dev.filbert.log.LogLine;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Executes one program on a plain thread, and reports once that it has stopped. */
final class ProgramThread extends Thread {
  /** How a program ended. */
  record Ending(@Nullable Object value, @Nullable String json, @Nullable Throwable failure) {}

  /** How long an interrupted program's future may take to fail once its jobs have. */
  private static final Duration GRACE = Duration.ofSeconds(2);

  private final Submission submission;
  private final Run run;
  private final long maxResultBytes;
  private final Context home;
  private final Consumer<List<LogLine>> onLogged;
  private final Consumer<ClassLoader> onStarted;
  private final Consumer<Ending> onStopped;
  private volatile boolean stopping;
  private volatile @Nullable Capture captured;

  ProgramThread(
      Submission submission,
      Run run,
      long maxResultBytes,
      Context home,
      Consumer<List<LogLine>> onLogged,
      Consumer<ClassLoader> onStarted,
      Consumer<Ending> onStopped) {
    super("filbert-program-" + run.id());
    this.submission = submission;
    this.run = run;
    this.maxResultBytes = maxResultBytes;
    this.onStarted = onStarted;
    this.home = home;
    this.onLogged = onLogged;
    this.onStopped = onStopped;
    ClassLoader given = submission.options().getClassLoader();
    setContextClassLoader(given != null ? given : submission.program().getClass().getClassLoader());
    setDaemon(true);
  }

  /** Hands over what the program has logged so far. For the home context. */
  void flushLog() {
    Optional.ofNullable(captured).ifPresent(Capture::flush);
  }

  void askToStop() {
    stopping = true;
    interrupt();
  }

  @Override
  public void run() {
    Runnable stopCapturing = capture();
    Ending ending;
    try {
      onStarted.accept(getContextClassLoader());
      Object value = outcomeOf(submission.program().execute(run, submission.args()));
      ending = new Ending(value, jsonOf(value), null);
    } catch (Throwable failure) {
      ending = new Ending(null, null, failure);
    }
    stopCapturing.run();
    onStopped.accept(ending);
  }

  /** The program gets a context of its own, which tells its callbacks' lines from other runs'. */
  private Runnable capture() {
    Capture log = Capture.begin(home, () -> "program", new LogAllowance(), onLogged);
    if (log == null) {
      return () -> {};
    }
    captured = log;
    Context own = Contexts.twin(home);
    Capture.extendTo(own);
    Runnable leave = Contexts.enter(own);
    return () -> {
      leave.run();
      log.end();
      Contexts.post(home, log::flush);
    };
  }

  private @Nullable Object outcomeOf(@Nullable Future<?> future) throws Throwable {
    if (future == null) {
      throw new IllegalStateException(
          "The program returned null, not a future. Return an action's, or"
              + " Future.succeededFuture().");
    }
    CountDownLatch done = new CountDownLatch(1);
    future.onComplete(outcome -> done.countDown());
    while (!future.isComplete()) {
      try {
        // The flag is for a program that swallowed its interrupt.
        if (!stopping) {
          done.await();
        } else if (!done.await(GRACE.toMillis(), TimeUnit.MILLISECONDS)) {
          throw new CancellationException();
        }
      } catch (InterruptedException e) {
        // Only stopping ends the wait.
      }
    }
    if (future.failed()) {
      throw future.cause();
    }
    return future.result();
  }

  private @Nullable String jsonOf(@Nullable Object value) {
    try {
      return ResultJson.encode(value, maxResultBytes);
    } catch (IllegalArgumentException e) {
      if (submission.needsJson()) {
        throw e;
      }
      return null;
    }
  }
}
