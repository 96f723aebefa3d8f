package dev.filbert.master;

import dev.filbert.config.Settings;
import dev.filbert.transport.Heartbeats;
import io.vertx.core.json.JsonObject;

/**
 * Reads the settings before anything starts, so that a bad value is named at once, also where only
 * another process would have used it. Each verticle checks the ranges of its own.
 */
final class SettingsCheck {
  private SettingsCheck() {}

  static Settings of(JsonObject given) {
    Settings settings = Settings.of(given);
    settings.integer("scheduler.max-task-failures", 1, Integer.MAX_VALUE);
    settings.integer("executor.cores", 0, Integer.MAX_VALUE);
    settings.bytes("executor.memory");
    settings.bytes("executor.task-memory");
    settings.duration("executor.shutdown-grace");
    settings.duration("executor.stuck-timeout");
    settings.bytes("results.block-store-memory");
    settings.flag("cluster.private-network");
    settings.integer("cluster.port", 0, 65535);
    settings.integer("cluster.bus-port", 0, 65535);
    settings.strings("cluster.join");
    settings.duration("cluster.start-timeout");
    Heartbeats.of(settings);
    return settings;
  }
}
