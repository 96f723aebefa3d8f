package dev.filbert.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.id.AttemptId;
import dev.filbert.id.JobId;
import dev.filbert.protocol.AccumulatorUpdate;
import dev.filbert.protocol.AttemptMetrics;
import dev.filbert.protocol.FromExecutor.Draining;
import dev.filbert.protocol.FromExecutor.Ended;
import dev.filbert.protocol.FromExecutor.HeldOutput;
import dev.filbert.protocol.FromExecutor.Leaving;
import dev.filbert.protocol.FromExecutor.Running;
import dev.filbert.protocol.FromSubmitter.Confirm;
import dev.filbert.protocol.FromSubmitter.KillAttempt;
import dev.filbert.protocol.FromSubmitter.KillStageAttempts;
import dev.filbert.protocol.Outcome.Killed;
import dev.filbert.protocol.Outcome.Threw;
import dev.filbert.protocol.ToExecutor.DropOutput;
import dev.filbert.protocol.ToExecutor.Kill;
import dev.filbert.protocol.ToSubmitter.Answer;
import dev.filbert.protocol.ToSubmitter.AttemptEnded;
import dev.filbert.protocol.ToSubmitter.AttemptStarted;
import dev.filbert.protocol.ToSubmitter.Deliver;
import dev.filbert.protocol.ToSubmitter.JobFailed;
import dev.filbert.protocol.ToSubmitter.StageCompleted;
import dev.filbert.scheduler.Turn.Effect;
import java.util.List;
import org.junit.jupiter.api.Test;

class AttemptsTest {
  private final Story story = new Story();
  private final StoryRun run = story.run();

  @Test
  void aTerminalReportFreesTheCoreEvenAfterItsJobHasEnded() {
    story.executors(1, "a");
    run.end(run.job(run.source(1)));
    run.job(run.source(1));
    assertThat(story.launched()).containsExactly("a:0.0");

    story.end("0.0", new Killed("done"));

    assertThat(story.launched()).containsExactly("a:1.0");
  }

  @Test
  void aRepeatedReportChangesNothing() {
    story.executors(1, "a");
    run.job(run.source(3));
    Story.Open first = story.finishStored("0.0");
    story.mark();

    story.end(first, Story.threw("late", true), Story.LONG);
    story.report("a", new Running(story.id("0.1")));
    story.request(new Confirm(first.launch().attempt(), "late"));

    assertThat(story.effects).isEmpty();
  }

  @Test
  void aReportAboutAnotherExecutorsAttemptChangesNothing() {
    story.executors(1, "a", "b");
    run.job(run.source(1));
    story.mark();

    story.report("b", new Ended(story.id("0.0"), new Killed("?"), AttemptMetrics.none("b")));

    assertThat(story.effects).isEmpty();
  }

  @Test
  void theFourthFailureFailsTheJobAndSaysWhere() {
    story.executors(2, "a");
    JobId job = run.job(run.source(2));
    for (int i = 0; i < 3; i++) {
      story.fail("0.1");
    }
    assertThat(story.all(JobFailed.class)).isEmpty();
    assertThat(story.attempt("0.1").launch().number()).isEqualTo(3);
    story.mark();

    Threw latest = Story.threw("java.lang.ArithmeticException: / by zero", false);
    story.end("0.1", latest);

    assertThat(story.all(JobFailed.class))
        .containsExactly(
            new JobFailed(
                job,
                "java.lang.ArithmeticException: / by zero\nThe task for partition 1 of stage 0"
                    + " (count at Report.java:12) failed 4 times, most recently with this error.",
                latest,
                false));
    assertThat(story.last(Kill.class).attempt()).isEqualTo(story.id("0.0"));
    assertThat(story.launched()).isEmpty();
    assertThat(story.all(Effect.Warn.class)).isEmpty();
  }

  @Test
  void aResultThatCannotBeSerialisedFailsTheJobWithoutARetry() {
    story.executors(1, "a");
    run.job(run.source(1));
    story.mark();

    story.end("0.0", Story.threw("java.net.Socket is not serializable", true));

    assertThat(story.last(JobFailed.class).message()).contains("Socket is not serializable");
    assertThat(story.launched()).isEmpty();
  }

  @Test
  void killsFetchFailuresAndOrderlyShutdownsAreNotFailures() {
    Story strict = new Story("scheduler.max-task-failures", 1).executors(1, "a");
    StoryRun its = strict.run();
    its.job(its.shuffle(1, its.source(1)));
    HeldOutput output = strict.write("0.0", 0);

    strict.end("1.0", new Killed("by an operator"));
    strict.failFetch("1.0", output);
    strict.pass(200);
    strict.executors(1, "b").report("a", new Leaving("told to stop", true));
    strict.write("b:0.0");

    assertThat(strict.all(JobFailed.class)).isEmpty();
    assertThat(strict.launched()).endsWith("b:1.0");
  }

  @Test
  void pausesGrowAndVarySoThatFourTriesSpanSeconds() {
    Story patient = new Story("scheduler.retry-delay", "400ms").executors(8, "a");
    StoryRun its = patient.run();
    its.job(its.source(8));

    for (int pause : List.of(400, 800, 1600)) {
      List.copyOf(patient.open).forEach(attempt -> patient.fail(attempt.task()));
      patient.pass(pause * 3 / 4 - 1);
      assertThat(patient.open).isEmpty();
      patient.pass(pause / 4);
      assertThat(patient.open).hasSizeBetween(1, 7);
      patient.pass(pause / 4 + 1);
      assertThat(patient.open).hasSize(8);
    }
  }

