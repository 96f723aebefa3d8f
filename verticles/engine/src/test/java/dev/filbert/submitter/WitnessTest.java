package dev.filbert.submitter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.id.AttemptId;
import dev.filbert.id.ExecutorId;
import dev.filbert.id.RunId;
import dev.filbert.id.StageId;
import dev.filbert.protocol.AttemptMetrics;
import dev.filbert.protocol.FromSubmitter;
import dev.filbert.protocol.StagePlan;
import dev.filbert.protocol.ToSubmitter.AttemptEnded;
import dev.filbert.protocol.ToSubmitter.Exposed;
import dev.filbert.protocol.ToSubmitter.RunNotice;
import dev.filbert.protocol.ToSubmitter.StageSubmitted;
import dev.filbert.protocol.ToSubmitter.Suspected;
import dev.filbert.protocol.ToSubmitter.TaskResubmitted;
import dev.filbert.protocol.ToSubmitter.Unexposed;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WitnessTest {
  private static final RunId RUN = new RunId("run");
  private static final ExecutorId LEADER = new ExecutorId("leader");

  private final List<FromSubmitter> sent = new ArrayList<>();
  private final List<RunNotice> observed = new ArrayList<>();
  private final Witness witness = new Witness(RUN, sent::add, observed::add);

  @BeforeEach
  void plan() {
    witness.followPlan(
        new FromSubmitter.AddPlan(
            RUN, List.of(), List.of(new StagePlan(0, 0, 1, "map", new byte[0]))));
  }

  @Test
  void finishedTasksThatTheNextLeaderRunsAgainAreAnnouncedOnce() {
    for (int partition : List.of(0, 1)) {
      witness.notice(
          new AttemptEnded(
              RUN, 0, partition, new AttemptId(1, partition), null, AttemptMetrics.none("host")));
    }
    witness.sessionLost();

    for (int start = 0; start < 2; start++) {
      witness.notice(new StageSubmitted(RUN, 0, 0, "map", 3, new int[] {1, 2}));
    }

    assertThat(observed)
        .filteredOn(TaskResubmitted.class::isInstance)
        .extracting("partition")
        .containsExactly(1);
  }

  @Test
  void anAttemptIsBlamedOnlyIfItWasOpenAndItsExecutorHasDied() {
    for (int partition : List.of(0, 1)) {
      witness.notice(
          new Exposed(RUN, 0, partition, new AttemptId(1, partition), LEADER, List.of()));
    }
    witness.notice(new Unexposed(RUN, new AttemptId(1, 0)));
    witness.sessionLost();
    sent.clear();

    witness.testify();
    assertThat(sent).isEmpty();

    witness.executorLost(LEADER);
    assertThat(sent).containsExactly(new FromSubmitter.Suspect(new StageId(RUN, 0), 1));
  }

  @Test
  void aReleasedStageIsForgottenDespiteLateNotices() {
    witness.followPlan(new FromSubmitter.Release(RUN, List.of(), List.of(0)));
    witness.notice(new Suspected(RUN, 0, 0));

    witness.testify();

    assertThat(sent).isEmpty();
  }
}
