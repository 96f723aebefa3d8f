package dev.filbert.executor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.filbert.Pair;
import dev.filbert.column.Chain;
import dev.filbert.column.Use;
import dev.filbert.config.Settings;
import dev.filbert.function.Action;
import dev.filbert.function.Mapper;
import dev.filbert.id.Address;
import dev.filbert.id.AttemptId;
import dev.filbert.id.Epoch;
import dev.filbert.id.ExecutorId;
import dev.filbert.id.RunId;
import dev.filbert.id.StageId;
import dev.filbert.plan.AccumulatorHandle;
import dev.filbert.plan.Keyed;
import dev.filbert.plan.KeyedInput;
import dev.filbert.plan.Routing;
import dev.filbert.plan.ShuffleWrite;
import dev.filbert.plan.Sources;
import dev.filbert.plan.StageCode;
import dev.filbert.plan.Terminal;
import dev.filbert.plan.Terminals;
import dev.filbert.plan.Transforms;
import dev.filbert.protocol.DatasetPlan;
import dev.filbert.protocol.FromExecutor;
import dev.filbert.protocol.FromExecutor.Ended;
import dev.filbert.protocol.FromExecutor.Running;
import dev.filbert.protocol.NarrowInput;
import dev.filbert.protocol.Outcome;
import dev.filbert.protocol.RunCode;
import dev.filbert.protocol.StagePlan;
import dev.filbert.protocol.ToExecutor;
import dev.filbert.serial.Codec;
import dev.filbert.serial.Frozen;
import dev.filbert.shuffle.MapOutputTracker;
import dev.filbert.shuffle.MapStatus;
import dev.filbert.transport.Fabric;
import dev.filbert.transport.LocalFabric;
import dev.filbert.transport.Message;
import dev.filbert.transport.SchedulerEndpoint;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real executor, with the test in the scheduler's place. */
class ExecutorTest {
  private static final RunId RUN = new RunId("run");
  private static final int MAP_STAGE = 0;
  private static final int REDUCE_STAGE = 1;
  private static final int BLOCKING_STAGE = 2;
  private static final int FAILING_STAGE = 3;
  private static final int HUNGRY_STAGE = 4;
  private static final Semaphore RELEASE = new Semaphore(0);

  @TempDir Path work;
  private final Vertx vertx = Vertx.vertx();
  private final Context context = vertx.getOrCreateContext();
  private final Fabric fabric = new LocalFabric(vertx);
  private final BlockingQueue<Message> reports = new LinkedBlockingQueue<>();
  private final BlockingQueue<String> fatal = new LinkedBlockingQueue<>();
  private SchedulerEndpoint scheduler;
  private ExecutorVerticle executor;
  private volatile Address peer;
  private FromExecutor.RegisterExecutor registration;

  @BeforeEach
  void start() throws Exception {
    Settings settings =
        Settings.of(
            JsonObject.of(
                "work-dir",
                work.toString(),
                "executor.cores",
                1,
                "executor.memory",
                1,
                "executor.task-memory",
                "1MiB",
                "executor.stuck-timeout",
                "100ms"));
    CompletableFuture<SchedulerEndpoint> opened = new CompletableFuture<>();
    context.runOnContext(
        turn ->
            SchedulerEndpoint.open(context, fabric, settings, new Inbox())
                .onSuccess(opened::complete));
    scheduler = opened.join();
    executor = new ExecutorVerticle(fabric, settings).onFatal(fatal::add);
    vertx.deployVerticle(executor).await();
    acceptRegistration();
  }

  @AfterEach
  void stop() {
    RELEASE.release();
    vertx.close().await();
    RELEASE.drainPermits();
    assertThat(work).isEmptyDirectory();
  }

  @Test
  void itRegistersAndThenReportsEachAttemptAsRunningAndAsEnded() throws Exception {
    AttemptId attempt = launch(1, MAP_STAGE, Map.of());

    assertThat(registration.executor().cores()).isEqualTo(1);
    assertThat(next(Running.class).attempt()).isEqualTo(attempt);
    MapStatus status = ((Outcome.MapOutput) next(Ended.class).outcome()).status();
    assertThat(status.writer()).isEqualTo(attempt);
    assertThat(status.server()).isEqualTo(registration.executor().blockServer());
    assertThat(status.bucketSizes()).hasSize(2).doesNotContain(0);
  }

  @Test
  void aFailedMapTaskLeavesNothingOfWhatItWrote() throws Exception {
    launch(1, FAILING_STAGE, Map.of());

    Ended ended = next(Ended.class);

    assertThat(ended.outcome()).isInstanceOf(Outcome.Threw.class);
    assertThat(ended.metrics().shuffleBytesWritten()).isPositive();
    assertThat(blockFiles()).isZero();
  }

