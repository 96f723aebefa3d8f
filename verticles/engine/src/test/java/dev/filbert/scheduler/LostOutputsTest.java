package dev.filbert.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.id.JobId;
import dev.filbert.protocol.FromExecutor.HeldOutput;
import dev.filbert.protocol.FromExecutor.Leaving;
import dev.filbert.protocol.FromExecutor.OutputsLost;
import dev.filbert.protocol.ToExecutor.CheckOutputs;
import dev.filbert.protocol.ToExecutor.DropCached;
import dev.filbert.protocol.ToExecutor.DropOutput;
import dev.filbert.protocol.ToExecutor.Kill;
import dev.filbert.protocol.ToExecutor.Launch;
import dev.filbert.protocol.ToSubmitter.ExecutorRemoved;
import dev.filbert.protocol.ToSubmitter.JobFailed;
import dev.filbert.protocol.ToSubmitter.Notice;
import dev.filbert.protocol.ToSubmitter.RollBack;
import dev.filbert.protocol.ToSubmitter.ShuffleVersion;
import dev.filbert.protocol.ToSubmitter.StageCompleted;
import dev.filbert.protocol.ToSubmitter.StageSubmitted;
import dev.filbert.protocol.ToSubmitter.TaskResubmitted;
import dev.filbert.scheduler.Turn.Effect;
import java.util.List;
import org.junit.jupiter.api.Test;

class LostOutputsTest {
  private final Story story = new Story().executors(2, "a", "b");
  private final StoryRun run = story.run();

  @Test
  void losingAnExecutorRerunsOnlyItsMapOutputsOnce() {
    run.job(run.shuffle(2, run.source(4)), 0);
    story.write("0.0", "0.1", "0.2", "0.3");
    story.mark();

    story.lose("a");
    story.lose("a");

    assertThat(story.launched()).containsExactly("b:0.0", "b:0.2");
    assertThat(story.all(TaskResubmitted.class))
        .extracting(TaskResubmitted::partition)
        .containsExactly(0, 2);
    assertThat(story.last(StageSubmitted.class).missing()).containsExactly(0, 2);
    assertThat(story.all(ExecutorRemoved.class)).hasSize(1);
  }

  @Test
  void finishedResultTasksAndUnneededOutputsDoNotRunAgain() {
    JobId ended = run.job(run.shuffle(1, run.source(1)));
    story.write("a:0.0");
    story.finish("1.0");
    run.end(ended);
    run.job(run.source(2));
    story.finish("a:2.0");
    story.mark();

    story.lose("a");

    assertThat(story.launched()).isEmpty();
    assertThat(story.all(TaskResubmitted.class)).isEmpty();
  }

  @Test
  void aMapSuccessFromAnExecutorThatWasDeclaredLostIsIgnored() {
    run.job(run.shuffle(1, run.source(1)));
    Story.Open late = story.attempt("a:0.0");
    story.lose("a");
    story.executors(2, "a");

    story.open.add(late);
    story.write("a:0.0");

    assertThat(story.all(Effect.Publish.class)).isEmpty();
  }

  @Test
  void fetchFailuresThatComeTogetherLeadToOneResubmissionOfTheWritersOutputs() {
    run.job(run.shuffle(9, run.source(3)));
    HeldOutput first = story.write("a:0.0", 0);
    HeldOutput second = story.write("a:0.2", 0);
    story.write("b:0.1");
    story.mark();

    story.failFetch("1.0", first, true);
    story.pass(150);
    story.failFetch("1.1", second);
    assertThat(story.launched()).isEmpty();
    story.pass(50);

    assertThat(story.last(StageCompleted.class).failure()).contains("lost output of stage 0");
    assertThat(story.all(StageSubmitted.class)).hasSize(1);
    assertThat(story.all(Launch.class)).extracting(Launch::partition).containsExactly(0, 2);
    assertThat(story.all(DropOutput.class))
        .extracting(DropOutput::attempt)
        .containsExactly(first.status().writer(), second.status().writer());
  }

  @Test
  void anOutputThatItsHolderCannotReadIsTheOnlyOneToRunAgain() {
    run.job(run.shuffle(1, run.source(3)));
    HeldOutput damaged = story.write("a:0.2", 0);
    story.write("a:0.0", "b:0.1");
    story.mark();

    story.failFetch("1.0", damaged);
    story.pass(200);

    assertThat(story.all(Launch.class)).extracting(Launch::partition).containsExactly(2);
  }

  @Test
  void aStagesLastRoundReadsNoOutputThatMayBeDamaged() {
    story.lose("b");
    run.job(run.shuffle(1, run.source(4)));
    HeldOutput first = story.write("0.0", 0);
    HeldOutput second = story.write("0.1", 0);
    HeldOutput third = story.write("0.2", 0);
    story.write("0.3");
    recompute(first, "1.0", 0);
    story.failFetch("1.0", second);
    story.pass(200);
    story.write("0.1");

    story.failFetch("1.0", third);
    story.pass(200);

    assertThat(story.last(StageSubmitted.class).missing()).containsExactly(0, 1, 2, 3);
  }

  @Test
  void theOutputsThatHoldersThenFindMissingRunAgainInTheSameRound() {
    run.job(run.shuffle(1, run.source(3)));
    HeldOutput first = story.write("a:0.0", 0);
    HeldOutput second = story.write("b:0.1", 0);
    story.write("a:0.2");

    story.failFetch("1.0", first);
    assertThat(story.sentTo("b")).contains(new CheckOutputs());
    story.report("b", new OutputsLost(List.of(second.status().writer())));
    story.pass(200);

    assertThat(story.last(StageSubmitted.class).missing()).containsExactly(0, 1);
  }

