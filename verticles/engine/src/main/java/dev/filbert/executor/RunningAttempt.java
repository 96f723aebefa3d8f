package dev.filbert.executor;

import static java.util.Objects.requireNonNull;

import dev.filbert.TaskContext;
import dev.filbert.concurrent.Contexts;
import dev.filbert.flow.Costs;
import dev.filbert.flow.Workspace;
import dev.filbert.id.Address;
import dev.filbert.id.AttemptId;
import dev.filbert.id.ExecutorId;
import dev.filbert.log.Capture;
import dev.filbert.plan.ResourceHandle;
import dev.filbert.protocol.FromExecutor;
import dev.filbert.protocol.Outcome;
import dev.filbert.protocol.ToExecutor;
import dev.filbert.serial.Unchecked;
import dev.filbert.sort.Groups;
import dev.filbert.spi.CurrentTask;
import dev.filbert.spi.Grouper;
import dev.filbert.storage.BlockUnreadableException;
import dev.filbert.storage.CachedPartition;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One launch, from its arrival to its end: what user code sees of it, and how it is killed. */
final class RunningAttempt implements TaskContext, Grouper, ResourceHandle.Keeper {
  final ToExecutor.Launch launch;
  final ExecutorRun run;
  final Costs costs = new Costs();
  final AtomicBoolean killed = new AtomicBoolean();
  final Tallies tallies = new Tallies();

  /** The session that launched it; only that one hears how it ends. */
  final int session;

  private final ExecutorId executor;
  private final Context detached;
  private final BiConsumer<RunningAttempt, FromExecutor> scheduler;
  private ToExecutor.@Nullable CacheAnswer answer;
  private volatile @Nullable String killReason;
  private volatile long killedAtNanos;
  private volatile Outcome.@Nullable Failure inputFailure;
  private @Nullable Thread thread;
  private @Nullable Workspace workspace;
  private @Nullable RunFiles files;
  private volatile @Nullable ClientScope scope;
  private @Nullable Runnable leaveScope;

  /** {@code scheduler} takes messages from any thread. */
  RunningAttempt(
      ToExecutor.Launch launch,
      ExecutorRun run,
      ExecutorId executor,
      int session,
      Context detached,
      BiConsumer<RunningAttempt, FromExecutor> scheduler) {
    this.detached = detached;
    this.scheduler = scheduler;
    this.launch = launch;
    this.run = run;
    this.executor = executor;
    this.session = session;
  }

  AttemptId id() {
    return launch.attempt();
  }

  synchronized void kill(String reason, boolean interrupt) {
    if (killReason == null) {
      killedAtNanos = System.nanoTime();
      killReason = reason;
      killed.set(true);
      notifyAll();
      Optional.ofNullable(scope).ifPresent(ClientScope::close);
    }
    if (interrupt && thread != null) {
      thread.interrupt();
    }
  }

  /**
   * Waits until the scheduler names a holder of the partition or, by null, gives this attempt the
   * claim to compute it.
   */
  synchronized @Nullable Address ask(CachedPartition wanted, @Nullable Address unreadable)
      throws InterruptedException {
    answer = null;
    scheduler.accept(this, new FromExecutor.WantCached(id(), wanted, unreadable));
    while (answer == null) {
      requireNonNull(workspace).checkNotKilled();
      wait();
    }
    return answer.holder();
  }

  synchronized void answered(ToExecutor.CacheAnswer given) {
    answer = given;
    notifyAll();
  }

  void release(CachedPartition claimed) {
    scheduler.accept(this, new FromExecutor.ReleaseClaim(id(), claimed));
  }

  @Nullable String killReason() {
    return killReason;
  }

  /** How long it has ignored its kill; zero if there was none. */
  Duration overdue() {
    return killReason == null ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - killedAtNanos);
  }

  /** From now on, a kill interrupts the current thread. */
  synchronized void enter() {
    thread = Thread.currentThread();
  }

  /** From now on no interrupt comes, and one that came is forgotten. Its clients are closed. */
  synchronized void leave() {
    thread = null;
    Thread.interrupted();
    Optional.ofNullable(leaveScope).ifPresent(Runnable::run);
    Optional.ofNullable(scope).ifPresent(ClientScope::close);
  }

  void equip(RunFiles files, Workspace workspace) {
    this.files = files;
    this.workspace = workspace;
  }

  /**
   * Records why an input cannot be read, so that user code that catches the exception hides
   * nothing.
   */
  RuntimeException inputFailed(Outcome.Failure failure) {
    if (inputFailure == null) {
      inputFailure = failure;
    }
    return new BlockUnreadableException(
        "An input of this attempt is unavailable, so it will run again", null);
  }

  Outcome.@Nullable Failure inputFailure() {
    return inputFailure;
  }

  @Override
  public int stageId() {
    return launch.stage().number();
  }

  @Override
  public int partitionId() {
    return launch.partition();
  }

  @Override
  public int attemptNumber() {
    return launch.number();
  }

  @Override
  public String attemptId() {
    return id().toString();
  }

  @Override
  public String executorId() {
    return executor.value();
  }

  @Override
  public Vertx vertx() {
    if (scope == null && equals(CurrentTask.get())) {
      ClientScope opened = ClientScope.open(detached);
      opened.context().put(ResourceHandle.Keeper.class, run.resources);
      Capture.extendTo(opened.context());
      leaveScope = Contexts.enter(opened.context());
      scope = opened;
    }
    return Contexts.lend(detached.owner());
  }

  @Override
  public Object instanceOf(ResourceHandle<?> resource) {
    // First, or an opener that asks for Vert.x would make its clients this attempt's.
    vertx();
    try {
      return run.resources.open(resource, detached);
    } catch (Exception e) {
      throw Unchecked.rethrow(e);
    }
  }

  String logSource() {
    return "stage " + stageId() + ", task " + partitionId() + "." + attemptNumber();
  }

  @Override
  public boolean isKilled() {
    return killed.get();
  }

  @Override
  public void addCompletionListener(AutoCloseable listener) {
    requireNonNull(workspace).closeAtEnd(listener);
  }

  @Override
  public <T> void forEachGroup(
      Iterator<T> records, Function<? super T, String> keyOf, Handler<T> handler) throws Exception {
    Groups.forEach(records, keyOf, handler, requireNonNull(workspace));
  }

  @Override
  public Path file(String name) {
    return requireNonNull(files).file(name);
  }
}
