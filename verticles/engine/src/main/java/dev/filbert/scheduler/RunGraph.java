package dev.filbert.scheduler;

import dev.filbert.StorageLevel;
import dev.filbert.protocol.DatasetPlan;
import dev.filbert.protocol.FromSubmitter.AddPlan;
import dev.filbert.protocol.FromSubmitter.Release;
import dev.filbert.protocol.NarrowInput;
import dev.filbert.protocol.StagePlan;
import dev.filbert.protocol.ToExecutor.DropPlan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A run's datasets and stages. No walk recurses. An unreachable dataset may be released after its
 * inputs, so walks pass over what is absent.
 */
final class RunGraph {
  /** A dataset in a run's plan, and where its cached partitions are. */
  static final class ScheduledDataset {
    final DatasetPlan plan;
    final long logPosition;

    /** By partition. */
    final Map<Integer, ExecutorSession> holders = new HashMap<>();

    @Nullable StorageLevel level;

    /** Remembered by {@link RunGraph#basis}. */
    long basis = RunGraph.UNKNOWN;

    /** The last walk that came by. */
    long visit;

    ScheduledDataset(DatasetPlan plan, long logPosition) {
      this.plan = plan;
      this.logPosition = logPosition;
    }

    boolean isFullyCached() {
      return !holders.isEmpty() && holders.size() == plan.partitions();
    }
  }

  /** A version or basis that is not known. No hash has this value. */
  static final long UNKNOWN = 0;

  /**
   * The shuffles, and the persisted or shared datasets, that a stage's tasks meet, short of fully
   * cached ones.
   */
  record Reads(List<MapStage> shuffles, List<ScheduledDataset> persisted) {
    static final Reads NOTHING = new Reads(List.of(), List.of());
  }

  /** All that is computed from one shuffle. Each stage comes before those that it reads. */
  record Derived(Collection<ScheduledDataset> datasets, List<Stage> stages) {}

  final Map<Integer, ScheduledDataset> datasets = new HashMap<>();
  final Map<Integer, Stage> stages = new HashMap<>();

  private final ScheduledRun run;
  private final Map<Integer, Long> inheritedVersions;
  private long walk;

  RunGraph(ScheduledRun run, Map<Integer, Long> inheritedVersions) {
    this.run = run;
    this.inheritedVersions = new HashMap<>(inheritedVersions);
  }

  @Nullable MapStage shuffle(int id) {
    return stages.get(id) instanceof MapStage shuffle ? shuffle : null;
  }

  List<MapStage> shuffles() {
    return shuffles(stages.keySet());
  }

  private List<MapStage> shuffles(Collection<Integer> ids) {
    List<MapStage> shuffles = new ArrayList<>();
    for (int id : ids) {
      if (stages.get(id) instanceof MapStage shuffle) {
        shuffles.add(shuffle);
      }
    }
    return shuffles;
  }

  void extend(AddPlan additions) {
    for (DatasetPlan plan : additions.datasets()) {
      if (!datasets.containsKey(plan.id())) {
        datasets.put(plan.id(), new ScheduledDataset(plan, run.planLog.append(plan)));
        if (plan.shared() != null) {
          run.state.shared.planned(run, plan.id(), plan.shared());
        }
      }
    }
    for (StagePlan plan : additions.stages()) {
      if (!stages.containsKey(plan.id())) {
        long version = Objects.requireNonNullElse(inheritedVersions.remove(plan.id()), UNKNOWN);
        stages.put(
            plan.id(),
            plan.isMapStage() ? new MapStage(run, plan, version) : new ResultStage(run, plan));
      }
    }
  }

  void release(Release request) {
    List<Long> positions = new ArrayList<>();
    for (int id : request.stages()) {
      Stage stage = stages.remove(id);
      if (stage != null) {
        stage.release();
        positions.add(stage.logPosition);
      }
    }
    for (int id : request.datasets()) {
      ScheduledDataset dataset = datasets.remove(id);
      if (dataset != null) {
        positions.add(dataset.logPosition);
      }
      run.state.shared.release(run, id);
    }
    run.planLog.remove(positions, new DropPlan(run.id, request.datasets(), request.stages()));
  }

