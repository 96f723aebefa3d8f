package dev.filbert.dataset;

import dev.filbert.Accumulator;
import dev.filbert.Broadcast;
import dev.filbert.Dataset;
import dev.filbert.DoubleAccumulator;
import dev.filbert.LongAccumulator;
import dev.filbert.PairDataset;
import dev.filbert.Resource;
import dev.filbert.Run;
import dev.filbert.RunOptions;
import dev.filbert.Source;
import dev.filbert.function.Combiner;
import dev.filbert.function.Mapper;
import dev.filbert.function.Opener;
import dev.filbert.function.PartitionHandler;
import dev.filbert.id.RunId;
import dev.filbert.id.StageId;
import dev.filbert.io.TextFiles;
import dev.filbert.lineage.Call;
import dev.filbert.lineage.Definition;
import dev.filbert.lineage.Lineage;
import dev.filbert.lineage.Slices;
import dev.filbert.plan.ResourceHandle;
import dev.filbert.plan.Terminals;
import dev.filbert.protocol.FromSubmitter;
import dev.filbert.submitter.Actions;
import dev.filbert.submitter.RunJobs;
import dev.filbert.submitter.RunMemory;
import dev.filbert.submitter.RunObserver;
import dev.filbert.submitter.Submitter;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import io.vertx.core.streams.ReadStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.RandomAccess;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A run as its user sees it. Each call crosses from the caller's thread to the run's context. */
public final class OpenRun implements Run {
  final RunJobs jobs;
  final Actions actions;
  private final Call.Scope scope;
  private final int parallelism;

  private OpenRun(RunJobs jobs, int parallelism) {
    this.jobs = jobs;
    this.parallelism = parallelism;
    actions = new Actions(jobs);
    scope = new Call.Scope(jobs.id(), jobs.codec(), new AtomicBoolean());
  }

  /**
   * Opens a run, on any thread and without I/O. Only a resumable one has a memory, and its options
   * give every try the first one's parallelism.
   */
  public static Run in(
      Submitter submitter,
      RunId id,
      RunOptions options,
      RunObserver observer,
      @Nullable RunMemory memory) {
    int asked = options.getParallelism();
    return new OpenRun(
        submitter.open(id, options, observer, memory),
        asked > 0 ? asked : Math.max(2, submitter.cores()));
  }

  @Override
  public String id() {
    return jobs.id().lasting();
  }

  @Override
  public int defaultParallelism() {
    return parallelism;
  }

  @Override
  public <T> Dataset<T> parallelize(List<T> elements, int partitions) {
    Call call = call("parallelize");
    List<T> indexed = elements instanceof RandomAccess ? elements : new ArrayList<>(elements);
    List<List<byte[]>> slices = new ArrayList<>(call.partitions(partitions));
    for (long i = 0; i < partitions; i++) {
      slices.add(
          call.encode(
              indexed.subList(
                  (int) (i * indexed.size() / partitions),
                  (int) ((i + 1) * indexed.size() / partitions))));
    }
    return new PlainDataset<>(this, new Lineage.Parallelized(call, new Slices(slices)));
  }

  @Override
  public Dataset<Long> range(long from, long until, int partitions) {
    Call call = call("range");
    return new PlainDataset<>(
        this, new Lineage.Range(call, from, until, call.partitions(partitions)));
  }

  @Override
  public Dataset<String> textFile(String path, Charset charset, int partitions) {
    return new PlainDataset<>(
        this, reading("textFile", TextFiles.lines(path, charset), partitions));
  }

  @Override
  public PairDataset<String, String> wholeTextFiles(String path, int partitions) {
    return new KeyedDataset<>(this, reading("wholeTextFiles", TextFiles.whole(path), partitions));
  }

  @Override
  public PairDataset<String, byte[]> binaryFiles(String path, int partitions) {
    return new KeyedDataset<>(this, reading("binaryFiles", TextFiles.bytes(path), partitions));
  }

  @Override
  public <T> Dataset<T> read(Source<T> source, int partitions) {
    return new PlainDataset<>(this, reading("read", source, partitions));
  }

  @Override
  public <T> Dataset<T> union(List<? extends Dataset<T>> datasets) {
    Call call = call("union");
    List<Lineage> inputs = new ArrayList<>();
    datasets.forEach(dataset -> inputs.add(own(dataset, call)));
    return switch (inputs.size()) {
      case 0 -> parallelize(List.of(), 1);
      case 1 -> datasets.get(0);
      default -> new PlainDataset<>(this, LineageSteps.union(call, inputs));
    };
  }

  @Override
  public <T> Broadcast<T> broadcast(T value) {
    Call call = call("broadcast");
    return actions.broadcast(call, call.encode(Collections.singletonList(value)));
  }

