package dev.filbert.executor;

import static java.util.Objects.requireNonNull;

import dev.filbert.concurrent.BlockingPool;
import dev.filbert.id.AttemptId;
import dev.filbert.id.RunId;
import dev.filbert.protocol.ExecutorInfo;
import dev.filbert.protocol.FromExecutor;
import dev.filbert.protocol.Outcome;
import dev.filbert.protocol.SharedVersion;
import dev.filbert.protocol.ToExecutor;
import dev.filbert.shuffle.MapOutputTracker;
import dev.filbert.shuffle.MapOutputWriter;
import dev.filbert.storage.Blob;
import dev.filbert.storage.Block;
import dev.filbert.storage.CachedPartition;
import dev.filbert.storage.Storage;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The runs that an executor hosts, and the outputs that it keeps for them. It is confined to the
 * event loop, and leaves the freeing itself to the storage's threads.
 */
final class Holdings {
  private static final class Held {
    final ExecutorRun run;

    /** The attempts that left a block, by stage. Those of map stages have their output. */
    final Map<Integer, Map<AttemptId, Optional<FromExecutor.HeldOutput>>> blocks = new HashMap<>();

    /** Whether anything of it has been cached, which saves most drops a look at the cache. */
    boolean cached;

    int attempts;

    Held(ExecutorRun run) {
      this.run = run;
    }
  }

  private final Storage storage;
  private final MapOutputTracker tracker;
  private final ClassLoader loader;
  private final Map<RunId, Held> runs = new HashMap<>();

  /** Dropped runs whose killed attempts have yet to end. */
  private final Map<ExecutorRun, Held> leaving = new HashMap<>();

  private final Set<Future<?>> closing = ConcurrentHashMap.newKeySet();
  private List<SharedVersion> sharedNames = List.of();

  Holdings(Storage storage, MapOutputTracker tracker, ClassLoader loader) {
    this.storage = storage;
    this.tracker = tracker;
    this.loader = loader;
  }

  void prepare(ToExecutor.PrepareRun message) {
    runs.computeIfAbsent(
            message.run(),
            id -> new Held(new ExecutorRun(id, message.code(), loader, storage, tracker)))
        .run
        .prepare(message.code());
  }

  void extend(ToExecutor.ExtendPlan plan) {
    requireNonNull(runs.get(plan.run())).run.extend(plan);
  }

  /** The run of a new attempt, which stays usable until {@link #attemptEnded}. */
  ExecutorRun attemptArrived(RunId id) {
    Held held = requireNonNull(runs.get(id));
    held.attempts++;
    return held.run;
  }

  /**
   * Keeps the attempt's block if it is {@code reported} and still wanted, and frees it otherwise.
   */
  void attemptEnded(RunningAttempt attempt, Outcome outcome, boolean reported) {
    Held held = leaving.getOrDefault(attempt.run, runs.get(attempt.run.id()));
    requireNonNull(held).attempts--;
    boolean leftBlock =
        outcome instanceof Outcome.MapOutput
            || (outcome instanceof Outcome.ResultValue result
                && result.value() instanceof Blob.Stored);
    if (leftBlock && reported && !attempt.isKilled()) {
      held.blocks
          .computeIfAbsent(attempt.stageId(), stage -> new HashMap<>())
          .put(attempt.id(), heldOutput(attempt, outcome));
    } else if (leftBlock) {
      freeBlocks(attempt.run.id(), List.of(attempt.id()));
    }
    if (held.attempts == 0 && leaving.remove(attempt.run) != null) {
      close(held.run);
    }
  }

  /** Tells whether a newly cached partition is still wanted; if not, it is dropped. */
  boolean cached(CachedPartition key) {
    if (key.isShared()) {
      return true;
    }
    Held held = runs.get(key.run());
    if (held == null || !held.run.hasDataset(key.dataset())) {
      free(() -> storage.cache().remove(key));
      return false;
    }
    held.cached = true;
    return true;
  }

  void dropOutput(ToExecutor.DropOutput message) {
    Held held = runs.get(message.run());
    if (held != null) {
      held.blocks.values().forEach(ofStage -> ofStage.remove(message.attempt()));
    }
    freeBlocks(message.run(), List.of(message.attempt()));
  }

