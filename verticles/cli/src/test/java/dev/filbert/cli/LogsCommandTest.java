package dev.filbert.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LogsCommandTest {
  @RegisterExtension final Shell shell = new Shell();

  @Test
  void aLogHasEveryAttemptAndTryIsBoundedAndSurvivesItsNode() throws Exception {
    String limit = "--set=runs.max-log-size=64KiB";
    Child node = shell.node("--roles=scheduler,web", limit);
    Child worker = shell.node("--roles=executor", "--join", node.clusterAddress());
    shell.environment.put("FILBERT_URL", node.url());
    String jar = shell.jar("Chatty");
    String folder = "folder=" + shell.folder();

    String url = "url=https://me:swordfish@db";
    String id = shell.run("submit", "--jar", jar, folder, url, "--detach").out().strip();
    String first = shell.run("logs", id, "--follow").quietOutput();

    assertThat(first)
        .containsSubsequence(
            "out   [program] start, open=false jdbc:postgresql://db/x?password=***\n",
            "INFO  [stage 0, task 0.0] Orders: attempt 0\n",
            "err   [stage 0, task 0.0] no line break, *** \\u001b[2J\n",
            "INFO  [stage 0, task 0.1] Orders: attempt 1\n",
            "out   [stage 0, task 0.1] timer\n",
            "WARN  [program] Orders: counted\n",
            "WARN  [program] java.lang.Exception: why\n")
        .doesNotContain("hunter2", "left out");
    assertThat(worker.output()).contains("timer").doesNotContain("Orders: attempt");

    String flood = shell.run("submit", "--jar", jar, folder, "flood=1", "--detach").out().strip();
    Child.patiently().until(() -> dropped(flood) > 100_000);
    shell.run("cancel", flood).quietOutput();
    shell.run("logs", flood, "--follow").quietOutput();
    String bounded = shell.run("logs", flood).quietOutput();
    assertThat(bounded).containsSubsequence("flood 0\n", " lines left out]", "flood ");
    assertThat(bounded.length()).isLessThan(64 << 10);
    assertThat(worker.output().lines().count()).isLessThan(dropped(flood) / 2);

    worker.kill();
    node.kill();
    shell.environment.put("FILBERT_URL", shell.node(limit).url());
    assertThat(shell.run("logs", flood).quietOutput()).isEqualTo(bounded);
    shell.write("open", "");
    assertThat(shell.run("retry", id).out()).isEqualTo("1\n");
    assertThat(shell.run("logs", id).quietOutput()).startsWith(first).contains("open=true");
  }

  private long dropped(String id) throws Exception {
    return new JsonObject(shell.run("logs", id, "--json").quietOutput()).getLong("dropped");
  }
}
