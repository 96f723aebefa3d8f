package dev.filbert.submitter;

import static java.util.Objects.requireNonNull;

import dev.filbert.JobFailedException;
import dev.filbert.RunOptions;
import dev.filbert.StorageLevel;
import dev.filbert.concurrent.BlockingPool;
import dev.filbert.concurrent.Contexts;
import dev.filbert.concurrent.RunResources;
import dev.filbert.id.ExecutorId;
import dev.filbert.id.JobId;
import dev.filbert.id.RunId;
import dev.filbert.lineage.Call;
import dev.filbert.protocol.DatasetPlan;
import dev.filbert.protocol.FromSubmitter;
import dev.filbert.protocol.RunCode;
import dev.filbert.protocol.StagePlan;
import dev.filbert.protocol.ToSubmitter;
import dev.filbert.protocol.Update;
import dev.filbert.serial.Codec;
import dev.filbert.storage.Blob;
import dev.filbert.storage.Storage;
import dev.filbert.transport.Message;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One run's plan and jobs, and its side of the protocol. It is confined to the result getter's
 * context, apart from its public methods.
 */
public final class RunJobs {
  /** How long closing waits for an action that is listing files or committing output. */
  private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(30);

  /** Null unless the run is resumable. */
  final @Nullable RunMemory memory;

  private final Submitter submitter;
  private final RunId id;
  private final @Nullable String pool;
  private final RunObserver observer;
  private final Shipment shipment;
  private final Codec codec;
  private final Ledgers ledgers;
  private final BlockingPool userCode;
  private final RunPlan plan;
  private final Witness witness;

  /** The unfinished jobs, by result stage. */
  private final Map<Integer, SubmittedJob<?>> jobs = new LinkedHashMap<>();

  private final Set<Promise<?>> actions = new LinkedHashSet<>();

  /** By dataset, for as long as that is in the plan. Any thread may remove one. */
  private final Map<Integer, Sharing> sharings = new ConcurrentHashMap<>();

  private final RunResources resources = new RunResources();
  private final Promise<Void> closed = Promise.promise();
  private @Nullable Future<RunCode> code;
  private @Nullable String endReason;
  private @Nullable Throwable setback;
  private @Nullable String unfinishedEffect;
  private boolean closing;
  private boolean openAtScheduler;
  private int sessions;
  private int successes;
  private int effects;
  private int nextJob;
  private int nextStage;

  RunJobs(
      Submitter submitter,
      RunId id,
      RunOptions options,
      RunObserver observer,
      @Nullable RunMemory memory) {
    this.memory = memory;
    this.submitter = submitter;
    this.id = id;
    this.observer = observer;
    pool = options.getPool();
    shipment = new Shipment(id, options);
    codec = submitter.codecFor(shipment.loader());
    ledgers = new Ledgers(codec);
    userCode = submitter.userCodePool().sibling();
    witness = new Witness(id, this::send, observer::notice);
    plan = new RunPlan(id, this::send, submitter.storage().pool());
  }

  public RunId id() {
    return id;
  }

  public Context context() {
    return submitter.context();
  }

  public Codec codec() {
    return codec;
  }

  Storage storage() {
    return submitter.storage();
  }

  /** The cores that the cluster has now. */
  int cores() {
    return Math.max(1, submitter.cores());
  }

  /** The most that one job may hold at the submitter, in bytes. */
  long maxResultSize() {
    return submitter.maxResultSize();
  }

  boolean optimises() {
    return submitter.optimises;
  }

  /** The most heap that a join's side may take, to be broadcast. */
  long broadcastSize() {
    return submitter.broadcastSize;
  }

  /** Rises whenever a shuffle's content changes, which voids what earlier jobs made of it. */
  int rollbacks() {
    return plan.rollbacks();
  }