  void dropCached(RunId run, Collection<Integer> datasets) {
    Held held = runs.get(run);
    if (held != null && held.cached && !datasets.isEmpty()) {
      // Chosen now: a partition that is cached again before the pool gets to it must stay.
      Set<Integer> dropped = new HashSet<>(datasets);
      List<CachedPartition> keys =
          storage.cache().keys().stream()
              .filter(key -> key.run().equals(run) && dropped.contains(key.dataset()))
              .toList();
      free(() -> keys.forEach(storage.cache()::remove));
    }
  }

  void remember(ToExecutor.SharedNames names) {
    sharedNames = names.versions();
  }

  void dropShared(CachedPartition key) {
    free(() -> storage.cache().remove(key));
  }

  void dropPlan(ToExecutor.DropPlan message) {
    Held held = runs.get(message.run());
    if (held != null) {
      held.run.drop(message);
      dropCached(message.run(), message.datasets());
      for (int stage : message.stages()) {
        var blocks = held.blocks.remove(stage);
        if (blocks != null) {
          freeBlocks(message.run(), blocks.keySet());
        }
      }
    }
  }

  void dropRun(RunId id) {
    Held held = runs.get(id);
    if (held != null) {
      dropCached(id, storage.cache().keys().stream().map(CachedPartition::dataset).toList());
      held.blocks.values().forEach(blocks -> freeBlocks(id, blocks.keySet()));
      runs.remove(id);
      if (held.attempts > 0) {
        leaving.put(held.run, held);
      } else {
        close(held.run);
      }
    }
  }

  void dropAll() {
    List.copyOf(runs.keySet()).forEach(this::dropRun);
  }

  FromExecutor.RegisterExecutor registration(ExecutorInfo executor) {
    return new FromExecutor.RegisterExecutor(
        executor, new ArrayList<>(runs.keySet()), outputs(), storage.cache().keys(), sharedNames);
  }

  Future<FromExecutor.OutputsLost> findLostOutputs() {
    List<FromExecutor.HeldOutput> outputs = outputs();
    return storage
        .pool()
        .call(
            () -> {
              List<AttemptId> lost = new ArrayList<>();
              for (FromExecutor.HeldOutput output : outputs) {
                AttemptId writer = output.status().writer();
                Block block =
                    storage.shelf().find(MapOutputWriter.blockOf(output.stage().run(), writer));
                if (block == null || block.isLost()) {
                  lost.add(writer);
                }
              }
              return new FromExecutor.OutputsLost(lost);
            });
  }

  private List<FromExecutor.HeldOutput> outputs() {
    List<FromExecutor.HeldOutput> outputs = new ArrayList<>();
    for (Held held : runs.values()) {
      held.blocks
          .values()
          .forEach(blocks -> blocks.values().forEach(output -> output.ifPresent(outputs::add)));
    }
    return outputs;
  }

  private static Optional<FromExecutor.HeldOutput> heldOutput(
      RunningAttempt attempt, Outcome outcome) {
    ToExecutor.Launch launch = attempt.launch;
    return outcome instanceof Outcome.MapOutput output
        ? Optional.of(
            new FromExecutor.HeldOutput(
                launch.stage(),
                launch.partition(),
                launch.inputs().basis(),
                output.status(),
                output.updates()))
        : Optional.empty();
  }

  private void freeBlocks(RunId run, Collection<AttemptId> writers) {
    free(
        () ->
            writers.forEach(
                writer -> storage.store().remove(MapOutputWriter.blockOf(run, writer))));
  }

  /** Completes when the resources of the runs that have ended are closed. */
  Future<?> resourcesClosed() {
    return Future.join(List.copyOf(closing));
  }

  private void close(ExecutorRun run) {
    if (run.resources.isEmpty()) {
      free(run::close);
      return;
    }
    // A user's close() may hang, and must not take the threads that serve blocks with it.
    var own = new BlockingPool("filbert-close", 1);
    Future<?> closed =
        own.call(
            () -> {
              run.close();
              return true;
            });
    own.shutdown();
    closing.add(closed);
    closed.onComplete(done -> closing.remove(closed));
  }

  private void free(BlockingPool.Chore chore) {
    storage.pool().runUnwatched(chore);
  }
}
