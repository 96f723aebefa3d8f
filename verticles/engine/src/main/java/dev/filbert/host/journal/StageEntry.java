package dev.filbert.host.journal;

import dev.filbert.id.AttemptId;
import dev.filbert.protocol.Savings;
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
  final Map<AttemptId, AttemptEntry> running = new LinkedHashMap<>();

  /** In the order of their ends, so that an index serves a reader as a cursor. */
  final ArrayList<AttemptEntry> ended = new ArrayList<>();

  private final BitSet missing = new BitSet();
  private int missingCount;
  private int keptUnsuccessful;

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
  int recomputed;
  int omitted;
  long started;
  long finished;
  boolean progressed;
  @Nullable AttemptEntry slowest;
  @Nullable AttemptEntry largest;

  StageEntry(int id, String callSite, int tasks) {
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
    boolean again = submissions > 0;
    BitSet before = again ? (BitSet) missing.clone() : missing;
    missing.clear();
    for (int partition : partitions) {
      recomputed += again && !before.get(partition) ? 1 : 0;
      missing.set(partition);
    }
    missingCount = partitions.length;
  }

  void open(long now) {
    state = RUNNING;
    failure = null;
    started = started == 0 ? now : started;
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
    }
  }

  void redo(int partition) {
    if (!missing.get(partition)) {
      missing.set(partition);
      missingCount++;
      recomputed++;
    }
  }

  /** Counts an ended attempt, and tells whether it was also kept. */
  boolean account(AttemptEntry attempt, boolean roomLeft) {
    if (attempt.succeeded()) {
      if (missing.get(attempt.partition)) {
        missing.clear(attempt.partition);
        missingCount--;
      }
      Savings savings = attempt.metrics.savings();
      if (savings != null) {
        filesSkipped += savings.filesSkipped();
        rowGroupsSkipped += savings.rowGroupsSkipped();
        rowsSieved += savings.rowsSieved();
        joins =
            savings.joins().size() > joins.size()
                ? savings.joins().stream().map(Clip.NAME::of).toList()
                : joins;
      }
      if (slowest == null || attempt.metrics.runNanos() > slowest.metrics.runNanos()) {
        slowest = attempt;
      }
      if (largest == null || attempt.metrics.recordsRead() > largest.metrics.recordsRead()) {
        largest = attempt;
      }
    } else if (!attempt.state.equals(AttemptEntry.KILLED)) {
      failed++;
    }
    boolean keep = attempt.succeeded() ? roomLeft : keptUnsuccessful++ < MAX_KEPT_UNSUCCESSFUL;
    if (keep) {
      ended.add(attempt);
    } else {
      omitted++;
    }
    return keep;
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
        .put("recomputed", recomputed)
        .put("joins", new JsonArray(new ArrayList<>(joins)))
        .put(
            "skipped",
            JsonObject.of("files", filesSkipped, "rowGroups", rowGroupsSkipped, "rows", rowsSieved))
        .time("started", started)
        .time("ended", finished)
        .put("failure", failure)
        .json();
  }
}
