package dev.filbert.submitter;

import static java.util.Objects.requireNonNull;

import dev.filbert.Pair;
import dev.filbert.concurrent.BlockingPool;
import dev.filbert.io.FileSystems;
import dev.filbert.io.fs.TemporaryFolder;
import dev.filbert.io.local.CheckpointFolder;
import dev.filbert.key.Keys;
import dev.filbert.lineage.Call;
import dev.filbert.lineage.Lineage;
import dev.filbert.plan.BroadcastHandle;
import dev.filbert.plan.BroadcastValue;
import dev.filbert.plan.Handle;
import dev.filbert.plan.Operator;
import dev.filbert.plan.Routing;
import dev.filbert.plan.ShuffleWrite;
import dev.filbert.plan.Sources;
import dev.filbert.plan.StageCode;
import dev.filbert.plan.Terminals;
import dev.filbert.plan.Transforms;
import dev.filbert.protocol.DatasetPlan;
import dev.filbert.protocol.NarrowInput;
import dev.filbert.protocol.SharedVersion;
import dev.filbert.protocol.StagePlan;
import dev.filbert.shuffle.RangePartitioner;
import dev.filbert.storage.Blob;
import dev.filbert.storage.BlobWriter;
import dev.filbert.storage.BlockId;
import dev.filbert.storage.Storage;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Adds planned datasets to the cluster's plan, each once and after all that it needs. First it does
 * what some of them take: an upload, or a job that counts, samples or saves their input.
 */
final class Publisher {
  /** A slice or broadcast this large goes through the block store, to just those that use it. */
  private static final int STORED_SIZE = 64 << 10;

  /** Thousands of small slices must not add up to a plan that holds up an event loop. */
  private static final int MAX_INLINE_TOTAL = 8 << 20;

  private static final int MIN_STORED_SIZE = 256;
  private static final int SAMPLES_PER_RANGE = 100;
  private static final int MAX_SAMPLES = 500_000;

  /** All samples together take the greater of these, so large keys give fewer. */
  private static final long SAMPLE_BYTES = 8 << 20;

  private static final long BYTES_PER_SAMPLE = 256;

  private final RunJobs run;
  private final Planner planner;
  private final Actions actions;

  Publisher(RunJobs run, Planner planner, Actions actions) {
    this.run = run;
    this.planner = planner;
    this.actions = actions;
  }

  /** The broadcasts that a call's functions use. */
  static List<PlannedDataset> broadcastsOf(Call call) {
    List<PlannedDataset> broadcasts = new ArrayList<>(0);
    for (Handle handle : call.captured()) {
      if (handle instanceof BroadcastHandle<?> broadcast
          && broadcast.source() instanceof BroadcastOrigin origin) {
        broadcasts.add(origin.planned);
      }
    }
    return broadcasts;
  }

  Future<Void> publish(List<PlannedDataset> datasets) {
    return Memo.getAll(datasets, this::memoOf, Publisher::dependencies);
  }

  /** How map tasks route pairs. It may take a job to find out. */
  Future<Routing> routing(Partitioning partitioning) {
    if (partitioning.routing instanceof Routing.ByHash known) {
      return Future.succeededFuture(known);
    } else if (partitioning.sampled == null) {
      partitioning.sampled = new Memo<>(() -> findBounds(partitioning));
    }
    return publish(broadcastsOf(partitioning.call))
        .compose(published -> requireNonNull(partitioning.sampled).get())
        .map(found -> requireNonNull(partitioning.routing));
  }

  private static List<PlannedDataset> dependencies(PlannedDataset dataset) {
    List<PlannedDataset> all = dataset.parents();
    all.addAll(broadcastsOf(dataset.call));
    return all;
  }

  private Memo<Void> memoOf(PlannedDataset dataset) {
    if (dataset.published == null) {
      dataset.published = new Memo<>(() -> publishOne(dataset));
    }
    return dataset.published;
  }

