package dev.filbert.submitter;

import dev.filbert.Accumulator;
import dev.filbert.Broadcast;
import dev.filbert.Sink;
import dev.filbert.Source;
import dev.filbert.StorageLevel;
import dev.filbert.column.TableSplit;
import dev.filbert.concurrent.BlockingPool;
import dev.filbert.concurrent.Contexts;
import dev.filbert.function.Combiner;
import dev.filbert.function.PartitionHandler;
import dev.filbert.io.FileSink;
import dev.filbert.io.FileSplit;
import dev.filbert.io.InputFile;
import dev.filbert.lineage.Call;
import dev.filbert.lineage.Definition;
import dev.filbert.lineage.Lineage;
import dev.filbert.lineage.LineageText;
import dev.filbert.optimizer.Demand;
import dev.filbert.optimizer.Step;
import dev.filbert.plan.AccumulatorHandle;
import dev.filbert.plan.BroadcastHandle;
import dev.filbert.plan.StageCode;
import dev.filbert.plan.Terminal;
import dev.filbert.plan.Terminals;
import dev.filbert.serial.Frozen;
import dev.filbert.serial.Shape;
import dev.filbert.spi.TableSink;
import io.vertx.core.Future;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The ways in which actions plan a dataset and run jobs on it. Those that take a planned dataset
 * are for the run's context, and the others for any thread.
 */
public final class Actions {
  /** How much further {@code take} looks each time that it has too few elements. */
  private static final int TAKE_GROWTH = 4;

  final Fingerprints fingerprints;

  /** Null unless the run is resumable. */
  final @Nullable Resumption resumption;

  private final RunJobs run;
  private final Planner planner;
  private final Publisher publisher;

  public Actions(RunJobs run) {
    this.run = run;
    planner = new Planner(run::nextStage, run.optimises(), this::split);
    publisher = new Publisher(run, planner, this);
    fingerprints = new Fingerprints(run, publisher);
    resumption = run.memory == null ? null : new Resumption(run, run.memory, this);
  }

  /** Plans a dataset and starts the work. It completes on the caller's context. */
  public <R> Future<R> on(Definition dataset, Function<PlannedDataset, Future<R>> work) {
    return run.action(() -> planner.plan(dataset).compose(work));
  }

  /** The same for work that is wanted for what it does, so a run that cuts it short has failed. */
  public Future<Void> effect(
      Call call, Definition dataset, Function<PlannedDataset, Future<Void>> work) {
    return run.effect(call.site, () -> planner.plan(dataset).compose(work));
  }

  public Future<String> explain(Definition dataset) {
    return on(
        dataset,
        planned ->
            variantOf(planned, planned.call, new Terminals.Collect(), false)
                .map(variant -> LineageText.of(dataset) + "\n" + StageText.of(variant)));
  }

  /** Takes effect ahead of any action that is called after it. */
  public void persist(Definition dataset, @Nullable StorageLevel level) {
    Contexts.post(
        run.context(),
        () -> {
          dataset.persist(level);
          planner
              .planOf(dataset)
              .ifPresent(
                  planned -> {
                    run.persist(planned, level);
                    if (planned.fixed != null) {
                      run.persist(planned.fixed, level);
                    }
                  });
        });
  }

  public <T> Broadcast<T> broadcast(Call call, List<byte[]> frames) {
    var planned =
        new PlannedDataset(new Lineage.Saved(call), planner.nextId(), 0)
            .needs(new PlannedDataset.UploadBroadcast(frames));
    var handle = new BroadcastHandle<T>(run.id(), planned.id);
    handle.connect(new BroadcastOrigin(planned, frames, run));
    return handle;
  }

  public <T, R> Accumulator<T, R> accumulator(
      String name, byte[] zero, Combiner<R, T, R> add, Combiner<R, R, R> merge) {
    var handle = new AccumulatorHandle<>(run.id(), planner.nextId(), name, zero, add);
    handle.connect(run.ledgers().open(handle, merge));
    return handle;
  }

  /** The values of every partition, in partition order. */
  public Future<List<List<Object>>> gather(Call call, PlannedDataset dataset, Terminal terminal) {
    return gather(call, dataset, range(0, dataset.partitions), terminal);
  }

  /** Hands the value of each of these partitions to the handler. */
  public Future<Void> handle(
      Call call,
      PlannedDataset dataset,
      int[] partitions,
      Terminal terminal,
      PartitionHandler<?> handler) {
    var handling = new Handling<>(run, partitions, handler);
    return start(call, dataset, partitions, terminal, partitions.length, handling)
        .compose(job -> job.done().onComplete(ended -> handling.end()));
  }

  /** The results of a job that goes no faster than they are read. For the run's context. */
  public PacedResults pace(Call call, Definition dataset) {
    return new PacedResults(call, planner.plan(dataset), run, this);
  }

