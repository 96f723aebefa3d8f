package dev.filbert.scheduler;

import static java.util.Objects.requireNonNull;

import dev.filbert.id.Epoch;
import dev.filbert.protocol.Outcome.MapOutput;
import dev.filbert.protocol.StagePlan;
import dev.filbert.protocol.ToExecutor.DropOutput;
import dev.filbert.protocol.ToSubmitter.ShuffleVersion;
import dev.filbert.protocol.ToSubmitter.TaskResubmitted;
import dev.filbert.scheduler.Turn.Effect;
import dev.filbert.shuffle.MapStatus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A stage that writes a shuffle. Its outputs outlive its jobs, and may be lost and made again. */
final class MapStage extends Stage {
  record Output(MapStatus status, ExecutorSession holder) {}

  /** How far its statuses are on their way into the map output tracker. */
  private sealed interface Entry {
    record Absent() implements Entry {}

    record Writing(Epoch epoch) implements Entry {}

    record Written(Epoch epoch) implements Entry {}
  }

  /** The accepted outputs, by partition. */
  final Map<Integer, Output> outputs = new HashMap<>();

  /** Stages that wait until it is readable. */
  final Set<Stage> readers = new TreeSet<>();

  /** The hash of its last complete output, which outlives the output itself. */
  long version;

  /** Why partitions are no longer done, until that has been announced. */
  private final Map<Integer, String> losses = new HashMap<>();

  private Entry entry = new Entry.Absent();
  private OptionalLong unpublishableSince = OptionalLong.empty();

  /** What its outputs have added to the {@link ShuffleBudget} since that was last checked. */
  private long unchecked;

  MapStage(ScheduledRun run, StagePlan plan, long version) {
    super(run, plan);
    this.version = version;
  }

  /** Gives it a task for each partition, when it is first used. */
  void prepare() {
    for (int count = run.graph.partitions(this); tasks.size() < count; missing++) {
      tasks.add(new Task(this, tasks.size()));
    }
  }

  boolean isReadable() {
    return entry instanceof Entry.Written;
  }

  /** That of the tracker entry that it has, or is being given. */
  @Nullable Epoch epoch() {
    if (entry instanceof Entry.Writing writing) {
      return writing.epoch();
    }
    return entry instanceof Entry.Written written ? written.epoch() : null;
  }

  @Override
  boolean allows(int index) {
    return true;
  }

  @Override
  void submit(Task task) {
    String loss = queue != null && task.needsAttempt() ? losses.remove(task.partition) : null;
    if (loss != null) {
      run.send(new TaskResubmitted(run.id, plan.id(), task.partition, loss));
    }
    super.submit(task);
  }

  @Override
  void accept(Attempt winner) {
    MapOutput output = (MapOutput) requireNonNull(winner.fate);
    outputs.put(winner.task.partition, new Output(output.status(), winner.executor));
    super.accept(winner);
    unchecked += ShuffleBudget.costOf(output.status());
    if (unchecked > ShuffleBudget.step(run.state, winner.executor)) {
      unchecked = 0;
      ShuffleBudget.overdrawn(run.state).ifPresent(this::giveUp);
    }
  }

  private void giveUp(String budget) {
    failJobs(
        "The shuffle of %s is too wide: with %s of its %s map tasks done, each for up to %s reducers, keeping track of shuffles takes more than %s. Use fewer partitions, or a larger heap."
            .formatted(this, outputs.size(), tasks.size(), plan.reducers(), budget),
        null);
    loseOutputs(any -> true, "its shuffle was too wide");
  }

  @Override
  void completed() {
    rounds = 0;
    run.state.agenda.settle(List.of(this));
  }

  @Override
  void settle(boolean held) {
    super.settle(held);
    if (!jobs.isEmpty() && missing == 0 && entry instanceof Entry.Absent && !held) {
      publish();
    }
  }

  /** Hands its statuses to the tracker, under a new epoch. */
  private void publish() {
    List<MapStatus> statuses = new ArrayList<>(tasks.size());
    long hash = 1;
    for (Task task : tasks) {
      MapStatus status = requireNonNull(outputs.get(task.partition)).status;
      statuses.add(status);
      hash = RunGraph.mix(hash, status.checksum());
    }
    if (version == hash || version == RunGraph.UNKNOWN || Recovery.discardDerived(this)) {
      setVersion(hash);
      Epoch epoch = run.state.turn.nextEpoch();
      entry = new Entry.Writing(epoch);
      run.state.turn.add(new Effect.Publish(id, epoch, statuses));
    }
  }

  void published(Epoch epoch) {
    entry = new Entry.Written(epoch);
    unpublishableSince = OptionalLong.empty();
    finish();
    run.state.agenda.settle(readers);
    readers.clear();
  }

  /** Tries again in a while, for as long as a job would wait for a core. */
  void publishFailed(String failure) {
    SchedulerState state = run.state;
    String message = "The outputs of " + this + " could not be registered: " + failure;
    entry = new Entry.Absent();
    if (jobs.isEmpty()) {
      return;
    } else if (unpublishableSince.isEmpty()) {
      unpublishableSince = OptionalLong.of(state.turn.now());
      state.turn.warn(message);
    } else if (state.turn.hasPassed(
        state.settings.starvationTimeout(), unpublishableSince.getAsLong())) {
      failJobs(message, null);
    }
    state.agenda.hold(run, state.settings.resubmitDelay());
  }

  /** Makes it unreadable. An entry that is being written is removed once it has been. */
  void retire() {
    if (entry instanceof Entry.Written written) {
      run.state.turn.add(new Effect.Unpublish(id, written.epoch()));
    }
    if (!(entry instanceof Entry.Absent)) {
      entry = new Entry.Absent();
      run.state.agenda.replan(run);
    }
  }

  /** Runs tasks again whose output is lost. Its holder drops it, if that is still there. */
  void loseOutputs(Predicate<Output> lost, String reason) {
    for (Task task : tasks) {
      Output output = outputs.get(task.partition);
      if (output != null && lost.test(output)) {
        output.holder.send(new DropOutput(run.id, output.status.writer()));
        outputs.remove(task.partition);
        losses.put(task.partition, reason);
        task.done = false;
        if (missing++ == 0) {
          retire();
          run.state.agenda.replan(run);
        }
        submit(task);
      }
    }
  }

  /** Forgets all that it has computed, and its version too. */
  void discard(String reason) {
    abandon(reason, true);
    retire();
    loseOutputs(output -> true, reason);
    setVersion(RunGraph.UNKNOWN);
  }

  @Override
  void abandon(String reason, boolean interrupt) {
    super.abandon(reason, interrupt);
    readers.clear();
    unpublishableSince = OptionalLong.empty();
    // A result stage keeps its count, because a job that is rolled back comes again.
    rounds = 0;
  }

  @Override
  void release() {
    super.release();
    abandon("its stage was released", true);
    retire();
  }

  private void setVersion(long next) {
    if (next != version) {
      version = next;
      run.send(new ShuffleVersion(id, next == RunGraph.UNKNOWN ? null : next));
    }
  }
}
