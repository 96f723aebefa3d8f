package dev.filbert.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.filbert.config.Settings;
import dev.filbert.id.AttemptId;
import dev.filbert.id.JobId;
import dev.filbert.id.RunId;
import dev.filbert.id.StageId;
import dev.filbert.protocol.AttemptMetrics;
import dev.filbert.protocol.DatasetPlan;
import dev.filbert.protocol.FromExecutor.Ended;
import dev.filbert.protocol.FromExecutor.RegisterExecutor;
import dev.filbert.protocol.FromSubmitter.AddPlan;
import dev.filbert.protocol.FromSubmitter.OpenRun;
import dev.filbert.protocol.FromSubmitter.RegisterSubmitter;
import dev.filbert.protocol.FromSubmitter.SubmitJob;
import dev.filbert.protocol.Outcome;
import dev.filbert.protocol.Outcome.FetchFailed;
import dev.filbert.protocol.Outcome.MapOutput;
import dev.filbert.protocol.Outcome.ResultValue;
import dev.filbert.protocol.StagePlan;
import dev.filbert.protocol.ToExecutor.Launch;
import dev.filbert.protocol.ToSubmitter.Deliver;
import dev.filbert.protocol.ToSubmitter.JobFailed;
import dev.filbert.shuffle.MapOutputTracker;
import dev.filbert.shuffle.MapStatus;
import dev.filbert.storage.Blob;
import dev.filbert.transport.Fabric;
import dev.filbert.transport.LocalFabric;
import dev.filbert.transport.Message;
import dev.filbert.transport.SchedulerLink;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The verticle on a real transport and tracker, with scripted peers. */
class SchedulerVerticleTest {
  private static final RunId RUN = new RunId("run");
  private static final JobId JOB = new JobId(RUN, 0);

  private final Vertx vertx = Vertx.vertx();
  private final Fabric fabric = new LocalFabric(vertx);
  private final Settings settings =
      Settings.of(new JsonObject()).with("scheduler.resubmit-delay", "1ms");
  private final Peer executor = new Peer();
  private final Peer submitter = new Peer();

  private final class Peer implements SchedulerLink.Listener {
    private record Connected() implements Message {}

    private final BlockingQueue<Message> inbox = new LinkedBlockingQueue<>();
    private final Context context = vertx.getOrCreateContext();
    private SchedulerLink link;

    void open() {
      link = SchedulerLink.open(context, fabric, settings, this).await();
    }

    void send(Message message) {
      context.runOnContext(turn -> link.send(message));
    }

    <T> T next(Class<T> type) throws InterruptedException {
      Message message = inbox.take();
      while (!type.isInstance(message)) {
        message = inbox.take();
      }
      return type.cast(message);
    }

    @Override
    public void connected() {
      inbox.add(new Connected());
    }

    @Override
    public void received(Message message) {
      inbox.add(message);
    }

    @Override
    public void disconnected(String reason) {}
  }

  @AfterEach
  void closeVertx() {
    vertx.close().await();
  }

  @Test
  void aJobRunsThroughTheTrackerAndATimerAndLeavesNothingBehind() throws Exception {
    String deployment = vertx.deployVerticle(new SchedulerVerticle(fabric, settings)).await();
    executor.open();
    submitter.open();
    startJob();

    AttemptId writer = writeOutput();
    Launch reader = executor.next(Launch.class);
    assertThat(
            new MapOutputTracker(fabric.tracker())
                .read(new StageId(RUN, 0), reader.inputs().epochs().get(0))
                .get()
                .orElseThrow())
        .extracting(MapStatus::writer)
        .containsExactly(writer);

    end(reader, new FetchFailed(0, 0, writer, "corrupt", false));
    writeOutput();
    end(executor.next(Launch.class), new ResultValue(new Blob.Inline(List.of()), List.of()));
    assertThat(submitter.next(Deliver.class).stage()).isEqualTo(new StageId(RUN, 1));

    vertx.undeploy(deployment).await();
    await().until(() -> fabric.tracker().keys().get().isEmpty());
  }

  @Test
  void aFaultInTheCoreFailsItsJobsAndLeavesAWorkingScheduler() throws Exception {
    vertx.deployVerticle(new SchedulerVerticle(fabric, settings)).await();
    executor.open();
    submitter.open();
    startJob();
    Launch first = executor.next(Launch.class);

    submitter.send(new AddPlan(RUN, null, null));

    assertThat(submitter.next(JobFailed.class).message()).startsWith("The scheduler failed");
    startJob();
    assertThat(executor.next(Launch.class).attempt()).isNotEqualTo(first.attempt());
  }

  @Test
  void aBadSettingFailsTheDeployment() {
    SchedulerVerticle verticle =
        new SchedulerVerticle(fabric, settings.with("scheduler.mode", "x"));

    assertThatThrownBy(() -> vertx.deployVerticle(verticle).await())
        .hasMessageContaining("scheduler.mode");
  }

  private void startJob() throws InterruptedException {
    executor.next(Peer.Connected.class);
    executor.send(
        new RegisterExecutor(Story.info("a", "host", 1), List.of(), List.of(), List.of()));
    submitter.next(Peer.Connected.class);
    submitter.send(new RegisterSubmitter(Story.SUBMITTER));
    submitter.send(new OpenRun(RUN, 0, null, StoryRun.CODE, Map.of()));
    byte[] none = {};
    submitter.send(
        new AddPlan(
            RUN,
            List.of(
                new DatasetPlan(0, 1, List.of(), List.of(), none),
                new DatasetPlan(1, 1, List.of(), List.of(0), none)),
            List.of(new StagePlan(0, 0, 1, "map", none), new StagePlan(1, 1, 0, "count", none))));
    submitter.send(new SubmitJob(JOB, 1, new int[] {0}, 1));
  }

  private AttemptId writeOutput() throws InterruptedException {
    Launch launch = executor.next(Launch.class);
    MapStatus status = new MapStatus(launch.attempt(), Story.address("a"), new byte[1], 0, 0, 0);
    end(launch, new MapOutput(status, List.of()));
    return launch.attempt();
  }

  private void end(Launch launch, Outcome outcome) {
    executor.send(new Ended(launch.attempt(), outcome, AttemptMetrics.none("host")));
  }
}
