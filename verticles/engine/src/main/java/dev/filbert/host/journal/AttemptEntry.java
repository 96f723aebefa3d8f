package dev.filbert.host.journal;

import dev.filbert.id.AttemptId;
import dev.filbert.protocol.AttemptMetrics;
import dev.filbert.protocol.FromExecutor.AttemptProgress;
import dev.filbert.protocol.Outcome;
import dev.filbert.protocol.ToSubmitter.AttemptStarted;
import io.vertx.core.json.JsonArray;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One try at a task. Nothing changes once it has ended, so any thread may then read it. */
final class AttemptEntry {
  static final String SUCCEEDED = "succeeded";
  static final String FAILED = "failed";
  static final String KILLED = "killed";
  static final String LOST = "lost";

  /** It was killed, and runs on. */
  static final String STUCK = "stuck";

  /** The fields of {@link #row}. */
  static final List<String> COLUMNS =
      List.of(
          "attempt",
          "partition",
          "number",
          "executor",
          "start",
          "end",
          "state",
          "speculative",
          "recordsRead",
          "bytesRead",
          "reason",
          "repeat");

  private static final AttemptMetrics UNREPORTED = AttemptMetrics.none("");

  final AttemptId id;
  final int job;
  final int stage;
  final int partition;
  final int number;
  final String executor;
  final boolean speculative;
  final long started;
  long ended;
  String state = "running";
  @Nullable String reason;
  AttemptMetrics metrics = UNREPORTED;

  /** Whether it succeeded at a task that had succeeded before. */
  boolean repeat;

  private long recordsSoFar;

  AttemptEntry(AttemptStarted notice, int job, String executor, long now) {
    id = notice.attempt();
    stage = notice.stage();
    partition = notice.partition();
    number = notice.number();
    speculative = notice.speculative();
    started = now;
    this.job = job;
    this.executor = executor;
  }

  void progressed(AttemptProgress progress) {
    recordsSoFar = progress.recordsRead();
    String ignoredKill = progress.ignoredKill();
    if (ignoredKill != null) {
      fail(STUCK, ignoredKill);
    }
  }

  long recordsRead() {
    return ended == 0 ? recordsSoFar : metrics.recordsRead();
  }

  void end(Outcome.@Nullable Failure failure, long now) {
    ended = now;
    if (failure == null) {
      state = SUCCEEDED;
    } else if (failure instanceof Outcome.Killed killed) {
      // Its job may end before it does, which is not why it was killed.
      fail(KILLED, Objects.requireNonNullElse(reason, killed.reason()));
    } else if (failure instanceof Outcome.ExecutorLost lost) {
      fail(LOST, lost.reason());
    } else if (failure instanceof Outcome.Threw threw) {
      fail(FAILED, threw.summary());
    } else if (failure instanceof Outcome.ResultLost lost) {
      fail(FAILED, "The result was lost: " + lost.reason());
    } else if (failure instanceof Outcome.FetchFailed fetch) {
      fail(
          FAILED,
          "Could not fetch partition "
              + fetch.mapPartition()
              + " of stage "
              + fetch.shuffle()
              + ": "
              + fetch.reason());
    } else {
      fail(FAILED, "The output of an earlier stage was not available.");
    }
  }

  private void fail(String how, String why) {
    state = how;
    reason = Clip.REASON.of(why);
  }

  boolean succeeded() {
    return state.equals(SUCCEEDED);
  }

  JsonFields describe(JsonFields fields) {
    return fields
        .put("job", Integer.toString(job))
        .put("stage", Integer.toString(stage))
        .put("partition", partition)
        .put("attempt", id.toString())
        .put("number", number)
        .put("executor", executor)
        .put("speculative", speculative);
  }

  /** The values of {@link #COLUMNS}, with times counted from {@code origin}. */
  JsonArray row(long origin, int executorIndex) {
    // An attempt may wait at its executor, and only this node's clock suits a shared time axis.
    long onThread = metrics.runNanos() == 0 ? started : ended - metrics.runNanos() / 1_000_000;
    return new JsonArray()
        .add(id.toString())
        .add(partition)
        .add(number)
        .add(executorIndex)
        .add(Math.max(started, onThread) - origin)
        .add(ended == 0 ? null : ended - origin)
        .add(state)
        .add(speculative)
        .add(recordsRead())
        .add(metrics.bytesRead())
        .add(reason)
        .add(repeat);
  }
}
