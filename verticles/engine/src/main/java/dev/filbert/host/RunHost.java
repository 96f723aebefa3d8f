package dev.filbert.host;

import dev.filbert.Run;
import dev.filbert.RunOptions;
import dev.filbert.concurrent.Callers;
import dev.filbert.config.Settings;
import dev.filbert.dataset.OpenRun;
import dev.filbert.host.journal.Clip;
import dev.filbert.host.journal.Journal;
import dev.filbert.host.journal.Page;
import dev.filbert.host.journal.Totals;
import dev.filbert.id.Names;
import dev.filbert.id.RunId;
import dev.filbert.protocol.ExecutorInfo;
import dev.filbert.submitter.Submitter;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The runs of one result getter. It belongs to that verticle's context; only {@link #open} and
 * {@link #nextId} are for any thread.
 */
public final class RunHost {
  /** Told about runs, on the context. */
  public interface Listener {
    /** The run has new events. Called at most once a tick. */
    void changed(HostedRun run);

    /** The run is no longer kept. */
    void expired(HostedRun run);
  }

  /** How often progress is written and readers are served. */
  private static final long TICK_MILLIS = 50;

  /** How long closing waits for interrupted programs. */
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

  private static final int ID_LENGTH = 10;

  final Callers callers;
  private final Context context;
  private final Submitter submitter;
  private final String hostName;
  private final String id = Names.random().substring(16 - ID_LENGTH);
  private final AtomicLong opened = new AtomicLong();
  private final Totals totals = new Totals();
  private final int maxConcurrent;
  private final int maxQueued;
  private final int maxRetained;
  private final long maxRetainedBytes;
  private final long maxResultBytes;

  private final Map<String, HostedRun> live = new ConcurrentHashMap<>();
  private final Map<String, HostedRun> retained = new LinkedHashMap<>();
  private final Set<Lifecycle> queue = new LinkedHashSet<>();
  private final List<Listener> listeners = new ArrayList<>();
  private List<HostedRun> changed = new ArrayList<>();
  private long retainedBytes;
  private int executing;
  private volatile boolean closed;

  public RunHost(Context context, Submitter submitter, String hostName, Settings settings) {
    this.context = context;
    this.submitter = submitter;
    this.hostName = hostName;
    callers = new Callers(context);
    maxConcurrent = settings.integer("runs.max-concurrent", 1, Integer.MAX_VALUE);
    maxQueued = settings.integer("runs.max-queued", 0, Integer.MAX_VALUE);
    maxRetained = settings.integer("runs.max-retained", 1, Integer.MAX_VALUE);
    maxRetainedBytes = settings.bytes("runs.retained-size");
    maxResultBytes = settings.bytes("runs.max-result-size");
  }

  static IllegalStateException closedFailure() {
    return new IllegalStateException("Filbert has been closed.");
  }

  /** A run's id starts with its host's, so that any node can tell whom to ask. */
  public static String hostOf(String runId) {
    return runId.substring(0, Math.min(ID_LENGTH, runId.length()));
  }

  public String id() {
    return id;
  }

  public RunId nextId() {
    return new RunId(id + "-" + opened.incrementAndGet());
  }

  public void listen(Listener listener) {
    listeners.add(listener);
  }

  /** Opens a run that has no program. */
  public Run open(RunOptions options) {
    Lifecycle lifecycle = open(nextId(), options, null, HostedRun.Ticket.NONE);
    context.runOnContext(turn -> changed(lifecycle.hosted));
    return lifecycle.run();
  }

  /** Whether one more program fits, after that many others. */
  public boolean hasRoom(int promised) {
    return (long) executing + queue.size() + promised < (long) maxConcurrent + maxQueued;
  }

  public String whyNoRoom() {
    return "The queue is full: "
        + maxConcurrent
        + " programs may run and "
        + maxQueued
        + " may wait (runs.max-queued). Try again later.";
  }

  /** Queues a program. The caller has made sure that there is room. */
  public HostedRun submit(RunId runId, Submission submission, HostedRun.Ticket ticket) {
    RunOptions options = new RunOptions(submission.options());
    if (options.getClassLoader() == null && options.getJars().isEmpty()) {
      options.setClassLoader(submission.program().getClass().getClassLoader());
    }
    Lifecycle lifecycle = open(runId, options, submission, ticket);
    queue.add(lifecycle);
    startQueued();
    changed(lifecycle.hosted);
    return lifecycle.hosted;
  }

  private Lifecycle open(
      RunId runId, RunOptions options, @Nullable Submission submission, HostedRun.Ticket ticket) {
    if (closed) {
      throw closedFailure();
    }
    String program = submission == null ? null : Clip.NAME.of(submission.name());
    Journal journal =
        new Journal(
            new Journal.Title(
                runId.value(),
                Clip.NAME.of(options.getName()),
                program,
                options.getPool(),
                hostName),
            totals);
    if (submission == null) {
      journal.start();
    }
    HostedRun hosted = new HostedRun(journal, ticket, submission != null);
    Lifecycle lifecycle = new Lifecycle(this, hosted, submission);
    hosted.lifecycle = lifecycle;
    lifecycle.opened(OpenRun.in(submitter, runId, options, lifecycle, null));
    live.put(journal.id(), hosted);
    return lifecycle;
  }

  public Optional<HostedRun> find(String runId) {
    HostedRun run = live.get(runId);
    return Optional.ofNullable(run != null ? run : retained.get(runId));
  }

  public Stream<HostedRun> all() {
    return Stream.concat(live.values().stream(), retained.values().stream());
  }

  public Future<Page> awaitEvents(HostedRun run, long after, boolean tasks, long waitMillis) {
    Future<Page> page = run.journal().await(after, tasks, waitMillis);
    if (!page.isComplete()) {
      changed(run);
    }
    return page;
  }

  /** Tells every running run that an executor came or, with a reason, went. */
  public void executorChanged(ExecutorInfo executor, @Nullable String whyRemoved) {
    for (HostedRun run : live.values()) {
      run.journal().executorChanged(executor, whyRemoved);
      changed(run);
    }
  }

  public JsonObject statistics() {
    return totals.toJson().put("queued", queue.size()).put("running", live.size() - queue.size());
  }

  /** Stops the programs, closes the submitter, and ends every run. */
  public Future<?> close() {
    closed = true;
    List<Future<?>> programs = new ArrayList<>();
    for (Lifecycle lifecycle : lifecycles()) {
      lifecycle.shutDown();
      programs.add(lifecycle.ending());
    }
    Future<Void> closing = submitter.close();
    if (programs.isEmpty()) {
      tick();
      return closing;
    }
    return closing
        .transform(done -> callers.waitFor(Future.all(programs), STOP_TIMEOUT))
        .andThen(
            done -> {
              lifecycles().forEach(Lifecycle::abandon);
              tick();
            });
  }

  private List<Lifecycle> lifecycles() {
    List<Lifecycle> lifecycles = new ArrayList<>();
    for (HostedRun run : live.values()) {
      Lifecycle lifecycle = run.lifecycle;
      if (lifecycle != null) {
        lifecycles.add(lifecycle);
      }
    }
    return lifecycles;
  }

  boolean dequeue(Lifecycle lifecycle) {
    return queue.remove(lifecycle);
  }

  void changed(HostedRun run) {
    if (!run.changed) {
      run.changed = true;
      changed.add(run);
      if (changed.size() == 1 && !closed) {
        context.owner().setTimer(TICK_MILLIS, timer -> tick());
      }
    }
  }

  void ended(Lifecycle lifecycle) {
    HostedRun run = lifecycle.hosted;
    live.remove(run.journal().id());
    retained.put(run.journal().id(), run);
    run.weight = run.journal().bytes() + (run.resultJson == null ? 0 : run.resultJson.length());
    retainedBytes += run.weight;
    changed(run);
    Iterator<HostedRun> oldest = retained.values().iterator();
    while (retained.size() > maxRetained
        || (retainedBytes > maxRetainedBytes && retained.size() > 1)) {
      HostedRun expired = oldest.next();
      oldest.remove();
      retainedBytes -= expired.weight;
      listeners.forEach(listener -> listener.expired(expired));
    }
    if (lifecycle.hasThread()) {
      executing--;
      startQueued();
    }
  }

  private void startQueued() {
    while (executing < maxConcurrent && !queue.isEmpty() && !closed) {
      Lifecycle next = queue.iterator().next();
      queue.remove(next);
      executing++;
      next.startProgram(maxResultBytes);
    }
  }

  private void tick() {
    List<HostedRun> due = changed;
    changed = new ArrayList<>();
    for (HostedRun run : due) {
      run.changed = false;
      if (run.journal().tick()) {
        changed(run);
      }
      for (Listener listener : listeners) {
        listener.changed(run);
      }
    }
  }
}