  /** Starts {@code work} on the context, and completes on the caller's. */
  public <T> Future<T> action(Supplier<Future<T>> work) {
    return submitter.onContext(
        () -> {
          requireOpen();
          Promise<T> action = Promise.promise();
          actions.add(action);
          shipped()
              .compose(ready -> work.get())
              .onComplete(
                  (value, failure) -> {
                    actions.remove(action);
                    // Listing the input and committing the output are no part of any job.
                    if (failure instanceof JobFailedException
                        || (closing && failure instanceof CancellationException)) {
                      noteSetback(failure);
                    }
                    var unused =
                        failure == null ? action.tryComplete(value) : action.tryFail(failure);
                  });
          return action.future();
        });
  }

  <T> Future<T> effect(String callSite, Supplier<Future<T>> work) {
    return action(
        () -> {
          Future<T> effect = work.get();
          effects++;
          return effect.andThen(
              done -> {
                effects--;
                if (done.failed() && closing && unfinishedEffect == null) {
                  unfinishedEffect = callSite;
                }
              });
        });
  }

  /** Runs the user's code off the event loop. What it throws fails the call that gave it. */
  public <T> Future<T> offLoop(Call call, Callable<T> work) {
    return offLoop(work).recover(e -> Future.failedFuture(call.failure(e)));
  }

  Future<Void> chore(Call call, BlockingPool.Chore chore) {
    return offLoop(
            call,
            () -> {
              chore.run();
              return true;
            })
        .mapEmpty();
  }

  /** Runs code that may block, with the run's class loader. */
  <T> Future<T> offLoop(Callable<T> work) {
    return userCode.call(
        context(),
        () -> {
          Thread thread = Thread.currentThread();
          ClassLoader own = thread.getContextClassLoader();
          thread.setContextClassLoader(codec.loader());
          try {
            return work.call();
          } finally {
            thread.setContextClassLoader(own);
          }
        });
  }

  /** For a thread that may block. */
  void closeWithRun(AutoCloseable resource) {
    resources.add(resource);
  }

  int nextStage() {
    return nextStage++;
  }

  /** Adds to the plan until the dataset is unreachable or the run ends; then runs its cleanup. */
  void addToPlan(PlannedDataset dataset, DatasetPlan planned, List<StagePlan> stages) {
    if (isClosed()) {
      dataset.cleanup.forEach(storage().pool()::runUnwatched);
      return;
    }
    plan.add(dataset, planned, stages, dataset.cleanup);
    if (dataset.level != null) {
      plan.persist(dataset.id, dataset.level, dataset.call.site);
    }
  }

  /** Asks for a shared dataset, and stands by to build it. */
  void share(PlannedDataset dataset, Sharing sharing) {
    requireOpen();
    int number = dataset.id;
    sharings.put(number, sharing);
    dataset.cleanup.add(() -> sharings.remove(number, sharing));
    plan.releaseUnreachable();
    if (openAtScheduler) {
      sharing.ask(submitter.hasReconnected());
    } else if (submitter.isConnected()) {
      openAtScheduler();
    }
  }

  Optional<Sharing> sharing(int dataset) {
    return Optional.ofNullable(sharings.get(dataset));
  }

  /** Fails the actions that wait for a shared dataset. */
  void stopSeeking(Throwable cause) {
    List.copyOf(sharings.values()).forEach(sharing -> sharing.fail(cause));
  }

  /** Takes out of the plan what the program can still reach. */
  void release(PlannedDataset dataset) {
    plan.release(dataset.id);
  }

  void persist(PlannedDataset dataset, @Nullable StorageLevel level) {
    if (dataset.level != level && dataset.work == null) {
      plan.persist(dataset.id, level, dataset.call.site);
    }
    dataset.level = level;
  }

