package dev.filbert.executor;

import dev.filbert.concurrent.Callers;
import dev.filbert.concurrent.Contexts;
import dev.filbert.concurrent.Relay;
import dev.filbert.id.AttemptId;
import dev.filbert.id.ExecutorId;
import dev.filbert.id.Names;
import dev.filbert.log.Capture;
import dev.filbert.protocol.AttemptMetrics;
import dev.filbert.protocol.ExecutorInfo;
import dev.filbert.protocol.ExecutorMetrics;
import dev.filbert.protocol.FromExecutor;
import dev.filbert.protocol.Outcome;
import dev.filbert.protocol.ToExecutor;
import dev.filbert.shuffle.MapOutputTracker;
import dev.filbert.storage.CachedPartition;
import dev.filbert.storage.MemoryBudget;
import dev.filbert.storage.Storage;
import dev.filbert.table.MapSideCombiner;
import dev.filbert.transport.Fabric;
import dev.filbert.transport.Message;
import dev.filbert.transport.SchedulerLink;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An executor's state and its side of the protocol. It is confined to the verticle's context. */
final class Executor implements SchedulerLink.Listener {
  /** An attempt that runs on for this long after its kill is reported as stuck. */
  private static final Duration STUCK_AFTER = Duration.ofSeconds(2);

  private final Context context;
  private final Context detached;
  private final ExecutorSettings settings;
  private final ExecutorInfo info;
  private final Storage storage;
  private final Holdings holdings;
  private final Consumer<String> onFatal;
  private final Relay relay;
  private final DiskWatch disk;
  private final TaskThreads threads;
  private final Semaphore largeTables;
  private final Map<AttemptId, RunningAttempt> attempts = new LinkedHashMap<>();
  private final List<Promise<Void>> awaitingIdle = new ArrayList<>();

  private Consumer<Message> scheduler = message -> {};
  private volatile long frameSize;
  private int session;
  private long heartbeatTimer = -1;
  private boolean draining;
  private boolean stopped;

  Executor(
      Context context,
      Fabric fabric,
      ExecutorSettings settings,
      Storage storage,
      ClassLoader loader,
      Consumer<String> onFatal) {
    this.context = context;
    detached = Contexts.detached(context.owner());
    this.settings = settings;
    this.storage = storage;
    this.onFatal = onFatal;
    info =
        new ExecutorInfo(
            new ExecutorId(Names.random().substring(8)),
            fabric.host(),
            settings.cores(),
            storage.address());
    holdings = new Holdings(storage, new MapOutputTracker(fabric.tracker()), loader);
    relay = new Relay(context);
    disk = new DiskWatch(storage, checked -> relay.post(() -> scheduler.accept(checked)));
    long tables = settings.taskMemory() * settings.cores() / MapSideCombiner.TABLE_SIZE;
    largeTables = new Semaphore((int) Math.max(1, Math.min(settings.cores(), tables)));
    threads = new TaskThreads(settings.cores(), this::runOnTaskThread);
    storage.cache().listen((key, held) -> relay.post(() -> cacheChanged(key, held)));
  }

  void sendTo(Consumer<Message> link) {
    scheduler = link;
  }

  @Override
  public void connected() {
    session++;
    if (!stopped) {
      scheduler.accept(holdings.registration(info));
    }
    if (disk.fault() != null) {
      scheduler.accept(new FromExecutor.DiskChecked(disk.fault()));
    }
    if (draining && !stopped) {
      scheduler.accept(new FromExecutor.Draining());
    }
  }

  @Override
  public void disconnected(String reason) {
    session++;
    killAll(attempt -> true, "The executor lost its scheduler: " + reason);
  }

