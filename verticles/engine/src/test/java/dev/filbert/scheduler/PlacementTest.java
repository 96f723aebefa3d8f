package dev.filbert.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.id.JobId;
import dev.filbert.protocol.FromExecutor.Running;
import dev.filbert.protocol.FromSubmitter.Allow;
import dev.filbert.protocol.Outcome.Killed;
import dev.filbert.protocol.ToExecutor.Kill;
import dev.filbert.protocol.ToExecutor.Recall;
import dev.filbert.protocol.ToSubmitter.Deliver;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PlacementTest {
  private static final Duration BRIEF = Duration.ofNanos(10_000);

  private final Story story = new Story();
  private final StoryRun run = story.run();

  @Test
  void aTaskPrefersTheExecutorThatHasCachedItsInput() {
    story.executors(1, "a", "b");
    int cached = cacheOnEach(2);

    run.job(run.union(run.map(cached), cached));

    assertThat(story.launched()).containsExactly("a:1.0", "b:1.1");
    story.finish("1.1");
    assertThat(story.launched()).containsExactly("b:1.3");
  }

  @Test
  void itWaitsBrieflyForThatExecutorAndThenForItsHost() {
    story.executor("a", "near", 1);
    int cached = cacheOnEach(1);
    story.executor("far", "elsewhere", 1);
    story.executor("neighbour", "near", 1);

    run.job(run.union(cached, run.union(cached, cached)));
    story.pass(450);
    assertThat(story.launched()).containsExactly("a:1.0");
    story.pass(50);
    assertThat(story.launched()).containsExactly("neighbour:1.1");
    story.pass(450);
    assertThat(story.launched()).isEmpty();
    story.pass(50);
    assertThat(story.launched()).containsExactly("far:1.2");
  }

  @Test
  void losingAnExecutorRequeuesTheTasksThatPreferredIt() {
    story.executors(1, "a");
    int cached = cacheOnEach(1);
    run.job(run.source(1));
    story.executors(1, "b", "c");
    run.job(cached);
    assertThat(story.launched()).containsExactly("a:1.0");

    story.lose("a");

    assertThat(story.launched()).containsExactlyInAnyOrder("b:1.0", "c:2.0");
  }

  @Test
  void aRetryPrefersAnExecutorWhereItHasNotFailed() {
    story.executors(2, "a").executors(1, "b");
    run.job(run.source(2));
    story.finish("b:0.1");
    story.mark();

    story.fail("a:0.0");

    assertThat(story.launched()).containsExactly("b:0.0");
  }

  @Test
  void longTasksNeverWaitAtAnExecutor() {
    story.executors(2, "a");
    run.job(run.source(100));

    story.finish("0.0", "0.1", "0.2");

    assertThat(story.open).hasSize(2);
  }

  @Test
  void aboutTwoMillisecondsOfShortTasksWaitBehindEachCore() {
    story.executors(2, "a");
    run.job(run.source(1000));

    story.finish("0.0", Duration.ofNanos(500_000));
    assertThat(story.open).hasSize(2 + 2 * 4);

    for (int i = 1; i < 100; i++) {
      story.finish("0." + i, BRIEF);
    }
    assertThat(story.open).hasSize(2 + 2 * 32);
  }

  @Test
  void shortTasksDoNotQueueAheadOfAPoolWhoseTurnItIs() {
    story.executors(2, "a");
    run.job(run.source(1000));
    StoryRun other = story.run("other", null, 10);
    other.job(other.source(1000));
    story.mark();

    story.finish("0.0", BRIEF);
    story.finish("0.1", BRIEF);

    assertThat(story.launched()).startsWith("a:10.0").hasSizeLessThan(5);
  }

  @Test
  void aLaunchThatWaitsLongIsRecalledWhenACoreIdlesElsewhere() {
    story.executors(1, "a").autoStart = false;
    run.job(run.source(3));
    story.finish("0.0", BRIEF);
    story.report("a", new Running(story.id("0.1")));
    story.pass(1000);
    assertThat(story.all(Recall.class)).isEmpty();

    story.executors(1, "b").pass(200);
    assertThat(story.all(Recall.class)).containsExactly(new Recall(story.id("0.2")));
    story.end("0.2", new Killed("recalled"));

    assertThat(story.launched()).endsWith("b:0.2");
    assertThat(story.all(Kill.class)).isEmpty();
  }

  @Test
  void aRecalledLaunchThatHadStartedStillCounts() {
    story.executors(1, "a").autoStart = false;
    run.job(run.source(3));
    story.finish("0.0", BRIEF);
    story.executors(1, "b").pass(50);
    assertThat(story.all(Recall.class)).hasSize(2);
    story.mark();

    story.finish("0.1", "0.2");

    assertThat(story.launched()).isEmpty();
    assertThat(story.all(Deliver.class)).hasSize(2);
  }

  @Test
  void aStreamRunsOnlyWhatItAllowsAndHoldsNoCoreWhilePaused() {
    story.executors(2, "a");
    JobId stream = run.job(run.source(5), 2);
    story.finish("0.0", "0.1");
    story.pass(60_000);
    assertThat(story.launched()).containsExactly("a:0.0", "a:0.1");

    story.request(new Allow(stream, 3));
    assertThat(story.launched()).containsExactly("a:0.2");

    run.end(stream);
    story.request(new Allow(stream, 5));
    assertThat(story.launched()).isEmpty();
    assertThat(story.last(Kill.class).attempt()).isEqualTo(story.id("0.2"));
  }

  /** Runs a first job that leaves one cached partition on each executor. */
  private int cacheOnEach(int partitions) {
    int dataset = run.persist(run.source(partitions));
    JobId job = run.job(dataset);
    for (int partition = 0; partition < partitions; partition++) {
      story.cache("0." + partition, dataset);
      story.finish("0." + partition);
    }
    run.end(job);
    story.mark();
    return dataset;
  }
}
