package dev.filbert.scheduler;

import static dev.filbert.scheduler.World.check;

import dev.filbert.id.AttemptId;
import dev.filbert.id.ExecutorId;
import dev.filbert.id.RunId;
import dev.filbert.protocol.AttemptMetrics;
import dev.filbert.protocol.DatasetPlan;
import dev.filbert.protocol.ExecutorInfo;
import dev.filbert.protocol.ExecutorMetrics;
import dev.filbert.protocol.FromExecutor.AttemptProgress;
import dev.filbert.protocol.FromExecutor.CacheChanged;
import dev.filbert.protocol.FromExecutor.DiskChecked;
import dev.filbert.protocol.FromExecutor.Draining;
import dev.filbert.protocol.FromExecutor.Ended;
import dev.filbert.protocol.FromExecutor.Heartbeat;
import dev.filbert.protocol.FromExecutor.HeldOutput;
import dev.filbert.protocol.FromExecutor.Leaving;
import dev.filbert.protocol.FromExecutor.OutputsLost;
import dev.filbert.protocol.FromExecutor.RegisterExecutor;
import dev.filbert.protocol.FromExecutor.Running;
import dev.filbert.protocol.Outcome;
import dev.filbert.protocol.Outcome.Killed;
import dev.filbert.protocol.Outcome.MapOutput;
import dev.filbert.protocol.Outcome.ResultValue;
import dev.filbert.protocol.StagePlan;
import dev.filbert.protocol.ToExecutor.CacheAnswer;
import dev.filbert.protocol.ToExecutor.CheckOutputs;
import dev.filbert.protocol.ToExecutor.DropCached;
import dev.filbert.protocol.ToExecutor.DropOutput;
import dev.filbert.protocol.ToExecutor.DropPlan;
import dev.filbert.protocol.ToExecutor.DropRun;
import dev.filbert.protocol.ToExecutor.ExtendPlan;
import dev.filbert.protocol.ToExecutor.Kill;
import dev.filbert.protocol.ToExecutor.Launch;
import dev.filbert.protocol.ToExecutor.Ping;
import dev.filbert.protocol.ToExecutor.PrepareRun;
import dev.filbert.protocol.ToExecutor.Recall;
import dev.filbert.storage.Blob;
import dev.filbert.storage.CachedPartition;
import dev.filbert.transport.Message;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** An executor as the protocol describes it, whose tasks compute {@link Value}s. */
final class ModelExecutor extends ModelClient {
  /** What it holds for one run. */
  static final class RunData {
    final Map<Integer, DatasetPlan> datasets = new HashMap<>();
    final Map<Integer, StagePlan> stages = new HashMap<>();
    final Map<AttemptId, HeldOutput> outputs = new LinkedHashMap<>();
    final Map<CachedPartition, Value> cache = new LinkedHashMap<>();
    final Set<AttemptId> storedResults = new HashSet<>();
    boolean prepared;
  }

  private static final class Work {
    final Launch launch;
    final RunData run;
    final int session;
    ModelTask task;
    boolean killed;

    Work(Launch launch, RunData run, int session) {
      this.launch = launch;
      this.run = run;
      this.session = session;
    }
  }

  final Map<RunId, RunData> runs = new LinkedHashMap<>();
  final ExecutorInfo info;
  private final List<Work> running = new ArrayList<>();
  private final Deque<Work> waiting = new ArrayDeque<>();
  private final List<AttemptId> deleted = new ArrayList<>();
  private int session;
  private boolean draining;
  private boolean diskFull;
  private boolean sick;

  private ModelExecutor(World world) {
    super(world, "executor");
    int cores = 1 + world.random.nextInt(3);
    info = new ExecutorInfo(new ExecutorId(address.name()), address.host(), cores, address);
  }

  static void join(World world) {
    ModelExecutor executor = new ModelExecutor(world);
    world.executors.add(executor);
    executor.start();
    world.within(World.SECOND, executor::beat);
  }

  boolean isIdle() {
    return running.isEmpty() && !draining;
  }

