package dev.filbert.submitter;

import static java.util.Objects.requireNonNull;

import dev.filbert.JobFailedException;
import dev.filbert.RunOptions;
import dev.filbert.code.InstalledCode;
import dev.filbert.concurrent.BlockingPool;
import dev.filbert.concurrent.Callers;
import dev.filbert.config.Settings;
import dev.filbert.id.JobId;
import dev.filbert.id.RunId;
import dev.filbert.protocol.FromSubmitter;
import dev.filbert.protocol.RunCode;
import dev.filbert.protocol.ToSubmitter;
import dev.filbert.serial.Codec;
import dev.filbert.storage.Storage;
import dev.filbert.transport.Fabric;
import dev.filbert.transport.Message;
import dev.filbert.transport.SchedulerLink;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Opens runs, and carries them all over one session with the leading scheduler. */
public final class Submitter {
  private static final int USER_CODE_THREADS = 16;
  private static final long TICK_MILLIS = 1000;
  private static final Duration REPORT_WAITING_AFTER = Duration.ofSeconds(3);

  final boolean optimises;
  final long broadcastSize;

  private final Context context;
  private final Callers callers;
  private final boolean local;
  private final Storage storage;
  private final long maxResultSize;
  private final Duration starvationTimeout;
  private final Duration startTimeout;
  private final StrandedExecutors stranded;
  private final Codec ownCodec;
  private final BlockingPool userCodePool =
      BlockingPool.forUserCode("filbert-submitter", USER_CODE_THREADS);
  private final Map<RunId, RunJobs> runs = new ConcurrentHashMap<>();
  private final Map<Long, Promise<Optional<Message>>> requests = new HashMap<>();
  private final Map<Promise<Void>, Integer> awaitingExecutors = new HashMap<>();
  private final Set<JobId> reportedWaiting = new HashSet<>();
  private Consumer<ToSubmitter.Notice> executorListener = notice -> {};
  private @Nullable SchedulerLink link;
  private volatile ToSubmitter.@Nullable ClusterState cluster;
  private volatile int cores;
  private volatile boolean closing;
  private boolean connected;
  private int sessions;
  private long disconnectedNanos = System.nanoTime();
  private long nextRequest;
  private long ticker = -1;

  private Submitter(Context context, Fabric fabric, Settings settings, Storage storage) {
    this.context = context;
    this.storage = storage;
    callers = new Callers(context);
    local = fabric.isLocal();
    maxResultSize = settings.bytesOr("results.max-size", Runtime.getRuntime().maxMemory() / 4);
    optimises = settings.flag("optimizer.enabled");
    broadcastSize = settings.bytes("optimizer.broadcast-size");
    starvationTimeout = settings.duration("scheduler.starvation-timeout");
    startTimeout = settings.duration("cluster.start-timeout");
    ownCodec =
        Codec.of(
            Objects.requireNonNullElse(
                Thread.currentThread().getContextClassLoader(), Submitter.class.getClassLoader()));
    stranded = new StrandedExecutors(context, fabric, this::executorLost);
    if (!local) {
      storage.pool().runUnwatched(() -> InstalledCode.of(ownCodec.loader()).digest());
      storage.answerOtherRequests(request -> judge((RunCode.Proposal) request));
    }
  }

  public static Future<Submitter> start(Context context, Fabric fabric, Settings settings) {
    return Storage.open(context, fabric, settings, Runtime.getRuntime().maxMemory() / 8)
        .compose(
            storage ->
                Future.succeededFuture(storage)
                    .map(opened -> new Submitter(context, fabric, settings, storage))
                    .compose(
                        submitter ->
                            SchedulerLink.open(context, fabric, settings, submitter.new Session())
                                .map(submitter::started))
                    .onFailure(e -> storage.close(context)));
  }

  /** Opens a run, on any thread and without I/O. Only a resumable one has a memory. */
  public RunJobs open(
      RunId id, RunOptions options, RunObserver observer, @Nullable RunMemory memory) {
    var jobs = new RunJobs(this, id, options, observer, memory);
    runs.put(id, jobs);
    if (closing) {
      runs.remove(id);
      throw new IllegalStateException("Filbert was closed");
    }
    return jobs;
  }

  /** What the scheduler last said; empty while there is none. For any thread. */
  public Optional<ToSubmitter.ClusterState> clusterState() {
    return Optional.ofNullable(cluster);
  }

