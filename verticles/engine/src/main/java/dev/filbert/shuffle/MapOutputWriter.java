package dev.filbert.shuffle;

import dev.filbert.Pair;
import dev.filbert.Partitioner;
import dev.filbert.column.ColumnKeys;
import dev.filbert.column.Columns;
import dev.filbert.column.PairBatch;
import dev.filbert.column.Use;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Workspace;
import dev.filbert.id.AttemptId;
import dev.filbert.id.RunId;
import dev.filbert.key.Keys;
import dev.filbert.storage.Block;
import dev.filbert.storage.BlockId;
import dev.filbert.storage.Storage;
import dev.filbert.storage.ValueWriter;
import dev.filbert.table.Aggregator;
import dev.filbert.table.MapSideCombiner;
import dev.filbert.table.PairInput;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Writes one map task's output: a block with a bucket for each reducer. */
public final class MapOutputWriter implements AutoCloseable {
  private static final int BUFFER_MEMORY = 2 << 20;

  private final Workspace workspace;
  private final Partitioner<Object> partitioner;
  private final boolean byHash;
  private final Block block;
  private final @Nullable ValueWriter[] buckets;
  private final CRC32C crc = new CRC32C();
  private long checksum;
  private boolean committed;

  public MapOutputWriter(
      Workspace workspace, Partitioner<Object> partitioner, int reducers, Block block) {
    this.workspace = workspace;
    this.partitioner = partitioner;
    this.block = block;
    byHash = partitioner instanceof HashPartitioner;
    buckets = new ValueWriter[reducers];
  }

  /** The block that an attempt writes. */
  public static BlockId blockOf(RunId run, AttemptId attempt) {
    return new BlockId(run, attempt.toString());
  }

  /** Writes the pairs, combining those of one key first if there is an aggregator. */
  public void writeAll(
      Flow<Pair<Object, Object>> pairs, Use valueUse, @Nullable Aggregator aggregator)
      throws Exception {
    Flow<PairBatch> batches = PairInput.computed(pairs, valueUse).batches();
    if (aggregator == null) {
      batches.pushTo(batch -> write(batch.keys(), batch.values()));
      return;
    }
    var combiner = new MapSideCombiner(workspace, aggregator, this::write);
    batches.pushTo(combiner);
    combiner.flush();
  }

  /** Puts the block on the shelf. */
  public MapStatus commit(RunId run, AttemptId attempt, Storage storage) {
    byte[] sizes = new byte[buckets.length];
    for (int bucket = 0; bucket < buckets.length; bucket++) {
      ValueWriter writer = buckets[bucket];
      if (writer != null) {
        writer.flush();
        sizes[bucket] = BucketSize.compress(block.size(bucket));
      }
    }
    storage.shelf().put(blockOf(run, attempt), block.seal());
    committed = true;
    return new MapStatus(attempt, storage.address(), sizes, checksum);
  }

  /** Reverts the writes, unless they were committed. */
  @Override
  public void close() {
    if (!committed) {
      block.free();
    }
  }

  private void write(Columns keys, Columns values) {
    for (int i = 0; i < keys.size(); i++) {
      int bucket =
          byHash
              ? Keys.partition(ColumnKeys.hash(keys, i, 0), buckets.length)
              : partitioner.partitionOf(keys.get(i));
      ValueWriter writer = buckets[bucket];
      if (writer == null) {
        writer = openBucket(bucket);
      }
      writer.encoder().write(keys.get(i));
      writer.encoder().write(values.get(i));
      writer.endRecord();
    }
  }

  private ValueWriter openBucket(int bucket) {
    var writer =
        new ValueWriter(
            (frame, length) -> append(bucket, frame, length),
            ValueWriter.frameSizeFor(buckets.length, BUFFER_MEMORY));
    buckets[bucket] = writer;
    return writer;
  }

  private void append(int bucket, byte[] frame, int length) {
    long start = System.nanoTime();
    crc.reset();
    crc.update(frame, 0, length);
    checksum = Keys.hash(checksum + (((long) bucket << 32) | crc.getValue()));
    block.append(bucket, frame, length);
    workspace.costs().shuffleBytesWritten += length;
    workspace.costs().shuffleWriteNanos += System.nanoTime() - start;
  }
}
