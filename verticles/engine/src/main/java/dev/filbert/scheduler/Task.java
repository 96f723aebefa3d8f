package dev.filbert.scheduler;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** One partition of a stage. Its first success wins. */
final class Task {
  /** A failure that counted, on an executor that had had so many successes by then. */
  record Miss(ExecutorSession executor, long successesThen, String description) {}

  final Stage stage;
  final int partition;

  /** Its attempts that can still win: one, or two when it is speculated. */
  final List<Attempt> attempts = new ArrayList<>(1);

  /** Its place in the stage's queue. */
  TaskQueue.@Nullable Ticket ticket;

  boolean done;
  int launches;
  boolean speculated;

  List<Miss> failures = List.of();

  /** When the pause after its latest failure ends. */
  OptionalLong pausedUntil = OptionalLong.empty();

  Task(Stage stage, int partition) {
    this.stage = stage;
    this.partition = partition;
  }

  boolean needsAttempt() {
    return !done && attempts.isEmpty();
  }

  /** Whether an attempt has won, or only waits for the submitter's confirmation. */
  boolean hasProduct() {
    for (Attempt attempt : attempts) {
      if (!attempt.isLive()) {
        return true;
      }
    }
    return done;
  }

  boolean isSuspect() {
    return !stage.suspects.isEmpty() && stage.suspects.containsKey(partition);
  }

  /** Executors often die together, so only one that has been heard since can test a suspect. */
  boolean isOutlivedBy(ExecutorSession executor) {
    return executor.lastHeard > requireNonNull(stage.suspects.get(partition));
  }

  /** Whether it has failed or is suspect, and so minds when and where it runs. */
  boolean isChoosy() {
    return !failures.isEmpty() || isSuspect();
  }

  /** Whether the executor is usable, and no usable one is better, however busy that is. */
  boolean accepts(ExecutorSession executor) {
    int objection = objectionTo(executor);
    return executor.isUsable()
        && (objection == 0
            || stage.run.state.executors.values().stream()
                .noneMatch(other -> other.isUsable() && objectionTo(other) < objection));
  }

  /** Worse than failing again is a crash that takes the run's submitter. */
  private int objectionTo(ExecutorSession executor) {
    if (isSuspect() && stage.run.isSubmittedFrom(executor.peer.node())) {
      return 2;
    }
    return failures.stream().anyMatch(miss -> miss.executor == executor) ? 1 : 0;
  }

  /** Queues it or its speculative copy. A stage that is not running does so when it starts. */
  void enqueue() {
    if (stage.queue != null) {
      stage.queue.add(this);
    }
  }

  void dequeue() {
    if (stage.queue != null) {
      stage.queue.remove(this);
    }
  }

  /** Gives up on all that it has queued, running or unconfirmed, and clears its record. */
  void abandon(String reason, boolean interrupt) {
    dequeue();
    while (!attempts.isEmpty()) {
      attempts.get(0).kill(reason, interrupt);
    }
    failures = List.of();
    pausedUntil = OptionalLong.empty();
    speculated = false;
  }

  @Override
  public String toString() {
    return "partition " + partition + " of " + stage;
  }
}
