package dev.filbert.scheduler;

import static dev.filbert.scheduler.World.MS;
import static dev.filbert.scheduler.World.SECOND;
import static dev.filbert.scheduler.World.check;

import dev.filbert.id.RunId;
import dev.filbert.protocol.FromExecutor.HeldOutput;
import dev.filbert.scheduler.SchedulerSettings.Mode;
import dev.filbert.scheduler.SchedulerSettings.PoolShare;
import dev.filbert.scheduler.SchedulerSettings.SpeculationPolicy;
import dev.filbert.storage.CachedPartition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * One seed: random jobs in a storm of faults, and then a calm in which every job must end, new ones
 * must succeed, and all must be freed. The models check safety at each step on the way.
 */
final class Simulation {
  private static final long PATIENCE = 120 * SECOND;

  /** Outputs that were lost unnoticed in the storm may still use up a job's rounds. */
  private static final int TRIES_IN_THE_CALM = 3;

  private final World world;
  private final SchedulerSettings settings;
  private final List<ModelSubmitter> submitters;
  private long term;

  private Simulation(World world) {
    this.world = world;
    world.faultless = world.chance(0.08);
    submitters = world.submitters;
    world.onlyLethal = !world.faultless && world.chance(0.08);
    world.together = world.chance(world.onlyLethal ? 0.8 : 0.4);
    world.fickle = !world.onlyLethal && world.chance(0.25);
    settings =
        new SchedulerSettings(
            world.chance(0.8) ? Mode.FAIR : Mode.FIFO,
            List.of(new PoolShare("heavy", 3, 0), new PoolShare("assured", 1, 2)),
            4,
            4,
            Duration.ofMillis(world.chance(0.5) ? 10 : 200),
            Duration.ofMillis(100),
            Duration.ofMillis(200),
            Duration.ofMinutes(10),
            new SpeculationPolicy(
                !world.faultless && !world.onlyLethal && world.chance(0.5),
                0.5,
                1.5,
                Duration.ofMillis(20)),
            1 << 20,
            Duration.ofSeconds(1),
            Duration.ofNanos(Connection.TIMEOUT * 1000),
            64,
            1L << 30,
            1L << 30);
  }

  /** Runs a seed and returns its tally. A failure names the command that replays it. */
  static Map<String, Integer> run(long seed, boolean tracing) {
    World world = new World(seed, tracing);
    try {
      Simulation simulation = new Simulation(world);
      simulation.storm();
      simulation.calm();
      simulation.cleanUp();
      return world.tally;
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(
          "Seed %d failed at %d ms: %s%nReplay it with: scripts/simulate --replay %d"
              .formatted(seed, world.now() / MS, e, seed),
          e);
    }
  }

  private void storm() {
    for (int i = world.random.nextInt(4); i >= 0; i--) {
      ModelExecutor.join(world);
    }
    elect();
    for (int i = world.chance(0.3) ? 2 : 1; i > 0; i--) {
      ModelSubmitter submitter = new ModelSubmitter(world);
      submitters.add(submitter);
      submitter.start();
    }
    world.runFor(2 * MS);
    world.stormy = !world.faultless && !world.onlyLethal;
    world.frameFaultRate = world.any(List.of(0.0, 0.01, 0.05, 0.2));
    long length = world.random.nextLong(300 * MS, 4 * SECOND);
    for (int i = world.random.nextInt(2, 8); i > 0; i--) {
      world.within(length / 2, this::startJob);
    }
    for (int i = world.faultless ? 0 : world.random.nextInt(8); i > 0; i--) {
      world.within(length, this::strike);
    }
    if (world.onlyLethal) {
      world.within(length / 2, () -> startJob(Behaviour.LETHAL));
    }
    world.runFor(length);
    world.stormy = false;
  }

  private void startJob() {
    startJob(
        world.fault(0.05)
            ? world.any(List.of(Behaviour.THROWING, Behaviour.LETHAL))
            : world.any(List.of(Behaviour.BRIEF, Behaviour.SKEWED, Behaviour.SLOW)));
  }

  private void startJob(Behaviour behaviour) {
    ModelSubmitter submitter = world.any(submitters);
    if (submitter.runs.isEmpty() || world.chance(0.15)) {
      submitter.openRun();
    }
    world.any(submitter.runs.values()).startJob(behaviour);
  }

  private void strike() {
    if (!world.stormy) {
      return;
    }
    ModelSubmitter submitter = world.any(submitters);
    int kind = world.random.nextInt(-3, 20);
    if (kind < 9 && !world.executors.isEmpty()) {
      strike(world.any(world.executors), kind);
    } else if (kind < 13) {
      strikeScheduler(kind < 11);
    } else if (kind == 13) {
      world.count("tracker entries lost");
      world.tracker.keySet().removeIf(entry -> world.chance(0.7));
    } else if (kind == 14) {
      submitter.killAnAttempt();
    } else if (kind == 15) {
      strike(submitter);
    } else if (!submitter.runs.isEmpty()) {
      world.any(submitter.runs.values()).meddle();
    }
  }

  private void strike(ModelExecutor executor, int kind) {
    switch (kind) {
      case -3 -> executor.breakDisk();
      case -2 -> executor.loseScratchFolder();
      case -1 -> executor.sicken();
      case 0, 1, 2 -> {
        world.count("executor crashed");
        executor.die(false);
      }
      case 3 -> executor.drain();
      case 4 -> executor.cutOff(world.random.nextLong(2 * Connection.TIMEOUT));
      case 5 -> executor.reconnect();
      default -> executor.loseData();
    }
  }