  @Test
  void aRetryWaitsForABusyExecutorOnWhichItHasNotFailedAndLetsOthersPass() {
    story.executors(1, "a", "b");
    run.job(run.source(3));
    story.mark();

    story.fail("a:0.0");
    story.finish("a:0.2");
    story.pass(60_000);
    assertThat(story.launched()).containsExactly("a:0.2");

    story.finish("b:0.1");
    assertThat(story.launched()).containsExactly("b:0.0");
  }

  @Test
  void aRetryGoesBackToWhereItFailedOnceNoOtherExecutorIsLeft() {
    story.executors(1, "a", "b");
    run.job(run.source(2));
    story.fail("a:0.0");
    story.mark();

    story.report("b", new Draining());

    assertThat(story.launched()).containsExactly("a:0.0");
  }

  @Test
  void aRepeatedExceptionIsLoggedInFullOnceInTenSeconds() {
    story.executors(4, "a");
    run.job(run.source(4));

    story.fail("0.0");
    story.fail("0.1");
    story.pass(9_950);
    story.end("0.2", Story.threw("other words", false));
    story.pass(50);
    story.fail("0.3");

    List<String> log = story.all(Effect.Warn.class).stream().map(Effect.Warn::text).toList();
    assertThat(log).hasSize(4);
    assertThat(log.get(0)).contains("at User.java:7");
    assertThat(log.get(1)).endsWith("no luck [repeat 1]").hasLineCount(1);
    assertThat(log.get(2)).endsWith("other words [repeat 2]");
    assertThat(log.get(3)).contains("at User.java:7");
  }

  @Test
  void anExceptionsMessageCannotForgeALogLine() {
    story.executors(1, "a");
    run.job(run.source(1));

    story.end("0.0", Story.threw("bad\nERROR forged \u001b[2J", false));

    String text = story.last(Effect.Warn.class).text();
    assertThat(text).doesNotContain("\u001b");
    assertThat(text.lines().skip(1)).allMatch(line -> line.startsWith("    "));
  }

  @Test
  void aResultTaskSucceedsOnlyWhenTheSubmitterConfirms() {
    story.executors(1, "a").autoConfirm = false;
    run.job(run.source(1));

    AttemptId attempt = story.finishStored("0.0").launch().attempt();
    assertThat(story.all(StageCompleted.class)).isEmpty();
    story.request(new Confirm(attempt, null));

    assertThat(story.all(StageCompleted.class))
        .containsExactly(new StageCompleted(run.id, 0, null));
  }

  @Test
  void aLostResultIsRetried() {
    story.executors(1, "a").autoConfirm = false;
    run.job(run.source(1));
    AttemptId attempt = story.finishStored("0.0").launch().attempt();
    story.mark();

    story.request(new Confirm(attempt, "a chunk is missing"));

    assertThat(story.launched()).containsExactly("a:0.0");
    assertThat(story.all(DropOutput.class)).containsExactly(new DropOutput(run.id, attempt));
  }

  @Test
  void aMapTaskWithUpdatesSucceedsOnlyOnceTheSubmitterHasThem() {
    story.executors(1, "a").autoConfirm = false;
    run.job(run.shuffle(1, run.source(1)));
    AccumulatorUpdate update = new AccumulatorUpdate(0, 0, 0, new byte[] {1});

    story.write("0.0", 0, update);
    assertThat(story.all(Effect.Publish.class)).isEmpty();
    assertThat(story.last(Deliver.class).updates()).containsExactly(update);
    story.request(new Confirm(story.last(Deliver.class).attempt(), null));

    assertThat(story.launched()).containsExactly("a:0.0", "a:1.0");
  }

  @Test
  void aKilledAttemptIsRetriedAndItsLateSuccessDropped() {
    story.executors(1, "a", "b");
    run.job(run.source(1));
    AttemptId victim = story.id("0.0");

    story.request(new KillAttempt(7, run.id, victim.toString(), "too slow", true));
    story.request(new KillAttempt(8, run.id, victim.toString(), "again", true));
    story.finishStored("a:0.0");

    assertThat(story.all(Kill.class)).containsExactly(new Kill(victim, "too slow", true));
    assertThat(story.all(Answer.class)).containsExactly(new Answer(7, true), new Answer(8, false));
    assertThat(story.launched()).containsExactly("a:0.0", "b:0.0");
    assertThat(story.all(Deliver.class)).isEmpty();
    assertThat(story.all(DropOutput.class)).containsExactly(new DropOutput(run.id, victim));
    assertThat(story.last(AttemptEnded.class).failure()).isEqualTo(new Killed("too slow"));
  }

  @Test
  void killingAStagesAttemptsLetsTheStageGoOn() {
    story.executors(2, "a");
    run.job(run.source(2));
    story.mark();

    story.request(new KillStageAttempts(1, run.stage(0), "stuck", false));
    assertThat(story.all(Kill.class)).hasSize(2).noneMatch(Kill::interrupt);
    story.end("0.0", new Killed("stuck"));
    story.end("0.1", new Killed("stuck"));

    assertThat(story.launched()).containsExactlyInAnyOrder("a:0.0", "a:0.1");
    assertThat(story.all(StageCompleted.class)).isEmpty();
  }

  @Test
  void anAttemptThatNeverStartedIsNotAnnounced() {
    story.executors(1, "a").autoStart = false;
    run.job(run.source(1));

    story.end("0.0", new Killed("while waiting"));

    assertThat(story.all(AttemptStarted.class)).isEmpty();
    assertThat(story.all(AttemptEnded.class)).isEmpty();
    assertThat(story.attempt("0.0").launch().number()).isZero();
  }
}
