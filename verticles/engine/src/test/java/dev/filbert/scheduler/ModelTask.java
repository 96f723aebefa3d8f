package dev.filbert.scheduler;

import dev.filbert.id.Address;
import dev.filbert.id.Epoch;
import dev.filbert.id.RunId;
import dev.filbert.id.StageId;
import dev.filbert.protocol.AccumulatorUpdate;
import dev.filbert.protocol.DatasetPlan;
import dev.filbert.protocol.FromExecutor.CacheChanged;
import dev.filbert.protocol.FromExecutor.ReleaseClaim;
import dev.filbert.protocol.FromExecutor.WantCached;
import dev.filbert.protocol.NarrowInput;
import dev.filbert.protocol.Outcome;
import dev.filbert.protocol.Outcome.FetchFailed;
import dev.filbert.protocol.Outcome.MapOutput;
import dev.filbert.protocol.Outcome.ResultValue;
import dev.filbert.protocol.Outcome.ShuffleNeeded;
import dev.filbert.protocol.Outcome.Threw;
import dev.filbert.protocol.Outcome.TrackerEntryMissing;
import dev.filbert.protocol.StagePlan;
import dev.filbert.protocol.ToExecutor.CacheAnswer;
import dev.filbert.protocol.ToExecutor.Launch;
import dev.filbert.protocol.ToExecutor.PersistedDataset;
import dev.filbert.scheduler.ModelExecutor.RunData;
import dev.filbert.shuffle.MapStatus;
import dev.filbert.storage.Blob;
import dev.filbert.storage.BlockId;
import dev.filbert.storage.CachedPartition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One attempt's computation. It reads only what its launch lets it find. */
final class ModelTask {
  private final World world;
  private final ModelExecutor executor;
  private final RunData data;
  private final Launch launch;
  private final RunId run;
  private final Map<CachedPartition, Address> holders = new HashMap<>();
  private CachedPartition asked;
  private Outcome.Failure failure;

  ModelTask(ModelExecutor executor, RunData data, Launch launch) {
    this.world = executor.world;
    this.executor = executor;
    this.data = data;
    this.launch = launch;
    this.run = launch.stage().run();
  }

  boolean isWaiting() {
    return asked != null;
  }

  void answered(CacheAnswer answer) {
    World.check(asked != null, "An answer came that nobody waited for", answer);
    holders.put(asked, answer.holder());
    asked = null;
  }

  /** Null if it waits for an answer, after which it is run again. */
  Outcome run() {
    StagePlan stage = data.stages.get(launch.stage().number());
    Behaviour behaviour = Behaviour.of(stage);
    Value value = compute(data.datasets.get(stage.root()), launch.partition());
    if (asked != null) {
      return null;
    } else if (failure != null) {
      world.count(failure.getClass().getSimpleName());
      return failure;
    } else if (world.fault(0.04) || (behaviour == Behaviour.THROWING && launch.partition() == 0)) {
      return new Threw("Oops", "Oops", "Oops", null, false);
    }
    value = behaviour == Behaviour.RANDOM ? value.salted(world.random.nextInt(3)) : value;
    world.values.put(launch.attempt(), value);
    if (!stage.isMapStage()) {
      Blob stored = new Blob.Stored(new BlockId(run, "result"), executor.address, 0, 0);
      return new ResultValue(world.chance(0.3) ? stored : new Blob.Inline(List.of()), List.of());
    }
    return new MapOutput(
        new MapStatus(launch.attempt(), executor.address, new byte[0], 0, value.hash(), 0),
        behaviour == Behaviour.ACCUMULATING
            ? List.of(new AccumulatorUpdate(0, ~stage.id(), launch.partition(), new byte[0]))
            : List.of());
  }

  private Value compute(DatasetPlan dataset, int partition) {
    if (asked != null || failure != null) {
      return Value.of(0, 0);
    }
    PersistedDataset persisted = launch.inputs().persisted().get(dataset.id());
    CachedPartition key =
        persisted == null
            ? null
            : new CachedPartition(run, dataset.id(), partition, persisted.basis());
    Value cached = key == null ? null : cached(key);
    if (cached != null || asked != null) {
      return cached != null ? cached : Value.of(0, 0);
    }
    Value value = Value.of(dataset.id(), partition);
    for (NarrowInput narrow : dataset.inputs()) {
      DatasetPlan input = data.datasets.get(narrow.dataset());
      for (int read : narrow.partitionsFor(partition, input.partitions())) {
        value = value.and(compute(input, read));
      }
    }
    for (int shuffle : dataset.shuffles()) {
      value = asked == null ? value.and(fetch(shuffle)) : value;
    }
    if (key != null && failure == null && asked == null) {
      data.cache.put(key, value);
      executor.send(new CacheChanged(key, true));
      release(key);
    }
    return value;
  }

  private Value cached(CachedPartition key) {
    Value value = data.cache.get(key);
    Address holder = holders.get(key);
    boolean claimed = holder == null && holders.containsKey(key);
    if (value == null && holder != null) {
      RunData remote = dataAt(holder);
      value = remote == null ? null : remote.cache.get(key);
    }
    if (value == null && !claimed) {
      asked = key;
      executor.send(new WantCached(launch.attempt(), key, holder));
    } else if (value != null && claimed) {
      release(key);
    }
    return value;
  }

  private void release(CachedPartition key) {
    holders.remove(key);
    executor.send(new ReleaseClaim(launch.attempt(), key));
  }

  private Value fetch(int shuffle) {
    Epoch epoch = launch.inputs().epochs().get(shuffle);
    if (epoch == null) {
      return fail(new ShuffleNeeded(shuffle));
    }
    List<MapStatus> statuses = world.tracker.get(new World.Entry(new StageId(run, shuffle), epoch));
    if (statuses == null) {
      return fail(new TrackerEntryMissing(shuffle, epoch));
    }
    List<Value> outputs = new ArrayList<>();
    for (MapStatus status : statuses) {
      RunData remote = dataAt(status.server());
      if (remote == null || !remote.outputs.containsKey(status.writer())) {
        return fail(
            new FetchFailed(
                shuffle, outputs.size(), status.writer(), "gone", !isReachable(status.server())));
      }
      outputs.add(world.values.get(status.writer()));
    }
    return Value.ofShuffle(shuffle, outputs);
  }

  private RunData dataAt(Address server) {
    return isReachable(server) ? world.executorAt(server).runs.get(run) : null;
  }

  private boolean isReachable(Address server) {
    ModelExecutor holder = world.executorAt(server);
    return holder != null && holder.isReachable();
  }

  private Value fail(Outcome.Failure cause) {
    failure = failure == null ? cause : failure;
    return Value.of(0, 0);
  }
}