  @Override
  public void received(Message message) {
    if (stopped) {
      return;
    } else if (message instanceof ToExecutor.Launch launch) {
      var attempt =
          new RunningAttempt(
              launch,
              holdings.attemptArrived(launch.stage().run()),
              info.id(),
              session,
              detached,
              this::reportLater);
      attempts.put(attempt.id(), attempt);
      threads.submit(attempt);
    } else if (message instanceof ToExecutor.CacheAnswer answer) {
      Optional.ofNullable(attempts.get(answer.attempt()))
          .ifPresent(asker -> asker.answered(answer));
    } else if (message instanceof ToExecutor.ExtendPlan plan) {
      holdings.extend(plan);
    } else if (message instanceof ToExecutor.DropPlan plan) {
      killAll(
          a ->
              a.run.id().equals(plan.run()) && plan.stages().contains(a.stageId()) && !a.isKilled(),
          "Its stage was released");
      holdings.dropPlan(plan);
    } else if (message instanceof ToExecutor.Kill kill) {
      kill(attempts.get(kill.attempt()), kill.reason(), kill.interrupt());
    } else if (message instanceof ToExecutor.Recall recall) {
      withdraw(attempts.get(recall.attempt()), "Another executor had a free core");
    } else if (message instanceof ToExecutor.PrepareRun prepare) {
      holdings.prepare(prepare);
    } else if (message instanceof ToExecutor.DropOutput output) {
      holdings.dropOutput(output);
    } else if (message instanceof ToExecutor.CheckOutputs) {
      holdings.findLostOutputs().onSuccess(lost -> relay.post(() -> scheduler.accept(lost)));
    } else if (message instanceof ToExecutor.DropCached cached) {
      holdings.dropCached(cached.run(), List.of(cached.dataset()));
    } else if (message instanceof ToExecutor.SharedNames names) {
      holdings.remember(names);
    } else if (message instanceof ToExecutor.DropShared shared) {
      holdings.dropShared(shared.partition());
    } else if (message instanceof ToExecutor.DropRun drop) {
      killAll(a -> a.run.id().equals(drop.run()) && !a.isKilled(), "Its run has ended");
      holdings.dropRun(drop.run());
    } else if (message instanceof ToExecutor.Ping) {
      heartbeat();
    } else {
      registered((ToExecutor.Registered) message);
    }
  }

  /** Takes no more attempts, and completes when those it has are done or the grace is over. */
  Future<Void> drain() {
    if (!draining) {
      draining = true;
      scheduler.accept(new FromExecutor.Draining());
    }
    return idle(settings.shutdownGrace());
  }

  /**
   * Kills what is running, says farewell, and completes when the threads are free or will not be.
   */
  Future<Void> stop() {
    stopped = true;
    context.owner().cancelTimer(heartbeatTimer);
    scheduler.accept(new FromExecutor.Leaving("it was shut down", true));
    session++;
    killAll(attempt -> true, "The executor was shut down");
    holdings.dropAll();
    threads.shutdown();
    return idle(STUCK_AFTER)
        .compose(idle -> new Callers(context).waitFor(holdings.resourcesClosed(), STUCK_AFTER));
  }

  private void registered(ToExecutor.Registered cluster) {
    frameSize = cluster.frameSize();
    context.owner().cancelTimer(heartbeatTimer);
    heartbeatTimer = context.owner().setPeriodic(cluster.heartbeatMillis(), timer -> heartbeat());
  }

  private void runOnTaskThread(RunningAttempt attempt) {
    reportLater(attempt, new FromExecutor.Running(attempt.id()));
    var runner = new AttemptRunner(attempt, storage, settings.taskMemory(), largeTables, frameSize);
    Capture log =
        Capture.begin(
            context,
            attempt::logSource,
            attempt.run.logAllowance,
            lines -> report(attempt, new FromExecutor.Logged(attempt.run.id(), lines)));
    FromExecutor.Ended ended = runner.run();
    if (log != null && log.end()) {
      relay.post(log::flush);
    }
    if (ended.outcome() instanceof Outcome.Threw) {
      // First, so that the core that this frees gets no task that would fail in the same way.
      disk.check();
    }
    relay.post(() -> ended(attempt, ended));
    if (runner.ranOutOfMemory()) {
      relay.post(() -> onFatal.accept("A task ran out of memory"));
    }
  }

