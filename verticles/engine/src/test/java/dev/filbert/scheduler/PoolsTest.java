package dev.filbert.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.protocol.ToSubmitter.ClusterState;
import dev.filbert.protocol.ToSubmitter.PoolState;
import org.junit.jupiter.api.Test;

class PoolsTest {
  @Test
  void aLongRunCannotStarveAShortOneEvenOnOneCore() {
    Story story = new Story().executors(1, "a");
    submit(story, "long", null, 0);
    story.finish("0.0");
    submit(story, "short", null, 1);
    story.mark();

    story.finish("0.1");
    story.finish(story.open.get(0).task());

    assertThat(story.launched()).containsExactlyInAnyOrder("a:1.0", "a:0.2");
  }

  @Test
  void coresAreSharedByWeight() {
    Story story = new Story("scheduler.pools.heavy.weight", 3);
    submit(story, "first", null, 0);
    submit(story, "second", "heavy", 1);

    story.executors(8, "a").heartbeat("a", 0);
    story.pass(1000);

    assertThat(story.last(ClusterState.class).pools())
        .containsExactly(new PoolState("heavy", 3, 0, 6, 94), new PoolState("first", 1, 0, 2, 98));
  }

  @Test
  void aPoolBelowItsMinimumShareGoesFirst() {
    Story story =
        new Story("scheduler.pools.heavy.weight", 100, "scheduler.pools.assured.min-share", 3);
    submit(story, "first", "heavy", 0);
    submit(story, "second", "assured", 1);

    story.executors(5, "a");

    assertThat(story.launched()).containsExactly("a:1.0", "a:1.1", "a:1.2", "a:0.0", "a:0.1");
  }

  @Test
  void withinAPoolEarlierJobsGoFirst() {
    Story story = new Story();
    submit(story, "first", "shared", 5);
    submit(story, "second", "shared", 1);

    story.executors(3, "a");

    assertThat(story.launched()).containsExactly("a:5.0", "a:5.1", "a:5.2");
  }

  @Test
  void aFifoRootServesTheEarliestJobWhateverItsPool() {
    Story story = new Story("scheduler.mode", "fifo", "scheduler.pools.assured.min-share", 3);
    submit(story, "first", null, 0);
    submit(story, "second", "assured", 1);

    story.executors(3, "a");

    assertThat(story.launched()).containsExactly("a:0.0", "a:0.1", "a:0.2");
  }

  @Test
  void aBadPoolSettingIsRefusedByName() {
    assertThatThrownBy(() -> new Story("scheduler.pools.reports.weight", 0))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("scheduler.pools.reports.weight");
  }

  private static void submit(Story story, String name, String pool, int stage) {
    StoryRun run = story.run(name, pool, stage);
    run.job(run.source(100));
  }
}
