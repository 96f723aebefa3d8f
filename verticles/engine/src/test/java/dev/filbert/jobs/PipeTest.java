package dev.filbert.jobs;

import static dev.filbert.jobs.LocalFilbert.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Dataset;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class PipeTest {
  @RegisterExtension static final LocalFilbert LOCAL = new LocalFilbert("local[2]");

  @AfterEach
  void leavesNoThread() {
    await()
        .untilAsserted(
            () ->
                assertThat(Thread.getAllStackTraces().keySet())
                    .noneMatch(thread -> thread.getName().startsWith("filbert-pipe")));
  }

  @Test
  void argumentsReachTheProgramAsTheyAre() {
    var lines = numbers(0).pipe(List.of("printf", "%s\\n%s", "$HOME; *", "two words"));

    assertThat(lines.collect().await()).containsExactly("$HOME; *", "two words");
  }

  @Test
  void fullPipesHoldNothingUp() {
    long sum = 200_000L * 199_999 / 2;
    for (String script :
        List.of(
            "cat", "sort", "head -c 1000000 /dev/zero >&2; cat", "seq 200000 | sed s/.*/0/; cat")) {
      assertThat(numbers(200_000).pipe(sh(script)).map(Long::parseLong).reduce(Long::sum).await())
          .as(script)
          .isEqualTo(sum);
    }
  }

  @Test
  void aProcessMayStopReadingOrWriting(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("lines");
    var toFile = List.of("sh", "-c", "exec >\"$0\"; cat", file.toString());

    assertThat(numbers(Long.MAX_VALUE).pipe(List.of("head", "-2")).collect().await())
        .containsExactly("0", "1");
    assertThat(numbers(100_000).pipe(toFile).count().await()).isZero();
    assertThat(Files.readAllLines(file)).hasSize(100_000);
  }

  @Test
  void aBadExitFailsWithTheEndOfStandardError() {
    var lines = numbers(10).pipe(sh("cat; seq 100000 >&2; echo out of cheese >&2; exit 3"));

    assertThatThrownBy(() -> lines.count().await())
        .hasMessageContainingAll("sh exited with status 3", "100000\nout of cheese")
        .satisfies(failure -> assertThat(failure.getMessage()).hasSizeLessThan(3000));
    assertThatThrownBy(() -> numbers(1).pipe(List.of("no-such-program")).count().await())
        .hasMessageContaining("no-such-program");
    assertThatThrownBy(() -> numbers(1).pipe(List.of("printf", "\\377")).count().await())
        .hasMessageContaining("printf wrote bytes that are not UTF-8");
  }

  @Test
  void aFailureOfTheInputIsNotTakenForItsEnd() {
    var lines = numbers(100_000).map(n -> 1 / (n - 90_000)).pipe(List.of("cat"));

    assertThatThrownBy(() -> lines.count().await()).hasCauseInstanceOf(ArithmeticException.class);
  }

  @Test
  void aSlowInputReachesTheProcessBeforeItFillsAChunk() {
    var slow =
        numbers(Long.MAX_VALUE)
            .map(
                n -> {
                  assertThat(n).as("lines computed before an answer").isLessThan(1000);
                  Thread.sleep(20);
                  return n;
                });

    assertThat(slow.pipe(List.of("cat")).first().await()).isEqualTo("0");
    assertThatThrownBy(() -> slow.pipe(sh("read line; exit 3")).count().await())
        .hasMessageContaining("sh exited with status 3");
  }

  @Test
  void takeEndsTheProcess() {
    String pid = numbers(1).pipe(sh("echo $$; exec sleep 600")).first().await();

    await().until(() -> hasEnded(pid));
  }

  @Test
  void aKillWithoutAnInterruptEndsTheProcessAndItsChildren(@TempDir Path folder)
      throws IOException {
    Path pids = Files.createFile(folder.resolve("pids"));
    String script = "trap '' TERM; sleep 600 & printf '%s\\n' $$ $! >\"$0\"; wait";
    Future<Long> job = numbers(1_000_000).pipe(List.of("sh", "-c", script, "" + pids)).count();
    List<String> started = await().until(() -> Files.readAllLines(pids), all -> all.size() == 2);

    LOCAL.run().cancel("enough", false);

    await().until(() -> job.failed() && started.stream().allMatch(PipeTest::hasEnded));
  }

  /** An orphan that nothing has reaped yet has no command. */
  private static boolean hasEnded(String pid) {
    return ProcessHandle.of(Long.parseLong(pid)).flatMap(it -> it.info().command()).isEmpty();
  }

  private static Dataset<Long> numbers(long count) {
    return LOCAL.run().range(0, count, 1);
  }

  private static List<String> sh(String script) {
    return List.of("sh", "-c", script);
  }
}