  private void strike(ModelSubmitter submitter) {
    int kind = world.random.nextInt(4);
    if (kind == 0 && submitters.size() > 1) {
      world.count("submitter crashed");
      submitters.remove(submitter);
      submitter.die(false);
    } else if (kind == 1 && !submitter.runs.isEmpty()) {
      submitter.closeRun(world.any(submitter.runs.values()));
    } else if (kind == 2) {
      submitter.cutOff(world.random.nextLong(2 * Connection.TIMEOUT));
    } else {
      submitter.reconnect();
    }
  }

  private void strikeScheduler(boolean crash) {
    if (crash) {
      world.any(world.schedulers).crash();
    } else {
      world.count("two leaders");
      takeOver(0.5);
    }
  }

  private void takeOver(double audibility) {
    elect();
    // Those that hear of the new term follow it. The rest stay until their session breaks.
    for (ModelClient client : clients()) {
      if (world.chance(audibility)) {
        world.within(200 * MS, client::reconnect);
      }
    }
  }

  private void elect() {
    String node =
        world.together && !world.executors.isEmpty()
            ? world.executors.get(0).address.node()
            : "apart";
    new ModelScheduler(world, ++term, node, settings, this::provoke, () -> takeOver(0.9)).lead();
  }

  /** Faults do most harm just after something has been built, so they often come then. */
  private void provoke() {
    if (world.fault(0.3)) {
      world.within(world.chance(0.5) ? MS : 100 * MS, this::strike);
    }
    if (world.fault(0.15)) {
      world.within(50 * MS, () -> world.executors.forEach(ModelExecutor::loseData));
    }
  }

  private void calm() {
    while (world.schedulers.size() > 1) {
      world.schedulers.get(0).stepDown();
    }
    // Outlasts every cut and every delayed frame, and the timeouts that follow them.
    if (!world.faultless) {
      await("A session never healed", this::isHealed);
      world.runFor(Connection.TIMEOUT + 500 * MS);
    }
    awaitJobs();
    for (ModelSubmitter submitter : submitters) {
      for (ModelRun run : submitter.runs.values()) {
        int before = run.successes;
        for (int tries = 0; run.successes == before; tries++) {
          check(tries < TRIES_IN_THE_CALM, "Jobs still fail after the faults have stopped", run.id);
          run.startJob(Behaviour.BRIEF);
          awaitJobs();
        }
      }
    }
  }

  private void cleanUp() {
    Scheduler core = world.schedulers.get(0).core;
    await("An attempt never ended", () -> !core.isBusy() && isHealed() && isIdle());
    world.runFor(10 * MS);
    for (ModelSubmitter submitter : submitters) {
      submitter.checkAllEnded();
      for (ModelRun run : List.copyOf(submitter.runs.values())) {
        checkNothingSuperfluous(run);
        submitter.closeRun(run);
      }
    }
    world.runFor(10 * MS);
    check(!core.isBusy(), "The scheduler still wants ticks", "");
    check(world.tracker.isEmpty(), "Tracker entries were left", world.tracker.keySet());
    for (ModelExecutor executor : world.executors) {
      check(executor.runs.isEmpty(), "An executor still holds runs", executor.runs.keySet());
    }
    for (Object kept : Retained.by(core)) {
      boolean leaked =
          kept instanceof ScheduledRun
              || kept instanceof RunId
              || (kept instanceof ExecutorSession executor
                  && (executor.isGone() || executor.reservedFor != null))
              || (kept instanceof Pools.Pool pool && (pool.running != 0 || pool.users != 1));
      check(!leaked, "The scheduler still holds state", kept);
    }
  }

  private void checkNothingSuperfluous(ModelRun run) {
    Set<List<Integer>> tasks = new HashSet<>();
    for (ModelExecutor executor : world.executors) {
      ModelExecutor.RunData data = executor.runs.get(run.id);
      if (data == null) {
        continue;
      }
      check(data.storedResults.isEmpty(), "A stored result was left", data.storedResults);
      for (HeldOutput output : data.outputs.values()) {
        int stage = output.stage().number();
        check(
            run.plan.stages.containsKey(stage) && tasks.add(List.of(stage, output.partition())),
            "An output that does not count was left",
            output);
      }
      for (CachedPartition cached : data.cache.keySet()) {
        check(run.plan.datasets.containsKey(cached.dataset()), "A released cache was left", cached);
      }
      check(
          run.plan.stages.keySet().containsAll(data.stages.keySet()),
          "A released stage was left",
          executor.address);
    }
  }

  private List<ModelClient> clients() {
    List<ModelClient> clients = new ArrayList<>(submitters);
    clients.addAll(world.executors);
    return clients;
  }

  private boolean isHealed() {
    List<ModelClient> clients = clients();
    for (ModelClient client : clients) {
      if (!client.isReachable() || !client.isConnected()) {
        return false;
      }
    }
    return world.schedulers.get(0).sessions() == clients.size();
  }

  private boolean isIdle() {
    return world.executors.stream().allMatch(ModelExecutor::isIdle);
  }

  private void awaitJobs() {
    for (ModelSubmitter submitter : submitters) {
      await("A job never ended", () -> !submitter.hasJobs());
    }
  }

  private void await(String otherwise, BooleanSupplier condition) {
    check(world.runUntil(condition, PATIENCE), otherwise, "after the faults had stopped");
  }
}