  SubmittedJob<?> start(SubmittedJob.Spec spec, int allowed, ResultReceiver<?> receiver) {
    requireOpen();
    plan.releaseUnreachable();
    var stage =
        new StagePlan(nextStage(), spec.root(), 0, spec.callSite(), codec.encode(spec.code()));
    SubmittedJob<?> job =
        new SubmittedJob<>(this, new JobId(id, nextJob++), stage, spec, allowed, receiver);
    jobs.put(stage.id(), job);
    ledgers.jobStarted(job.id.number());
    observer.jobStarted(job.id.number(), spec.callSite());
    if (openAtScheduler) {
      plan.send(List.of(stage));
      job.submit();
    } else if (submitter.isConnected()) {
      openAtScheduler();
    }
    job.succeedIfComplete();
    return job;
  }

  /** Counts what an earlier try's job added to accumulators, as if that job had ended now. */
  void restore(List<Update> updates) {
    ledgers.record(updates, nextJob);
    ledgers.jobEnded(nextJob, nextStage, this);
  }

  /** For any thread. */
  Shipment shipment() {
    return shipment;
  }

  public RunObserver observer() {
    return observer;
  }

  Ledgers ledgers() {
    return ledgers;
  }

  Collection<SubmittedJob<?>> unfinished() {
    return List.copyOf(jobs.values());
  }

  /** Sends a message about this run, unless the scheduler does not know the run. */
  void send(Message message) {
    witness.followPlan(message);
    if (openAtScheduler) {
      submitter.send(message);
    }
  }

  void confirm(ToSubmitter.Deliver delivery, @Nullable String lost) {
    send(new FromSubmitter.Confirm(delivery.attempt(), lost));
  }

  void ended(SubmittedJob<?> job, @Nullable Throwable failure, String reason, boolean interrupt) {
    jobs.remove(job.stage.id());
    send(new FromSubmitter.EndJob(job.id, reason, interrupt));
    send(new FromSubmitter.Release(id, List.of(), List.of(job.stage.id())));
    successes += failure == null ? 1 : 0;
    ledgers.jobEnded(job.id.number(), job.stage.id(), this);
    observer.jobEnded(job.id.number(), failure);
    if (failure != null && job.isWanted()) {
      noteSetback(failure);
    }
  }

  void connected() {
    if (sessions > 0 || !jobs.isEmpty() || !sharings.isEmpty()) {
      openAtScheduler();
    }
  }

  void disconnected(String reason) {
    if (openAtScheduler) {
      openAtScheduler = false;
      witness.sessionLost();
      observer.sessionLost(reason);
    }
  }

  void notice(ToSubmitter.RunNotice notice) {
    witness.notice(notice);
  }

  /** An executor has died together with the scheduler. */
  void executorLost(ExecutorId executor) {
    for (ToSubmitter.JobFailed verdict : witness.executorLost(executor)) {
      job(verdict.job().number()).ifPresent(job -> job.failed(verdict));
    }
  }

  void tick() {
    plan.releaseUnreachable();
  }

  void deliver(ToSubmitter.Deliver delivery) {
    SubmittedJob<?> job = jobs.get(delivery.stage().number());
    Blob value = delivery.value();
    if (value != null && job == null) {
      confirm(delivery, null);
      return;
    }
    String objection = plan.objectionTo(delivery.updates(), successes);
    if (objection != null) {
      job(delivery.job()).ifPresent(first -> first.fail(new JobFailedException(objection, null)));
      // Any other job that needs the task gets the same objection to its retry.
      confirm(delivery, objection);
    } else if (value != null) {
      requireNonNull(job).deliver(delivery, value);
    } else {
      ledgers.record(delivery.updates(), delivery.job());
      confirm(delivery, null);
    }
  }

  void noteVersion(ToSubmitter.ShuffleVersion version) {
    plan.noteVersion(version);
  }

  Optional<SubmittedJob<?>> job(int number) {
    return jobs.values().stream().filter(job -> job.id.number() == number).findFirst();
  }

  /** Tells whether the job was running. */
  public Future<Boolean> cancelJob(int number, String reason, boolean interrupt) {
    return submitter.onContext(
        () -> {
          Optional<SubmittedJob<?>> running = job(number);
          running.ifPresent(found -> found.cancel(reason, interrupt));
          return Future.succeededFuture(running.isPresent());
        });
  }

