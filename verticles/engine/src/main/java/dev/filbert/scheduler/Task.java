package dev.filbert.scheduler;

import dev.filbert.shuffle.MapStatus;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One partition of a stage. Its first success wins. */
final class Task {
  /** A map task's accepted output. */
  record Output(MapStatus status, ExecutorSession holder) {}

  final Stage stage;
  final int partition;

  /** Its attempts that can still win: one, or two when it is speculated. */
  final List<Attempt> attempts = new ArrayList<>(1);

  /** The one among them that waits for the submitter's confirmation. */
  @Nullable Attempt unconfirmed;

  /** Its place in the stage's queue. */
  TaskQueue.@Nullable Ticket ticket;

  boolean done;
  @Nullable Output output;

  /** Why it is no longer done, until that has been announced. */
  @Nullable String loss;

  int launches;
  boolean speculated;

  /** Where each of its failures happened. */
  List<ExecutorSession> failedOn = List.of();

  /** When an executor first crashed under it. From then on it runs alone. */
  long suspectSince = Turn.NEVER;

  Task(Stage stage, int partition) {
    this.stage = stage;
    this.partition = partition;
  }

  boolean needsAttempt() {
    return !done && attempts.isEmpty();
  }

  boolean isSuspect() {
    return suspectSince != Turn.NEVER;
  }

  /** Records a failure, and returns how many there have been. */
  int fail(ExecutorSession executor) {
    failedOn = new ArrayList<>(failedOn);
    failedOn.add(executor);
    return failedOn.size();
  }

  void clearRecord() {
    failedOn = List.of();
    suspectSince = Turn.NEVER;
    speculated = false;
  }

  @Override
  public String toString() {
    return "partition " + partition + " of " + stage;
  }
}
