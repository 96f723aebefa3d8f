package dev.filbert.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SimulationTest {
  @Test
  void twoThousandSeedsKeepEveryInvariantAndReachEveryKindOfRecovery() {
    assertThat(Simulate.seeds(0, 2000))
        .containsKeys(
            "job succeeded",
            "job cancelled",
            "job rolled back",
            "stream failed by a rollback",
            "FetchFailed",
            "ShuffleNeeded",
            "TrackerEntryMissing",
            "result lost",
            "speculative copy",
            "launch recalled",
            "executor crashed",
            "scheduler crashed",
            "submitter crashed",
            "convicted by the submitter",
            "scratch folder lost",
            "rested for its disk",
            "rested for its failures",
            "two leaders");
  }

  @Test
  void aSeedAlwaysTellsTheSameStory() {
    assertThat(Simulate.seeds(5000, 50)).isEqualTo(Simulate.seeds(5000, 50));
  }
}
