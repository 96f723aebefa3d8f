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
import dev.filbert.storage.ColumnWriter;
import dev.filbert.storage.Storage;
import dev.filbert.table.Aggregator;
import dev.filbert.table.MapSideCombiner;
import dev.filbert.table.PairInput;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Writes one map task's output: a block with a bucket for each reducer. */
public final class MapOutputWriter implements AutoCloseable {
  private static final int BUFFER_MEMORY = 4 << 20;

  /** What a table takes for each pair, besides the pair. */
  private static final int INDEX_BYTES = 16;

  /** Stops a block's index from filling the heap before the scheduler has heard of it. */
  private static final long MAX_PIECES = Runtime.getRuntime().maxMemory() / 256;

  private final Workspace workspace;
  private final Partitioner<Object> partitioner;
  private final int reducers;
  private final Block block;
  private final ColumnWriter writer;
  private final CRC32C crc = new CRC32C();
  private int[] targets = {};
  private long[] hashes = {};
  private long pairs;
  private long checksum;
  private boolean committed;

  public MapOutputWriter(
      Workspace workspace, Partitioner<Object> partitioner, int reducers, Block block) {
    this.workspace = workspace;
    this.partitioner = partitioner;
    this.block = block;
    this.reducers = reducers;
    writer = new ColumnWriter(reducers, BUFFER_MEMORY, this::append);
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
    writer.flush();
    storage.shelf().put(blockOf(run, attempt), block.seal());
    committed = true;
    return new MapStatus(
        attempt,
        storage.address(),
        BucketSizes.of(block),
        block.nextPiece() - 1,
        checksum,
        writer.heapBytes() + INDEX_BYTES * pairs);
  }

  /** Reverts the writes, unless they were committed. */
  @Override
  public void close() {
    if (!committed) {
      block.free();
    }
  }

  private void write(Columns keys, Columns values) {
    int size = keys.size();
    if (targets.length < size) {
      targets = new int[size];
      hashes = new long[size];
    }
    if (partitioner instanceof HashPartitioner) {
      ColumnKeys.hashes(keys, 0, hashes);
      for (int i = 0; i < size; i++) {
        targets[i] = Keys.partition(hashes[i], reducers);
      }
    } else if (partitioner instanceof RangePartitioner ranges) {
      ranges.partitionsOf(keys, targets);
    } else {
      for (int i = 0; i < size; i++) {
        targets[i] = partitioner.partitionOf(keys.get(i));
      }
    }
    writer.write(keys, values, 0, size, targets);
    pairs += size;
  }

  private void append(int bucket, byte[] frame, int length) {
    if (block.nextPiece() > MAX_PIECES) {
      throw new IllegalStateException(
          "This task's output for %s reducers is in more pieces than its heap can keep track of. Use fewer reducers, or a larger heap."
              .formatted(reducers));
    }
    long start = System.nanoTime();
    crc.reset();
    crc.update(frame, 0, length);
    checksum = Keys.hash(checksum + (((long) bucket << 32) | crc.getValue()));
    block.append(bucket, frame, length);
    workspace.costs().shuffleBytesWritten += length;
    workspace.costs().shuffleWriteNanos += System.nanoTime() - start;
  }
}
