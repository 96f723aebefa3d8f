package dev.filbert.scheduler;

import dev.filbert.config.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The settings that the core reads; {@code conf/filbert.conf} explains them. */
record SchedulerSettings(
    Mode mode,
    List<PoolShare> pools,
    int maxTaskFailures,
    int maxStageRounds,
    Duration retryDelay,
    Duration localityWait,
    Duration resubmitDelay,
    Duration starvationTimeout,
    SpeculationPolicy speculation,
    long frameSize,
    Duration heartbeatInterval,
    Duration heartbeatTimeout,
    int maxSharedNames,
    long maxSharedBytes,
    long heap) {

  enum Mode {
    FAIR,
    FIFO
  }

  record PoolShare(String name, int weight, int minShare) {}

  record SpeculationPolicy(
      boolean enabled, double quantile, double multiplier, Duration minRunTime) {}

  /** Reads and checks the settings. A {@code local} master has nowhere to speculate. */
  static SchedulerSettings of(Settings settings, boolean local) {
    List<PoolShare> pools = new ArrayList<>();
    for (Map.Entry<String, String> pool : settings.pools().entrySet()) {
      pools.add(
          new PoolShare(
              pool.getKey(),
              atLeast(1, settings, pool.getValue() + ".weight"),
              atLeast(0, settings, pool.getValue() + ".min-share")));
    }
    return new SchedulerSettings(
        settings.choice("scheduler.mode", Mode.class),
        pools,
        settings.integer("scheduler.max-task-failures", 1, Integer.MAX_VALUE),
        settings.integer("scheduler.max-stage-rounds", 1, Integer.MAX_VALUE),
        settings.duration("scheduler.retry-delay"),
        settings.duration("scheduler.locality-wait"),
        settings.duration("scheduler.resubmit-delay"),
        settings.duration("scheduler.starvation-timeout"),
        new SpeculationPolicy(
            settings.flag("scheduler.speculation.enabled") && !local,
            settings.number("scheduler.speculation.quantile", 0, 1),
            settings.number("scheduler.speculation.multiplier", 1, 1000),
            settings.duration("scheduler.speculation.min-run-time")),
        settings.bytes("results.frame-size"),
        settings.duration("cluster.heartbeat-interval"),
        settings.duration("cluster.heartbeat-timeout"),
        settings.integer("scheduler.shared.max-names", 1, 10_000),
        settings.bytes("scheduler.shared.max-size"),
        Runtime.getRuntime().maxMemory());
  }

  /** A number whose default is its minimum. */
  private static int atLeast(int min, Settings settings, String key) {
    return settings.has(key) ? settings.integer(key, min, Integer.MAX_VALUE) : min;
  }
}
