package dev.filbert.host.bus;

import dev.filbert.host.HostedRun;
import dev.filbert.host.Ticket;
import dev.filbert.host.journal.RunReport;
import dev.filbert.host.journal.RunState;
import dev.filbert.host.journal.Tries;
import dev.filbert.host.program.ResultJson;
import dev.filbert.host.store.RunStore;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * A run as the store and the registry keep it, which is all that is left when its node has gone.
 *
 * @param owner the card of the result getter that hosts the run
 * @param lasting whether a store has what it takes to execute the program again
 * @param bytes the size of this record's result and text, for the budget
 */
record RunRecord(
    JsonObject owner,
    JsonObject summary,
    JsonObject detail,
    JsonObject graph,
    @Nullable String watchToken,
    @Nullable String key,
    boolean lasting,
    long bytes) {

  private static final int VERSION = 1;

  /** A running run is copied every second, so only its end has all its jobs. */
  private static final int RUNNING_GRAPH_JOBS = 20;

  /** More events than a node can have sent since its last copy of a run. */
  private static final long SEQ_LEAP = 1L << 32;

  private static final String LOST = "SubmitterLost";
  private static final String QUEUED = RunState.QUEUED.label();

  static RunRecord of(HostedRun run, JsonObject owner, boolean lasting) {
    RunReport report = run.journal().report();
    int jobs = run.journal().state().hasEnded() ? Integer.MAX_VALUE : RUNNING_GRAPH_JOBS;
    return new RunRecord(
        owner,
        run.masks().hide(report.summary()),
        run.detail(),
        run.masks().hide(report.graph(Integer.MAX_VALUE, jobs)),
        run.ticket().watchToken(),
        run.ticket().key(),
        lasting,
        run.resultJson().orElse("").length());
  }

  /** Empty for a record of another version. */
  static Optional<RunRecord> decode(byte[] encoded) {
    JsonObject json = new JsonObject(new String(encoded, StandardCharsets.UTF_8));
    return json.getInteger("version") == VERSION
        ? Optional.of(from(json, encoded.length))
        : Optional.empty();
  }

  /** With what only the ticket has, if that could be opened. */
  static RunRecord of(RunStore.Row row, @Nullable Ticket ticket) {
    JsonObject json = new JsonObject(row.record());
    if (ticket != null && json.getJsonObject("detail").containsKey("program")) {
      json.put("watchToken", ticket.watchToken());
      json.getJsonObject("detail").put("args", ticket.masks().args());
    }
    return from(json, row.record().length());
  }

  private static RunRecord from(JsonObject json, int length) {
    return new RunRecord(
        json.getJsonObject("owner"),
        json.getJsonObject("summary"),
        json.getJsonObject("detail"),
        json.getJsonObject("graph"),
        json.getString("watchToken"),
        json.getString("key"),
        json.getBoolean("lasting", false),
        json.getLong("bytes") + length);
  }

  byte[] encode() {
    return text().getBytes(StandardCharsets.UTF_8);
  }

  /** For the store, where the arguments and the token are only in the sealed ticket. */
  RunStore.State stored(Optional<String> result) {
    JsonObject open = detail.copy();
    open.remove("args");
    var record = new RunRecord(owner, summary, open, graph, null, key, lasting, bytes);
    return new RunStore.State(
        summary, Tries.from(detail).count(), record.text(), result.orElse(null));
  }

  private String text() {
    return ResultJson.encode(new JsonObject(ResultJson.components(this)).put("version", VERSION));
  }

  String id() {
    return summary.getString("id");
  }

  String state() {
    return summary.getString("state");
  }

  String ownerId() {
    return owner.getString("id");
  }

  boolean hasEnded() {
    return summary.containsKey("ended");
  }

  boolean isRunningUnresumable() {
    return state().equals(RunState.RUNNING.label()) && !detail.getBoolean("resumable", false);
  }

  /** Whether its end was the loss of its node. */
  boolean wasLost() {
    return LOST.equals(summary.getJsonObject("error", new JsonObject()).getString("class"))
        || (hasEnded() && new Tries(detail).lastWasLost());
  }

  /** What becomes of this run now that its node has gone: it waits for its next try, or ends. */
  RunRecord afterLoss(long now) {
    if (hasEnded()) {
      return this;
    }
    String reason = "The node that submitted this run was lost (" + owner.getString("host") + ").";
    JsonObject error = JsonObject.of("class", LOST, "message", reason);
    Tries tries = Tries.from(detail);
    tries.end(Tries.LOST, error, summary.getLong("jobCount"), now);
    RunRecord stopped =
        new RunRecord(
            owner,
            summary,
            stopped(detail, error, now).mergeIn(tries.json()),
            stopped(graph, error, now),
            watchToken,
            key,
            lasting,
            bytes);
    if (summary.containsKey("cancelReason")) {
      return stopped.ended(RunState.CANCELLED, summary.getString("cancelReason"), now);
    } else if (tries.losses() >= Tries.MAX_LOSSES) {
      return stopped.ended(
          RunState.FAILED,
          "%s That has happened %d times while it ran, so it may be the cause, and is not resumed again."
              .formatted(reason, tries.losses()),
          now);
    } else if (!lasting
        || !(state().equals(QUEUED) || detail.getBoolean("resumable") || tries.takeRetry())) {
      return stopped.ended(RunState.FAILED, reason, now);
    }
    stopped.detail.mergeIn(tries.json());
    String waiting =
        "Its node has gone. It goes on when a node with its store and its program is there.";
    return stopped.with(JsonObject.of("state", QUEUED, "waiting", waiting));
  }

  /** This run, ended while it had no node. Its end follows every event that was sent. */
  RunRecord ended(RunState state, String reason, long now) {
    boolean cancelled = state == RunState.CANCELLED;
    String type = cancelled ? CancellationException.class.getName() : LOST;
    JsonObject error = JsonObject.of("class", type, "message", reason);
    JsonObject end = JsonObject.of("state", state.label(), "ended", now, "error", error);
    if (cancelled) {
      end.put("cancelReason", reason);
    }
    RunRecord ended = with(end, "waiting").leap();
    ended.detail.put(
        "error", error.copy().put("frames", new JsonArray()).put("causes", new JsonArray()));
    return ended;
  }

  /** This ended run, queued again. */
  RunRecord retried(int retries) {
    RunRecord queued = with(JsonObject.of("state", QUEUED), "ended", "error", "cancelReason");
    new Tries(queued.detail).allow(retries);
    return queued;
  }

  /** This run as a new owner has it, with a {@code seq} beyond any that others have shown. */
  RunRecord takenOver() {
    return leap().leap();
  }

  private RunRecord leap() {
    return with(JsonObject.of("seq", summary.getLong("seq") + SEQ_LEAP));
  }

  RunRecord ownedBy(JsonObject card) {
    return new RunRecord(card, summary, detail, graph, watchToken, key, lasting, bytes);
  }

  private RunRecord with(JsonObject fields, String... without) {
    JsonObject brief = summary.copy().mergeIn(fields);
    JsonObject full = detail.copy().mergeIn(fields);
    for (String field : without) {
      brief.remove(field);
      full.remove(field);
    }
    return new RunRecord(owner, brief, full, graph, watchToken, key, lasting, bytes);
  }

  private static JsonObject stopped(JsonObject work, JsonObject error, long now) {
    JsonObject copy = work.copy();
    running(copy, "jobs")
        .forEach(
            job ->
                job.put("state", "failed").put("ended", now).put("error", error).remove("waiting"));
    running(copy, "stages")
        .forEach(
            stage ->
                stage
                    .put("state", "stopped")
                    .put("ended", now)
                    .put("running", 0)
                    .put("failure", error.getString("message")));
    return copy;
  }

  private static List<JsonObject> running(JsonObject work, String list) {
    return objects(work, list).stream()
        .filter(item -> item.getString("state").equals("running"))
        .toList();
  }

  private static List<JsonObject> objects(JsonObject work, String list) {
    return work.getJsonArray(list).stream().map(JsonObject.class::cast).toList();
  }

  /** The latest jobs whose id is below {@code before}, with their stages. */
  JsonObject jobs(int before, int limit) {
    List<JsonObject> earlier =
        objects(graph, "jobs").stream()
            .filter(job -> Integer.parseInt(job.getString("id")) < before)
            .toList();
    List<JsonObject> jobs = earlier.subList(Math.max(0, earlier.size() - limit), earlier.size());
    Set<Object> used = new HashSet<>();
    jobs.forEach(job -> job.getJsonArray("stages").forEach(used::add));
    List<JsonObject> stages =
        objects(graph, "stages").stream()
            .filter(stage -> used.contains(stage.getString("id")))
            .toList();
    JsonObject page =
        JsonObject.of("seq", summary.getLong("seq"), "jobCount", graph.getLong("jobCount"))
            .put("jobs", JsonArray.of(jobs.toArray()))
            .put("stages", JsonArray.of(stages.toArray()));
    return jobs.size() < earlier.size() ? page.put("next", jobs.get(0).getString("id")) : page;
  }

  JsonObject endEvent() {
    JsonObject event = event(summary.getLong("seq"), "run-ended").put("state", state());
    return summary.containsKey("error")
        ? event.put("error", summary.getJsonObject("error"))
        : event;
  }

  /** A snapshot for a reader who is behind, and the end if there is one. */
  JsonObject eventsAfter(long after) {
    long seq = summary.getLong("seq");
    long snapshot = hasEnded() ? seq - 1 : seq;
    JsonArray events = new JsonArray();
    if (after < snapshot) {
      JsonObject work =
          JsonObject.of("jobs", detail.getValue("jobs"), "stages", detail.getValue("stages"));
      events.add(work.mergeIn(summary).mergeIn(event(snapshot, "snapshot")));
    }
    if (hasEnded()) {
      events.add(endEvent());
    }
    return JsonObject.of(
        "events",
        events,
        "seq",
        hasEnded() ? seq : Math.max(seq, after),
        "more",
        false,
        "last",
        hasEnded());
  }

  private JsonObject event(long seq, String type) {
    long time = summary.getLong("ended", System.currentTimeMillis());
    return JsonObject.of("seq", seq, "time", time, "run", id(), "type", type);
  }
}
