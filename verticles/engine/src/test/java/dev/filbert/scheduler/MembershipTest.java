package dev.filbert.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.id.Address;
import dev.filbert.id.JobId;
import dev.filbert.id.RunId;
import dev.filbert.protocol.ExecutorMetrics;
import dev.filbert.protocol.FromExecutor.AttemptProgress;
import dev.filbert.protocol.FromExecutor.Draining;
import dev.filbert.protocol.FromExecutor.Heartbeat;
import dev.filbert.protocol.FromExecutor.Leaving;
import dev.filbert.protocol.FromSubmitter.CloseRun;
import dev.filbert.protocol.FromSubmitter.EndJob;
import dev.filbert.protocol.FromSubmitter.RegisterSubmitter;
import dev.filbert.protocol.Outcome.ExecutorLost;
import dev.filbert.protocol.Outcome.Killed;
import dev.filbert.protocol.ToExecutor.DropRun;
import dev.filbert.protocol.ToExecutor.ExtendPlan;
import dev.filbert.protocol.ToExecutor.Kill;
import dev.filbert.protocol.ToExecutor.Launch;
import dev.filbert.protocol.ToExecutor.PrepareRun;
import dev.filbert.protocol.ToExecutor.Registered;
import dev.filbert.protocol.ToSubmitter.AttemptEnded;
import dev.filbert.protocol.ToSubmitter.AttemptProgressed;
import dev.filbert.protocol.ToSubmitter.ClusterState;
import dev.filbert.protocol.ToSubmitter.Deliver;
import dev.filbert.protocol.ToSubmitter.ExecutorAdded;
import dev.filbert.protocol.ToSubmitter.ExecutorRemoved;
import dev.filbert.protocol.ToSubmitter.ExecutorState;
import dev.filbert.protocol.ToSubmitter.JobFailed;
import dev.filbert.protocol.ToSubmitter.JobWaiting;
import dev.filbert.scheduler.Turn.Effect;
import dev.filbert.scheduler.Turn.Event;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MembershipTest {
  private final Story story = new Story();
  private final StoryRun run = story.run();

  @Test
  void anExecutorThatJoinsGetsTheClustersSettingsAndThenWorkAtOnce() {
    run.job(run.source(1));
    story.mark();

    story.executors(1, "a");

    assertThat(story.sentTo("a"))
        .startsWith(new Registered(1 << 20, 1000))
        .hasExactlyElementsOfTypes(
            Registered.class, PrepareRun.class, ExtendPlan.class, Launch.class);
    assertThat(story.all(ExecutorAdded.class)).hasSize(1);
    assertThat(story.last(ClusterState.class).executors())
        .extracting(ExecutorState::info)
        .containsExactly(Story.info("a", "host-a", 1));
  }

  @Test
  void anUnknownSenderIsMadeToRegisterAgain() {
    story.mark();

    story.heartbeat("stranger", 0);
    story.handle(new Event.Received(Story.address("other"), new CloseRun(run.id)));

    assertThat(story.effects)
        .containsExactly(
            new Effect.Disconnect(Story.address("stranger")),
            new Effect.Disconnect(Story.address("other")));
  }

  @Test
  void heartbeatsPassOnProgressAndMetrics() {
    story.executors(1, "a");
    run.job(run.source(1));
    story.pass(500);
    AttemptProgress progress = new AttemptProgress(story.id("0.0"), 42, Map.of("errors", 3L), null);
    ExecutorMetrics metrics = new ExecutorMetrics(1, 2, 3, 4, 5, 6, 7);

    story.report("a", new Heartbeat(List.of(progress), 0, metrics));
    story.pass(500);

    assertThat(story.all(AttemptProgressed.class))
        .containsExactly(new AttemptProgressed(run.id, 0, progress));
    assertThat(story.last(ClusterState.class).executors())
        .containsExactly(
            new ExecutorState(Story.info("a", "host-a", 1), 1, 0, false, null, null, metrics));
  }

  @Test
  void aLossCarriesItsReasonAndSweepsTheExecutorsChunks() {
    story.executors(1, "a", "b");
    run.job(run.source(1));

    story.report("a", new Leaving("out of memory", false));

    assertThat(story.last(ExecutorRemoved.class).reason()).isEqualTo("out of memory");
    assertThat(story.last(AttemptEnded.class).failure())
        .isEqualTo(new ExecutorLost("out of memory"));
    assertThat(story.effects).contains(new Effect.SweepChunks(Story.address("a-blocks")));
    assertThat(story.launched()).containsExactly("a:0.0", "b:0.0");
  }

  @Test
  void aDrainingExecutorFinishesWhatItHasAndTakesNoMore() {
    story.executors(1, "a");
    run.job(run.source(2));
    story.mark();

    story.report("a", new Draining());
    story.finish("0.0");
    story.report("a", new Leaving("told to stop", true));

    assertThat(story.all(Deliver.class)).hasSize(1);
    assertThat(story.launched()).isEmpty();
    assertThat(story.all(Effect.Warn.class)).isEmpty();
  }

  @Test
  void aJobWithNoExecutorSaysSoAndFailsAfterTenMinutes() {
    run.job(run.source(1));

    story.pass(5_000);
    assertThat(story.all(JobWaiting.class))
        .containsExactly(new JobWaiting(run.id, 0, "no executor is registered"));
    assertThat(story.all(Effect.Warn.class)).hasSize(1);

    story.pass(594_000);
    assertThat(story.all(JobFailed.class)).isEmpty();
    story.pass(1_100);
    assertThat(story.last(JobFailed.class).message()).contains("600 s", "no executor");
  }

  @Test
  void anAttemptThatIgnoresItsKillKeepsItsCoreUntilItEnds() {
    story.executors(1, "a");
    run.end(run.job(run.source(1)));
    story.heartbeat("a", 1);
    run.job(run.source(1));

    story.pass(5_000);
    assertThat(story.launched()).containsExactly("a:0.0");
    assertThat(story.last(JobWaiting.class).reason()).contains("stuck");
    assertThat(story.last(ClusterState.class).executors().get(0).stuckCores()).isEqualTo(1);

    story.end("0.0", new Killed("at last"));
    assertThat(story.launched()).containsExactly("a:1.0");
    story.pass(50);
    assertThat(story.last(JobWaiting.class).reason()).isNull();
  }

  @Test
  void aCoreThatIsStuckSinceAnEarlierSessionIsNotOffered() {
    story.executors(2, "a").heartbeat("a", 1);

    run.job(run.source(2));
    assertThat(story.launched()).containsExactly("a:0.0");

    story.heartbeat("a", 0);
    assertThat(story.launched()).containsExactly("a:0.1");
  }

  @Test
  void losingASubmitterClosesItsRuns() {
    story.executors(1, "a");
    run.job(run.source(2));
    story.mark();

    story.handle(new Event.PeerLost(Story.SUBMITTER, "its node left"));

    assertThat(story.sentTo("a")).hasExactlyElementsOfTypes(Kill.class, DropRun.class);
    assertThat(story.effects).contains(new Effect.SweepChunks(Story.address("submitter-blocks")));
    assertThat(story.core.isBusy()).isFalse();
  }

  @Test
  void aSubmitterCannotTouchAnothersRun() {
    story.executors(1, "a");
    JobId job = run.job(run.source(1));
    Address other = Story.address("other");
    story.handle(new Event.Received(other, new RegisterSubmitter(other)));
    story.mark();

    story.handle(new Event.Received(other, new EndJob(job, "mine?", true)));
    story.handle(new Event.Received(other, new CloseRun(run.id)));

    assertThat(story.effects).isEmpty();
  }

  @Test
  void aJobWithoutAPlanFailsAndDoesNotWait() {
    story.request(StoryRun.resubmit(new JobId(run.id, 3), 0));
    story.request(StoryRun.resubmit(new JobId(new RunId("closed"), 0), 0));

    assertThat(story.all(JobFailed.class)).hasSize(2);
  }
}
