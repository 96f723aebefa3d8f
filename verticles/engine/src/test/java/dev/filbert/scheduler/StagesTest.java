package dev.filbert.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.id.AttemptId;
import dev.filbert.id.Epoch;
import dev.filbert.id.JobId;
import dev.filbert.protocol.DatasetPlan;
import dev.filbert.protocol.FromSubmitter.CancelStage;
import dev.filbert.protocol.FromSubmitter.CloseRun;
import dev.filbert.protocol.FromSubmitter.EndJob;
import dev.filbert.protocol.FromSubmitter.Persist;
import dev.filbert.protocol.FromSubmitter.Release;
import dev.filbert.protocol.Outcome.Killed;
import dev.filbert.protocol.Outcome.ShuffleNeeded;
import dev.filbert.protocol.Outcome.TrackerEntryMissing;
import dev.filbert.protocol.StagePlan;
import dev.filbert.protocol.ToExecutor.DropCached;
import dev.filbert.protocol.ToExecutor.DropOutput;
import dev.filbert.protocol.ToExecutor.DropPlan;
import dev.filbert.protocol.ToExecutor.DropRun;
import dev.filbert.protocol.ToExecutor.ExtendPlan;
import dev.filbert.protocol.ToExecutor.Kill;
import dev.filbert.protocol.ToExecutor.Launch;
import dev.filbert.protocol.ToExecutor.PrepareRun;
import dev.filbert.protocol.ToSubmitter.Answer;
import dev.filbert.protocol.ToSubmitter.JobFailed;
import dev.filbert.protocol.ToSubmitter.JobPlanned;
import dev.filbert.protocol.ToSubmitter.PlannedStage;
import dev.filbert.protocol.ToSubmitter.RunNotice;
import dev.filbert.protocol.ToSubmitter.StageSubmitted;
import dev.filbert.scheduler.Turn.Effect;
import dev.filbert.scheduler.Turn.Event;
import java.util.List;
import org.junit.jupiter.api.Test;

class StagesTest {
  private final Story story = new Story().executors(2, "a", "b");
  private final StoryRun run = story.run();

  @Test
  void stagesStartParentsFirstAndAGoodRunLogsNothing() {
    JobId job = run.job(run.shuffle(1, run.source(1), run.source(1)));
    assertThat(story.launched()).containsExactly("a:0.0", "b:1.0");

    story.write("0.0");
    assertThat(story.launched()).isEmpty();
    story.write("1.0");
    assertThat(story.attempt("2.0").launch().inputs().epochs()).containsOnlyKeys(0, 1);
    story.finish("2.0");
    run.end(job);

    assertThat(story.last(JobPlanned.class).stages())
        .extracting(PlannedStage::parents)
        .containsExactly(List.of(), List.of(), List.of(0, 1));
    assertThat(story.all(Effect.Warn.class)).isEmpty();
    assertThat(story.core.isBusy()).isFalse();
  }

  @Test
  void aShuffleThatAnEarlierJobWroteIsReused() {
    int grouped = run.shuffle(1, run.source(1));
    run.job(grouped);
    story.write("0.0");
    story.mark();

    run.job(grouped);

    assertThat(story.all(Launch.class)).extracting(Launch::stage).containsExactly(run.stage(2));
    assertThat(story.last(JobPlanned.class).stages())
        .extracting(PlannedStage::skipped)
        .containsExactly(true, false);
  }

  @Test
  void aFullyCachedDatasetNeedsNoShuffleBehindIt() {
    int cached = cacheOnBAndLoseTheShuffle();

    run.job(cached);

    assertThat(story.launched()).containsExactly("b:2.0");
    assertThat(story.attempt("2.0").launch().inputs().epochs()).isEmpty();
  }

  @Test
  void aTaskThatMissesItsCacheHasTheShuffleRunAgain() {
    run.job(cacheOnBAndLoseTheShuffle());

    story.end("2.0", new ShuffleNeeded(0));
    story.write("0.0");

    assertThat(story.launched()).containsExactly("b:2.0", "b:0.0", "b:2.0");
    assertThat(story.attempt("2.0").launch().inputs().epochs()).containsOnlyKeys(0);
  }

  @Test
  void aTaskThatNeedsAReleasedShuffleIsNotRetriedForEver() {
    run.job(cacheOnBAndLoseTheShuffle());
    story.request(new Release(run.id, List.of(), List.of(0)));

    for (int i = 0; i < 4; i++) {
      story.end("2.0", new ShuffleNeeded(0));
    }

    assertThat(story.last(JobFailed.class).message()).endsWith("stage 0, which was released");
  }

