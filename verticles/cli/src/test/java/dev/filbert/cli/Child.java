package dev.filbert.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A process whose output goes to files. */
final class Child {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  record Ending(int status, String out, String err) {
    /** The output of a command that must have succeeded and said nothing else. */
    String quietOutput() {
      assertThat(err).isEmpty();
      assertThat(status).isZero();
      return out;
    }

    /** The one message of a command that must have failed with this status. */
    String message(int expectedStatus) {
      assertThat(err).startsWith("filbert: ").doesNotContain("\tat ").containsOnlyOnce("filbert: ");
      assertThat(out).isEmpty();
      assertThat(status).as(err).isEqualTo(expectedStatus);
      return err;
    }
  }

  final Process process;
  private final Path out;
  private final Path err;

  Child(ProcessBuilder builder, Path out, Path err) throws IOException {
    this.process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    this.out = out;
    this.err = err;
  }

  static ConditionFactory patiently() {
    return Awaitility.await().pollInterval(Duration.ofMillis(30)).atMost(PATIENCE);
  }

  Ending end() throws Exception {
    assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).as(output()).isTrue();
    return new Ending(process.exitValue(), Files.readString(out), Files.readString(err));
  }

  String output() throws IOException {
    return new String(Files.readAllBytes(out), StandardCharsets.UTF_8)
        + new String(Files.readAllBytes(err), StandardCharsets.UTF_8);
  }

  /** Waits until the output matches, and gives the last group of the match. */
  String await(String regex) throws IOException {
    Pattern pattern = Pattern.compile(regex);
    patiently().until(() -> !process.isAlive() || pattern.matcher(output()).find());
    Matcher match = pattern.matcher(output());
    assertThat(match.find()).as("%s in: %s", regex, output()).isTrue();
    return match.group(match.groupCount());
  }

  String clusterAddress() throws IOException {
    return await("Join it at (\\S+)\\.\\s");
  }

  String url() throws IOException {
    return await("Dashboard: (http://[\\d.:]+)[\\s/]");
  }

  void signal(String name) throws Exception {
    Shell.system("sh", "-c", "kill -" + name + " " + process.pid());
  }

  void kill() {
    List<ProcessHandle> family =
        Stream.concat(process.descendants(), Stream.of(process.toHandle())).toList();
    family.forEach(ProcessHandle::destroyForcibly);
    process.onExit().join();
  }
}
