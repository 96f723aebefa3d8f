package dev.filbert.host;

import static java.util.Objects.requireNonNull;

import dev.filbert.Run;
import dev.filbert.RunOptions;
import dev.filbert.code.CodeDigest;
import dev.filbert.host.journal.Journal;
import dev.filbert.host.journal.Page;
import dev.filbert.host.journal.Tries;
import dev.filbert.id.AttemptId;
import dev.filbert.protocol.ToSubmitter;
import dev.filbert.submitter.PlanNote;
import dev.filbert.submitter.RunObserver;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.json.JsonObject;
import io.vertx.core.streams.ReadStream;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Takes one run from its opening, through its tries, to its end, and tells its journal what the
 * submitter sees.
 */
final class Lifecycle implements RunObserver {
  private static final long STORE_RETRY_MILLIS = 1_000;
  private static final long FIRST_PAUSE_MILLIS = 250;
  private static final int MAX_DOUBLINGS = 7;

  final HostedRun hosted;
  private final RunHost host;
  private final Journal journal;
  private final @Nullable Submission submission;
  private final Promise<Object> result = Promise.promise();
  private volatile @Nullable Run run;
  private @Nullable RunOptions options;
  private @Nullable ProgramThread thread;
  private @Nullable Runnable stopTimer;

  /** Why the run was told to stop, which is then how it ends. */
  private @Nullable RuntimeException stopped;

  private @Nullable RuntimeException cutShort;

  Lifecycle(RunHost host, HostedRun hosted, @Nullable Submission submission) {
    this.host = host;
    this.hosted = hosted;
    this.submission = submission;
    journal = hosted.journal();
  }

  /** Opens the run for the try that comes next. */
  void open(RunOptions given) {
    Tries tries = journal.tries();
    options =
        tries.count() == 0 ? given : new RunOptions(given).setParallelism(tries.parallelism());
    run = host.openTry(hosted, options, this);
  }

  Run run() {
    return requireNonNull(run);
  }

  Future<?> ending() {
    return result.future().otherwiseEmpty();
  }

  void startProgram() {
    journal.startTry(run().defaultParallelism(), hosted.ticket().timeout());
    host.changed(hosted);
    watchDeadline();
    launch(run());
  }

  /** Only once the try is stored, or a crash could have the program executed twice. */
  private void launch(Run ofTry) {
    if (!isDue(ofTry)) {
      return;
    }
    host.stored(hosted)
        .onFailure(notYet -> host.later(STORE_RETRY_MILLIS, () -> launch(ofTry)))
        .onSuccess(
            stored -> {
              if (isDue(ofTry)) {
                thread =
                    new ProgramThread(
                        requireNonNull(submission),
                        ofTry,
                        host.maxResultBytes,
                        host.context,
                        hosted::logged,
                        this::noteCode,
                        this::programStopped);
                thread.start();
              }
            });
  }

  /** On the program's thread. It reads every jar once, which only a run that lasts is worth. */
  private void noteCode(ClassLoader loader) {
    if (host.outlives(hosted) || hosted.ticket().resumable()) {
      String digest = CodeDigest.of(loader);
      host.callers.call(() -> Future.succeededFuture().andThen(now -> journal.tries().ran(digest)));
    }
  }

  private boolean isDue(Run ofTry) {
    return stopped == null && ofTry.equals(run);
  }

  void watchDeadline() {
    long deadline = journal.tries().deadline();
    if (deadline != 0 && stopTimer == null) {
      long timeout = hosted.ticket().timeout();
      String length = timeout % 1000 == 0 ? timeout / 1000 + " s" : timeout + " ms";
      stopTimer =
          host.later(
              deadline - System.currentTimeMillis(),
              () -> cancel("The run timed out: its timeout is " + length + ".", true));
    }
  }

  /** Also between two tries, when the run that was last opened no longer listens. */
  void cancel(String reason, boolean interrupt) {
    run().cancel(reason, interrupt);
    cancelled(reason, interrupt);
  }

  private void programStopped(ProgramThread.Ending ending) {
    host.callers.call(
        () ->
            run()
                .close()
                .onComplete(closed -> end(ending.value(), ending.json(), ending.failure())));
  }

  /** Stops the run because its node does. */
  void shutDown() {
    if (submission != null || journal.hasRunningJobs()) {
      stop(new IllegalStateException("Filbert was closed before the run had finished."));
    }
  }

  /** Ends the run although its program, if it has one, has not stopped. */
  void abandon() {
    end(null, "null", null);
  }

