package dev.filbert.benchmarks.micro;

import dev.filbert.Pair;
import dev.filbert.benchmarks.Data;
import dev.filbert.benchmarks.Hashes;
import dev.filbert.benchmarks.Variant;
import dev.filbert.column.Columns;
import dev.filbert.column.Use;
import dev.filbert.flow.Costs;
import dev.filbert.flow.Mapped;
import dev.filbert.flow.Workspace;
import dev.filbert.serial.Codec;
import dev.filbert.sort.ExternalSort;
import dev.filbert.sort.SortOrder;
import dev.filbert.storage.BlockShelf;
import dev.filbert.storage.ColumnReader;
import dev.filbert.storage.ColumnWriter;
import dev.filbert.storage.Frames;
import dev.filbert.storage.MemoryBudget;
import dev.filbert.storage.ScratchFolder;
import dev.filbert.table.Aggregation;
import dev.filbert.table.Aggregator;
import dev.filbert.table.HashJoin;
import dev.filbert.table.JoinKind;
import dev.filbert.table.PairInput;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** The time for each record in the tables, the sorter and the codec, all in memory. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(HotLoops.RECORDS)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(1)
public class HotLoops {
  static final int RECORDS = 1 << 20;
  private static final int KEYS = RECORDS / 4;

  @Param({"STANDARD", "LONG_STRINGS", "RECORDS"})
  public Variant keys = Variant.STANDARD;

  private final Workspace workspace =
      new Workspace(
          Codec.ENGINE,
          new BlockShelf(new MemoryBudget(0), new ScratchFolder(Path.of("unused"))),
          Long.MAX_VALUE / 4,
          new Semaphore(1),
          new Costs(),
          new AtomicBoolean());

  @Benchmark
  public void combine(Blackhole sink) throws Exception {
    Aggregation.of(input(RECORDS), Aggregator.reducing((a, b) -> (Long) a + (Long) b), workspace)
        .pushTo(sink::consume);
  }

  @Benchmark
  public void join(Blackhole sink) throws Exception {
    HashJoin.of(input(RECORDS - KEYS), input(KEYS), JoinKind.INNER, workspace)
        .pushTo(sink::consume);
  }

  @Benchmark
  public void encodeAndSort(Blackhole sink) throws Exception {
    ExternalSort.of(frames(), new SortOrder(null, true), workspace).pushTo(sink::consume);
  }

  @Benchmark
  public void encodeAndDecode(Blackhole sink) throws Exception {
    new ColumnReader(frames(), Codec.ENGINE).forEachRemaining(sink::consume);
  }

  private Frames frames() throws Exception {
    List<byte[]> frames = new ArrayList<>();
    var writer =
        new ColumnWriter(
            1, Long.MAX_VALUE, (bucket, frame, length) -> frames.add(Arrays.copyOf(frame, length)));
    input(RECORDS)
        .batches()
        .pushTo(batch -> writer.write(Columns.pairs(batch.keys(), batch.values()), 0));
    writer.flush();
    return Frames.of(frames);
  }

  private PairInput input(int count) {
    return PairInput.computed(workspace.flow(pairs(count)), Use.WHOLE);
  }

  private Iterator<Pair<Object, Object>> pairs(int count) {
    var data = new Data(keys, 1);
    return new Mapped<>(
        LongStream.range(0, count).iterator(),
        i -> Pair.of(data.key(Math.floorMod(Hashes.mix(i), KEYS)), i));
  }
}