  /** The first elements, from as few partitions as will do. */
  public Future<List<Object>> take(Call call, PlannedDataset dataset, int count) {
    return takeFrom(call, dataset, count, 0, new ArrayList<>());
  }

  /** The values of an encoded key, from the one partition that can hold it if that is known. */
  public Future<List<List<Object>>> lookup(Call call, PlannedDataset dataset, byte[] key) {
    var terminal = new Terminals.Lookup(key);
    Partitioning known = dataset.partitioning;
    if (known == null) {
      return gather(call, dataset, terminal);
    }
    return publisher
        .routing(known)
        .compose(
            routing ->
                run.offLoop(
                    call,
                    () ->
                        known.joinsEqualKeys
                            ? new int[] {
                              routing
                                  .open(known.partitions, known.call)
                                  .partitionOf(run.codec().decode(key))
                            }
                            : range(0, dataset.partitions)))
        .compose(partitions -> gather(call, dataset, partitions, terminal));
  }

  /** Writes to a sink, unless an earlier try of the run has. */
  public Future<Void> write(Call call, Definition dataset, Sink<?> sink) {
    Frozen<Sink<Object>> frozen = call.freeze(sink);
    boolean toFiles = sink instanceof FileSink || sink instanceof TableSink;
    Resumption resumed = resumption;
    if (resumed == null) {
      return effect(
          call,
          dataset,
          planned ->
              write(call, planned, files -> call.thaw(frozen).open(files), () -> {}, toFiles));
    }
    Writes.Ticket ticket = resumed.writes.next(sink);
    return effect(
        call,
        dataset,
        planned ->
            resumed.additions.watching(
                call, planned, watch -> ResumedWrite.run(resumed, ticket, watch, frozen, toFiles)));
  }

  /** Opens the sink, runs the job, and then commits or aborts. */
  Future<Void> write(
      Call call,
      PlannedDataset dataset,
      Sink<Object> sink,
      BlockingPool.Chore beforeCommit,
      boolean toFiles) {
    List<Path> inputs = dataset.allFiles();
    return run.offLoop(call, () -> sink.open(inputs))
        .compose(
            output ->
                pass(call, dataset, output, beforeCommit, toFiles)
                    .recover(failure -> undo(call, output::abort, failure)));
  }

  private <R> Future<Void> pass(
      Call call,
      PlannedDataset dataset,
      Sink.Output<Object, R> output,
      BlockingPool.Chore beforeCommit,
      boolean toFiles) {
    return run.offLoop(call, () -> new Terminals.Write(call.freeze(output), toFiles))
        .compose(terminal -> gatherAnew(call, dataset, terminal))
        .map(Actions::<R>concat)
        .compose(
            receipts ->
                run.offLoop(call, () -> Optional.ofNullable(output.nextPass(receipts)))
                    .compose(
                        next ->
                            next.isPresent()
                                ? pass(call, dataset, next.get(), beforeCommit, toFiles)
                                : run.chore(
                                    call,
                                    () -> {
                                      beforeCommit.run();
                                      output.commit(receipts);
                                    })));
  }

  @SuppressWarnings("unchecked")
  public static <T> List<T> concat(List<List<Object>> parts) {
    int size = 0;
    for (List<Object> part : parts) {
      size += part.size();
    }
    List<Object> all = new ArrayList<>(size);
    parts.forEach(all::addAll);
    return (List<T>) all;
  }

  static int[] range(int from, int until) {
    int[] partitions = new int[until - from];
    for (int i = 0; i < partitions.length; i++) {
      partitions[i] = from + i;
    }
    return partitions;
  }

  /** Starts a job, of whose partitions the first {@code allowed} may run. */
  Future<SubmittedJob<?>> start(
      Call call,
      PlannedDataset dataset,
      int[] partitions,
      Terminal terminal,
      int allowed,
      ResultReceiver<?> receiver) {
    if (dataset.isOptimised) {
      return variantOf(dataset, call, terminal, true)
          .compose(variant -> start(call, variant, partitions, terminal, allowed, receiver));
    }
    List<PlannedDataset> needed = new ArrayList<>(List.of(dataset));
    needed.addAll(Publisher.broadcastsOf(call));
    return publisher
        .publish(needed)
        .map(
            published -> {
              var code = new StageCode(null, terminal, Math.max(1, dataset.tables));
              var spec = new SubmittedJob.Spec(call.site, needed, dataset.id, partitions, code);
              SubmittedJob<?> job = run.start(spec, allowed, receiver);
              run.observer().stagePlanned(job.stage.id(), StageText.notesOf(dataset));
              if (resumption != null) {
                resumption.additions.started(call, job);
              }
              return job;
            });
  }

  /** Cleans up after a failure, and fails with it. */
  <T> Future<T> undo(Call call, BlockingPool.Chore cleanup, Throwable failure) {
    return run.chore(call, cleanup)
        .transform(
            undone -> {
              if (undone.failed()) {
                failure.addSuppressed(undone.cause());
              }
              return Future.failedFuture(failure);
            });
  }