  /** Sends a kill or cancellation, and tells whether it found its target. */
  public Future<Boolean> ask(LongFunction<Message> request) {
    return submitter.ask(request);
  }

  public void cancelSoon(String reason, boolean interrupt) {
    Contexts.post(context(), () -> cancel(reason, interrupt));
  }

  public Future<Void> closeSoon() {
    // Closing Filbert closes its runs, and may have stopped their context.
    return isClosed() ? Future.succeededFuture() : submitter.onContext(this::close);
  }

  private void cancel(String reason, boolean interrupt) {
    if (endReason == null) {
      endReason = "The run was cancelled: " + reason;
      observer.cancelled(reason, interrupt);
      unfinished().forEach(job -> job.cancel(reason, interrupt));
      stopSeeking(new CancellationException(endReason));
    }
  }

  Future<Void> close() {
    if (!closing) {
      closing = true;
      endReason = Objects.requireNonNullElse(endReason, "The run was closed");
      unfinished().forEach(job -> job.cancel("its run was closed", true));
      stopSeeking(new CancellationException(endReason));
      if (effects == 0) {
        userCode.interrupt(); // A split or a handler may wait for good, but a commit must finish.
      }
      actionsEnded()
          .compose(ended -> free())
          .onComplete(
              freed -> {
                submitter.forget(id);
                observer.closed(setback, unfinishedEffect);
                closed.handle(freed);
              });
    }
    return closed.future();
  }

  /** For any thread. */
  boolean isClosed() {
    return closed.future().isComplete();
  }

  private void noteSetback(Throwable failure) {
    if (setback == null
        || (setback instanceof CancellationException
            && !(failure instanceof CancellationException))) {
      setback = failure;
    }
  }

  private Future<?> actionsEnded() {
    if (actions.isEmpty()) {
      return Future.succeededFuture();
    }
    List<Promise<?>> open = List.copyOf(actions);
    Vertx vertx = context().owner();
    long timer =
        vertx.setTimer(
            CLOSE_PATIENCE.toMillis(),
            late -> {
              var givenUp = new CancellationException(endReason);
              noteSetback(givenUp);
              open.forEach(action -> action.tryFail(givenUp));
            });
    return Future.join(open.stream().map(Promise::future).toList())
        .otherwiseEmpty()
        .andThen(ended -> vertx.cancelTimer(timer));
  }

  private Future<Void> free() {
    send(new FromSubmitter.CloseRun(id));
    openAtScheduler = false;
    sessions = 0;
    sharings.clear();
    List<BlockingPool.Chore> cleanup = plan.clear();
    if (code == null && shipment.isEmpty()) {
      return Future.succeededFuture();
    }
    return storage()
        .pool()
        .run(
            context(),
            () -> {
              // Before the class loader that they may have come from.
              resources.close();
              storage().dropRuns(id::equals);
              shipment.close();
              for (BlockingPool.Chore chore : cleanup) {
                chore.run();
              }
            });
  }

  private void requireOpen() {
    if (endReason != null) {
      throw new CancellationException(endReason);
    }
  }

  private Future<RunCode> shipped() {
    if (code == null || code.failed()) {
      boolean local = submitter.isLocal();
      code =
          local && shipment.isEmpty()
              ? Future.succeededFuture(shipment.ship(storage(), local))
              : offLoop(() -> shipment.ship(storage(), local));
    }
    return code;
  }

  private void openAtScheduler() {
    openAtScheduler = true;
    send(
        new FromSubmitter.OpenRun(
            id, sessions++, pool, requireNonNull(code).result(), plan.versions()));
    plan.markAllUnsent();
    List<StagePlan> resultStages = new ArrayList<>();
    jobs.values().forEach(job -> resultStages.add(job.stage));
    plan.send(resultStages);
    witness.testify();
    jobs.values().forEach(SubmittedJob::submit);
    sharings.values().forEach(sharing -> sharing.ask(submitter.hasReconnected()));
  }
}