  /** Completes when this many executors have registered. For any thread. */
  public Future<Void> awaitExecutors(int count) {
    return onContext(
        () -> {
          Promise<Void> enough = Promise.promise();
          awaitingExecutors.put(enough, count);
          long timer =
              context
                  .owner()
                  .setTimer(
                      Math.max(1, startTimeout.toMillis()),
                      late -> enough.tryFail(tooFewExecutors(count)));
          enough
              .future()
              .onComplete(
                  ended -> {
                    context.owner().cancelTimer(timer);
                    awaitingExecutors.remove(enough);
                  });
          clusterState().ifPresent(this::clusterChanged);
          return enough.future();
        });
  }

  /** Sets who hears of executors that are added and removed. */
  public void onExecutorChange(Consumer<ToSubmitter.Notice> listener) {
    executorListener = listener;
  }

  /** Closes every open run, and then itself. */
  public Future<Void> close() {
    closing = true;
    stranded.close();
    context.owner().cancelTimer(ticker);
    List.copyOf(awaitingExecutors.keySet())
        .forEach(waiting -> waiting.tryFail(new CancellationException("Filbert was closed")));
    return Future.join(List.copyOf(runs.values()).stream().map(RunJobs::close).toList())
        .eventually(requireNonNull(link)::close)
        .andThen(
            unlinked -> {
              sessionEnded();
              userCodePool.shutdown();
            })
        .eventually(() -> storage.close(context))
        .mapEmpty();
  }

  Context context() {
    return context;
  }

  Storage storage() {
    return storage;
  }

  BlockingPool userCodePool() {
    return userCodePool;
  }

  /** Runs that ship no jar share a codec, and with it the functions that it has decoded. */
  Codec codecFor(ClassLoader loader) {
    return loader == ownCodec.loader() ? ownCodec : Codec.of(loader);
  }

  boolean isLocal() {
    return local;
  }

  boolean isConnected() {
    return connected;
  }

  boolean hasReconnected() {
    return sessions > 1;
  }

  /** The cluster's cores. For any thread. */
  public int cores() {
    return cores;
  }

  long maxResultSize() {
    return maxResultSize;
  }

  void send(Message message) {
    requireNonNull(link).send(message);
  }

  void forget(RunId run) {
    runs.remove(run);
  }

  /** From any thread, starts work on the context. It completes on the caller's, if it has one. */
  <T> Future<T> onContext(Supplier<Future<T>> work) {
    return callers.call(work);
  }

  /** From any thread, sends a kill or cancellation, and tells whether it found its target. */
  Future<Boolean> ask(LongFunction<Message> request) {
    return call(request)
        .map(answer -> answer.isPresent() && ((ToSubmitter.Answer) answer.get()).found());
  }

  /** Lists the shared datasets, or drops one and lists that. It is empty without a scheduler. */
  public Future<Optional<List<ToSubmitter.SharedEntry>>> shared(@Nullable String dropping) {
    return call(number -> new FromSubmitter.ListShared(number, dropping))
        .map(answer -> answer.map(list -> ((ToSubmitter.SharedList) list).entries()));
  }

  private Future<Optional<Message>> call(LongFunction<Message> request) {
    return onContext(
        () -> {
          if (!connected) {
            return Future.succeededFuture(Optional.empty());
          }
          Promise<Optional<Message>> answer = Promise.promise();
          requests.put(nextRequest, answer);
          send(request.apply(nextRequest++));
          return answer.future();
        });
  }

  private Message judge(RunCode.Proposal proposal) {
    RunJobs run = runs.get(proposal.run());
    return run == null
        ? new RunCode.Verdict("The run has ended.", false)
        : run.shipment().judge(proposal);
  }

  private Submitter started(SchedulerLink opened) {
    link = opened;
    ticker = context.owner().setPeriodic(TICK_MILLIS, timer -> tick());
    return this;
  }

  private Exception tooFewExecutors(int wanted) {
    String found =
        clusterState()
            .map(state -> state.executors().size() + " of " + wanted + " executors registered")
            .orElse("No scheduler answered");
    return new TimeoutException(
        found + " within " + startTimeout.toSeconds() + " s (cluster.start-timeout).");
  }

  private void clusterChanged(ToSubmitter.ClusterState state) {
    int total = 0;
    for (ToSubmitter.ExecutorState executor : state.executors()) {
      total += executor.draining() ? 0 : executor.info().cores();
    }
    cores = total;
    cluster = state;
    stranded.listed(state);
    new HashMap<>(awaitingExecutors)
        .forEach(
            (waiting, count) -> {
              if (state.executors().size() >= count) {
                waiting.tryComplete();
              }
            });
  }