  @Test
  void readersStartInIdOrderOnceTheTrackerHasAcknowledged() {
    story.autoPublish = false;
    int grouped = run.shuffle(1, run.source(1));
    int earlier = run.shuffle(1, grouped);
    run.job(grouped);
    run.job(earlier);
    story.write("0.0");
    Effect.Publish entry = story.last(Effect.Publish.class);
    assertThat(story.launched()).containsExactly("a:0.0");
    story.mark();

    story.handle(new Event.Published(entry.shuffle(), entry.epoch(), null));

    assertThat(story.all(StageSubmitted.class))
        .extracting(StageSubmitted::stage)
        .containsExactly(1, 2);
    assertThat(story.last(Launch.class).inputs().epochs()).containsEntry(0, entry.epoch());
  }

  @Test
  void outputsLostWhileTheTrackerIsWrittenRunAgainAlone() {
    story.autoPublish = false;
    run.job(run.shuffle(1, run.source(2)));
    story.write("0.0", "0.1");
    Effect.Publish stale = story.last(Effect.Publish.class);
    story.mark();

    story.lose("b");
    story.handle(new Event.Published(stale.shuffle(), stale.epoch(), null));

    assertThat(story.launched()).containsExactly("a:0.1");
    assertThat(story.all(Effect.Unpublish.class))
        .containsExactly(new Effect.Unpublish(stale.shuffle(), stale.epoch()));
  }

  @Test
  void aMissingTrackerEntryIsWrittenAgainUnderANewEpoch() {
    run.job(run.shuffle(2, run.source(1)));
    story.write("0.0");
    Effect.Publish first = story.last(Effect.Publish.class);
    story.mark();

    story.end("1.0", new TrackerEntryMissing(0, first.epoch()));
    story.end("1.1", new TrackerEntryMissing(0, first.epoch()));

    assertThat(story.all(Effect.Publish.class)).hasSize(1);
    Effect.Publish second = story.last(Effect.Publish.class);
    assertThat(second.statuses()).isEqualTo(first.statuses());
    assertThat(second.epoch()).isNotEqualTo(first.epoch());
    assertThat(story.all(Launch.class))
        .hasSize(2)
        .allMatch(launch -> second.epoch().equals(launch.inputs().epochs().get(0)));
  }

  @Test
  void aTrackerThatCannotBeWrittenIsRetriedAndInTheEndFailsTheJob() {
    Story brief = new Story("scheduler.starvation-timeout", "1s").executors(1, "a");
    brief.autoPublish = false;
    StoryRun its = brief.run();
    its.job(its.shuffle(1, its.source(1)));
    brief.write("0.0");

    for (int i = 0; i < 6; i++) {
      Effect.Publish entry = brief.last(Effect.Publish.class);
      brief.handle(new Event.Published(entry.shuffle(), entry.epoch(), "timed out"));
      brief.pass(200);
    }

    assertThat(brief.all(Effect.Publish.class)).hasSize(6);
    assertThat(brief.last(JobFailed.class).message()).endsWith("registered: timed out");
  }

  @Test
  void endingAJobKillsOnlyTheStagesThatNoOtherJobNeeds() {
    int shared = run.shuffle(1, run.source(1));
    JobId first = run.job(run.union(shared, run.shuffle(1, run.source(1))));
    run.job(shared);

    story.request(new EndJob(first, "cancelled by hand", true));
    story.request(new EndJob(first, "again", true));

    assertThat(story.all(Kill.class))
        .containsExactly(new Kill(story.id("1.0"), "cancelled by hand", true));
    story.write("0.0");
    assertThat(story.last(Launch.class).stage()).isEqualTo(run.stage(3));
  }

  @Test
  void cancellingAStageEndsEveryJobThatNeedsItOnce() {
    int shared = run.shuffle(1, run.source(1));
    JobId first = run.job(shared);
    JobId second = run.job(shared);
    run.job(run.source(1));

    story.request(new CancelStage(1, run.stage(0), "wrong input", false));
    story.request(new CancelStage(2, run.stage(0), "again", false));

    assertThat(story.all(JobFailed.class))
        .allMatch(failed -> failed.cancelled() && failed.message().endsWith("wrong input"))
        .extracting(JobFailed::job)
        .containsExactly(first, second);
    assertThat(story.all(Answer.class)).containsExactly(new Answer(1, true), new Answer(2, false));
    assertThat(story.all(Kill.class))
        .containsExactly(new Kill(story.id("0.0"), "wrong input", false));
  }

