package dev.filbert.executor;

import dev.filbert.column.Use;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Workspace;
import dev.filbert.function.Mapper;
import dev.filbert.id.Epoch;
import dev.filbert.plan.AccumulatorHandle;
import dev.filbert.plan.BroadcastHandle;
import dev.filbert.plan.Operator;
import dev.filbert.plan.Sieve;
import dev.filbert.plan.Site;
import dev.filbert.plan.Transforms;
import dev.filbert.protocol.DatasetPlan;
import dev.filbert.protocol.NarrowInput;
import dev.filbert.protocol.Outcome;
import dev.filbert.protocol.SharedVersion;
import dev.filbert.protocol.SplitChecksum;
import dev.filbert.protocol.ToExecutor;
import dev.filbert.serial.Frozen;
import dev.filbert.serial.Unchecked;
import dev.filbert.shuffle.MapOutputs;
import dev.filbert.shuffle.ShuffleReader;
import dev.filbert.storage.Blob;
import dev.filbert.storage.CachedPartition;
import dev.filbert.storage.Frames;
import dev.filbert.storage.Shared;
import dev.filbert.storage.Storage;
import dev.filbert.table.JoinTable;
import dev.filbert.table.PairInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Turns the plan's datasets into the flows of one attempt. */
final class Evaluation {
  private final RunningAttempt attempt;
  private final Storage storage;
  private final Workspace workspace;
  private final CachedFlows cached;

  Evaluation(RunningAttempt attempt, Storage storage, Workspace workspace) {
    this.attempt = attempt;
    this.storage = storage;
    this.workspace = workspace;
    cached = new CachedFlows(attempt, storage, workspace);
  }

  <T> Flow<T> flow(int dataset, int partition) throws Exception {
    return flow(dataset, partition, null, new ArrayList<>(0));
  }

  /** What closes each reader that it opens is added to {@code readers}. */
  @SuppressWarnings("unchecked")
  private <T> Flow<T> flow(
      int dataset, int partition, @Nullable Sieve sieve, List<Runnable> readers) throws Exception {
    ToExecutor.PersistedDataset persisted = attempt.launch.inputs().persisted().get(dataset);
    if (persisted == null) {
      return (Flow<T>) compute(dataset, partition, sieve, readers);
    }
    var key = new CachedPartition(attempt.run.id(), dataset, partition, persisted.basis());
    return (Flow<T>)
        cached.of(
            key, persisted.level(), () -> closing(own -> compute(dataset, partition, null, own)));
  }

  /** A flow at whose end its readers are closed, also those that it has not read to their ends. */
  private static <T> Flow<T> closing(Mapper<List<Runnable>, Flow<T>> open) throws Exception {
    List<Runnable> readers = new ArrayList<>(1);
    return open.apply(readers).onEnd(() -> readers.forEach(Runnable::run));
  }

  /** Completes the attempt's updates, once its terminal or shuffle writer is done. */
  void finish(DatasetSite terminal) {
    cached.finish();
    terminal.complete();
    workspace.noteHotKey();
  }

  /** Where the stage's terminal or shuffle writer runs. */
  DatasetSite terminalSite(int root) {
    return new DatasetSite(
        attempt.run.dataset(root),
        attempt.partitionId(),
        ~attempt.stageId(),
        null,
        new ArrayList<>(0));
  }

  @SuppressWarnings("unchecked")
  private Flow<Object> compute(
      int dataset, int partition, @Nullable Sieve sieve, List<Runnable> readers) throws Exception {
    SharedVersion shared = attempt.run.dataset(dataset).shared();
    if (shared != null) {
      return cached.shared(shared.key(partition), Use.WHOLE);
    }
    long start = System.nanoTime();
    Operator operator = attempt.run.operator(dataset, workspace.codec());
    attempt.costs.decodeNanos += System.nanoTime() - start;
    int origin = operator instanceof Transforms.CountedAs variant ? variant.origin() : dataset;
    var site = new DatasetSite(attempt.run.dataset(dataset), partition, origin, sieve, readers);
    var flow = (Flow<Object>) operator.open(site);
    return site.pass == null ? flow : flow.onEnd(site::complete);
  }

  final class DatasetSite implements Site {
    private final DatasetPlan dataset;
    private final int partition;
    private final int origin;
    private final @Nullable Sieve sieve;
    private final List<Runnable> readers;
    private Tallies.@Nullable Pass pass;

    DatasetSite(
        DatasetPlan dataset,
        int partition,
        int origin,
        @Nullable Sieve sieve,
        List<Runnable> readers) {
      this.readers = readers;
      this.sieve = sieve;
      this.dataset = dataset;
      this.partition = partition;
      this.origin = origin;
    }

    /** Counts what the site's functions have added to accumulators. */
    void complete() {
      if (pass != null) {
        pass.complete();
      }
    }

    @Override
    public int partition() {
      return partition;
    }

    @Override
    public int partitions() {
      return dataset.partitions();
    }

    @Override
    public Workspace workspace() {
      return workspace;
    }

