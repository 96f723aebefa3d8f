package dev.filbert.host.bus;

import dev.filbert.host.HostedRun;
import dev.filbert.host.journal.Journal;
import dev.filbert.host.journal.RunState;
import dev.filbert.host.store.RunSearch;
import dev.filbert.host.store.RunStore;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One page of runs, newest first. Each node makes its own, and the one that was asked merges them.
 */
final class RunList {
  private static final int DEFAULT_LIMIT = 50;
  private static final int MAX_LIMIT = 1_000;

  /** A run's place in the order. Ids end in a counter, so a longer one is later. */
  private record Place(long submitted, String id) {
    static final Comparator<Place> NEWEST_FIRST =
        Comparator.comparingLong(Place::submitted)
            .thenComparingInt(place -> place.id.length())
            .thenComparing(Place::id)
            .reversed();
  }

  private final int limit;
  private final RunSearch search;
  private final Place cursor;
  private final TreeMap<Place, Supplier<JsonObject>> runs = new TreeMap<>(Place.NEWEST_FIRST);
  private boolean more;

  RunList(Request request) {
    limit = request.count("limit", DEFAULT_LIMIT, 1, MAX_LIMIT);
    String state = request.name("state");
    if (state != null
        && Arrays.stream(RunState.values()).noneMatch(known -> known.label().equals(state))) {
      throw new Refusal(
          400, "The field 'state' must be queued, running, succeeded, failed or cancelled.");
    }
    search =
        new RunSearch(
            state, request.name("program"), request.number("since", 0, 0, Long.MAX_VALUE));
    Place until = new Place(request.number("until", Long.MAX_VALUE, 0, Long.MAX_VALUE), "");
    String text = request.name("cursor");
    if (text != null && !text.matches("\\d{1,18}\\.[\\w-]+")) {
      throw new Refusal(400, "The field 'cursor' must be the 'next' of an earlier page.");
    }
    Place next =
        text == null
            ? until
            : new Place(
                Long.parseLong(text.substring(0, text.indexOf('.'))),
                text.substring(text.indexOf('.') + 1));
    cursor = Place.NEWEST_FIRST.compare(next, until) > 0 ? next : until;
  }

  /** The store's candidates for this page. It blocks. */
  List<RunSearch.Listed> readFrom(RunStore store) {
    return search.readFrom(store, cursor.submitted, cursor.id, limit + 1);
  }

  void add(HostedRun hosted) {
    Journal run = hosted.journal();
    offer(
        new Place(run.submitted(), run.id()),
        run.state().label(),
        run.program(),
        () -> hosted.masks().hide(run.report().summary()));
  }

  void add(JsonObject summary) {
    offer(
        new Place(summary.getLong("submitted"), summary.getString("id")),
        summary.getString("state"),
        summary.getString("program"),
        () -> summary);
  }

  void addPage(JsonObject page) {
    page.getJsonArray("runs").forEach(summary -> add((JsonObject) summary));
    more |= page.containsKey("next");
  }

  private void offer(
      Place place, String state, @Nullable String program, Supplier<JsonObject> summary) {
    if (search.admits(state, program, place.submitted)
        && Place.NEWEST_FIRST.compare(place, cursor) > 0) {
      runs.putIfAbsent(place, summary);
      if (runs.size() > limit) {
        runs.pollLastEntry();
        more = true;
      }
    }
  }

  JsonObject toJson() {
    JsonArray summaries = new JsonArray();
    runs.values().forEach(summary -> summaries.add(summary.get()));
    JsonObject page = JsonObject.of("runs", summaries);
    return more ? page.put("next", runs.lastKey().submitted + "." + runs.lastKey().id) : page;
  }
}