  @Test
  void aJobOfNoPartitionsRunsNothing() {
    run.job(run.source(0));
    assertThat(story.launched()).isEmpty();

    run.job(run.shuffle(1, run.source(0)));
    assertThat(story.launched()).containsExactly("a:2.0");
  }

  @Test
  void watchersSeeEveryStartBeforeItsEndAndAnEndForEveryStart() {
    JobId job = run.job(run.shuffle(1, run.source(1)));
    story.write("0.0");
    story.lose("b");
    run.end(job);
    story.end("1.0", new Killed("done"));

    assertThat(story.all(RunNotice.class))
        .extracting(notice -> notice.getClass().getSimpleName())
        .containsExactly(
            "JobPlanned",
            "StageSubmitted",
            "AttemptStarted",
            "AttemptEnded",
            "StageCompleted",
            "StageSubmitted",
            "AttemptStarted",
            "AttemptEnded",
            "Suspected",
            "AttemptStarted",
            "StageCompleted",
            "AttemptEnded");
  }

  @Test
  void eachDatasetTravelsOncePerExecutorAndReleasedOnesNotAtAll() {
    int source = run.source(2);
    JobId first = run.job(source);
    story.finish("0.0", "0.1");
    run.end(first);
    story.executors(1, "late");

    run.job(run.union(source, source));

    assertThat(plansSentTo("a"))
        .containsExactly("datasets [0] stages [0]", "datasets [1] stages [1]");
    assertThat(plansSentTo("late")).containsExactly("datasets [0, 1] stages [1]");
    assertThat(story.sentTo("a")).filteredOn(PrepareRun.class::isInstance).hasSize(1);
  }

  @Test
  void whatTheProgramReleasesIsFreedWhileItRuns() {
    int source = run.persist(run.source(1));
    int grouped = run.shuffle(1, source);
    JobId job = run.job(grouped);
    story.write("0.0");
    story.finish("1.0");
    run.end(job);
    Epoch epoch = story.last(Effect.Publish.class).epoch();
    story.mark();

    story.request(new Persist(run.id, source, null));
    story.request(new Release(run.id, List.of(grouped), List.of(0)));

    assertThat(story.sentTo("a"))
        .containsExactly(
            new DropCached(run.id, source), new DropPlan(run.id, List.of(grouped), List.of(0)));
    assertThat(story.effects).contains(new Effect.Unpublish(run.stage(0), epoch));
    assertThat(Retained.by(story.core)).noneMatch(Stage.class::isInstance);
  }

  @Test
  void closingARunKillsItsAttemptsAndFreesTheRest() {
    story.autoConfirm = false;
    run.job(run.shuffle(2, run.source(1)));
    story.write("0.0");
    AttemptId unconfirmed = story.finishStored("b:1.0").launch().attempt();
    story.mark();

    story.request(new CloseRun(run.id));

    assertThat(story.sentTo("a"))
        .containsExactly(
            new Kill(story.id("1.1"), "its run was closed", true), new DropRun(run.id));
    assertThat(story.sentTo("b"))
        .containsExactly(new DropOutput(run.id, unconfirmed), new DropRun(run.id));
    assertThat(story.all(Effect.Unpublish.class)).hasSize(1);
    story.end("1.1", new Killed("closed"));
    assertThat(Retained.by(story.core)).noneMatch(ScheduledRun.class::isInstance);
  }

  private List<String> plansSentTo(String executor) {
    return story.sentTo(executor).stream()
        .filter(ExtendPlan.class::isInstance)
        .map(ExtendPlan.class::cast)
        .map(
            plan ->
                "datasets %s stages %s"
                    .formatted(
                        plan.datasets().stream().map(DatasetPlan::id).toList(),
                        plan.stages().stream().map(StagePlan::id).toList()))
        .toList();
  }

  private int cacheOnBAndLoseTheShuffle() {
    int cached = run.persist(run.shuffle(1, run.source(1)));
    JobId job = run.job(cached);
    story.write("a:0.0");
    story.cache("b:1.0", cached);
    story.finish("1.0");
    run.end(job);
    story.lose("a");
    story.mark();
    return cached;
  }
}
