package dev.filbert.scheduler;

import static java.util.Objects.requireNonNull;

import dev.filbert.id.Epoch;
import dev.filbert.id.StageId;
import dev.filbert.protocol.Outcome.Threw;
import dev.filbert.protocol.SharedVersion;
import dev.filbert.protocol.StagePlan;
import dev.filbert.protocol.ToExecutor.PersistedDataset;
import dev.filbert.protocol.ToExecutor.StageInputs;
import dev.filbert.protocol.ToSubmitter.PlannedStage;
import dev.filbert.protocol.ToSubmitter.StageCompleted;
import dev.filbert.protocol.ToSubmitter.StageSubmitted;
import dev.filbert.scheduler.Placement.Pace;
import dev.filbert.scheduler.RunGraph.ScheduledDataset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A task for each partition of a dataset. It is needed while it has jobs, runs while it has a
 * {@link TaskQueue}, and is complete when no task is missing.
 */
abstract sealed class Stage implements Comparable<Stage> permits MapStage, ResultStage {
  /** The fetch failures that have gathered since it was last sent back. */
  record Setback(List<ExecutorSession> blamed, String latestFailure) {}

  final ScheduledRun run;
  final StageId id;
  final StagePlan plan;
  final long logPosition;
  final Pace pace = new Pace();
  final List<Task> tasks = new ArrayList<>();

  /** The jobs that need it, earliest first. */
  final List<Job> jobs = new ArrayList<>(1);

  /** Shuffles that it needs although caches seem to cover them. */
  final Set<MapStage> required = new TreeSet<>();

  /** The partitions that run alone, each with the turn in which an executor crashed under it. */
  final Map<Integer, Long> suspects = new HashMap<>();

  int missing;
  @Nullable TaskQueue queue;
  @Nullable Setback setback;

  /** Rises with each setback, so that one loss costs one round. */
  int wave;

  /** Times that it was sent back by lost or changed inputs. */
  int rounds;

  /** Its jobs share one survey of what it reads, so that they agree on the stages that it needs. */
  private RunGraph.@Nullable Reads reads;

  Stage(ScheduledRun run, StagePlan plan) {
    this.run = run;
    this.id = new StageId(run.id, plan.id());
    this.plan = plan;
    this.logPosition = run.planLog.append(plan);
  }

  /** Whether the task at this index may start. */
  abstract boolean allows(int index);

  /** Its last missing task has succeeded. */
  abstract void completed();

  RunGraph.Reads reads() {
    if (missing == 0) {
      return RunGraph.Reads.NOTHING;
    }
    if (reads == null) {
      reads = run.graph.survey(this);
    }
    return reads;
  }

  List<MapStage> parents() {
    return reads().shuffles();
  }

  boolean hasWaitingTasks() {
    return queue != null && queue.size() > 0;
  }

  /** Runs it if it can and may run, and stops it if a parent is not readable. */
  void settle(boolean held) {
    if (jobs.isEmpty() || missing == 0) {
      return;
    }
    for (MapStage parent : parents()) {
      if (!parent.isReadable()) {
        parent.readers.add(this);
        stop("it waits for lost output of " + parent);
        return;
      }
    }
    for (ScheduledDataset dataset : reads().persisted()) {
      SharedVersion shared = dataset.plan.shared();
      if (shared != null && !run.state.shared.isReadable(run, dataset.plan.id())) {
        String loss = "part of the shared dataset '" + shared.name() + "' was lost";
        if (queue != null && Recovery.chargeRound(this, loss)) {
          stop(loss);
        }
        return;
      }
    }
    if (queue != null) {
      queue.inputs = inputs();
    } else if (!held) {
      start();
    }
  }

  private void start() {
    queue = new TaskQueue(this, inputs());
    int[] partitions = new int[missing];
    int count = 0;
    for (int i = 0; i < tasks.size(); i++) {
      if (allows(i)) {
        submit(tasks.get(i));
      }
      if (!tasks.get(i).done) {
        partitions[count++] = tasks.get(i).partition;
      }
    }
    int job = jobs.get(0).id.number();
    run.send(new StageSubmitted(run.id, job, plan.id(), plan.callSite(), tasks.size(), partitions));
  }

  private StageInputs inputs() {
    Map<Integer, Epoch> epochs = new HashMap<>();
    for (MapStage parent : parents()) {
      epochs.put(parent.plan.id(), requireNonNull(parent.epoch()));
    }
    Map<Integer, PersistedDataset> persisted = new HashMap<>();
    for (ScheduledDataset dataset : reads().persisted()) {
      if (dataset.level != null) {
        persisted.put(
            dataset.plan.id(), new PersistedDataset(dataset.level, run.graph.basis(dataset)));
      }
    }
    return new StageInputs(epochs, persisted, run.graph.basis(this));
  }

  void submit(Task task) {
    if (task.needsAttempt()) {
      task.enqueue();
    }
  }

  /** Takes an attempt as its task's first success. */
  void accept(Attempt winner) {
    winner.withdraw();
    run.state.rests.succeeded(winner);
    winner.task.abandon("another attempt succeeded", true);
    winner.task.done = true;
    suspects.remove(winner.task.partition);
    if (--missing == 0) {
      if (queue == null) {
        // It finished while it waited for inputs, which may now be needed by nobody.
        run.state.agenda.replan(run);
      }
      stop(null);
      setback = null;
      completed();
    }
  }

  /** Launches no more of it. Its attempts go on, since they may have read their input. */
  private void stop(@Nullable String failure) {
    if (queue != null) {
      for (int i = 0; queue.size() > 0; i++) {
        tasks.get(i).dequeue();
      }
      queue = null;
      run.send(new StageCompleted(run.id, plan.id(), failure));
    }
  }

  /** Takes it off its jobs. */
  void unplan() {
    for (Job job : jobs) {
      job.stages.remove(this);
    }
    jobs.clear();
    reads = null;
  }

  /** Its jobs have all that they wanted of it. */
  void finish() {
    unplan();
    required.clear();
  }

  /** Stops it and kills its attempts. Its accepted outputs stay. */
  void abandon(String reason, boolean interrupt) {
    stop(reason);
    for (Task task : tasks) {
      task.abandon(reason, interrupt);
    }
    reads = null;
    required.clear();
    setback = null;
  }

  void failJobs(String message, @Nullable Threw cause) {
    for (Job job : List.copyOf(jobs)) {
      job.fail(message, cause);
    }
  }

  /** The program can no longer reach it. */
  void release() {
    failJobs("The job's " + this + " was released while it ran.", null);
  }

  PlannedStage describe() {
    List<Integer> parents = new ArrayList<>();
    for (MapStage parent : parents()) {
      parents.add(parent.plan.id());
    }
    return new PlannedStage(plan.id(), plan.callSite(), tasks.size(), parents, missing == 0);
  }

  /** Orders the stages of one run. */
  @Override
  public int compareTo(Stage other) {
    return Integer.compare(plan.id(), other.plan.id());
  }

  @Override
  public String toString() {
    return "stage " + plan.id() + " (" + plan.callSite() + ")";
  }
}