  /** Scans the whole run, which is affordable because a shuffle rarely changes. */
  Derived derivedFrom(MapStage shuffle) {
    Map<Integer, ScheduledDataset> derived = new LinkedHashMap<>();
    for (ScheduledDataset dataset : new TreeMap<>(datasets).values()) {
      if (dataset.plan.inputs().stream().anyMatch(input -> derived.containsKey(input.dataset()))
          || shuffles(dataset.plan.shuffles()).stream()
              .anyMatch(read -> read == shuffle || derived.containsKey(read.plan.root()))) {
        derived.put(dataset.plan.id(), dataset);
      }
    }
    return new Derived(
        derived.values(),
        stages.values().stream()
            .filter(stage -> derived.containsKey(stage.plan.root()))
            .sorted(Comparator.comparingInt(stage -> -stage.plan.root()))
            .toList());
  }

  int partitions(Stage stage) {
    ScheduledDataset root = datasets.get(stage.plan.root());
    return root == null ? 0 : root.plan.partitions();
  }

  Reads survey(Stage stage) {
    List<MapStage> shuffles = new ArrayList<>(stage.required);
    List<ScheduledDataset> persisted = new ArrayList<>();
    Deque<ScheduledDataset> open = new ArrayDeque<>();
    walk++;
    visit(stage.plan.root(), open);
    while (!open.isEmpty()) {
      ScheduledDataset dataset = open.pop();
      if (dataset.level != null || dataset.plan.shared() != null) {
        persisted.add(dataset);
      }
      if (!dataset.isFullyCached()) {
        for (NarrowInput input : dataset.plan.inputs()) {
          visit(input.dataset(), open);
        }
        shuffles.addAll(shuffles(dataset.plan.shuffles()));
      }
    }
    return new Reads(
        shuffles.size() < 2 ? shuffles : List.copyOf(new TreeSet<>(shuffles)), persisted);
  }

  long basis(Stage stage) {
    ScheduledDataset root = datasets.get(stage.plan.root());
    return root == null ? UNKNOWN : basis(root);
  }

  /** A hash of the versions of the shuffles that a dataset's tasks read, caches aside. */
  long basis(ScheduledDataset root) {
    Deque<ScheduledDataset> open = new ArrayDeque<>(List.of(root));
    while (root.basis == UNKNOWN) {
      ScheduledDataset dataset = open.element();
      int depth = open.size();
      long hash = 1;
      for (NarrowInput narrow : dataset.plan.inputs()) {
        ScheduledDataset input = datasets.get(narrow.dataset());
        if (input != null && input.basis == UNKNOWN) {
          open.push(input);
        } else if (input != null) {
          hash = mix(hash, input.basis);
        }
      }
      for (MapStage shuffle : shuffles(dataset.plan.shuffles())) {
        if (shuffle.version == UNKNOWN) {
          return UNKNOWN;
        }
        hash = mix(hash, shuffle.version);
      }
      if (open.size() == depth) {
        open.pop().basis = hash;
      }
    }
    return root.basis;
  }

  /** Folds a value into a hash whose order matters. */
  static long mix(long hash, long value) {
    long bits = (Long.rotateLeft(hash, 23) ^ value) * 0x9E3779B97F4A7C15L;
    bits = (bits ^ (bits >>> 31)) * 0xBF58476D1CE4E5B9L;
    return (bits ^ (bits >>> 29)) | 1;
  }

  private void visit(int id, Deque<ScheduledDataset> open) {
    ScheduledDataset dataset = datasets.get(id);
    if (dataset != null && dataset.visit != walk) {
      dataset.visit = walk;
      open.push(dataset);
    }
  }
}
