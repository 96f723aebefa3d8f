package dev.filbert.executor;

import dev.filbert.id.Epoch;
import dev.filbert.id.RunId;
import dev.filbert.id.StageId;
import dev.filbert.log.LogAllowance;
import dev.filbert.plan.BroadcastHandle;
import dev.filbert.plan.BroadcastValue;
import dev.filbert.plan.Operator;
import dev.filbert.plan.StageCode;
import dev.filbert.protocol.DatasetPlan;
import dev.filbert.protocol.RunCode;
import dev.filbert.protocol.StagePlan;
import dev.filbert.protocol.ToExecutor;
import dev.filbert.serial.Codec;
import dev.filbert.shuffle.MapOutputTracker;
import dev.filbert.shuffle.MapOutputs;
import dev.filbert.storage.Blob;
import dev.filbert.storage.Shared;
import dev.filbert.storage.Storage;
import dev.filbert.storage.Values;
import dev.filbert.table.JoinTable;
import java.io.IOException;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an executor knows of one run. The event loop adds and drops; task threads read. */
final class ExecutorRun {
  /** A plan entry, whose bytes are decoded by the first attempt that needs them. */
  private record Entry<P>(P plan, Once<Object> decoded) {}

  private record Statuses(Epoch epoch, Once<MapOutputs> loaded) {}

  private record Broadcast(Epoch epoch, Shared<JoinTable> table) {}

  final OpenResources resources = new OpenResources();
  final LogAllowance logAllowance = new LogAllowance();

  private final RunId id;
  private final ClassLoader parentLoader;
  private final Storage storage;
  private final MapOutputTracker tracker;
  private final Once<RunFiles> files = new Once<>();
  private final Map<Integer, Entry<DatasetPlan>> datasets = new ConcurrentHashMap<>();
  private final Map<Integer, Entry<StagePlan>> stages = new ConcurrentHashMap<>();
  private final Map<Integer, Statuses> statuses = new ConcurrentHashMap<>();
  private final Map<Integer, Broadcast> tables = new ConcurrentHashMap<>();
  private volatile RunCode code;
  private volatile @Nullable RunFiles fetched;

  ExecutorRun(
      RunId id, RunCode code, ClassLoader parentLoader, Storage storage, MapOutputTracker tracker) {
    this.id = id;
    this.code = code;
    this.parentLoader = parentLoader;
    this.storage = storage;
    this.tracker = tracker;
  }

  RunId id() {
    return id;
  }

  /** Starts over with a new session's plan. */
  void prepare(RunCode newCode) {
    code = newCode;
    datasets.clear();
    stages.clear();
  }

  void extend(ToExecutor.ExtendPlan plan) {
    plan.datasets()
        .forEach(dataset -> datasets.put(dataset.id(), new Entry<>(dataset, new Once<>())));
    plan.stages().forEach(stage -> stages.put(stage.id(), new Entry<>(stage, new Once<>())));
  }

  void drop(ToExecutor.DropPlan plan) {
    plan.datasets().forEach(datasets::remove);
    plan.stages().forEach(stages::remove);
    plan.stages().forEach(statuses::remove);
    plan.stages().forEach(this::dropTable);
  }

  RunFiles files() throws Exception {
    return files.get(
        () -> {
          var made = new RunFiles(code, parentLoader, storage);
          fetched = made;
          return made;
        });
  }

  /** Whether a loader's classes are there for as long as the executor is. */
  boolean outlasts(ClassLoader loader) {
    return Stream.iterate(parentLoader, Objects::nonNull, ClassLoader::getParent)
        .anyMatch(loader::equals);
  }

  boolean hasDataset(int dataset) {
    return datasets.containsKey(dataset);
  }

  DatasetPlan dataset(int dataset) {
    return entry(datasets, dataset).plan;
  }

  StagePlan stage(int stage) {
    return entry(stages, stage).plan;
  }

  Operator operator(int dataset, Codec codec) throws Exception {
    Entry<DatasetPlan> entry = entry(datasets, dataset);
    return (Operator) entry.decoded.get(() -> codec.shared(entry.plan.operator()));
  }

  StageCode stageCode(int stage, Codec codec) throws Exception {
    Entry<StagePlan> entry = entry(stages, stage);
    return (StageCode) entry.decoded.get(() -> codec.shared(entry.plan.terminal()));
  }

  /** A broadcast's value, fetched once and shared by all attempts. */
  Object broadcast(int dataset, Codec codec) throws Exception {
    Entry<DatasetPlan> entry = datasets.get(dataset);
    if (entry == null) {
      throw BroadcastHandle.destroyed();
    }
    Object holder =
        entry.decoded.get(
            () -> {
              Blob content = codec.<BroadcastValue>decode(entry.plan.operator()).content();
              return new Object[] {new Values<>(storage.store().read(content), codec).next()};
            });
    return ((Object[]) holder)[0];
  }

  /** A shuffle's statuses, or none if the tracker has lost them. Another epoch replaces them. */
  Optional<MapOutputs> statuses(int shuffle, Epoch epoch) throws Exception {
    Statuses cached =
        statuses.compute(
            shuffle,
            (key, old) ->
                old != null && old.epoch.equals(epoch) ? old : new Statuses(epoch, new Once<>()));
    try {
      return Optional.of(
          cached.loaded.get(
              () ->
                  new MapOutputs(
                      tracker.read(new StageId(id, shuffle), epoch).get().orElseThrow())));
    } catch (NoSuchElementException missing) {
      return Optional.empty();
    }
  }

  /** The table of a whole shuffle, which takes at most so many bytes. Another epoch replaces it. */
  Shared<JoinTable> tableOf(int shuffle, Epoch epoch, long bytes) {
    return tables.compute(
            shuffle,
            (key, old) -> {
              if (old != null && old.epoch.equals(epoch)) {
                return old;
              } else if (old != null) {
                old.table.discard();
              }
              return new Broadcast(epoch, new Shared<>(storage.shelf().budget(), bytes));
            })
        .table;
  }

  /** Closes the resources and deletes the shipped files. No attempt may be left. Blocks. */
  void close() throws IOException {
    tables.keySet().forEach(this::dropTable);
    resources.close();
    RunFiles open = fetched;
    if (open != null) {
      open.close();
    }
  }

  private void dropTable(int shuffle) {
    Broadcast dropped = tables.remove(shuffle);
    if (dropped != null) {
      dropped.table.discard();
    }
  }

  private static <P> Entry<P> entry(Map<Integer, Entry<P>> entries, int id) {
    Entry<P> entry = entries.get(id);
    if (entry == null) {
      throw new CancellationException("The attempt's plan was released");
    }
    return entry;
  }
}
