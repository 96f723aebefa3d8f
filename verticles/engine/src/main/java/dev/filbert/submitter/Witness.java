package dev.filbert.submitter;

import dev.filbert.id.AttemptId;
import dev.filbert.id.ExecutorId;
import dev.filbert.id.RunId;
import dev.filbert.id.StageId;
import dev.filbert.protocol.FromSubmitter;
import dev.filbert.protocol.ToSubmitter.AttemptEnded;
import dev.filbert.protocol.ToSubmitter.AttemptStarted;
import dev.filbert.protocol.ToSubmitter.Exposed;
import dev.filbert.protocol.ToSubmitter.JobFailed;
import dev.filbert.protocol.ToSubmitter.RunNotice;
import dev.filbert.protocol.ToSubmitter.StageSubmitted;
import dev.filbert.protocol.ToSubmitter.Suspected;
import dev.filbert.protocol.ToSubmitter.TaskResubmitted;
import dev.filbert.protocol.ToSubmitter.Unexposed;
import dev.filbert.transport.Message;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * What a run must remember for when its scheduler dies: the tasks under which executors crashed,
 * those that could be the cause of that very death, and those that had finished.
 */
public final class Witness {
  /** Of one stage, by partition. */
  private record Tasks(BitSet finished, BitSet suspects) {
    Tasks() {
      this(new BitSet(), new BitSet());
    }
  }

  private final RunId run;
  private final Consumer<FromSubmitter> scheduler;
  private final Consumer<RunNotice> observer;
  private final Map<Integer, Tasks> stages = new HashMap<>();
  private final Map<AttemptId, Exposed> exposed = new LinkedHashMap<>();

  /** Those of lost sessions, until attempts start again and so no news of a death will come. */
  private final List<Exposed> exposedWhenLost = new ArrayList<>();

  private boolean failedOver;

  public Witness(RunId run, Consumer<FromSubmitter> scheduler, Consumer<RunNotice> observer) {
    this.run = run;
    this.scheduler = scheduler;
    this.observer = observer;
  }

  /** Keeps what is meant for it, and passes the rest to the observer. */
  public void notice(RunNotice notice) {
    if (notice instanceof Exposed attempt) {
      exposed.put(attempt.attempt(), attempt);
      scheduler.accept(new FromSubmitter.Witnessed(attempt.attempt()));
    } else if (notice instanceof Unexposed attempt) {
      exposed.remove(attempt.attempt());
    } else if (notice instanceof Suspected task) {
      tasksOf(task.stage()).suspects.set(task.partition());
    } else {
      followProgress(notice);
      observer.accept(notice);
    }
  }

  public void sessionLost() {
    failedOver = true;
    exposedWhenLost.addAll(exposed.values());
    exposed.clear();
  }

  /** Blames the attempts that died with the last scheduler, and returns the jobs that must fail. */
  public List<JobFailed> executorLost(ExecutorId executor) {
    List<JobFailed> verdicts = new ArrayList<>();
    for (Exposed attempt : exposedWhenLost) {
      if (attempt.executor().equals(executor)) {
        verdicts.addAll(attempt.verdicts());
        tasksOf(attempt.stage()).suspects.set(attempt.partition());
        accuse(attempt.stage(), attempt.partition());
      }
    }
    return verdicts;
  }

  /** Names the suspects to a new scheduler, which has been given the plan. */
  public void testify() {
    stages.forEach(
        (stage, tasks) -> tasks.suspects.stream().forEach(partition -> accuse(stage, partition)));
  }

  /** Sees what the run tells its scheduler, and so remembers only stages that are in the plan. */
  public void followPlan(Message request) {
    if (request instanceof FromSubmitter.AddPlan plan) {
      plan.stages().forEach(stage -> stages.putIfAbsent(stage.id(), new Tasks()));
    } else if (request instanceof FromSubmitter.Release release) {
      release.stages().forEach(stages::remove);
    }
  }

  private void followProgress(RunNotice notice) {
    if (notice instanceof AttemptStarted) {
      exposedWhenLost.clear();
    } else if (notice instanceof AttemptEnded ended && ended.failure() == null) {
      tasksOf(ended.stage()).finished.set(ended.partition());
      tasksOf(ended.stage()).suspects.clear(ended.partition());
    } else if (notice instanceof TaskResubmitted again) {
      tasksOf(again.stage()).finished.clear(again.partition());
    } else if (notice instanceof StageSubmitted stage && failedOver) {
      // A new leader cannot tell the tasks whose output it never got from those that never ran.
      for (int partition : stage.missing()) {
        if (tasksOf(stage.stage()).finished.get(partition)) {
          notice(
              new TaskResubmitted(
                  run,
                  stage.stage(),
                  partition,
                  "its output did not survive the scheduler's loss"));
        }
      }
    }
  }

  private void accuse(int stage, int partition) {
    scheduler.accept(new FromSubmitter.Suspect(new StageId(run, stage), partition));
  }

  private Tasks tasksOf(int stage) {
    Tasks known = stages.get(stage);
    return known == null ? new Tasks() : known;
  }
}
