package dev.filbert.host.journal;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import org.jspecify.annotations.Nullable;

/**
 * The executions of a run's program, and what limits them. It is a view of fields of the run's
 * detail, so the same rules serve a live run and one that is only a record.
 */
public record Tries(JsonObject json) {
  /** A run that has lost its node this often may be what kills it. */
  public static final int MAX_LOSSES = 5;

  public static final String LOST = "lost";
  public static final String INTERRUPTED = "interrupted";

  private static final int MAX_KEPT = 20;
  private static final int MAX_REUSED_SITES = 50;

  /** A copy of those in a run's detail. */
  public static Tries from(JsonObject detail) {
    JsonFields fields = new JsonFields();
    for (String name : new String[] {"tries", "retriesLeft", "losses", "deadline"}) {
      fields.put(name, detail.getValue(name));
    }
    return new Tries(fields.json().copy());
  }

  /** Gives a new or retried run its whole allowance. */
  public void allow(int retries) {
    json.put("retriesLeft", retries).put("losses", 0).remove("deadline");
  }

  /** How many have started. */
  public int count() {
    return last().getInteger("number", 0);
  }

  /** The default parallelism that every try has; 0 before the first. */
  public int parallelism() {
    return last().getInteger("parallelism", 0);
  }

  public int retriesLeft() {
    return json.getInteger("retriesLeft", 0);
  }

  public boolean takeRetry() {
    int left = retriesLeft();
    if (left > 0) {
      json.put("retriesLeft", left - 1);
    }
    return left > 0;
  }

  public int losses() {
    return json.getInteger("losses", 0);
  }

  public boolean lastWasLost() {
    return LOST.equals(last().getString("state"));
  }

  /** When the run times out; 0 if never, or if it has not started. */
  public long deadline() {
    return json.getLong("deadline", 0L);
  }

  public void start(String host, int parallelism, long timeout, long now) {
    JsonArray tries = json.getJsonArray("tries", new JsonArray());
    tries.add(
        JsonObject.of("number", count() + 1, "state", "running", "host", host, "started", now)
            .put("parallelism", parallelism)
            .put("reusedCount", 0)
            .put("reused", new JsonArray()));
    if (tries.size() > MAX_KEPT) {
      tries.remove(1); // The first one shows how the trouble began.
    }
    json.put("tries", tries);
    if (timeout > 0 && deadline() == 0) {
      json.put("deadline", now + timeout);
    }
  }

  /** Notes the digest of the code that the running try executes. */
  public void ran(String code) {
    last().put("code", code);
  }

  /** Notes an action that the running try did not have to compute. */
  public void reused(String callSite) {
    JsonObject running = last();
    running.put("reusedCount", running.getInteger("reusedCount", 0) + 1);
    JsonArray sites = running.getJsonArray("reused", new JsonArray());
    if (sites.size() < MAX_REUSED_SITES) {
      sites.add(Clip.NAME.of(callSite));
    }
  }

  /** Ends the running try, if there is one. */
  public void end(String state, @Nullable JsonObject error, long jobCount, long now) {
    JsonObject running = last();
    if ("running".equals(running.getString("state"))) {
      running.put("state", state).put("ended", now).put("jobCount", jobCount);
      if (error != null) {
        running.put("error", error);
      }
      json.put("losses", losses() + (state.equals(LOST) ? 1 : 0));
    }
  }

  private JsonObject last() {
    JsonArray tries = json.getJsonArray("tries");
    return tries == null ? new JsonObject() : tries.getJsonObject(tries.size() - 1);
  }
}
