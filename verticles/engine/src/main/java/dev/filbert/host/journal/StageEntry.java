package dev.filbert.host.journal;

import dev.filbert.id.AttemptId;
import dev.filbert.protocol.Savings;
import dev.filbert.submitter.PlanNote;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A stage's progress, and as many of its ended attempts as the run can afford to keep. */
final class StageEntry {
  static final String PENDING = "pending";
  static final String RUNNING = "running";
  static final String SUCCEEDED = "succeeded";
  static final String STOPPED = "stopped";
  static final String SKIPPED = "skipped";

  private static final int MAX_KEPT_UNSUCCESSFUL = 1_000;

  final int id;
  final String callSite;
  final List<PlanNote> plan;
  final Map<AttemptId, AttemptEntry> running = new LinkedHashMap<>();

  /** In the order of their ends, so that an index serves a reader as a cursor. */
  final ArrayList<AttemptEntry> ended = new ArrayList<>();

  /** The tasks that had finished and were needed again. */
  final BitSet recomputed = new BitSet(0);

  private final BitSet succeeded = new BitSet(0);
  private final BitSet missing = new BitSet();
  private int missingCount;
  private int keptUnsuccessful;
  private long idleMillis;

  private long filesSkipped;
  private long rowGroupsSkipped;
  private long rowsSieved;
  private List<String> joins = List.of();

  List<Integer> parents = List.of();
  String state = SKIPPED;
  @Nullable String failure;
  int tasks;
  int job;
  int runningJobs;
  int keptJobs;
  int submissions;
  int failed;
  int omitted;
  long started;
  long finished;
  boolean progressed;
  @Nullable AttemptEntry slowest;
  @Nullable AttemptEntry largest;
  @Nullable AttemptEntry lastFailed;

  /** Whether the task of {@link #lastFailed} has yet to succeed. */
  boolean failing;

  StageEntry(int id, String callSite, int tasks, List<PlanNote> plan) {
    this.plan = plan;
    this.id = id;
    this.callSite = Clip.NAME.of(callSite);
    this.tasks = tasks;
  }

  boolean isOpen() {
    return state.equals(RUNNING);
  }

  /** Whether its tasks count towards the run's progress. */
  boolean counts() {
    return submissions > 0 || !state.equals(SKIPPED);
  }

  int done() {
    return submissions == 0 && counts() ? 0 : tasks - missingCount;
  }

  void expect(int[] partitions) {
    BitSet before = (BitSet) missing.clone();
    missing.clear();
    for (int partition : partitions) {
      if (submissions > 0 && !before.get(partition)) {
        recomputed.set(partition);
      }
      missing.set(partition);
    }
    missingCount = partitions.length;
  }

  void open(long now) {
    state = RUNNING;
    failure = null;
    started = started == 0 ? now : started;
    idleMillis += finished == 0 ? 0 : now - finished;
    finished = 0;
    submissions++;
  }

  void close(@Nullable String why, long now) {
    state = why == null ? SUCCEEDED : STOPPED;
    failure = Clip.REASON.ofNullable(why);
    finished = now;
    if (why == null) {
      missing.clear();
      missingCount = 0;
      failing = false;
    }
  }

  void redo(int partition) {
    if (!missing.get(partition)) {
      missing.set(partition);
      missingCount++;
      recomputed.set(partition);
    }
  }

  /** Counts an ended attempt, and tells whether it was also kept. */
  boolean account(AttemptEntry attempt, boolean roomLeft) {
    if (attempt.succeeded()) {
      if (missing.get(attempt.partition)) {
        missing.clear(attempt.partition);
        missingCount--;
      }
      failing &= lastFailed != null && missing.get(lastFailed.partition);
      attempt.repeat = succeeded.get(attempt.partition);
      if (!attempt.repeat) {
        measure(attempt);
      }
    } else if (!attempt.state.equals(AttemptEntry.KILLED)) {
      failed++;
      lastFailed = attempt;
      failing = missing.get(attempt.partition);
    }
    boolean keep = attempt.succeeded() ? roomLeft : keptUnsuccessful++ < MAX_KEPT_UNSUCCESSFUL;
    if (keep) {
      ended.add(attempt);
    } else {
      omitted++;
    }
    return keep;
  }

  private void measure(AttemptEntry first) {
    succeeded.set(first.partition);
    Savings savings = first.metrics.savings();
    if (savings != null) {
      filesSkipped += savings.filesSkipped();
      rowGroupsSkipped += savings.rowGroupsSkipped();
      rowsSieved += savings.rowsSieved();
      if (savings.joins().size() > joins.size()) {
        joins = savings.joins().stream().map(Clip.NAME::of).toList();
      }
    }
    if (slowest == null || first.metrics.runNanos() > slowest.metrics.runNanos()) {
      slowest = first;
    }
    if (largest == null || first.metrics.recordsRead() > largest.metrics.recordsRead()) {
      largest = first;
    }
  }

  /** Frees the ended attempts, and tells how many there were. */
  int forgetAttempts() {
    int count = ended.size();
    omitted += count;
    ended.clear();
    ended.trimToSize();
    return count;
  }

  JsonObject json() {
    JsonArray parentIds = new JsonArray();
    parents.forEach(parent -> parentIds.add(parent.toString()));
    return new JsonFields()
        .put("id", Integer.toString(id))
        .put("job", Integer.toString(job))
        .put("callSite", callSite)
        .put("state", state)
        .put("parents", parentIds)
        .put("done", done())
        .put("running", running.size())
        .put("failed", failed)
        .put("total", tasks)
        .put("submissions", submissions)
        .put("recomputed", recomputed.cardinality())
        .put("joins", new JsonArray(new ArrayList<>(joins)))
        .put(
            "skipped",
            JsonObject.of("files", filesSkipped, "rowGroups", rowGroupsSkipped, "rows", rowsSieved))
        .time("started", started)
        .time("ended", finished)
        .put("idleMillis", idleMillis == 0 ? null : idleMillis)
        .put("failure", failure)
        .json();
  }
}