  @Override
  public <R> Resource<R> resource(Opener<R> open) {
    Call call = call("resource");
    return new ResourceHandle<>(call.thaw(call.<Opener<R>>freeze(open)));
  }

  @Override
  public LongAccumulator longAccumulator(String name) {
    return new LongSum(accumulator(name, 0L, Long::sum, Long::sum));
  }

  @Override
  public DoubleAccumulator doubleAccumulator(String name) {
    return new DoubleSum(accumulator(name, 0.0, Double::sum, Double::sum));
  }

  @Override
  public <T> Accumulator<T, List<T>> collectionAccumulator(String name) {
    return this.<T, List<T>>accumulator(
        name,
        new ArrayList<>(),
        (list, element) -> {
          list.add(element);
          return list;
        },
        (list, more) -> {
          list.addAll(more);
          return list;
        });
  }

  @Override
  public <T, R> Accumulator<T, R> accumulator(
      String name, R zero, Combiner<R, T, R> add, Combiner<R, R, R> merge) {
    Call call = call("accumulator");
    call.freeze(add);
    return actions.accumulator(
        name, call.encodeOne(zero), add, call.thaw(call.<Combiner<R, R, R>>freeze(merge)));
  }

  @Override
  public <T, R> Future<Void> runJob(
      Dataset<T> dataset,
      List<Integer> partitions,
      Mapper<Iterator<T>, R> function,
      PartitionHandler<R> handler) {
    Call call = call("runJob");
    Definition definition = own(dataset, call).dataset();
    var terminal = new Terminals.Apply(call.freeze(function));
    int[] chosen = partitions.stream().mapToInt(Integer::intValue).distinct().toArray();
    if (chosen.length != partitions.size()) {
      throw call.invalid("was given a partition twice");
    }
    return actions.on(
        definition,
        planned -> {
          for (int partition : chosen) {
            if (partition < 0 || partition >= planned.partitions()) {
              throw call.invalid(
                  "asks for partition "
                      + partition
                      + " of a dataset that has "
                      + planned.partitions());
            }
          }
          return actions.handle(call, planned, chosen, terminal, handler);
        });
  }

  @Override
  public ReadStream<JsonObject> events(boolean tasks) {
    return jobs.observer().events(tasks);
  }

  @Override
  public Future<Object> result() {
    return jobs.observer().result();
  }

  @Override
  public void cancel(String reason, boolean interrupt) {
    jobs.cancelSoon(reason, interrupt);
  }

  @Override
  public Future<Boolean> cancelJob(String job, String reason, boolean interrupt) {
    return jobs.cancelJob(number(job), reason, interrupt);
  }

  @Override
  public Future<Boolean> cancelStage(String stage, String reason, boolean interrupt) {
    return jobs.ask(
        request -> new FromSubmitter.CancelStage(request, stageId(stage), reason, interrupt));
  }

  @Override
  public Future<Boolean> killAttempt(String attempt, String reason, boolean interrupt) {
    return jobs.ask(
        request -> new FromSubmitter.KillAttempt(request, jobs.id(), attempt, reason, interrupt));
  }

  @Override
  public Future<Boolean> killStageAttempts(String stage, String reason, boolean interrupt) {
    return jobs.ask(
        request -> new FromSubmitter.KillStageAttempts(request, stageId(stage), reason, interrupt));
  }

  @Override
  public Future<Void> close() {
    return jobs.closeSoon();
  }

  Call call(String method) {
    return new Call(scope, method);
  }

  /** A dataset that a call was given, as lineage. */
  Lineage.Reference own(Dataset<?> dataset, Call call) {
    if (dataset instanceof DatasetActions<?> own && own.run == this) {
      return own.lineage;
    }
    throw call.invalid("was given a dataset of another run");
  }

  /** {@code method} is the name that the user called. */
  private Lineage reading(String method, Source<?> source, int partitions) {
    Call call = call(method);
    int count = call.partitions(partitions);
    return new Lineage.Read(call, call.freeze(source), count);
  }

  private StageId stageId(String stage) {
    return new StageId(jobs.id(), number(stage));
  }

  /** Text that is no number names nothing. */
  private static int number(String id) {
    try {
      return Integer.parseInt(id);
    } catch (NumberFormatException e) {
      return -1;
    }
  }

  private record LongSum(Accumulator<Long, Long> sum) implements LongAccumulator {
    @Override
    public void add(long value) {
      sum.add(value);
    }

    @Override
    public long value() {
      return sum.value();
    }
  }

  private record DoubleSum(Accumulator<Double, Double> sum) implements DoubleAccumulator {
    @Override
    public void add(double value) {
      sum.add(value);
    }

    @Override
    public double value() {
      return sum.value();
    }
  }
}
