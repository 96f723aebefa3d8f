package dev.filbert.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.id.JobId;
import dev.filbert.protocol.FromExecutor.HeldOutput;
import dev.filbert.protocol.FromSubmitter.Suspect;
import dev.filbert.protocol.FromSubmitter.Witnessed;
import dev.filbert.protocol.ToExecutor.Kill;
import dev.filbert.protocol.ToExecutor.Launch;
import dev.filbert.protocol.ToSubmitter.Exposed;
import dev.filbert.protocol.ToSubmitter.JobFailed;
import dev.filbert.protocol.ToSubmitter.Unexposed;
import dev.filbert.shuffle.MapStatus;
import java.util.List;
import org.junit.jupiter.api.Test;

class CrashesTest {
  private final Story story = new Story();
  private final StoryRun run = story.run();

  @Test
  void aCrashCountsAgainstTheAttemptsThatWereRunning() {
    Story strict = new Story("scheduler.max-task-failures", 1).executors(1, "a");
    StoryRun its = strict.run();
    its.job(its.source(1));

    strict.lose("a");

    assertThat(strict.last(JobFailed.class).message())
        .endsWith("failed once: executor a on host-a was lost: its node left");
  }

  @Test
  void retriesAfterACrashRunAloneOnAnExecutor() {
    story.executors(2, "a", "b");
    run.job(run.source(5));
    assertThat(story.launched()).containsExactly("a:0.0", "b:0.1", "a:0.2", "b:0.3");

    story.lose("a");
    story.finish("0.1");
    assertThat(story.launched()).isEmpty();

    story.finish("0.3");
    assertThat(story.launched()).containsExactly("b:0.0");
    story.finish("0.0");
    assertThat(story.launched()).containsExactly("b:0.2");
    story.finish("0.2");
    assertThat(story.launched()).containsExactly("b:0.4");
  }

  @Test
  void aSuspectTakesTheFirstExecutorThatIsEmpty() {
    story.executors(1, "a").executors(2, "b");
    run.job(run.source(2));
    story.lose("a");
    story.mark();

    story.executors(2, "c");

    assertThat(story.launched()).containsExactly("c:0.0");
  }

  @Test
  void aTaskThatKillsJvmsEndsItsJobAndNotTheCluster() {
    story.executors(1, "a", "b", "c");
    run.job(run.source(1));

    story.lose("a");
    story.lose("b");

    assertThat(story.launched()).containsExactly("a:0.0", "b:0.0");
    assertThat(story.last(JobFailed.class).message())
        .startsWith("Two executors crashed while running partition 0 of stage 0");
  }

  @Test
  void aTaskIsBlamedEvenIfItCrashedItsExecutorBeforeThatCouldReportIt() {
    story.executors(1, "a", "b", "c").autoStart = false;
    run.job(run.source(1));

    story.lose("a");
    story.lose("b");

    assertThat(story.last(JobFailed.class).message()).startsWith("Two executors crashed");
  }

  @Test
  void executorsThatDieTogetherDoNotConvictATask() {
    story.executors(1, "a", "b", "c", "d", "e", "survivor");
    run.job(run.source(1));

    story.autoAnswer = false;
    List.of("a", "b", "c", "d", "e").forEach(story::lose);
    story.heartbeat("survivor", 0);

    assertThat(story.all(JobFailed.class)).isEmpty();
    assertThat(story.launched()).containsExactly("a:0.0", "survivor:0.0");
  }

  @Test
  void aSuspectWaitsRatherThanEndangerItsSubmitterUnlessThereIsNoOtherExecutor() {
    story.executors(1, "a", "b");
    run.job(run.source(2));
    story.executors(1, "c@submitter").mark();

    story.lose("a");
    assertThat(story.launched()).isEmpty();

    story.lose("b");
    assertThat(story.launched()).containsExactly("c@submitter:0.0");
  }

  @Test
  void anAttemptInTheSchedulersProcessStartsOnlyOnceTheSubmitterKnowsOfIt() {
    story.executors(1, "a@leader", "b");
    run.job(run.source(2));
    assertThat(story.launched()).containsExactly("b:0.1");

    story.request(new Witnessed(story.last(Exposed.class).attempt()));
    assertThat(story.launched()).containsExactly("a@leader:0.0");

    story.finish("0.0");
    assertThat(story.last(Unexposed.class).attempt())
        .isEqualTo(story.last(Exposed.class).attempt());
  }

  @Test
  void aSubmitterThatStallsHoldsNoCoreForLong() {
    story.executors(1, "a@leader");
    run.job(run.source(1));

    story.pass(Launches.PATIENCE.toMillis());

    assertThat(story.launched()).containsExactly("a@leader:0.0");
  }

  @Test
  void anAttemptThatEndsBeforeItIsSentFreesItsCore() {
    story.executors(1, "a@leader");
    run.end(run.job(run.source(1)));
    run.job(run.source(1));

    story.all(Exposed.class).forEach(held -> story.request(new Witnessed(held.attempt())));

    assertThat(story.launched()).containsExactly("a@leader:1.0");
    assertThat(story.all(Kill.class)).isEmpty();
  }

  @Test
  void aSuspectWhoseOutputTurnsUpFreesTheExecutorThatWasEmptyingForIt() {
    story.executors(2, "a", "b");
    run.job(run.shuffle(1, run.source(2)));
    Launch lost = story.attempt("a:0.0").launch();
    story.lose("a");
    var status = new MapStatus(lost.attempt(), Story.address("a"), new byte[1], 0, 0, 0);

    story.rejoin(
        "a",
        List.of(new HeldOutput(lost.stage(), 0, lost.inputs().basis(), status, List.of())),
        List.of());
    story.mark();
    run.job(run.source(3));

    assertThat(story.launched()).containsExactlyInAnyOrder("a:2.0", "b:2.1", "a:2.2");
  }

  @Test
  void aSuspicionOutlivesTheLeader() {
    JobId job = run.job(run.source(2));
    Story next = Story.ofTerm(2).executors(2, "b", "c");
    run.reopenIn(next);
    next.request(new Suspect(run.stage(0), 1));
    next.request(StoryRun.resubmit(job, 0, 1));
    next.pass(Failover.GRACE.toMillis());
    assertThat(next.launched()).containsExactly("b:0.1", "c:0.0");

    next.lose("b");

    assertThat(next.last(JobFailed.class).message()).startsWith("Two executors crashed");
  }

  @Test
  void theSubmitterGetsTheVerdictBeforeASuspectRunsInTheSchedulersProcess() {
    story.executors(1, "a", "b@leader");
    JobId job = run.job(run.source(1));

    story.lose("a");

    assertThat(story.last(Exposed.class).verdicts())
        .extracting(JobFailed::job)
        .containsExactly(job);
  }
}
