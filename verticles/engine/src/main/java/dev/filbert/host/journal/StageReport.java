package dev.filbert.host.journal;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;

import dev.filbert.host.program.ResultJson;
import dev.filbert.protocol.AttemptMetrics.HotKey;
import dev.filbert.protocol.AttemptMetrics.Shortage;
import dev.filbert.submitter.PlanNote;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;

/** One stage in depth: its attempts for a timeline, and the spread of their metrics. */
public final class StageReport {
  /** The most attempts in one answer, which keeps building it to a few milliseconds. */
  public static final int MAX_ROWS = 5_000;

  private static final String[] QUANTILE_NAMES = {"min", "p25", "median", "p75", "p95", "max"};
  private static final double[] QUANTILES = {0, 0.25, 0.5, 0.75, 0.95, 1};

  private final StageEntry stage;

  StageReport(StageEntry stage) {
    this.stage = stage;
  }

  /** The attempts that ended after the first {@code from}, and all that are running. */
  public JsonObject attempts(int from, int limit) {
    int start = Math.min(from, stage.ended.size());
    int end = Math.min(stage.ended.size(), start + limit);
    Map<String, Integer> executors = new LinkedHashMap<>();
    return new JsonObject()
        .put("origin", stage.started)
        .put("now", System.currentTimeMillis())
        .put("columns", new JsonArray(new ArrayList<>(AttemptEntry.COLUMNS)))
        .put("ended", rows(stage.ended.subList(start, end), executors))
        .put("running", rows(stage.running.values(), executors))
        .put("executors", new JsonArray(new ArrayList<>(executors.keySet())))
        .put("next", end)
        .put("more", end < stage.ended.size())
        .put("omitted", stage.omitted);
  }

  /**
   * Takes the stage as it is now, and returns the sorting that is left, for another thread.
   *
   * @param withKeys whether the reader may see keys of the run's data
   */
  public Callable<JsonObject> statistics(boolean withKeys) {
    JsonObject json = stage.json().put("omitted", stage.omitted).put("plan", plan());
    BiConsumer<String, Optional<AttemptEntry>> name =
        (field, attempt) -> attempt.ifPresent(it -> json.put(field, describe(it, withKeys)));
    name.accept("slowest", Optional.ofNullable(stage.slowest));
    name.accept("largest", Optional.ofNullable(stage.largest));
    name.accept(stage.failing ? "failing" : "retried", Optional.ofNullable(stage.lastFailed));
    name.accept("stuck", stage.running.values().stream().filter(StageReport::isStuck).findFirst());
    name.accept("oldest", stage.running.values().stream().filter(it -> !isStuck(it)).findFirst());
    List<AttemptEntry> attempts = List.copyOf(stage.ended);
    BitSet recomputed = (BitSet) stage.recomputed.clone();
    return () -> {
      Map<Boolean, List<AttemptEntry>> byRepeat =
          attempts.stream()
              .filter(AttemptEntry::succeeded)
              .collect(partitioningBy(it -> it.repeat));
      List<AttemptEntry> firsts = requireNonNull(byRepeat.get(false));
      List<AttemptEntry> repeats = requireNonNull(byRepeat.get(true));
      name.accept(
          "neediest",
          firsts.stream()
              .filter(it -> neededBytes(it) > 0)
              .max(comparingLong(StageReport::neededBytes)));
      List<String> lostFrom =
          firsts.stream()
              .filter(it -> recomputed.get(it.partition))
              .map(it -> it.executor)
              .distinct()
              .toList();
      return json.mergeIn(measured(firsts))
          .put("repeats", measured(repeats))
          .put("lostFrom", new JsonArray(new ArrayList<>(lostFrom)));
    };
  }

  private JsonArray plan() {
    JsonArray notes = new JsonArray();
    for (PlanNote note : stage.plan) {
      notes.add(
          JsonObject.of(
              "callSite",
              Clip.NAME.of(note.callSite()),
              "text",
              Clip.REASON.of(note.text()),
              "gaveUp",
              note.gaveUp()));
    }
    return notes;
  }

  private static boolean isStuck(AttemptEntry attempt) {
    return attempt.state.equals(AttemptEntry.STUCK);
  }

  private static long neededBytes(AttemptEntry attempt) {
    Shortage shortage = attempt.metrics.shortage();
    return shortage == null ? 0 : shortage.neededBytes();
  }

  private static JsonObject describe(AttemptEntry attempt, boolean withKeys) {
    JsonFields fields =
        attempt
            .describe(new JsonFields())
            .put("started", attempt.started)
            .put("recordsRead", attempt.recordsRead())
            .put("reason", attempt.reason)
            .put("metrics", Metric.json(attempt.metrics));
    HotKey key = attempt.metrics.hotKey();
    if (key != null) {
      String text = withKeys ? Clip.NAME.of(key.text()) : null;
      fields.put("hotKey", new JsonFields().put("text", text).put("records", key.records()).json());
    }
    Shortage shortage = attempt.metrics.shortage();
    return fields
        .put("shortage", shortage == null ? null : new JsonObject(ResultJson.components(shortage)))
        .json();
  }

  private static JsonObject measured(List<AttemptEntry> attempts) {
    JsonObject metrics = new JsonObject();
    for (Metric metric : attempts.isEmpty() ? new Metric[0] : Metric.values()) {
      metrics.put(metric.key, spread(metric, attempts));
    }
    return JsonObject.of("measured", attempts.size(), "metrics", metrics);
  }

  private static JsonObject spread(Metric metric, List<AttemptEntry> attempts) {
    long[] values = new long[attempts.size()];
    long sum = 0;
    int top = 0;
    for (int i = 0; i < values.length; i++) {
      values[i] = metric.of(attempts.get(i).metrics);
      sum += values[i];
      top = values[i] > values[top] ? i : top;
    }
    Arrays.sort(values);
    JsonObject json = new JsonObject();
    for (int i = 0; i < QUANTILES.length; i++) {
      int rank = (int) Math.ceil(QUANTILES[i] * values.length);
      json.put(QUANTILE_NAMES[i], values[Math.max(0, rank - 1)]);
    }
    return json.put("sum", sum).put("maxPartition", attempts.get(top).partition);
  }

  private JsonArray rows(Collection<AttemptEntry> attempts, Map<String, Integer> executors) {
    JsonArray rows = new JsonArray();
    for (AttemptEntry attempt : attempts) {
      int executor = executors.computeIfAbsent(attempt.executor, id -> executors.size());
      rows.add(attempt.row(stage.started, executor));
    }
    return rows;
  }
}
