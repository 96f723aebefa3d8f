package dev.filbert.host.store;

import io.vertx.core.json.Json;
import io.vertx.core.json.JsonObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which runs to list: those in a {@code state}, of a {@code program}, and {@code since} a time. */
public record RunSearch(@Nullable String state, @Nullable String program, long since) {
  public static final RunSearch ALL = new RunSearch(null, null, 0);

  public record Listed(String owner, boolean isOwned, JsonObject summary) {}

  public boolean admits(String itsState, @Nullable String itsProgram, long submitted) {
    return (state == null || state.equals(itsState))
        && (program == null || program.equals(itsProgram))
        && submitted >= since;
  }

  /** The stored runs before a place, newest first. It blocks. */
  public List<Listed> readFrom(RunStore store, long submitted, String id, int limit) {
    // The column 'program' is empty for one that was submitted as an object; the summary never is.
    String named = program == null ? "" : "\"program\":" + Json.encode(program);
    return store.sql.all(
        """
        select owner, %s, summary from filbert_runs
        where state like ? and submitted between ? and ? and (submitted, length(id), id) < (?, ?, ?)
          and (? = '' or replace(summary, ?, '') <> summary)
        order by submitted desc, length(id) desc, id desc limit ?\
        """
            .formatted(RunStore.UNOWNED),
        row -> new Listed(row.getString(1), !row.getBoolean(2), new JsonObject(row.getString(3))),
        state == null ? "%" : state,
        since,
        submitted,
        submitted,
        id.length(),
        id,
        named,
        named,
        limit);
  }
}
