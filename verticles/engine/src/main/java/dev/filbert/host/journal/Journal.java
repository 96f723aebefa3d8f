package dev.filbert.host.journal;

import dev.filbert.id.AttemptId;
import dev.filbert.protocol.ExecutorInfo;
import dev.filbert.protocol.ToSubmitter;
import dev.filbert.submitter.PlanNote;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * One run's history. It belongs to the result getter's context once it has been made. Readers are
 * served at each {@link #tick}, which is what coalesces progress and lets them share pages.
 */
public final class Journal {
  /** What a run is, whatever becomes of it. */
  public record Title(
      String id, String name, @Nullable String program, @Nullable String pool, String host) {}

  /** The cursor of a reader who wants to start with a snapshot. */
  public static final long NO_CURSOR = -1;

  // Rough sizes in memory, for the budget of ended runs.
  private static final int BASE_BYTES = 1_000;
  private static final int EVENT_BYTES = 200;
  private static final int STAGE_BYTES = 600;
  private static final int ATTEMPT_BYTES = 250;

  private record Reader(long after, boolean tasks, long deadline, Promise<Page> page) {}

  final Title title;
  final long submitted;
  final EventLog log;
  final Tries tries;

  /** The jobs of the latest try. */
  JobBook book;

  @Nullable String waiting;
  long started;
  long ended;
  @Nullable String cancelReason;
  @Nullable ErrorReport error;

  private final Totals totals;
  private List<Reader> readers = new ArrayList<>();
  private RunState state = RunState.QUEUED;

  private int milestone;

  public Journal(Title title, Totals totals) {
    this(title, totals, new JsonObject());
  }

  /** Goes on from the detail that an {@code earlier} journal of the run left. */
  public Journal(Title title, Totals totals, JsonObject earlier) {
    this.title = title;
    this.totals = totals;
    submitted = earlier.getLong("submitted", System.currentTimeMillis());
    started = earlier.getLong("started", 0L);
    tries = Tries.from(earlier);
    log = new EventLog(earlier.getLong("seq", 0L));
    book = new JobBook(log, totals);
  }

  public String id() {
    return title.id();
  }

  public @Nullable String program() {
    return title.program();
  }

  public long submitted() {
    return submitted;
  }

  public RunState state() {
    return state;
  }

  public Tries tries() {
    return tries;
  }

  /** Rises with each change that must be stored before anybody acts on it. */
  public int milestone() {
    return milestone;
  }

  public boolean isCancelled() {
    return cancelReason != null;
  }

  public boolean hasRunningJobs() {
    return book.hasRunningJobs();
  }

  public long seq() {
    return log.seq();
  }

  public RunReport report() {
    return new RunReport(this);
  }

  /** Roughly what it takes in memory. */
  public long bytes() {
    return BASE_BYTES
        + (long) EVENT_BYTES * log.size()
        + (long) STAGE_BYTES * (book.stages.size() + book.jobs.size())
        + (long) ATTEMPT_BYTES * book.keptAttempts
        + (error == null ? 0 : error.bytes());
  }

  public void start() {
    if (state == RunState.QUEUED) {
      state = RunState.RUNNING;
      waiting = null;
      milestone++;
      long now = System.currentTimeMillis();
      if (started == 0) {
        started = now;
        log.add(new Happening.RunStarted(title.name()), now);
      } else {
        book = new JobBook(log, totals);
        log.add(new Happening.Prepared("try-started", JsonObject.of("try", tries.count())), now);
      }
    }
  }

  /** Starts an execution of the run's program. */
  public void startTry(int parallelism, long timeout) {
    tries.start(title.host(), parallelism, timeout, System.currentTimeMillis());
    start();
  }

  /** Has the run wait for its next try. Without a {@code failure}, this one was interrupted. */
  public void requeue(@Nullable Throwable failure, String why) {
    long now = System.currentTimeMillis();
    book.endAllJobs(new CancellationException(why), now);
    JsonObject brief = failure == null ? null : new ErrorReport(failure).brief();
    tries.end(
        failure == null ? Tries.INTERRUPTED : RunState.FAILED.label(), brief, book.jobCount, now);
    state = RunState.QUEUED;
    waiting = why;
    milestone++;
    JsonObject fields = new JsonFields().put("reason", why).put("error", brief).json();
    log.add(new Happening.Prepared("run-queued", fields), now);
  }

  public void jobStarted(int job, String callSite) {
    if (!state.hasEnded()) {
      start();
      book.jobStarted(job, callSite, System.currentTimeMillis());
    }
  }

  public void stagePlanned(int stage, List<PlanNote> notes) {
    book.stagePlanned(stage, notes);
  }

  public void notice(ToSubmitter.RunNotice notice) {
    book.notice(notice, System.currentTimeMillis());
  }

  public void gettingResult(int stage, int partition, AttemptId attempt) {
    book.gettingResult(stage, partition, attempt, System.currentTimeMillis());
  }

  public void jobEnded(int job, @Nullable Throwable failure) {
    book.jobEnded(job, failure, System.currentTimeMillis());
  }

  public void sessionLost(String reason) {
    book.sessionLost(reason, System.currentTimeMillis());
  }

  /** Notes that the run was told to stop. It has not stopped yet. */
  public void cancelling(String reason) {
    if (!state.hasEnded() && cancelReason == null) {
      cancelReason = Clip.REASON.of(reason);
      milestone++;
    }
  }

  public void executorChanged(ExecutorInfo executor, @Nullable String whyRemoved) {
    if (state == RunState.RUNNING) {
      JsonFields fields =
          new JsonFields()
              .put("executor", executor.id().value())
              .put("host", executor.host())
              .put("cores", executor.cores())
              .put("reason", Clip.REASON.ofNullable(whyRemoved));
      String type = whyRemoved == null ? "executor-added" : "executor-removed";
      log.add(new Happening.Prepared(type, fields.json()), System.currentTimeMillis());
    }
  }

  /** Ends the run and whatever is still open in it. */
  public void end(@Nullable Throwable failure) {
    if (state.hasEnded()) {
      return;
    }
    if (started == 0) {
      start();
    }
    waiting = null;
    milestone++;
    ended = System.currentTimeMillis();
    if (book.hasRunningJobs()) {
      book.endAllJobs(new CancellationException("Its run has ended."), ended);
    }
    state = RunState.after(failure);
    error = failure == null ? null : new ErrorReport(failure);
    tries.end(state.label(), error == null ? null : error.brief(), book.jobCount, ended);
    totals.runEnded(state);
    log.addLast(new Happening.RunEnded(state, error), ended);
    tick();
  }

  /** Makes the log keep more for a reader who is about to come. Any thread may call it. */
  public void expectReader(boolean tasks) {
    log.expectReader(tasks);
  }

  /** The events after a cursor or, if those are no longer kept, a snapshot. */
  public Page read(long after, boolean tasks) {
    long now = System.currentTimeMillis();
    return log.canServe(after)
        ? log.after(after, tasks, now)
        : log.startingWith(new Happening.Prepared("snapshot", report().snapshot()), now);
  }

  /** Like {@link #read}, but at the first tick that has news, or after {@code waitMillis}. */
  public Future<Page> await(long after, boolean tasks, long waitMillis) {
    expectReader(tasks);
    Page page = read(after, tasks);
    if (waitMillis == 0 || page.more() || page.last() || !log.canServe(after)) {
      return Future.succeededFuture(page);
    }
    long now = System.currentTimeMillis();
    Reader reader =
        new Reader(
            after, tasks, now + Math.min(waitMillis, Long.MAX_VALUE - now), Promise.promise());
    readers.add(reader);
    return reader.page.future();
  }

  /** Writes progress and serves readers. Tells whether some still wait. */
  public boolean tick() {
    long now = System.currentTimeMillis();
    book.writeProgress(now);
    if (readers.isEmpty()) {
      return false;
    }
    List<Reader> waiting = readers;
    readers = new ArrayList<>();
    for (Reader reader : waiting) {
      Page page = read(reader.after, reader.tasks);
      if (page.events().isEmpty() && now < reader.deadline) {
        readers.add(reader);
      } else {
        reader.page.complete(page);
      }
    }
    return !readers.isEmpty();
  }
}