  private Future<PlannedDataset> variantOf(
      PlannedDataset dataset, Call call, Terminal action, boolean willRun) {
    return dataset.isOptimised
        ? Variants.of(dataset, call, () -> Demand.of(call, action), willRun, run, planner)
        : Future.succeededFuture(dataset);
  }

  Future<PlannedDataset> plan(Lineage lineage) {
    return planner.plan(new Definition(lineage));
  }

  private Future<List<List<Object>>> gather(
      Call call, PlannedDataset dataset, int[] partitions, Terminal terminal) {
    return resumption == null
        ? gatherAnew(call, dataset, partitions, terminal)
        : resumption.gather(call, dataset, partitions, terminal);
  }

  /** Runs a job whose result is no action's, and so is never recorded. */
  Future<List<List<Object>>> gatherAnew(Call call, PlannedDataset dataset, Terminal terminal) {
    return gatherAnew(call, dataset, range(0, dataset.partitions), terminal);
  }

  Future<List<List<Object>>> gatherAnew(
      Call call, PlannedDataset dataset, int[] partitions, Terminal terminal) {
    var gathering = new Gathering(run, call.site, partitions.length);
    return gather(call, dataset, partitions, terminal, gathering);
  }

  Future<List<List<Object>>> gather(
      Call call, PlannedDataset dataset, int[] partitions, Terminal terminal, Gathering gathering) {
    return start(call, dataset, partitions, terminal, partitions.length, gathering)
        .compose(SubmittedJob::done)
        .map(done -> gathering.parts());
  }

  private Future<Planner.Splits> split(Lineage.Read read) {
    return run.offLoop(
        read.call(),
        () -> resumption == null ? cut(read) : resumption.inputs.split(read, () -> cut(read)));
  }

  private Planner.Splits cut(Lineage.Read read) throws Exception {
    Call call = read.call();
    Source<?> source = call.thaw(read.source());
    List<Frozen<Source.Split<?>>> splits = new ArrayList<>();
    Map<Path, Long> sizes = new LinkedHashMap<>();
    // A source of the user's may notice being read, as may a table that collects bad rows.
    boolean pure = Shape.isEngines(source.getClass());
    Class<?> record = null;
    boolean isTable = false;
    String declared = source.version().orElse(null);
    List<InputFile> listing = new ArrayList<>();
    boolean isListed = true;
    for (Source.Split<?> split : source.split(read.partitions(), run::closeWithRun)) {
      splits.add(call.freeze(split));
      noteSizes(split, sizes);
      if (split instanceof FileSplit<?> listed) {
        listing.addAll(listed.inputs());
      } else {
        isListed = false;
      }
      if (split instanceof TableSplit<?> table) {
        isTable = true;
        pure = table.isPure();
        // Rows that are maps have no columns to leave out.
        record = pure && table.record().isRecord() ? table.record() : null;
      }
    }
    long bytes = sizes.isEmpty() ? Planner.UNKNOWN_BYTES : 0;
    for (long size : sizes.values()) {
      bytes += size;
    }
    List<Path> files = new ArrayList<>(sizes.keySet());
    InputVersion version =
        declared != null || (isListed && !splits.isEmpty())
            ? new InputVersion(call.site, declared, listing)
            : null;
    return new Planner.Splits(splits, files, new Step.Input(bytes, pure, record), isTable, version);
  }

  private static void noteSizes(Source.Split<?> split, Map<Path, Long> sizes) {
    if (split instanceof FileSplit<?> listed) {
      for (InputFile file : listed.inputs()) {
        sizes.put(file.path(), file.size());
      }
    } else {
      for (Path file : split.files()) {
        boolean onDisk = file.getFileSystem() == FileSystems.getDefault();
        sizes.put(file, onDisk ? file.toFile().length() : 0);
      }
    }
  }

  private Future<List<Object>> takeFrom(
      Call call, PlannedDataset dataset, int count, int from, List<Object> taken) {
    if (taken.size() >= count || from == dataset.partitions) {
      return Future.succeededFuture(
          new ArrayList<>(taken.subList(0, Math.min(count, taken.size()))));
    }
    // As many more as the elements so far suggest, with a margin.
    long guess =
        taken.isEmpty()
            ? Long.MAX_VALUE
            : 1 + 3L * from * (count - taken.size()) / (2L * taken.size());
    int until =
        (int)
            Math.min(
                dataset.partitions, from + Math.max(1, Math.min(guess, (long) TAKE_GROWTH * from)));
    int rollbacks = run.rollbacks();
    return gather(call, dataset, range(from, until), new Terminals.Take(count - taken.size()))
        .compose(
            parts -> {
              if (from > 0 && run.rollbacks() != rollbacks) {
                return take(call, dataset, count);
              }
              parts.forEach(taken::addAll);
              return takeFrom(call, dataset, count, until, taken);
            });
  }
}