    @Override
    public <T> T thaw(Frozen<T> function) {
      long start = System.nanoTime();
      T thawed = function.thaw(workspace.codec(), this::connect);
      attempt.costs.decodeNanos += System.nanoTime() - start;
      workspace.checkNotKilled();
      return thawed;
    }

    @Override
    public @Nullable Sieve sieve() {
      return sieve;
    }

    @Override
    public <T> Flow<T> input(int index) throws Exception {
      return input(index, sieve);
    }

    @Override
    public <T> Flow<T> input(int index, @Nullable Sieve wanted) throws Exception {
      NarrowInput input = dataset.inputs().get(index);
      int[] partitions =
          input.partitionsFor(partition, attempt.run.dataset(input.dataset()).partitions());
      return partitions.length == 1
          ? flow(input.dataset(), partitions[0], wanted, readers)
          : Flow.concat(
              partitions.length,
              i -> closing(own -> flow(input.dataset(), partitions[i], wanted, own)));
    }

    @Override
    public ShuffleReader shuffle(int index) throws Exception {
      return read(dataset.shuffles().get(index), partition);
    }

    @Override
    public ShuffleReader shuffleOfInput(int index) throws Exception {
      return read(gatheredBy(index), partition);
    }

    @Override
    public List<PairInput> wholeShuffleOfInput(int index) throws Exception {
      List<PairInput> buckets = new ArrayList<>();
      for (int reducer = 0; reducer < dataset.partitions(); reducer++) {
        buckets.add(read(gatheredBy(index), reducer).pairs(false));
      }
      return buckets;
    }

    @Override
    public @Nullable JoinTable sharedTable(int index) throws Exception {
      int shuffle = gatheredBy(index);
      // A first guess: the index of narrow rows can take more than they do.
      long room = 2 * read(shuffle, 0).totalHeapBytes() + (64 << 10);
      Shared<JoinTable> table = attempt.run.tableOf(shuffle, epochOf(shuffle), room);
      workspace.closeAtEnd(table::release);
      // Any one task builds it for all, and must not seem to have the largest partition for that.
      long own = attempt.costs.recordsRead;
      JoinTable built =
          table.acquire(bytes -> JoinTable.of(wholeShuffleOfInput(index), bytes, workspace));
      attempt.costs.recordsRead = own;
      return built;
    }

    private int gatheredBy(int input) {
      return attempt.run.dataset(dataset.inputs().get(input).dataset()).shuffles().get(0);
    }

    private Epoch epochOf(int shuffle) throws Exception {
      Epoch epoch = attempt.launch.inputs().epochs().get(shuffle);
      if (epoch == null) {
        throw attempt.inputFailed(new Outcome.ShuffleNeeded(shuffle));
      }
      return epoch;
    }

    private ShuffleReader read(int shuffle, int reducer) throws Exception {
      Epoch epoch = epochOf(shuffle);
      MapOutputs statuses;
      try {
        statuses =
            attempt
                .run
                .statuses(shuffle, epoch)
                .orElseThrow(
                    () -> attempt.inputFailed(new Outcome.TrackerEntryMissing(shuffle, epoch)));
      } catch (ExecutionException e) {
        String problem = "Cannot read the map output tracker: " + e.getCause();
        throw attempt.inputFailed(ExceptionReport.of(new IOException(problem, e.getCause())));
      }
      return new ShuffleReader(
          attempt.run.id(),
          statuses,
          reducer,
          storage,
          workspace,
          (map, status, cause) ->
              attempt.inputFailed(
                  new Outcome.FetchFailed(
                      shuffle,
                      map,
                      status.writer(),
                      String.valueOf(cause.getMessage()),
                      Storage.wasUnreachable(cause))));
    }

    @Override
    public Runnable closeWithPartition(AutoCloseable reader) {
      Runnable close = workspace.closeByEnd(reader);
      readers.add(close);
      return close;
    }

    @Override
    public Frames read(Blob blob) {
      attempt.costs.bytesRead += blob.size();
      return storage.store().read(blob);
    }

    @Override
    public Flow<Object> sharedInput(Use use) {
      SharedVersion input = attempt.run.dataset(dataset.inputs().get(0).dataset()).shared();
      return cached.shared(Objects.requireNonNull(input).key(partition), use);
    }

    @Override
    public Flow<Object> share(String fingerprint, Flow<Object> records) throws Exception {
      return cached.share(fingerprint, partition, records);
    }

    @Override
    public void reportChecksum(long checksum) {
      attempt.tallies.add(new SplitChecksum(origin, partition, checksum));
    }

    private Object connect(Object captured) {
      if (captured instanceof AccumulatorHandle<?, ?> accumulator) {
        if (pass == null) {
          pass = attempt.tallies.new Pass(origin, partition, workspace.codec());
        }
        pass.connect(accumulator);
      } else if (captured instanceof BroadcastHandle<?> broadcast) {
        try {
          // Now rather than on first use, where user code could swallow a failed fetch.
          Object value = attempt.run.broadcast(broadcast.id(), workspace.codec());
          broadcast.connect(() -> value);
        } catch (Exception e) {
          throw Unchecked.rethrow(e);
        }
      }
      return captured;
    }
  }
}
