package dev.filbert.scheduler;

import dev.filbert.id.Address;
import dev.filbert.id.AttemptId;
import dev.filbert.id.Epoch;
import dev.filbert.id.StageId;
import dev.filbert.shuffle.MapStatus;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/** A simulation's time, randomness and network. Times are in microseconds. */
final class World {
  static final long MS = 1000;
  static final long SECOND = 1000 * MS;

  private record Step(long time, long order, Runnable action) implements Comparable<Step> {
    @Override
    public int compareTo(Step other) {
      return time != other.time ? Long.compare(time, other.time) : Long.compare(order, other.order);
    }
  }

  record Entry(StageId shuffle, Epoch epoch) {}

  final SplittableRandom random;
  final boolean tracing;
  final List<ModelScheduler> schedulers = new ArrayList<>();
  final List<ModelExecutor> executors = new ArrayList<>();
  final List<ModelSubmitter> submitters = new ArrayList<>();
  final Map<Entry, List<MapStatus>> tracker = new LinkedHashMap<>();

  /** What each attempt really computed, whatever became of it. */
  final Map<AttemptId, Value> values = new HashMap<>();

  /** How often each noteworthy thing happened, which shows what the seeds reach. */
  final Map<String, Integer> tally = new TreeMap<>();

  /** Whether faults still happen, and whether any ever could. */
  boolean stormy;

  boolean faultless = true;
  double frameFaultRate;

  /** Whether this seed concentrates on chains of shuffles that change, and on failovers. */
  boolean fickle;

  /** Whether each scheduler shares a process with an executor, so that they die together. */
  boolean together;

  /**
   * Whether one task that kills JVMs is the only fault. It then has no copy, and no rollback kills
   * it, either of which may cost another JVM before the first loss is noticed.
   */
  boolean onlyLethal;

  int killedByTask;

  private final PriorityQueue<Step> steps = new PriorityQueue<>();
  private long now;
  private long order;
  private int names;

  World(long seed, boolean tracing) {
    this.random = new SplittableRandom(seed);
    this.tracing = tracing;
  }

  long now() {
    return now;
  }

  void after(long delay, Runnable action) {
    steps.add(new Step(now + delay, order++, action));
  }

  void within(long limit, Runnable action) {
    after(random.nextLong(limit), action);
  }

  /** Runs steps until the condition holds, and tells whether it did in time. */
  boolean runUntil(BooleanSupplier condition, long limit) {
    long deadline = now + limit;
    while (!condition.getAsBoolean()) {
      if (steps.isEmpty() || steps.element().time > deadline) {
        now = deadline;
        return false;
      }
      Step step = steps.remove();
      now = step.time;
      step.action.run();
    }
    return true;
  }

  void runFor(long duration) {
    runUntil(() -> false, duration);
  }

  /** Carries a frame, which in a storm may be lost, repeated, or overtaken by later ones. */
  void transmit(Runnable arrival) {
    if (!fault(frameFaultRate)) {
      after(50, arrival);
      return;
    }
    for (int copies = random.nextInt(3); copies > 0; copies--) {
      within(400 * MS, arrival);
    }
  }

  boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  boolean fault(double probability) {
    return stormy && chance(probability);
  }

  <T> T any(Collection<T> choices) {
    return List.copyOf(choices).get(random.nextInt(choices.size()));
  }

  Address newAddress(String role) {
    String name = role + names++;
    return new Address(name, "host" + random.nextInt(2), name);
  }

  ModelExecutor executorAt(Address address) {
    for (ModelExecutor executor : executors) {
      if (executor.address.equals(address)) {
        return executor;
      }
    }
    return null;
  }

  void count(String what) {
    tally.merge(what, 1, Integer::sum);
    trace("**", what);
  }

  void trace(String who, Object what) {
    if (tracing) {
      System.out.printf("%10.3f ms  %s %s%n", now / 1e3, who, what);
    }
  }

  static void check(boolean holds, String invariant, Object witness) {
    if (!holds) {
      throw new AssertionError(invariant + ": " + witness);
    }
  }
}