  private Future<Void> publishOne(PlannedDataset dataset) {
    if (dataset.work instanceof PlannedDataset.MeasureFirst join) {
      return actions
          .gatherAnew(
              dataset.call, dataset.inputs.get(0).dataset(), new int[] {0}, new Terminals.Measure())
          .compose(
              sizes -> {
                JoinPlans.decide(dataset, join, (Long) sizes.get(0).get(0), run.broadcastSize());
                return publishOne(dataset);
              });
    } else if (dataset.lineage instanceof Lineage.Joined
        && !dataset.parents().stream().allMatch(it -> memoOf(it).isDone())) {
      return publish(dataset.parents()).compose(sides -> publishOne(dataset));
    }
    planner.reconsider(dataset);
    List<Future<StagePlan>> stages = new ArrayList<>(dataset.shuffles.size());
    for (PlannedDataset.Shuffle shuffle : dataset.shuffles) {
      stages.add(routing(shuffle.partitioning()).map(by -> mapStage(dataset, shuffle, by)));
    }
    return Memo.all(stages)
        .compose(
            planned ->
                operatorOf(dataset)
                    .map(
                        operator -> {
                          dataset.work = null;
                          if (actions.resumption != null) {
                            actions.resumption.additions.published(dataset);
                          }
                          run.addToPlan(dataset, planOf(dataset, operator), planned);
                          return null;
                        }));
  }

  private DatasetPlan planOf(PlannedDataset dataset, Object operator) {
    List<NarrowInput> inputs = new ArrayList<>(dataset.inputs.size());
    dataset.inputs.forEach(
        input ->
            inputs.add(new NarrowInput(input.dataset().id, input.mapping(), input.argument())));
    List<Integer> shuffles = new ArrayList<>(dataset.shuffles.size());
    dataset.shuffles.forEach(shuffle -> shuffles.add(shuffle.stage()));
    if (operator instanceof SharedVersion version) {
      return new DatasetPlan(
          dataset.id, dataset.partitions, inputs, shuffles, new byte[0], version);
    }
    return new DatasetPlan(
        dataset.id, dataset.partitions, inputs, shuffles, run.codec().encode(operator));
  }

  private StagePlan mapStage(
      PlannedDataset reader, PlannedDataset.Shuffle shuffle, Routing routing) {
    run.observer().stagePlanned(shuffle.stage(), StageText.notesOf(shuffle.mapped()));
    int tables = shuffle.mapped().tables + (shuffle.combining() == null ? 0 : 1);
    var code =
        new StageCode(
            new ShuffleWrite(routing, shuffle.combining(), shuffle.use()),
            null,
            Math.max(1, tables));
    return new StagePlan(
        shuffle.stage(),
        shuffle.mapped().id,
        reader.partitions,
        reader.call.site,
        run.codec().encode(code));
  }

  private Future<?> operatorOf(PlannedDataset dataset) {
    PlannedDataset.Work work = requireNonNull(dataset.work);
    if (work instanceof PlannedDataset.Ready ready) {
      return Future.succeededFuture(ready.operator());
    } else if (work instanceof PlannedDataset.Wired wired) {
      return Future.succeededFuture(wired.operator());
    } else if (work instanceof PlannedDataset.UploadSlices list) {
      return upload(dataset, list.slices())
          .map(
              blobs -> {
                dataset.contents = blobs;
                return new Sources.Slices(blobs);
              });
    } else if (work instanceof PlannedDataset.UploadBroadcast value) {
      return upload(dataset, List.of(value.frames()))
          .map(blobs -> new BroadcastValue(blobs.get(0)));
    } else if (work instanceof PlannedDataset.FindShared shared) {
      return Sharing.find(run, actions, dataset, shared.input());
    } else if (work instanceof PlannedDataset.CountFirst count) {
      return actions
          .gatherAnew(dataset.call, count.input(), new Terminals.Count())
          .map(Publisher::numbering);
    }
    var first = (PlannedDataset.SaveFirst) work;
    return actions.resumption == null
        ? save(dataset, first)
        : actions.resumption.checkpoints.save(dataset, first, () -> save(dataset, first));
  }

  private static Operator numbering(List<List<Object>> counts) {
    long[] starts = new long[counts.size() + 1];
    for (int i = 0; i < counts.size(); i++) {
      starts[i + 1] = starts[i] + (Long) counts.get(i).get(0);
    }
    return new Transforms.ZipWithIndex(starts);
  }

