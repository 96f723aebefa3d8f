package dev.filbert.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.id.AttemptId;
import dev.filbert.protocol.FromExecutor.Draining;
import dev.filbert.protocol.FromSubmitter.Confirm;
import dev.filbert.protocol.ToExecutor.DropOutput;
import dev.filbert.protocol.ToExecutor.Kill;
import dev.filbert.protocol.ToSubmitter.AttemptStarted;
import dev.filbert.protocol.ToSubmitter.Deliver;
import dev.filbert.protocol.ToSubmitter.JobFailed;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SpeculationTest {
  private static final Duration TYPICAL = Duration.ofMillis(200);

  private final Story story = new Story("scheduler.speculation.enabled", true);

  @Test
  void aStragglerGetsOneCopyOnAnotherExecutor() {
    leaveOneStraggler(story);

    story.pass(250);
    assertThat(story.launched()).isEmpty();
    story.pass(50);
    assertThat(story.launched()).containsExactly("a:0.3");
    assertThat(story.last(AttemptStarted.class).speculative()).isTrue();

    story.fail("a:0.3");
    story.pass(5_000);
    assertThat(story.launched()).isEmpty();
  }

  @Test
  void nothingIsCopiedBeforeThreeQuartersAreDone() {
    StoryRun run = story.executors(2, "a", "b").run();
    run.job(run.source(4));
    story.finish("0.0", TYPICAL);
    story.finish("0.1", TYPICAL);
    story.mark();

    story.pass(5_000);

    assertThat(story.launched()).isEmpty();
  }

  @Test
  void nothingIsCopiedBeforeItHasRunForTheMinimumTime() {
    StoryRun run = story.executors(2, "a", "b").run();
    run.job(run.source(4));
    List.of("0.0", "0.1", "0.2").forEach(task -> story.finish(task, Duration.ofMillis(5)));
    story.mark();

    story.pass(50);
    assertThat(story.launched()).isEmpty();
    story.pass(50);
    assertThat(story.launched()).containsExactly("a:0.3");
  }

  @Test
  void aCopyNeverRunsBesideItsOriginal() {
    leaveOneStraggler(story);
    story.report("a", new Draining());

    story.pass(5_000);

    assertThat(story.launched()).isEmpty();
  }

  @Test
  void speculationIsOffByDefaultAndUnderALocalMaster() {
    for (Story off : List.of(new Story(), Story.local("scheduler.speculation.enabled", true))) {
      leaveOneStraggler(off);
      off.pass(5_000);
      assertThat(off.launched()).isEmpty();
    }
  }

  @Test
  void theOtherAttemptIsKilledOnlyOnceTheFirstIsConfirmed() {
    leaveOneStraggler(story);
    story.pass(300);
    story.autoConfirm = false;

    AttemptId winner = story.finishStored("a:0.3").launch().attempt();
    assertThat(story.all(Kill.class)).isEmpty();
    story.request(new Confirm(winner, null));
    assertThat(story.last(Kill.class).attempt()).isEqualTo(story.id("b:0.3"));

    story.end("b:0.3", Story.threw("interrupted", true));
    assertThat(story.all(JobFailed.class)).isEmpty();
  }

  @Test
  void aSecondValueIsDroppedWhileTheFirstIsUnconfirmed() {
    leaveOneStraggler(story);
    story.pass(300);
    story.autoConfirm = false;

    AttemptId first = story.finishStored("a:0.3").launch().attempt();
    AttemptId second = story.finishStored("b:0.3").launch().attempt();

    assertThat(story.all(Deliver.class)).extracting(Deliver::attempt).containsExactly(first);
    assertThat(story.all(DropOutput.class)).extracting(DropOutput::attempt).containsExactly(second);
  }

  /** Finishes all of four tasks but 0.3, which runs on b. */
  private static void leaveOneStraggler(Story story) {
    StoryRun run = story.executors(2, "a", "b").run();
    run.job(run.source(4));
    List.of("0.0", "0.1", "0.2").forEach(task -> story.finish(task, TYPICAL));
    story.mark();
  }
}