  private void stop(RuntimeException why) {
    boolean first = stopped == null;
    stopped = first ? why : stopped;
    if (thread != null) {
      thread.askToStop();
    } else if (submission != null && first) {
      host.dequeue(this);
      programStopped(new ProgramThread.Ending(null, null, why));
    }
  }

  private void end(@Nullable Object value, @Nullable String json, @Nullable Throwable thrown) {
    if (hosted.lifecycle == null) {
      return;
    }
    Throwable failure = stopped != null ? stopped : thrown != null ? thrown : cutShort;
    if (failure != null && stopped == null && isWorthRetrying(failure)) {
      retry(failure);
      return;
    }
    hosted.lifecycle = null;
    if (stopTimer != null) {
      stopTimer.run();
    }
    if (goesOnAfterRestart()) {
      journal.requeue(null, "Its node was stopped. It goes on when a node with its store starts.");
      host.changed(hosted);
    } else {
      hosted.resultJson = failure == null ? json : null;
      journal.end(failure);
      host.ended(this);
    }
    result.complete(failure == null ? value : null, failure);
  }

  private boolean isWorthRetrying(Throwable failure) {
    return !(failure instanceof CancellationException) && journal.tries().takeRetry();
  }

  private boolean goesOnAfterRestart() {
    return host.isClosed()
        && stopped != null
        && host.outlives(hosted)
        && !journal.isCancelled()
        && (thread == null || hosted.ticket().resumable() || journal.tries().takeRetry());
  }

  /** The pauses grow, so that a short outage of what the program needs can pass. */
  private void retry(Throwable failure) {
    int retry = hosted.ticket().retries() - journal.tries().retriesLeft();
    journal.requeue(
        failure,
        "Its last try failed. Retry " + retry + " of " + hosted.ticket().retries() + " follows.");
    thread = null;
    cutShort = null;
    open(requireNonNull(options));
    host.requeue(this, FIRST_PAUSE_MILLIS << Math.min(retry - 1, MAX_DOUBLINGS));
  }

  boolean isStopping() {
    return stopped != null;
  }

  @Override
  public void jobStarted(int job, String callSite) {
    journal.jobStarted(job, callSite);
    host.changed(hosted);
  }

  @Override
  public void stagePlanned(int stage, List<PlanNote> notes) {
    journal.stagePlanned(stage, notes);
  }

  @Override
  public void notice(ToSubmitter.RunNotice notice) {
    if (notice instanceof ToSubmitter.AttemptLogged logged) {
      if (thread != null) {
        thread.flushLog(); // What it logged before it started the job comes first.
      }
      hosted.logged(logged.lines());
      return;
    }
    journal.notice(notice);
    host.changed(hosted);
  }

  @Override
  public void gettingResult(int stage, int partition, AttemptId attempt) {
    journal.gettingResult(stage, partition, attempt);
    host.changed(hosted);
  }

  @Override
  public void jobEnded(int job, @Nullable Throwable failure) {
    journal.jobEnded(job, failure);
    host.changed(hosted);
  }

  @Override
  public void reused(String callSite) {
    journal.tries().reused(callSite);
  }

  @Override
  public void sessionLost(String reason) {
    journal.sessionLost(reason);
    host.changed(hosted);
  }

  @Override
  public void cancelled(String reason, boolean interrupt) {
    journal.cancelling(reason);
    host.changed(hosted);
    stop(new CancellationException(reason));
  }

  @Override
  public void closed(@Nullable Throwable setback, @Nullable String unfinishedEffect) {
    if (submission == null) {
      end(null, "null", setback);
    } else if (thread == null) {
      stop(new CancellationException("The run was closed before its program had started."));
    } else if (unfinishedEffect != null) {
      // A program may recover from a failed job, but it cannot have seen this one's end.
      cutShort =
          new IllegalStateException(
              "The program ended before "
                  + unfinishedEffect
                  + " had finished. Await its future, or return it.");
    }
  }

  @Override
  public ReadStream<JsonObject> events(boolean tasks) {
    journal.expectReader(tasks);
    return new EventStream(journal.id(), after -> pageAfter(after, tasks));
  }

  /**
   * An ended journal no longer changes, so it can be read anywhere, even after Filbert has closed.
   */
  private Future<Page> pageAfter(long after, boolean tasks) {
    if (result.future().failed() && !journal.state().hasEnded() && after == journal.seq()) {
      return Future.failedFuture(result.future().cause());
    }
    return result.future().isComplete()
        ? Future.succeededFuture(journal.read(after, tasks))
        : host.callers.call(() -> host.awaitEvents(hosted, after, tasks, Long.MAX_VALUE));
  }

  @Override
  public Future<Object> result() {
    return host.callers.deliver(result.future());
  }
}