  private void ended(RunningAttempt attempt, FromExecutor.Ended ended) {
    attempts.remove(attempt.id());
    holdings.attemptEnded(attempt, ended.outcome(), attempt.session == session);
    // A kill that came after the run still holds, since the output has just been freed.
    String reason = attempt.killReason();
    report(
        attempt,
        reason == null
            ? ended
            : new FromExecutor.Ended(attempt.id(), new Outcome.Killed(reason), ended.metrics()));
    if (attempts.isEmpty()) {
      List.copyOf(awaitingIdle).forEach(Promise::tryComplete);
    }
  }

  /** For task threads. */
  private void reportLater(RunningAttempt attempt, FromExecutor message) {
    relay.post(() -> report(attempt, message));
  }

  private void report(RunningAttempt attempt, FromExecutor message) {
    if (attempt.session == session) {
      scheduler.accept(message);
    }
  }

  private void cacheChanged(CachedPartition key, boolean held) {
    if (!stopped && (!held || holdings.cached(key))) {
      scheduler.accept(new FromExecutor.CacheChanged(key, held));
    }
  }

  private void killAll(Predicate<RunningAttempt> doomed, String reason) {
    for (RunningAttempt attempt : List.copyOf(attempts.values())) {
      if (doomed.test(attempt)) {
        kill(attempt, reason, true);
      }
    }
  }

  private void kill(@Nullable RunningAttempt attempt, String reason, boolean interrupt) {
    if (attempt != null) {
      attempt.kill(reason, interrupt);
      withdraw(attempt, reason);
    }
  }

  private void withdraw(@Nullable RunningAttempt attempt, String reason) {
    if (attempt != null && threads.withdraw(attempt)) {
      ended(
          attempt,
          new FromExecutor.Ended(
              attempt.id(), new Outcome.Killed(reason), AttemptMetrics.none(info.host())));
    }
  }

  private void heartbeat() {
    disk.heartbeat();
    List<FromExecutor.AttemptProgress> running = new ArrayList<>();
    int stuck = 0;
    for (RunningAttempt attempt : attempts.values()) {
      Duration overdue = attempt.overdue();
      boolean isStuck = overdue.compareTo(STUCK_AFTER) > 0;
      stuck += isStuck ? 1 : 0;
      if (overdue.compareTo(settings.stuckTimeout()) > 0) {
        onFatal.accept(
            "Attempt " + attempt.id() + " has ignored its kill for " + overdue.toSeconds() + " s");
      }
      if (attempt.session == session) {
        running.add(
            new FromExecutor.AttemptProgress(
                attempt.id(),
                attempt.costs.recordsRead,
                attempt.tallies.progress(),
                isStuck ? attempt.killReason() : null));
      }
    }
    scheduler.accept(new FromExecutor.Heartbeat(running, stuck, metrics()));
  }

  private ExecutorMetrics metrics() {
    Runtime jvm = Runtime.getRuntime();
    MemoryBudget budget = storage.shelf().budget();
    return new ExecutorMetrics(
        jvm.totalMemory() - jvm.freeMemory(),
        jvm.maxMemory(),
        budget.used(),
        budget.capacity(),
        storage.cache().bytes(),
        storage.shelf().diskBytes(),
        Stopwatch.gcMillis());
  }

  private Future<Void> idle(Duration patience) {
    if (attempts.isEmpty()) {
      return Future.succeededFuture();
    }
    Promise<Void> idle = Promise.promise();
    awaitingIdle.add(idle);
    long timer =
        context.owner().setTimer(Math.max(1, patience.toMillis()), id -> idle.tryComplete());
    return idle.future()
        .andThen(
            done -> {
              context.owner().cancelTimer(timer);
              awaitingIdle.remove(idle);
            });
  }
}