  @Test
  void statusesAreCachedByEpochAndAMissingEntryIsReported() throws Exception {
    launch(1, MAP_STAGE, Map.of());
    MapStatus status = ((Outcome.MapOutput) next(Ended.class).outcome()).status();
    var tracker = new MapOutputTracker(fabric.tracker());
    var shuffle = new StageId(RUN, MAP_STAGE);
    tracker.publish(shuffle, new Epoch(1, 1), List.of(status)).join();

    assertThat(reduce(2, new Epoch(1, 1))).isInstanceOf(Outcome.ResultValue.class);
    tracker.remove(shuffle, new Epoch(1, 1)).join();
    assertThat(reduce(3, new Epoch(1, 1))).isInstanceOf(Outcome.ResultValue.class);
    assertThat(reduce(4, new Epoch(1, 2)))
        .isEqualTo(new Outcome.TrackerEntryMissing(MAP_STAGE, new Epoch(1, 2)));
    assertThat(reduce(5, new Epoch(1, 1))).isInstanceOf(Outcome.TrackerEntryMissing.class);

    tracker.publish(shuffle, new Epoch(1, 3), List.of(status)).join();
    send(new ToExecutor.DropOutput(RUN, status.writer()));
    await().until(() -> blockFiles() == 0);
    assertThat(reduce(6, new Epoch(1, 3)))
        .isInstanceOfSatisfying(
            Outcome.FetchFailed.class,
            failed -> assertThat(failed.writer()).isEqualTo(status.writer()));
  }

  @Test
  void anErrorInReadingTheTrackerFailsTheAttemptWithItsCause() throws Exception {
    fabric.tracker().put("1/1/run/" + MAP_STAGE, new byte[] {-1, -1}).join();

    assertThat(reduce(1, new Epoch(1, 1)))
        .isInstanceOfSatisfying(
            Outcome.Threw.class,
            threw -> {
              assertThat(threw.stackTrace())
                  .contains("Cannot read the map output tracker", "Caused by");
              assertThat(threw.permanent()).isFalse();
            });
  }

  @Test
  void itReportsAWorkFolderThatCannotBeWrittenBeforeTheFailureAndAgainOnceItCan() throws Exception {
    send(new ToExecutor.Registered(1 << 20, 600_000));
    await().until(() -> work.toFile().delete() && work.toFile().createNewFile());

    launch(1, MAP_STAGE, Map.of());
    assertThat(next(FromExecutor.DiskChecked.class).fault()).contains(work.toString());
    assertThat(next(Ended.class).outcome()).isInstanceOf(Outcome.Threw.class);

    Files.delete(work);
    send(new ToExecutor.Registered(1 << 20, 20));
    assertThat(next(FromExecutor.DiskChecked.class).fault()).isNull();
  }

  @Test
  void anAttemptThatWaitsForACoreCanBeKilledOrRecalledAndOneThatRunsCannotBeRecalled()
      throws Exception {
    AttemptId running = launch(1, BLOCKING_STAGE, Map.of());
    next(Running.class);
    AttemptId killed = launch(2, MAP_STAGE, Map.of());
    AttemptId recalled = launch(3, MAP_STAGE, Map.of());

    send(
        new ToExecutor.Recall(running),
        new ToExecutor.Kill(killed, "not needed", false),
        new ToExecutor.Recall(recalled));

    assertThat(next(Ended.class))
        .extracting(Ended::attempt, Ended::outcome)
        .containsExactly(killed, new Outcome.Killed("not needed"));
    assertThat(next(Ended.class).attempt()).isEqualTo(recalled);
    RELEASE.release();
    assertThat(next(Ended.class).outcome()).isInstanceOf(Outcome.ResultValue.class);
  }

  @Test
  void heartbeatsCarryRunningAttemptsAndWhatTheyHaveAddedSoFar() throws Exception {
    AttemptId attempt = launch(1, BLOCKING_STAGE, Map.of());

    FromExecutor.Heartbeat beat = next(FromExecutor.Heartbeat.class);
    while (beat.running().isEmpty()
        || !Long.valueOf(7).equals(beat.running().get(0).accumulators().get("seen"))) {
      beat = next(FromExecutor.Heartbeat.class);
    }

    assertThat(beat.running())
        .extracting(FromExecutor.AttemptProgress::attempt)
        .containsExactly(attempt);
    assertThat(beat.metrics().heapUsed()).isPositive();
  }

  @Test
  void whenItsSessionEndsItRegistersAgainWithTheOutputsThatItHolds() throws Exception {
    AttemptId attempt = launch(1, MAP_STAGE, Map.of());
    next(Ended.class);
    ExecutorId id = registration.executor().id();

    context.runOnContext(turn -> scheduler.disconnect(peer));
    acceptRegistration();

    assertThat(registration.executor().id()).isEqualTo(id);
    assertThat(registration.outputs())
        .extracting(output -> output.status().writer())
        .containsExactly(attempt);
    send(new ToExecutor.DropRun(RUN));
    await().until(() -> blockFiles() == 0);
  }

  @Test
  void drainingWaitsForTheAttemptsThatItHas() throws Exception {
    launch(1, BLOCKING_STAGE, Map.of());
    next(Running.class);

    Future<Void> drained = executor.drain();

    next(FromExecutor.Draining.class);
    assertThat(drained.isComplete()).isFalse();
    RELEASE.release();
    drained.await();
    assertThat(next(Ended.class).outcome()).isInstanceOf(Outcome.ResultValue.class);
  }

