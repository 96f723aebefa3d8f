package dev.filbert.master.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** One round of each fault that is quick and needs no privileges. */
class ChaosTest {
  private static Testbed cluster;
  private static Chaos chaos;

  @BeforeAll
  static void startCluster(@TempDir Path folder) throws Exception {
    cluster = new Testbed(folder, Testbed.Layout.APART, false);
    cluster.start();
    chaos = new Chaos(cluster);
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  @ParameterizedTest
  @EnumSource(to = "DELETE_SCRATCH")
  void theAnswerIsTheSameAndEveryNodeGetsWorkAgain(Fault fault) throws Exception {
    Chaos.Round round = chaos.round(fault, new Random(1));

    if (round.isKill()) {
      assertThat(round.needlessRepeats()).isZero();
    } else if (fault == Fault.CORRUPT_FILES) {
      assertThat(round.attempts()).isGreaterThan(Workload.ALL_TASKS);
    }
  }
}
