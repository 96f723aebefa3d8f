package dev.filbert.host.journal;

import dev.filbert.host.program.ResultJson;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;

/** A run's present state as JSON, at several levels of detail. */
public final class RunReport {
  /** What the jobs, and the stages, of a snapshot may each take of its 64 KiB. */
  private static final int LIST_BYTES = 15_000;

  private static final int MAX_GRAPH_STAGES = 2_000;

  private final Journal journal;
  private final JobBook book;

  RunReport(Journal journal) {
    this.journal = journal;
    book = journal.book;
  }

  /** One line of a listing. */
  public JsonObject summary() {
    long done = book.forgottenDone;
    long total = book.forgottenTotal;
    for (StageEntry stage : book.stages.values()) {
      if (stage.counts()) {
        done += stage.done();
        total += stage.tasks;
      }
    }
    return new JsonFields()
        .put("id", journal.id())
        .put("name", journal.title.name())
        .put("state", journal.state().label())
        .put("seq", journal.seq())
        .put("progress", new JsonObject().put("done", done).put("total", total))
        .put("program", journal.title.program())
        .put("pool", Clip.NAME.ofNullable(journal.title.pool()))
        .put("host", journal.title.host())
        .put("jobCount", book.jobCount)
        .time("submitted", journal.submitted)
        .time("started", journal.started)
        .time("ended", journal.ended)
        .put("try", journal.tries.count() == 0 ? null : journal.tries.count())
        .put("waiting", journal.waiting)
        .put("cancelReason", journal.cancelReason)
        .put("error", journal.error == null ? null : journal.error.brief())
        .json();
  }

  /** The summary, the latest jobs and their stages, the tries, and the whole error. */
  public JsonObject detail() {
    JsonObject json = withLatestWork(summary()).mergeIn(journal.tries.json().copy());
    return journal.error == null ? json : json.put("error", journal.error.full());
  }

  JsonObject snapshot() {
    JsonObject json = withLatestWork(summary());
    json.remove("seq");
    return json;
  }

  /** The latest jobs whose id is below {@code before}, with the graph of their stages. */
  public JsonObject graph(int before, int limit) {
    List<JobEntry> earlier = book.jobs.values().stream().filter(job -> job.id < before).toList();
    Deque<Object> jobs = new ArrayDeque<>();
    SortedMap<Integer, Object> stages = new TreeMap<>();
    int next = earlier.size() - 1;
    for (; next >= 0 && jobs.size() < limit && stages.size() < MAX_GRAPH_STAGES; next--) {
      JobEntry job = earlier.get(next);
      JsonArray ids = new JsonArray();
      JsonArray skipped = new JsonArray();
      for (int i = 0; i < job.stages.size(); i++) {
        StageEntry stage = job.stages.get(i);
        stages.computeIfAbsent(stage.id, id -> stage.json());
        ids.add(Integer.toString(stage.id));
        if (job.skipped.get(i)) {
          skipped.add(Integer.toString(stage.id));
        }
      }
      jobs.addFirst(job.json().put("stages", ids).put("skipped", skipped));
    }
    return new JsonFields()
        .put("seq", journal.seq())
        .put("jobCount", book.jobCount)
        .put("jobs", new JsonArray(new ArrayList<>(jobs)))
        .put("stages", new JsonArray(new ArrayList<>(stages.values())))
        .put("next", next < 0 ? null : Integer.toString(earlier.get(next + 1).id))
        .json();
  }

  /** A stage, if it is still kept. */
  public Optional<StageReport> stage(int id) {
    return Optional.ofNullable(book.stages.get(id)).map(StageReport::new);
  }

  private JsonObject withLatestWork(JsonObject json) {
    return json.put(
            "jobs", latest(book.jobs.values(), job -> !job.state.hasEnded(), JobEntry::json))
        .put("stages", latest(book.stages.values(), StageEntry::isOpen, StageEntry::json));
  }

  /** As many as fit, oldest first: those that are running, and then the latest of the others. */
  private static <T> JsonArray latest(
      Collection<T> items, Predicate<T> running, Function<T, JsonObject> describe) {
    List<T> all = new ArrayList<>(items);
    SortedMap<Integer, Object> chosen = new TreeMap<>();
    int room = LIST_BYTES;
    for (boolean wanted : new boolean[] {true, false}) {
      for (int i = all.size() - 1; i >= 0 && room > 0; i--) {
        if (running.test(all.get(i)) == wanted) {
          JsonObject json = describe.apply(all.get(i));
          room -= ResultJson.encode(json).getBytes(StandardCharsets.UTF_8).length;
          if (room > 0) {
            chosen.put(i, json);
          }
        }
      }
    }
    return new JsonArray(new ArrayList<>(chosen.values()));
  }
}