  @Test
  void itsProcessHearsOfAnAttemptThatIsOutOfMemoryOrStuck() throws Exception {
    launch(1, HUNGRY_STAGE, Map.of());
    assertThat(fatal.take()).contains("out of memory");

    AttemptId stuck = launch(2, BLOCKING_STAGE, Map.of());
    await().until(RELEASE::hasQueuedThreads);
    send(new ToExecutor.Kill(stuck, "enough", true));

    assertThat(fatal.take()).contains(stuck + " has ignored its kill");
  }

  private void acceptRegistration() throws InterruptedException {
    registration = next(FromExecutor.RegisterExecutor.class);
    send(
        new ToExecutor.Registered(1 << 20, 20),
        new ToExecutor.PrepareRun(RUN, new RunCode(List.of(), List.of(), null)),
        plan());
  }

  private static ToExecutor.ExtendPlan plan() {
    Mapper<Long, Object> toPair = x -> Pair.of(x, x);
    Mapper<Long, Object> failingLate = x -> Pair.of(x, 1 / (49_999 - x));
    var seen =
        new AccumulatorHandle<Long, Long>(RUN, 9, "seen", Codec.ENGINE.encode(0L), Long::sum);
    Action<Object> blocking =
        all -> {
          seen.add(7L);
          RELEASE.acquireUninterruptibly();
        };
    Mapper<Object, Object> hungry = all -> new long[Integer.MAX_VALUE];
    var shuffle = new StageCode(new ShuffleWrite(new Routing.ByHash(), null, Use.WHOLE), null, 1);
    return new ToExecutor.ExtendPlan(
        RUN,
        List.of(
            new DatasetPlan(
                0, 1, List.of(), List.of(), Codec.ENGINE.encode(new Sources.Range(0, 50_000, 1))),
            new DatasetPlan(
                1,
                1,
                List.of(new NarrowInput(0, NarrowInput.Mapping.SHIFTED, 0)),
                List.of(),
                Codec.ENGINE.encode(new Transforms.Map(frozen(toPair), Chain.Role.MAP))),
            new DatasetPlan(
                2,
                2,
                List.of(),
                List.of(MAP_STAGE),
                Codec.ENGINE.encode(
                    new Keyed.Gather(new KeyedInput(KeyedInput.Way.SHUFFLE, 0, Use.WHOLE), true))),
            new DatasetPlan(
                3,
                1,
                List.of(new NarrowInput(0, NarrowInput.Mapping.SHIFTED, 0)),
                List.of(),
                Codec.ENGINE.encode(new Transforms.Map(frozen(failingLate), Chain.Role.MAP)))),
        List.of(
            new StagePlan(MAP_STAGE, 1, 2, "map", Codec.ENGINE.encode(shuffle)),
            resultStage(REDUCE_STAGE, 2, new Terminals.Count()),
            resultStage(BLOCKING_STAGE, 0, new Terminals.ForeachPartition(frozen(blocking))),
            new StagePlan(FAILING_STAGE, 3, 2, "failing", Codec.ENGINE.encode(shuffle)),
            resultStage(HUNGRY_STAGE, 0, new Terminals.Apply(frozen(hungry)))));
  }

  private static StagePlan resultStage(int id, int root, Terminal terminal) {
    return new StagePlan(
        id, root, 0, "result", Codec.ENGINE.encode(new StageCode(null, terminal, 1)));
  }

  @SuppressWarnings("unchecked")
  private static <F> Frozen<F> frozen(Object function) {
    return (Frozen<F>) Frozen.of(function, () -> "a function", reached -> {});
  }

  private Outcome reduce(int serial, Epoch epoch) throws InterruptedException {
    launch(serial, REDUCE_STAGE, Map.of(MAP_STAGE, epoch));
    return next(Ended.class).outcome();
  }

  private AttemptId launch(int serial, int stage, Map<Integer, Epoch> epochs) {
    var attempt = new AttemptId(1, serial);
    send(
        new ToExecutor.Launch(
            attempt,
            new StageId(RUN, stage),
            0,
            0,
            new ToExecutor.StageInputs(epochs, Map.of(), 0)));
    return attempt;
  }

  private void send(Message... messages) {
    context.runOnContext(
        turn -> List.of(messages).forEach(message -> scheduler.send(peer, message)));
  }

  /** The next report of a type; others are passed over. */
  private <M> M next(Class<M> type) throws InterruptedException {
    Message report = reports.take();
    return type.isInstance(report) ? type.cast(report) : next(type);
  }

  private long blockFiles() {
    return Stream.of(work.toFile().listFiles())
        .flatMap(folder -> Stream.of(folder.list()))
        .filter(name -> name.startsWith("block"))
        .count();
  }

  private final class Inbox implements SchedulerEndpoint.Listener {
    @Override
    public void lead(long term) {}

    @Override
    public void stepDown() {}

    @Override
    public void received(Address from, Message message) {
      peer = from;
      reports.add(message);
    }

    @Override
    public void lost(Address from, String reason) {}
  }
}
