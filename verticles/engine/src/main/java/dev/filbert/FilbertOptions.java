package dev.filbert;

import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.time.Duration;

/**
 * Settings that replace the defaults. The keys are those of {@code conf/filbert.conf}, and are
 * checked at start.
 */
public final class FilbertOptions {
  private final JsonObject settings;

  public FilbertOptions() {
    this(new JsonObject());
  }

  /** Takes settings as nested objects, as dotted keys, or both. */
  public FilbertOptions(JsonObject json) {
    settings = json.copy();
  }

  /** Sets where jobs run, such as {@code local[4]} or {@code filbert://host:5701}. */
  public FilbertOptions setMaster(String master) {
    return set("master", master);
  }

  /**
   * Sets one setting, as in {@code set("executor.memory", "2g")}. The value is one of JSON's, a
   * {@link Path} or a {@link Duration}. The last call wins.
   */
  public FilbertOptions set(String key, Object value) {
    settings.remove(key);
    if (value instanceof Duration duration) {
      settings.put(key, duration.toMillis() + "ms");
    } else {
      settings.put(key, value instanceof Path ? value.toString() : value);
    }
    return this;
  }

  /** The settings that were given, which also serve as a verticle's configuration. */
  public JsonObject toJson() {
    return settings.copy();
  }
}
