package dev.filbert.host;

import dev.filbert.Run;
import dev.filbert.RunOptions;
import dev.filbert.concurrent.BlockingPool;
import dev.filbert.concurrent.Callers;
import dev.filbert.config.Settings;
import dev.filbert.dataset.OpenRun;
import dev.filbert.host.journal.Clip;
import dev.filbert.host.journal.Journal;
import dev.filbert.host.journal.Page;
import dev.filbert.host.journal.RunState;
import dev.filbert.host.journal.Totals;
import dev.filbert.host.journal.Tries;
import dev.filbert.host.store.RunStore;
import dev.filbert.id.Names;
import dev.filbert.id.RunId;
import dev.filbert.log.RunLog;
import dev.filbert.protocol.ExecutorInfo;
import dev.filbert.submitter.RunMemory;
import dev.filbert.submitter.RunObserver;
import dev.filbert.submitter.Submitter;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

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

  /** How long an interrupted program may keep its place, or hold up closing. */
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

  final Callers callers;
  final long maxResultBytes;
  final Context context;
  private final Submitter submitter;
  private final String hostName;
  private final @Nullable RunStore store;
  private final String id;
  private final AtomicLong opened = new AtomicLong();
  private final Totals totals = new Totals();
  private final int maxConcurrent;
  private final int maxQueued;
  private final int maxRetained;
  private final long maxRetainedBytes;
  private final long maxRecordedBytes;
  private final long maxLogBytes;

  private final Map<String, HostedRun> live = new ConcurrentHashMap<>();
  private final Map<String, HostedRun> retained = new LinkedHashMap<>();
  private final Set<Lifecycle> queue = new LinkedHashSet<>();
  private final Set<Lifecycle> executing = new HashSet<>();

  /** Programs that went on after they were told to stop, and have lost their places. */
  private final Set<Lifecycle> defiant = new HashSet<>();

  private final List<Listener> listeners = new ArrayList<>();
  private List<HostedRun> changed = new ArrayList<>();
  private long retainedBytes;
  private int programs;
  private Function<HostedRun, Future<Void>> storing = run -> Future.succeededFuture();
  private volatile boolean draining;
  private volatile boolean closed;

  public RunHost(
      Context context,
      Submitter submitter,
      String hostName,
      Settings settings,
      @Nullable RunStore store) {
    this.store = store;
    id = store != null ? store.host() : Names.random().substring(16 - RunStore.HOST_ID_LENGTH);
    maxRecordedBytes = settings.bytes("runs.max-recorded-size");
    maxLogBytes = settings.bytes("runs.max-log-size");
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
    return runId.substring(0, Math.min(RunStore.HOST_ID_LENGTH, runId.length()));
  }

  /** Whether two ids, of hosts or of runs, belong to one store. */
  public static boolean shareStore(String one, String other) {
    return one.regionMatches(0, other, 0, RunStore.ID_LENGTH);
  }

  public String id() {
    return id;
  }

  public RunId nextId() {
    return new RunId(id + "-" + opened.incrementAndGet());
  }

  public RunLog newLog() {
    return new RunLog(maxLogBytes);
  }

  public void listen(Listener listener) {
    listeners.add(listener);
  }

  /** Sets what stores a run's present state, if this host has a store. */
  public void storeWith(Function<HostedRun, Future<Void>> how) {
    storing = how;
  }

  /** Whether the run can go on without this host. */
  public boolean outlives(HostedRun run) {
    return store != null && run.ticket().program() != null;
  }

  /** Opens a run that has no program. */
  public Run open(RunOptions options) {
    Lifecycle lifecycle = open(nextId(), options, null, Ticket.NONE, new JsonObject());
    context.runOnContext(turn -> changed(lifecycle.hosted));
    return lifecycle.run();
  }

  /** Whether one more program fits, after that many others. */
  public boolean hasRoom(int promised) {
    return (long) programs + promised < (long) maxConcurrent + maxQueued;
  }

  /** How many programs it can hold, ended ones included. */
  public long capacity() {
    return (long) maxConcurrent + maxQueued + maxRetained;
  }

  public String whyNoRoom() {
    return "The queue is full: "
        + maxConcurrent
        + " programs may run and "
        + maxQueued
        + " may wait (runs.max-queued). Try again later.";
  }

  /**
   * Queues a program, and completes once that is stored. If it cannot be, there is no run. The
   * caller has made sure that there is room.
   */
  public Future<Run> submit(RunId runId, Submission submission, Ticket ticket) {
    Lifecycle lifecycle = open(runId, optionsOf(submission), submission, ticket, new JsonObject());
    Run run = lifecycle.run();
    lifecycle.hosted.journal().tries().allow(ticket.retries());
    enqueue(lifecycle);
    return stored(lifecycle.hosted)
        .onFailure(refused -> drop(lifecycle.hosted, "The run could not be stored."))
        .map(run);
  }

  /** Queues a run that has been executed before, or has waited on another host. */
  public HostedRun revive(Submission submission, Ticket ticket, JsonObject detail) {
    RunId runId = new RunId(detail.getString("id"));
    Lifecycle lifecycle = open(runId, optionsOf(submission), submission, ticket, detail);
    lifecycle.hosted.revived = true;
    lifecycle.watchDeadline();
    enqueue(lifecycle);
    return lifecycle.hosted;
  }

  /** Lets go of a run that is no longer this host's, and stops what it still does. */
  public void drop(HostedRun run, String why) {
    if (live.remove(run.journal().id(), run) || retained.remove(run.journal().id(), run)) {
      run.dropped = true;
      retainedBytes -= run.weight;
      if (run.cancel(why, true) && run.isProgram()) {
        programs--;
      }
    }
  }

  private static RunOptions optionsOf(Submission submission) {
    RunOptions options = new RunOptions(submission.options());
    if (options.getClassLoader() == null && options.getJars().isEmpty()) {
      options.setClassLoader(submission.program().getClass().getClassLoader());
    }
    return options;
  }

  private void enqueue(Lifecycle lifecycle) {
    programs++;
    queue.add(lifecycle);
    startQueued();
    changed(lifecycle.hosted);
  }

  private Lifecycle open(
      RunId runId,
      RunOptions options,
      @Nullable Submission submission,
      Ticket ticket,
      JsonObject earlier) {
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
            totals,
            earlier);
    HostedRun hosted = new HostedRun(journal, ticket, submission != null, newLog());
    if (submission == null) {
      journal.start();
    } else {
      HostedRun before = retained.get(journal.id());
      if (before != null) {
        hosted.memory = before.memory;
        drop(before, "It is retried.");
      }
    }
    Lifecycle lifecycle = new Lifecycle(this, hosted, submission);
    hosted.lifecycle = lifecycle;
    lifecycle.open(options);
    live.put(journal.id(), hosted);
    return lifecycle;
  }

  Run openTry(HostedRun run, RunOptions options, RunObserver observer) {
    String runId = run.journal().id();
    int number = run.journal().tries().count() + 1;
    RunMemory memory = null;
    if (run.ticket().resumable() && store != null) {
      memory = store.memory(runId, number);
    } else if (run.ticket().resumable()) {
      run.memory = run.memory != null ? run.memory : new HeapMemory(maxRecordedBytes);
      memory = run.memory.forTry(number);
    }
    return OpenRun.in(submitter, RunId.of(runId, number), options, observer, memory);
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
    int queued = programs - executing.size() - defiant.size();
    return totals.toJson().put("queued", queued).put("running", live.size() - queued);
  }

  /** Starts no more programs, since the node is about to stop. */
  public void drain() {
    draining = true;
  }

  public boolean isDraining() {
    return draining || closed;
  }

  /** Stops the programs, closes the submitter, and ends every run. */
  public Future<?> close() {
    closed = true;
    List<Future<?>> endings = new ArrayList<>();
    for (Lifecycle lifecycle : lifecycles()) {
      lifecycle.shutDown();
      endings.add(lifecycle.ending());
    }
    retained.values().forEach(RunHost::forgetMemory);
    Future<Void> closing = submitter.close();
    if (endings.isEmpty()) {
      tick();
      return closing;
    }
    return closing
        .transform(done -> callers.waitFor(Future.all(endings), STOP_TIMEOUT))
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

  boolean isClosed() {
    return closed;
  }

  Future<Void> stored(HostedRun run) {
    return storing.apply(run);
  }

  /** Returns what calls it off. */
  Runnable later(long millis, Runnable action) {
    long timer = context.owner().setTimer(Math.max(1, millis), due -> action.run());
    return () -> context.owner().cancelTimer(timer);
  }

  void dequeue(Lifecycle lifecycle) {
    queue.remove(lifecycle);
  }

  /** Frees a failed try's place, and queues the next after a pause. */
  void requeue(Lifecycle lifecycle, long pauseMillis) {
    executing.remove(lifecycle);
    changed(lifecycle.hosted);
    startQueued();
    later(
        pauseMillis,
        () -> {
          if (!lifecycle.isStopping()) {
            queue.add(lifecycle);
            startQueued();
          }
        });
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
    if (!run.dropped) {
      programs -= run.isProgram() ? 1 : 0;
      retain(run);
    }
    if (run.isProgram()) {
      LoggerFactory.getLogger(RunHost.class)
          .info("Run {} has ended: {}.", run.journal().id(), run.journal().state().label());
    }
    defiant.remove(lifecycle);
    if (executing.remove(lifecycle)) {
      startQueued();
    }
  }

  private void retain(HostedRun run) {
    live.remove(run.journal().id());
    retained.put(run.journal().id(), run);
    if (closed || run.journal().state() == RunState.SUCCEEDED) {
      forgetMemory(run);
    }
    run.weight = run.weigh();
    retainedBytes += run.weight;
    changed(run);
    Iterator<HostedRun> oldest = retained.values().iterator();
    while (retained.size() > maxRetained
        || (retainedBytes > maxRetainedBytes && retained.size() > 1)) {
      HostedRun expired = oldest.next();
      oldest.remove();
      retainedBytes -= expired.weight;
      forgetMemory(expired);
      listeners.forEach(listener -> listener.expired(expired));
    }
  }

  private static void forgetMemory(HostedRun run) {
    HeapMemory memory = run.memory;
    run.memory = null;
    if (memory != null && memory.bytes() > 0) {
      BlockingPool.once(
          "filbert-forget", Executors.callable(() -> RunMemory.deleteFilesOf(memory.forTry(0))));
    }
  }

  private void startQueued() {
    while (executing.size() < maxConcurrent && !isDraining()) {
      Lifecycle next = null;
      for (Iterator<Lifecycle> waiting = queue.iterator(); next == null && waiting.hasNext(); ) {
        Lifecycle candidate = waiting.next();
        // Runs that die together have their last chance apart, so only the guilty one fails.
        if (!isOnLastChance(candidate) || executing.stream().noneMatch(RunHost::isOnLastChance)) {
          next = candidate;
        }
      }
      if (next == null) {
        return;
      }
      queue.remove(next);
      executing.add(next);
      next.startProgram();
    }
  }

  private static boolean isOnLastChance(Lifecycle lifecycle) {
    return lifecycle.hosted.journal().tries().losses() == Tries.MAX_LOSSES - 1;
  }

  private void unseat(Lifecycle stopping) {
    if (executing.remove(stopping)) {
      LoggerFactory.getLogger(RunHost.class)
          .warn("Run {} ignores its cancellation.", stopping.hosted.journal().id());
      defiant.add(stopping);
      startQueued();
    }
  }

  private void tick() {
    List<HostedRun> due = changed;
    changed = new ArrayList<>();
    for (HostedRun run : due) {
      run.changed = false;
      Lifecycle lifecycle = run.lifecycle;
      if (lifecycle != null && lifecycle.isStopping()) {
        later(STOP_TIMEOUT.toMillis(), () -> unseat(lifecycle));
      }
      if (run.journal().tick()) {
        changed(run);
      }
      for (Listener listener : run.dropped ? List.<Listener>of() : listeners) {
        listener.changed(run);
      }
    }
  }
}