  /** Each list of frames as a blob. Those that are stored last as long as the dataset. */
  private Future<List<Blob>> upload(PlannedDataset dataset, List<List<byte[]>> contents) {
    int limit =
        Math.max(MIN_STORED_SIZE, Math.min(STORED_SIZE, MAX_INLINE_TOTAL / contents.size()));
    List<Blob> inline = new ArrayList<>(contents.size());
    long largest = 0;
    for (List<byte[]> frames : contents) {
      Blob blob = new Blob.Inline(frames);
      inline.add(blob);
      largest = Math.max(largest, blob.size());
    }
    if (largest < limit) {
      return Future.succeededFuture(inline);
    }
    Storage storage = run.storage();
    return run.offLoop(
        dataset.call,
        () -> {
          List<Blob> blobs = new ArrayList<>();
          for (List<byte[]> frames : contents) {
            var id = new BlockId(run.id(), "dataset-" + dataset.id + "-" + blobs.size());
            dataset.cleanup.add(() -> storage.store().remove(id));
            try (var writer = new BlobWriter(storage, limit)) {
              frames.forEach(frame -> writer.accept(frame, frame.length));
              blobs.add(writer.finish(() -> id, true));
            }
          }
          return blobs;
        });
  }

  private Future<Void> findBounds(Partitioning partitioning) {
    Partitioning.Ranges ranges = partitioning.ranges;
    if (ranges == null) {
      return Future.succeededFuture();
    }
    Call call = partitioning.call;
    int count = partitioning.partitions;
    // Three times a partition's share, in case the partitions are uneven.
    long size =
        3
            * Math.min(MAX_SAMPLES, (long) SAMPLES_PER_RANGE * count)
            / Math.max(1, ranges.pairs().partitions);
    long bytes =
        Math.max(BYTES_PER_SAMPLE * size, SAMPLE_BYTES / Math.max(1, ranges.pairs().partitions));
    Future<List<List<Object>>> samples =
        count == 1
            ? Future.succeededFuture(List.of())
            : actions.gatherAnew(
                call, ranges.pairs(), new Terminals.SampleKeys((int) size + 1, bytes));
    return samples.compose(
        parts ->
            run.chore(
                call,
                () -> {
                  List<Pair<Object, Double>> keys = weighted(parts);
                  partitioning.joinsEqualKeys =
                      keys.stream().allMatch(it -> Keys.isPlain(it.key()));
                  List<Object> bounds =
                      RangePartitioner.boundsOf(keys, count, ranges.order().thaw(call));
                  partitioning.routing = new Routing.ByRange(bounds, ranges.order());
                  partitioning.ranges = null;
                }));
  }

  private static List<Pair<Object, Double>> weighted(List<List<Object>> parts) {
    List<Pair<Object, Double>> samples = new ArrayList<>();
    for (List<Object> part : parts) {
      double pairsPerSample = (double) (Long) part.get(0) / (part.size() - 1);
      part.subList(1, part.size()).forEach(key -> samples.add(new Pair<>(key, pairsPerSample)));
    }
    return samples;
  }

  private Future<Sources.Checkpoint> save(PlannedDataset saved, PlannedDataset.SaveFirst work) {
    Call call = saved.call;
    return run.offLoop(call, () -> newCheckpointFolder(work.folder()))
        .compose(
            folder -> {
              BlockingPool.Chore remove = () -> removeCheckpoint(folder);
              return actions
                  .gatherAnew(call, work.input(), new Terminals.WriteCheckpoint(folder))
                  .recover(failure -> actions.undo(call, remove, failure))
                  .map(
                      files -> {
                        saved.cleanup.add(remove);
                        return new Sources.Checkpoint(folder, Actions.concat(files));
                      });
            });
  }

  private TemporaryFolder newCheckpointFolder(@Nullable String parent) throws IOException {
    if (parent != null) {
      return FileSystems.of(parent.isEmpty() ? "." : parent).newTemporaryFolder(parent);
    }
    Path own = run.storage().shelf().scratch().newPath("checkpoint");
    return new CheckpointFolder(Files.createDirectories(own).toString());
  }

  private static void removeCheckpoint(TemporaryFolder folder) {
    try {
      folder.remove();
    } catch (IOException ignored) {
      // A killed attempt may still be writing. The lock is free now, so a sweep gets the rest.
    }
  }
}
