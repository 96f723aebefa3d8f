package dev.filbert.scheduler;

import dev.filbert.protocol.StagePlan;
import java.util.List;

/** What a simulated stage's tasks do. It travels as the stage's opaque terminal. */
enum Behaviour {
  /** Takes so little time that launches may wait at the executor. */
  BRIEF,
  /** Mostly brief, which misleads the scheduler about the rest. */
  SKEWED,
  SLOW,
  ACCUMULATING,
  /** A map stage whose output differs each time. */
  RANDOM,
  /** A result stage whose first partition always throws. */
  THROWING,
  /** A result stage whose first partition kills its JVM. */
  LETHAL;

  private static final List<Behaviour> ALL = List.of(values());

  static Behaviour of(StagePlan stage) {
    return ALL.get(stage.terminal()[0]);
  }

  byte[] encode() {
    return new byte[] {(byte) ALL.indexOf(this)};
  }

  long duration(World world) {
    if (this == BRIEF || (this == SKEWED && world.chance(0.7))) {
      return 100;
    }
    return world.random.nextLong(5, world.chance(0.15) ? 600 : 60) * World.MS;
  }
}
