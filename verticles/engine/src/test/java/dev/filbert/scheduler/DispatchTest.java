package dev.filbert.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.filbert.protocol.FromExecutor;
import dev.filbert.protocol.FromSubmitter;
import dev.filbert.protocol.Outcome;
import dev.filbert.protocol.Samples;
import dev.filbert.protocol.ToSubmitter.JobFailed;
import org.junit.jupiter.api.Test;

/** The core throws on a kind of message that it does not know, so these keep its dispatch whole. */
class DispatchTest {
  @Test
  void everyKindOfRequestIsHandled() {
    for (FromSubmitter request : Samples.of(FromSubmitter.class)) {
      assertThatCode(() -> new Story().request(request)).doesNotThrowAnyException();
    }
  }

  @Test
  void everyKindOfReportIsHandled() {
    for (FromExecutor report : Samples.of(FromExecutor.class)) {
      assertThatCode(() -> new Story().executors(1, "a").report("a", report))
          .doesNotThrowAnyException();
    }
  }

  @Test
  void everyKindOfFailureLeadsToARetryOrEndsTheJob() {
    for (Outcome.Failure failure : Samples.of(Outcome.Failure.class)) {
      Story story = new Story().executors(1, "a");
      StoryRun run = story.run();
      run.job(run.source(1));

      story.end("0.0", failure);

      assertThat(story.open.size() + story.all(JobFailed.class).size()).as("%s", failure).isOne();
    }
  }
}
