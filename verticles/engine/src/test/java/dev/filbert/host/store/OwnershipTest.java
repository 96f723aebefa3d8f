package dev.filbert.host.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.filbert.config.Settings;
import dev.filbert.submitter.RunMemory;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Several hosts on one database. */
class OwnershipTest {
  private static final byte[] VALUE = {1, 2, 3};

  private final List<RunStore> hosts = new ArrayList<>();
  @TempDir Path folder;

  @AfterEach
  void close() throws IOException {
    for (RunStore host : hosts) {
      host.close();
    }
  }

  @Test
  void ofTwoHostsThatResumeARunOneOwnsItAndItsFormerOwnerCanWriteNothing() throws IOException {
    RunStore paused = open();
    RunStore b = open();
    RunStore c = open();
    paused.add(new RunStore.Birth("{}", null, "p", null, null), state("r", 1, 1));
    RunMemory old = paused.memory("r", 1);
    old.note("before", VALUE);
    assertThat(b.claim(b.find("r").orElseThrow(), state("r", 1, 2)))
        .as("while it is owned")
        .isFalse();

    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1))
        .until(() -> !b.renewLease() && !c.renewLease() && !b.strays().isEmpty());
    RunStore.Row seenByBoth = b.find("r").orElseThrow();

    assertThat(
            List.of(b, c).parallelStream().filter(host -> host.claim(seenByBoth, state("r", 2, 2))))
        .hasSize(1);
    assertThat(paused.renewLease()).as("that it had lapsed").isTrue();
    assertThat(paused.save(state("r", 1, 3))).isFalse();
    assertThatThrownBy(() -> old.record("after", VALUE)).hasMessageContaining("later try");
    assertThatThrownBy(old::requireOwner).hasMessageContaining("later try");
    assertThat(b.memory("r", 2).recall("before")).isEqualTo(VALUE);
    assertThat(b.memory("r", 2).recall("after")).isNull();
  }

  @Test
  void aKeyHasOneRunAndAMemoryABound() throws IOException {
    RunStore host = open();
    var birth = new RunStore.Birth("{}", "key", "p", null, null);

    assertThat(host.add(birth, state("r", 1, 1))).isTrue();
    assertThat(open().add(birth, state("s", 1, 1))).isFalse();
    assertThat(host.memory("r", 1).record("fits", new byte[600])).isTrue();
    assertThat(host.memory("r", 1).record("beyond", new byte[600])).isFalse();
  }

  @Test
  void aJarOfSeveralPartsComesBackWhole() throws IOException {
    RunStore host = open();
    byte[] content = new byte[2_500_000];
    new Random(1).nextBytes(content);
    var birth =
        new RunStore.Birth("{}", null, "p", "u", Files.write(folder.resolve("a.jar"), content));
    host.add(birth, state("r", 1, 1));
    host.add(birth, state("s", 1, 1));
    host.retention().sweep();

    host.copyJar(host.find("s").orElseThrow().jar(), folder.resolve("b.jar"));

    assertThat(folder.resolve("b.jar")).hasBinaryContent(content);
  }

  private RunStore open() throws IOException {
    RunStore host =
        RunStore.open(
            Settings.of(
                JsonObject.of(
                    "state-dir",
                    folder.toString(),
                    "runs.store",
                    "jdbc:sqlite:" + folder.resolve("shared.db"),
                    "runs.lease",
                    "400ms",
                    "runs.max-recorded-size",
                    1000)));
    hosts.add(host);
    return host;
  }

  private static RunStore.State state(String id, int tryNumber, long seq) {
    JsonObject summary = JsonObject.of("id", id, "state", "running", "seq", seq, "submitted", 1);
    return new RunStore.State(summary, tryNumber, "{}", null);
  }
}