  @Test
  void aReportAboutAnOutputThatWasReplacedChangesNothing() {
    run.job(run.shuffle(2, run.source(1)));
    HeldOutput replaced = story.write("0.0", 0);
    story.failFetch("1.0", replaced);
    story.pass(200);
    story.write("0.0");
    story.mark();

    story.failFetch("1.1", replaced);

    assertThat(story.all(Launch.class)).extracting(Launch::stage).containsExactly(run.stage(1));
    assertThat(story.all(Effect.Unpublish.class)).isEmpty();
  }

  @Test
  void aStagesFourthRoundFailsTheJob() {
    run.job(run.shuffle(1, run.source(1)));

    for (int round = 0; round < 4; round++) {
      assertThat(story.all(JobFailed.class)).isEmpty();
      story.failFetch("1.0", story.write("0.0", 0));
      story.pass(200);
    }

    assertThat(story.last(JobFailed.class).message())
        .contains("stage 1 (count at Report.java:12)", "4 times", "corrupt");
  }

  @Test
  void outputsLostToAnOrderlyShutdownCostNoRound() {
    Story strict = new Story("scheduler.max-stage-rounds", 1).executors(1, "a", "b");
    StoryRun its = strict.run();
    its.job(its.shuffle(1, its.source(1)));

    strict.failFetch("1.0", strict.write("a:0.0", 0));
    strict.report("a", new Leaving("told to stop", true));
    strict.pass(200);

    assertThat(strict.all(JobFailed.class)).isEmpty();
    assertThat(strict.launched()).endsWith("b:0.0");
  }

  @Test
  void aRecomputedOutputThatIsTheSameDiscardsNothing() {
    run.job(run.shuffle(2, run.source(1)));
    HeldOutput output = story.write("0.0", 1);
    story.finish("1.0");

    recompute(output, "1.1", 1);

    assertThat(story.all(RollBack.class)).isEmpty();
    assertThat(story.all(Launch.class)).extracting(Launch::partition).containsExactly(1);
  }

  @Test
  void aRecomputedOutputThatDiffersRollsBackAJobWithValuesFirst() {
    JobId job = run.job(run.shuffle(3, run.source(1)));
    HeldOutput output = story.write("0.0", 1);
    story.finish("1.0");

    recompute(output, "1.1", 2);

    assertThat(story.sentTo("submitter"))
        .filteredOn(message -> !(message instanceof Notice))
        .hasExactlyElementsOfTypes(RollBack.class, ShuffleVersion.class);
    assertThat(story.last(RollBack.class).job()).isEqualTo(job);
    assertThat(story.last(RollBack.class).reason()).contains("stage 0 (groupBy at Report.java:10)");
    assertThat(story.last(Kill.class).attempt()).isEqualTo(story.id("1.2"));
    assertThat(story.launched()).isEmpty();
  }

  @Test
  void derivedOutputsAndCachesAreDiscardedAndAJobWithoutValuesGoesOn() {
    int cached = run.persist(run.shuffle(2, run.source(1)));
    run.job(run.shuffle(1, cached));
    HeldOutput output = story.write("a:0.0", 1);
    long staleBasis = story.cache("b:1.0", cached).basis();
    HeldOutput derived = story.write("b:1.0", 0);

    recompute(output, "1.1", 2);

    assertThat(story.sentTo("b"))
        .contains(
            new DropOutput(run.id, derived.status().writer()), new DropCached(run.id, cached));
    assertThat(story.all(RollBack.class)).isEmpty();
    assertThat(story.last(StageSubmitted.class).missing()).containsExactly(0, 1);
    assertThat(story.attempt("1.0").launch().inputs().persisted().get(cached).basis())
        .isNotEqualTo(staleBasis);
  }

  @Test
  void discardedShufflesAreAnnouncedBeforeTheirInputsInCaseTheSessionBreaks() {
    int first = run.shuffle(1, run.source(1));
    run.job(run.union(first, run.shuffle(1, run.shuffle(1, first))));
    HeldOutput output = story.write("0.0", 1);
    story.write("1.0", "2.0");
    story.failFetch("3.0", output);
    story.pass(200);
    story.mark();

    story.write("0.0", 2);

    assertThat(story.all(ShuffleVersion.class))
        .extracting(version -> version.shuffle().number())
        .containsExactly(2, 1, 0);
  }

  @Test
  void aRollbackCostsARoundThatOutlastsTheResubmission() {
    JobId job = run.job(run.shuffle(2, run.source(1)));
    HeldOutput output = story.write("0.0", 1);
    story.finish("1.0");
    output = recompute(output, "1.1", 2);

    story.request(StoryRun.resubmit(job, 0, 1));
    story.finish("1.0");
    recompute(output, "1.1", 3);

    assertThat(story.last(JobFailed.class).message()).contains("4 times", "different output");
  }

  /** Has a reader miss the output of task 0.0, which then comes back with this checksum. */
  private HeldOutput recompute(HeldOutput output, String reader, long checksum) {
    story.failFetch(reader, output);
    story.pass(200);
    story.mark();
    return story.write("0.0", checksum);
  }
}