  /** Stops, and has another take its place. A crash takes a scheduler in its process with it. */
  @Override
  void die(boolean flush) {
    for (ModelScheduler scheduler : world.schedulers) {
      if (!flush && scheduler.node.equals(address.node())) {
        scheduler.crash();
        return;
      }
    }
    super.die(flush);
    world.executors.remove(this);
    world.within(World.SECOND, () -> join(world));
  }

  void drain() {
    draining = true;
    send(new Draining());
    world.within(300 * World.MS, this::leave);
  }

  void breakDisk() {
    diskFull = true;
    send(new DiskChecked("full"));
  }

  void loseScratchFolder() {
    world.count("scratch folder lost");
    for (RunData run : runs.values()) {
      deleted.addAll(run.outputs.keySet());
      run.outputs.clear();
    }
  }

  /** Fails its tasks for the rest of the storm, and does not know why. */
  void sicken() {
    sick = true;
  }

  @Override
  void connected() {
    List<HeldOutput> outputs = new ArrayList<>();
    List<CachedPartition> cached = new ArrayList<>();
    for (RunData run : runs.values()) {
      outputs.addAll(run.outputs.values());
      cached.addAll(run.cache.keySet());
    }
    send(new RegisterExecutor(info, List.copyOf(runs.keySet()), outputs, cached));
    if (diskFull) {
      breakDisk();
    }
    if (draining) {
      send(new Draining());
    }
  }

  @Override
  void disconnected() {
    session++;
    waiting.clear();
    List.copyOf(running).forEach(work -> kill(work.launch.attempt()));
    for (RunData run : runs.values()) {
      run.prepared = false;
      run.datasets.clear();
      run.stages.clear();
      run.storedResults.clear();
    }
  }

  @Override
  void receive(Message message) {
    if (message instanceof PrepareRun prepare) {
      RunData run = runs.computeIfAbsent(prepare.run(), id -> new RunData());
      check(!run.prepared, "A run was prepared twice", prepare);
      run.prepared = true;
    } else if (message instanceof ExtendPlan plan) {
      RunData run = runs.get(plan.run());
      plan.datasets()
          .forEach(n -> check(run.datasets.put(n.id(), n) == null, "A dataset came twice", n));
      plan.stages().forEach(stage -> run.stages.put(stage.id(), stage));
    } else if (message instanceof Launch launch) {
      RunData run = runs.get(launch.stage().run());
      check(run.stages.containsKey(launch.stage().number()), "A launch has no plan", launch);
      waiting.add(new Work(launch, run, session));
      startWaiting();
    } else if (message instanceof CacheAnswer answer) {
      for (Work work : List.copyOf(running)) {
        if (work.launch.attempt().equals(answer.attempt()) && work.session == session) {
          work.task.answered(answer);
          proceed(work);
        }
      }
    } else if (message instanceof Kill kill) {
      recall(kill.attempt());
      kill(kill.attempt());
    } else if (message instanceof CheckOutputs) {
      send(new OutputsLost(List.copyOf(deleted)));
      deleted.clear();
    } else if (message instanceof Ping) {
      heartbeat();
    } else if (message instanceof Recall recall) {
      recall(recall.attempt());
    } else if (message instanceof DropOutput drop && runs.containsKey(drop.run())) {
      runs.get(drop.run()).outputs.remove(drop.attempt());
      runs.get(drop.run()).storedResults.remove(drop.attempt());
    } else if (message instanceof DropCached drop && runs.containsKey(drop.run())) {
      runs.get(drop.run()).cache.keySet().removeIf(cached -> cached.dataset() == drop.dataset());
    } else if (message instanceof DropPlan drop && runs.containsKey(drop.run())) {
      RunData run = runs.get(drop.run());
      drop.datasets().forEach(run.datasets::remove);
      drop.stages().forEach(run.stages::remove);
      run.cache.keySet().removeIf(cached -> drop.datasets().contains(cached.dataset()));
      run.outputs.values().removeIf(output -> drop.stages().contains(output.stage().number()));
    } else if (message instanceof DropRun drop) {
      runs.remove(drop.run());
    }
  }

