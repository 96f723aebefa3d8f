package dev.filbert.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.protocol.ExecutorMetrics;
import dev.filbert.protocol.FromExecutor.Heartbeat;
import dev.filbert.protocol.Outcome.MapOutput;
import dev.filbert.protocol.ToExecutor.DropOutput;
import dev.filbert.protocol.ToSubmitter.JobFailed;
import dev.filbert.shuffle.MapStatus;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ShuffleBudgetTest {
  private static final int REDUCERS = 50_000;

  private final Story story = new Story().executors(1, "a");
  private final StoryRun run = story.run();

  @BeforeEach
  void theExecutorHasASmallHeap() {
    heapIs(16 << 20);
  }

  @Test
  void aDenseShuffleFailsItsJobAndGivesItsMemoryBack() {
    run.job(run.shuffle(REDUCERS, run.source(10)));

    writeFirst(3, REDUCERS);
    assertThat(story.all(JobFailed.class)).isEmpty();
    write("0.3", REDUCERS);

    assertThat(story.last(JobFailed.class).message())
        .contains("Report.java:10", "too wide", "4 of its 10", "16 MiB heap of executor a");
    assertThat(story.all(DropOutput.class)).hasSize(4);
    assertThat(story.open).isEmpty();
  }

  @Test
  void emptyBucketsCostNothing() {
    run.job(run.shuffle(REDUCERS, run.source(100)));

    writeFirst(100, 10);

    assertThat(story.all(JobFailed.class)).isEmpty();
    assertThat(story.attempt("1.0").executor()).isEqualTo("a");
  }

  @Test
  void allRunsShareTheBudgetButASmallShuffleAlwaysPasses() {
    run.job(run.shuffle(REDUCERS, run.source(3)));
    writeFirst(3, REDUCERS);
    heapIs(12 << 20);
    StoryRun other = story.run("other", null, 10);

    other.job(other.shuffle(2, other.source(1)));
    freeCoresUntil("10.0");
    write("10.0", 2);
    assertThat(story.all(JobFailed.class)).isEmpty();
    other.job(other.shuffle(1000, other.source(1)));
    freeCoresUntil("12.0");
    write("12.0", 1000);

    assertThat(story.last(JobFailed.class).job().run()).isEqualTo(other.id);
  }

  private void freeCoresUntil(String task) {
    while (story.open.stream().noneMatch(attempt -> attempt.task().equals(task))) {
      story.finish(story.open.get(0).task());
    }
  }

  private void heapIs(long bytes) {
    story.report("a", new Heartbeat(List.of(), 0, new ExecutorMetrics(0, bytes, 0, 0, 0, 0, 0)));
  }

  private void writeFirst(int maps, int buckets) {
    for (int map = 0; map < maps; map++) {
      write("0." + map, buckets);
    }
  }

  private void write(String task, int buckets) {
    var status =
        new MapStatus(story.id(task), Story.address("a"), new byte[buckets], buckets, 0, 0);
    story.end(task, new MapOutput(status, List.of()));
  }
}
