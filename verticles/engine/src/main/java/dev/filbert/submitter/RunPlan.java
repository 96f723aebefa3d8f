package dev.filbert.submitter;

import dev.filbert.StorageLevel;
import dev.filbert.concurrent.BlockingPool;
import dev.filbert.id.RunId;
import dev.filbert.protocol.CacheDigest;
import dev.filbert.protocol.DatasetPlan;
import dev.filbert.protocol.FromSubmitter;
import dev.filbert.protocol.SplitChecksum;
import dev.filbert.protocol.StagePlan;
import dev.filbert.protocol.ToSubmitter;
import dev.filbert.protocol.Update;
import dev.filbert.transport.Message;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the scheduler must be told about a run, kept so that a new one can be told again. Parts that
 * the program can no longer reach are released. It is confined to the result getter's context.
 */
final class RunPlan {
  private final RunId run;
  private final Consumer<Message> scheduler;
  private final BlockingPool cleaners;
  private final SortedMap<Integer, Part> parts = new TreeMap<>();
  private final Map<Integer, Long> versions = new HashMap<>();
  private final ReferenceQueue<Object> unreachable = new ReferenceQueue<>();

  /** The datasets that the scheduler has yet to get. They go with the next job. */
  private final List<Part> unsent = new ArrayList<>();

  private int rollbacks;

  private final class Part extends PhantomReference<Object> {
    final DatasetPlan dataset;
    final List<StagePlan> stages;
    final List<BlockingPool.Chore> cleanup;
    final Map<Integer, Long> checksums = new HashMap<>();
    @Nullable StorageLevel level;
    @Nullable PersistedValue value;

    Part(
        Object owner,
        DatasetPlan dataset,
        List<StagePlan> stages,
        List<BlockingPool.Chore> cleanup) {
      super(owner, unreachable);
      this.dataset = dataset;
      this.stages = stages;
      this.cleanup = cleanup;
    }
  }

  RunPlan(RunId run, Consumer<Message> scheduler, BlockingPool cleaners) {
    this.run = run;
    this.scheduler = scheduler;
    this.cleaners = cleaners;
  }

  void add(
      Object owner, DatasetPlan dataset, List<StagePlan> stages, List<BlockingPool.Chore> cleanup) {
    var part = new Part(owner, dataset, stages, cleanup);
    parts.put(dataset.id(), part);
    unsent.add(part);
  }

  void persist(int dataset, @Nullable StorageLevel level, String callSite) {
    Part part = parts.get(dataset);
    if (part == null) {
      return;
    }
    part.level = level;
    part.value =
        level == null ? null : Objects.requireNonNullElse(part.value, new PersistedValue(callSite));
    if (!unsent.contains(part)) {
      scheduler.accept(new FromSubmitter.Persist(run, dataset, level));
    }
  }

  /**
   * Sends what the scheduler lacks, with the result stages of jobs that are about to be submitted.
   */
  void send(List<StagePlan> resultStages) {
    List<DatasetPlan> datasets = new ArrayList<>(unsent.size());
    List<StagePlan> stages = new ArrayList<>();
    for (Part part : unsent) {
      datasets.add(part.dataset);
      stages.addAll(part.stages);
    }
    stages.addAll(resultStages);
    scheduler.accept(new FromSubmitter.AddPlan(run, datasets, stages));
    for (Part part : unsent) {
      if (part.level != null) {
        scheduler.accept(new FromSubmitter.Persist(run, part.dataset.id(), part.level));
      }
    }
    unsent.clear();
  }

  /** A new scheduler knows nothing. */
  void markAllUnsent() {
    unsent.clear();
    unsent.addAll(parts.values());
  }

  void noteVersion(ToSubmitter.ShuffleVersion version) {
    int shuffle = version.shuffle().number();
    Long old =
        version.version() == null
            ? versions.remove(shuffle)
            : versions.put(shuffle, version.version());
    if (old != null && !old.equals(version.version())) {
      rollbacks++;
    }
  }

  /** Why an attempt with these updates must not count, or null if it may. */
  @Nullable String objectionTo(List<Update> updates, int successes) {
    for (Update update : updates) {
      if (update instanceof CacheDigest report) {
        Part part = parts.get(report.dataset());
        String objection =
            part == null || part.value == null ? null : part.value.objectionTo(report, successes);
        if (objection != null) {
          return objection;
        }
      } else if (update instanceof SplitChecksum read && differsFromFirst(read)) {
        return "A source's partition "
            + read.partition()
            + " was read again, and had other rows or another order. Its data has changed, or its"
            + " query is not repeatable. Use checkpoint() to read it once.";
      }
    }
    return null;
  }

  private boolean differsFromFirst(SplitChecksum read) {
    Part part = parts.get(read.dataset());
    return part != null
        && part.checksums.computeIfAbsent(read.partition(), first -> read.checksum())
            != read.checksum();
  }

  Map<Integer, Long> versions() {
    return new HashMap<>(versions);
  }

  int rollbacks() {
    return rollbacks;
  }

  void release(int dataset) {
    Part part = parts.get(dataset);
    if (part != null) {
      part.enqueue();
      releaseUnreachable();
    }
  }

  void releaseUnreachable() {
    Reference<?> next = unreachable.poll();
    if (next == null) {
      return;
    }
    List<Integer> datasets = new ArrayList<>();
    List<Integer> stages = new ArrayList<>();
    for (; next != null; next = unreachable.poll()) {
      Part part = (Part) next;
      if (parts.remove(part.dataset.id()) != null) {
        datasets.add(part.dataset.id());
        part.stages.forEach(stage -> stages.add(stage.id()));
        part.cleanup.forEach(cleaners::runUnwatched);
      }
    }
    stages.forEach(versions::remove);
    unsent.removeIf(part -> !parts.containsKey(part.dataset.id()));
    scheduler.accept(new FromSubmitter.Release(run, datasets, stages));
  }

  /** Forgets everything, and returns the cleaning that is left to do. */
  List<BlockingPool.Chore> clear() {
    List<BlockingPool.Chore> cleanup = new ArrayList<>();
    parts.values().forEach(part -> cleanup.addAll(part.cleanup));
    parts.clear();
    unsent.clear();
    return cleanup;
  }
}