  private void executorLost(ToSubmitter.ExecutorRemoved loss) {
    executorListener.accept(loss);
    runs.values().forEach(run -> run.executorLost(loss.executor().id()));
  }

  private void tick() {
    for (RunJobs run : runs.values()) {
      run.tick();
      if (!connected) {
        run.unfinished().forEach(job -> waitForScheduler(run, job));
        if (System.nanoTime() - disconnectedNanos > starvationTimeout.toNanos()) {
          run.stopSeeking(
              new JobFailedException(
                  "No scheduler has been there to ask for a shared dataset.", null));
        }
      }
    }
  }

  private void waitForScheduler(RunJobs run, SubmittedJob<?> job) {
    long now = System.nanoTime();
    Duration waited = Duration.ofNanos(Math.min(now - job.startNanos, now - disconnectedNanos));
    if (waited.compareTo(starvationTimeout) > 0) {
      reportedWaiting.remove(job.id);
      job.fail(
          new JobFailedException(
              job.stage.callSite()
                  + " failed: there has been no scheduler for "
                  + waited.toSeconds()
                  + " s.",
              null));
    } else if (waited.compareTo(REPORT_WAITING_AFTER) > 0 && reportedWaiting.add(job.id)) {
      LoggerFactory.getLogger(Submitter.class)
          .warn("{} is waiting, because no scheduler is running.", job.stage.callSite());
      run.observer()
          .notice(new ToSubmitter.JobWaiting(run.id(), job.id.number(), "No scheduler is running"));
    }
  }

  private void sessionEnded() {
    connected = false;
    cluster = null;
    disconnectedNanos = System.nanoTime();
    List<Promise<Optional<Message>>> unanswered = List.copyOf(requests.values());
    requests.clear();
    unanswered.forEach(answer -> answer.complete(Optional.empty()));
  }

  private void answered(long request, Message answer) {
    Optional.ofNullable(requests.remove(request))
        .ifPresent(asked -> asked.complete(Optional.of(answer)));
  }

  private void withRun(RunId id, Consumer<RunJobs> action) {
    RunJobs run = runs.get(id);
    if (run != null) {
      action.accept(run);
    }
  }

  private final class Session implements SchedulerLink.Listener {
    @Override
    public void connected() {
      connected = true;
      sessions++;
      send(new FromSubmitter.RegisterSubmitter(storage.address()));
      reportedWaiting.forEach(
          job ->
              withRun(
                  job.run(),
                  run ->
                      run.observer()
                          .notice(new ToSubmitter.JobWaiting(job.run(), job.number(), null))));
      reportedWaiting.clear();
      runs.values().forEach(RunJobs::connected);
    }

    @Override
    public void disconnected(String reason) {
      sessionEnded();
      runs.values().forEach(run -> run.disconnected(reason));
      stranded.sessionLost();
    }

    @Override
    public void received(Message message) {
      if (message instanceof ToSubmitter.RunNotice notice) {
        withRun(notice.run(), run -> run.notice(notice));
      } else if (message instanceof ToSubmitter.Deliver delivery) {
        withRun(delivery.stage().run(), run -> run.deliver(delivery));
      } else if (message instanceof ToSubmitter.ShuffleVersion version) {
        withRun(version.shuffle().run(), run -> run.noteVersion(version));
      } else if (message instanceof ToSubmitter.JobFailed failed) {
        withRun(
            failed.job().run(),
            run -> run.job(failed.job().number()).ifPresent(job -> job.failed(failed)));
      } else if (message instanceof ToSubmitter.RollBack rollBack) {
        withRun(
            rollBack.job().run(),
            run ->
                run.job(rollBack.job().number()).ifPresent(job -> job.rollBack(rollBack.reason())));
      } else if (message instanceof ToSubmitter.ClusterState state) {
        clusterChanged(state);
      } else if (message instanceof ToSubmitter.Answer answer) {
        answered(answer.request(), answer);
      } else if (message instanceof ToSubmitter.SharedList list) {
        answered(list.request(), list);
      } else if (message instanceof ToSubmitter.SharedFound found) {
        withRun(
            found.run(), run -> run.sharing(found.dataset()).ifPresent(it -> it.answered(found)));
      } else if (message instanceof ToSubmitter.BuildShared order) {
        withRun(order.run(), run -> run.sharing(order.dataset()).ifPresent(it -> it.build(order)));
      } else {
        executorListener.accept((ToSubmitter.Notice) message);
      }
    }
  }
}