  /** Loses a cached partition, and says so, and a map output, and does not. */
  void loseData() {
    for (RunData run : runs.values()) {
      if (!run.cache.isEmpty() && world.fault(0.5)) {
        CachedPartition evicted = world.any(run.cache.keySet());
        run.cache.remove(evicted);
        send(new CacheChanged(evicted, false));
      }
      if (!run.outputs.isEmpty() && world.fault(0.7)) {
        AttemptId writer = world.any(run.outputs.keySet());
        run.outputs.remove(writer);
        if (world.chance(0.8)) {
          // Any other is damaged, which shows only when it is read.
          deleted.add(writer);
        }
      }
    }
  }

  private void leave() {
    if (alive) {
      send(new Leaving("told to stop", true));
      die(true);
    }
  }

  private void beat() {
    if (alive) {
      if (diskFull && !world.fault(0.7)) {
        diskFull = false;
        send(new DiskChecked(null));
      }
      heartbeat();
      world.after(World.SECOND, this::beat);
    }
  }

  private void heartbeat() {
    int stuck = (int) running.stream().filter(work -> work.killed).count();
    List<AttemptProgress> progress =
        running.stream()
            .map(w -> new AttemptProgress(w.launch.attempt(), 1, Map.of(), null))
            .toList();
    send(new Heartbeat(progress, stuck, ExecutorMetrics.NONE));
  }

  private void recall(AttemptId attempt) {
    if (waiting.removeIf(work -> work.launch.attempt().equals(attempt))) {
      send(new Ended(attempt, new Killed("while waiting"), metrics(World.SECOND)));
    }
  }

  private void kill(AttemptId attempt) {
    for (Work work : running) {
      if (work.launch.attempt().equals(attempt) && !work.killed) {
        work.killed = true;
        if (work.task.isWaiting() || !world.fault(0.3)) {
          world.after(0, () -> end(work, new Killed("as told"), World.SECOND));
        }
      }
    }
  }

  private void startWaiting() {
    while (running.size() < info.cores() && !waiting.isEmpty()) {
      Work work = waiting.remove();
      Launch launch = work.launch;
      running.add(work);
      send(new Running(launch.attempt()));
      work.task = new ModelTask(this, work.run, launch);
      proceed(work);
    }
  }

  private void proceed(Work work) {
    StagePlan stage = work.run.stages.get(work.launch.stage().number());
    Outcome outcome = work.killed || stage == null ? null : work.task.run();
    if (outcome == null) {
      return;
    }
    Behaviour behaviour = Behaviour.of(stage);
    long duration = world.fault(0.02) ? 2 * World.SECOND : behaviour.duration(world);
    if (behaviour == Behaviour.LETHAL && work.launch.partition() == 0) {
      world.within(100, () -> crashUnder(work));
    } else if ((diskFull || sick) && world.fault(0.9)) {
      world.after(100, () -> end(work, Story.threw("Broken", false), duration));
    } else {
      world.after(duration, () -> end(work, outcome, duration));
    }
  }

  private void crashUnder(Work work) {
    if (alive && running.contains(work)) {
      check(
          !world.onlyLethal || ++world.killedByTask <= 2, "A task killed a third JVM", work.launch);
      die(false);
    }
  }

  private void end(Work work, Outcome outcome, long duration) {
    if (!alive || !running.remove(work)) {
      return;
    }
    Launch launch = work.launch;
    if (work.session == session) {
      if (outcome instanceof MapOutput map) {
        long basis = launch.inputs().basis();
        work.run.outputs.put(
            launch.attempt(),
            new HeldOutput(launch.stage(), launch.partition(), basis, map.status(), map.updates()));
      } else if (outcome instanceof ResultValue result && result.value() instanceof Blob.Stored) {
        work.run.storedResults.add(launch.attempt());
      }
      send(new Ended(launch.attempt(), outcome, metrics(duration)));
    }
    startWaiting();
  }

  private AttemptMetrics metrics(long micros) {
    return new AttemptMetrics(
        info.host(), 0, 0, micros * 1000, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, null, null, null);
  }
}
