package dev.filbert.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.protocol.FromExecutor.DiskChecked;
import dev.filbert.protocol.ToSubmitter.ClusterState;
import dev.filbert.protocol.ToSubmitter.ExecutorState;
import dev.filbert.protocol.ToSubmitter.JobFailed;
import dev.filbert.scheduler.Turn.Effect;
import java.util.List;
import org.junit.jupiter.api.Test;

class RestsTest {
  private static final DiskChecked FULL = new DiskChecked("The disk is full");

  private final Story story = new Story().executors(2, "a", "b");
  private final StoryRun run = story.run();

  @Test
  void anExecutorWithABadDiskRestsUntilItsProbeSucceeds() {
    story.report("a", FULL);
    run.job(run.source(3));
    story.pass(60_000);
    assertThat(story.launched()).containsExactly("b:0.0", "b:0.1");
    assertThat(reasons()).containsExactly("The disk is full", null);

    story.report("a", new DiskChecked(null));

    assertThat(story.launched()).containsExactly("a:0.2");
    assertThat(reasons()).containsOnlyNulls();
    assertThat(story.all(Effect.Warn.class))
        .extracting(Effect.Warn::text)
        .containsExactly(
            "Resting executor a on host-a. The disk is full",
            "Using executor a on host-a again: it has recovered");
  }

  @Test
  void theLastUsableExecutorWorksOnAndRestsOnceAnotherHasJoined() {
    story.report("a", FULL);
    story.lose("b");
    run.job(run.source(1));
    assertThat(story.launched()).containsExactly("a:0.0");
    assertThat(reasons()).containsOnlyNulls();
    assertThat(story.last(ClusterState.class).executors().get(0).diskFault())
        .isEqualTo(FULL.fault());

    story.executors(1, "c");

    assertThat(reasons()).containsExactly("The disk is full", null);
  }

  @Test
  void oneOnWhichTasksFailThatSucceedElsewhereRestsUntilItPassesATrial() {
    run.job(run.source(4));
    List.of("a:0.0", "a:0.2").forEach(story::fail);
    story.finish("b:0.1", "b:0.3", "b:0.0");
    assertThat(reasons()).containsOnlyNulls();
    story.finish("b:0.2");
    assertThat(reasons().get(0)).contains("succeed elsewhere", "no luck");
    story.mark();

    run.job(run.source(6));
    assertThat(story.launched()).containsExactly("b:1.0", "b:1.1");
    story.pass(Rests.TRIAL_EVERY.toMillis());
    story.fail("a:1.2");
    assertThat(story.launched()).containsExactly("a:1.2");
    story.pass(Rests.TRIAL_EVERY.toMillis());
    story.finish("a:1.3");

    assertThat(story.launched()).containsExactly("a:1.3", "a:1.4", "a:1.5");
    assertThat(reasons()).containsOnlyNulls();
  }

  @Test
  void failuresThatAnExecutorsOwnSuccessHasFollowedDoNotCount() {
    run.job(run.source(5));
    List.of("a:0.0", "a:0.2").forEach(story::fail);

    story.finish("a:0.4", "b:0.1", "b:0.3", "b:0.0", "b:0.2");

    assertThat(reasons()).containsOnlyNulls();
  }

  @Test
  void tasksThatFailEverywhereRestNobody() {
    run.job(run.source(4));

    while (story.all(JobFailed.class).isEmpty()) {
      story.fail(story.open.get(0).toString());
    }

    assertThat(story.all(ClusterState.class))
        .flatExtracting(ClusterState::executors)
        .allMatch(executor -> executor.resting() == null);
  }

  private List<String> reasons() {
    return story.last(ClusterState.class).executors().stream().map(ExecutorState::resting).toList();
  }
}
