package dev.filbert.scheduler;

import static dev.filbert.scheduler.Behaviour.ACCUMULATING;
import static dev.filbert.scheduler.Behaviour.BRIEF;
import static dev.filbert.scheduler.Behaviour.RANDOM;
import static dev.filbert.scheduler.Behaviour.SKEWED;
import static dev.filbert.scheduler.Behaviour.SLOW;

import dev.filbert.id.RunId;
import dev.filbert.protocol.DatasetPlan;
import dev.filbert.protocol.FromSubmitter.AddPlan;
import dev.filbert.protocol.NarrowInput;
import dev.filbert.protocol.NarrowInput.Mapping;
import dev.filbert.protocol.StagePlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A run's growing graph, and the answers that it must give. */
final class RandomPlan {
  private static final byte[] NO_OPERATOR = {};
  private static final int MAX_PARTITIONS = 9;

  final Map<Integer, DatasetPlan> datasets = new TreeMap<>();
  final Map<Integer, StagePlan> stages = new TreeMap<>();

  private final World world;
  private final List<Behaviour> mapBehaviours;
  private final Map<Long, Optional<Value>> expected = new HashMap<>();
  private final List<DatasetPlan> newDatasets = new ArrayList<>();
  private final List<StagePlan> newStages = new ArrayList<>();
  private int datasetIds;
  private int stageIds;

  RandomPlan(World world) {
    this.world = world;
    this.mapBehaviours =
        world.fickle
            ? List.of(RANDOM)
            : world.onlyLethal || world.chance(0.5)
                ? List.of(BRIEF, SKEWED, SLOW, ACCUMULATING)
                : List.of(BRIEF, SLOW, ACCUMULATING, RANDOM, RANDOM);
  }

  /** Adds a source, or an operator over existing datasets. */
  DatasetPlan grow() {
    int size = 1 + world.random.nextInt(world.fickle ? 3 : 5);
    if (datasets.isEmpty() || world.chance(0.1)) {
      return add(world.chance(0.03) ? 0 : size, List.of(), List.of());
    }
    DatasetPlan a =
        world.chance(0.6) ? datasets.getOrDefault(datasetIds - 1, anyDataset()) : anyDataset();
    DatasetPlan b = anyDataset();
    int m = a.partitions();
    int n = b.partitions();
    int kind =
        world.fickle && world.chance(0.6) ? world.any(List.of(4, 6)) : world.random.nextInt(9);
    if (kind == 0 && m + n <= MAX_PARTITIONS) {
      return narrow(m + n, input(a, Mapping.SHIFTED, 0), input(b, Mapping.SHIFTED, m));
    } else if (kind == 1 && m == n) {
      return narrow(m, input(a, Mapping.SHIFTED, 0), input(b, Mapping.SHIFTED, 0));
    } else if (kind == 2 && m > 1) {
      return narrow(m / 2, input(a, Mapping.COALESCED, m / 2));
    } else if (kind == 3 && m * n > 0 && m * n <= MAX_PARTITIONS) {
      return narrow(m * n, input(a, Mapping.QUOTIENT, n), input(b, Mapping.REMAINDER, n));
    } else if (kind == 4) {
      return add(size, List.of(), List.of(shuffle(a, size), shuffle(b, size)));
    } else if (kind > 5) {
      return add(size, List.of(), List.of(shuffle(a, size)));
    }
    return narrow(m, input(a, Mapping.SHIFTED, 0));
  }

  DatasetPlan anyDataset() {
    return world.any(datasets.values());
  }

  StagePlan addStage(DatasetPlan root, int reducers, Behaviour behaviour) {
    StagePlan stage =
        new StagePlan(stageIds++, root.id(), reducers, behaviour.name(), behaviour.encode());
    stages.put(stage.id(), stage);
    newStages.add(stage);
    return stage;
  }

  /** What has been added since the last call. */
  AddPlan additions(RunId run) {
    AddPlan additions = new AddPlan(run, List.copyOf(newDatasets), List.copyOf(newStages));
    newDatasets.clear();
    newStages.clear();
    return additions;
  }

  boolean isRead(DatasetPlan dataset) {
    return stages.values().stream().anyMatch(stage -> stage.root() == dataset.id())
        || datasets.values().stream()
            .flatMap(other -> other.inputs().stream())
            .anyMatch(input -> input.dataset() == dataset.id());
  }

  /** A partition's value without any fault, unless a random stage goes into it. */
  Optional<Value> expected(int id, int partition) {
    long key = (long) id << 32 | partition;
    Optional<Value> known = expected.get(key);
    if (known == null) {
      known = compute(datasets.get(id), partition);
      expected.put(key, known);
    }
    return known;
  }

  private Optional<Value> compute(DatasetPlan dataset, int partition) {
    List<Optional<Value>> inputs = new ArrayList<>();
    for (NarrowInput input : dataset.inputs()) {
      for (int read : input.partitionsFor(partition, datasets.get(input.dataset()).partitions())) {
        inputs.add(expected(input.dataset(), read));
      }
    }
    for (int id : dataset.shuffles()) {
      StagePlan shuffle = stages.get(id);
      List<Value> outputs = new ArrayList<>();
      for (int map = 0; map < datasets.get(shuffle.root()).partitions(); map++) {
        Optional<Value> output = expected(shuffle.root(), map);
        if (output.isEmpty() || Behaviour.of(shuffle) == RANDOM) {
          return Optional.empty();
        }
        outputs.add(output.get());
      }
      inputs.add(Optional.of(Value.ofShuffle(id, outputs)));
    }
    Optional<Value> value = Optional.of(Value.of(dataset.id(), partition));
    for (Optional<Value> input : inputs) {
      value = value.flatMap(sum -> input.map(sum::and));
    }
    return value;
  }

  private int shuffle(DatasetPlan root, int reducers) {
    return addStage(root, reducers, world.any(mapBehaviours)).id();
  }

  private static NarrowInput input(DatasetPlan dataset, Mapping mapping, int argument) {
    return new NarrowInput(dataset.id(), mapping, argument);
  }

  private DatasetPlan narrow(int partitions, NarrowInput... inputs) {
    return add(partitions, List.of(inputs), List.of());
  }

  private DatasetPlan add(int partitions, List<NarrowInput> inputs, List<Integer> shuffles) {
    DatasetPlan dataset = new DatasetPlan(datasetIds++, partitions, inputs, shuffles, NO_OPERATOR);
    datasets.put(dataset.id(), dataset);
    newDatasets.add(dataset);
    return dataset;
  }
}
