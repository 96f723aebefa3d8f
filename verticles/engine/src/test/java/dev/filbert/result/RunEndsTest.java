package dev.filbert.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Dataset;
import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Program;
import dev.filbert.Run;
import dev.filbert.RunOptions;
import dev.filbert.TaskContext;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The state in which a run ends says what became of its work. */
class RunEndsTest {
  private static Filbert filbert;

  @TempDir Path folder;

  @BeforeAll
  static void start() {
    var options =
        new FilbertOptions()
            .setMaster("local[2]")
            .set("scheduler.max-task-failures", 4)
            .set("scheduler.retry-delay", "1ms");
    filbert = Filbert.start(options).await();
  }

  @AfterAll
  static void close() {
    filbert.close().await();
  }

  @Test
  void aFailedJobFailsARunWithoutAProgramWhateverElseHappens() {
    Run run = filbert.newRun("failing");
    var unused = endless(run).count();
    failing(run).count().otherwiseEmpty().await();
    run.range(0, 1, 1).count().await();

    assertThat(stateOnceClosed(run)).isEqualTo("failed");
    assertThatThrownBy(() -> run.result().await()).hasMessageContaining("/ by zero");
  }

  @Test
  void soDoesAnActionThatFailsBeforeItsJob() {
    Run run = filbert.newRun("no input");
    run.textFile(folder.resolve("absent").toString()).count().otherwiseEmpty().await();

    assertThat(stateOnceClosed(run)).isEqualTo("failed");
  }

  @Test
  void aJobThatIsCancelledOrCutShortCancelsIt() {
    Run closedEarly = filbert.newRun("closed early");
    var unused = endless(closedEarly).count();
    assertThat(stateOnceClosed(closedEarly)).isEqualTo("cancelled");

    Run run = filbert.newRun("cancelled");
    Future<Long> count = endless(run).count();
    awaitEvent(run, "job-started");
    assertThat(run.cancelJob("0", "enough", true).await()).isTrue();
    count.otherwiseEmpty().await();
    assertThat(stateOnceClosed(run)).isEqualTo("cancelled");
  }

  @Test
  void aStreamWhoseReaderHasHadEnoughIsNoSetback() {
    Run run = filbert.newRun("stream");
    var stream = endless(run).stream();
    stream.handler(element -> {});
    awaitEvent(run, "job-started");
    stream.handler(null);
    awaitEvent(run, "job-ended");

    assertThat(stateOnceClosed(run)).isEqualTo("succeeded");
  }

  @Test
  void aProgramMayRecoverFromAFailedJobAndDropAnAnswer() {
    Program program =
        (run, args) -> {
          var unused = endless(run).count();
          return failing(run).count().otherwise(-1L);
        };

    assertThat(resultOf(program)).isEqualTo(-1L);
  }

  @Test
  void aProgramThatDoesNotWaitForItsOutputFails() {
    Program program =
        (run, args) -> {
          var unused = endless(run).saveAsTextFile(folder.resolve("out").toString());
          return Future.succeededFuture("saved");
        };

    assertThatThrownBy(() -> resultOf(program))
        .hasMessageContaining("ended before saveAsTextFile at RunEndsTest.java");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aLocalMasterRetriesAsOftenAsItWasTold() {
    Program program =
        (run, args) ->
            run.range(0, 1, 1).map(n -> 1 / (TaskContext.get().attemptNumber() / 3)).count();

    assertThat(resultOf(program)).isEqualTo(1L);
  }

  private static Object resultOf(Program program) {
    return filbert.submit(program, new JsonObject(), new RunOptions()).compose(Run::result).await();
  }

  private static Dataset<Long> failing(Run run) {
    return run.range(0, 1, 1).map(n -> 1 / n);
  }

  private static Dataset<Long> endless(Run run) {
    return run.range(0, 1, 1)
        .map(
            n -> {
              new CountDownLatch(1).await();
              return n;
            });
  }

  private static String stateOnceClosed(Run run) {
    run.close().await();
    return awaitEvent(run, "run-ended").getString("state");
  }

  private static JsonObject awaitEvent(Run run, String type) {
    Promise<JsonObject> seen = Promise.promise();
    run.events()
        .handler(
            event -> {
              if (event.getString("type").equals(type)) {
                seen.tryComplete(event);
              }
            });
    return seen.future().await();
  }
}
