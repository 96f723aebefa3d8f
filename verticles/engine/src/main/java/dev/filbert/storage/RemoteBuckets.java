package dev.filbert.storage;

import dev.filbert.id.Address;
import dev.filbert.transport.Fabric;
import dev.filbert.transport.Message;
import dev.filbert.transport.Service;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Fetches buckets from another node in bounded chunks, always one chunk ahead of the reader. */
final class RemoteBuckets implements BucketStream, Frames {
  private static final int MAX_BLOCKS_PER_CALL = 512;

  /** The pauses between the calls to a member of the cluster add up to this. */
  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** A call that took this long to fail met no passing fault. */
  private static final long TIMED_OUT_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final Fabric fabric;
  private final Service service;
  private final Address server;
  private final List<BlockId> blocks;
  private final int bucket;
  private final int chunkSize;
  private final boolean compress;

  private int fetchedBlocks;
  private CompletableFuture<Message> ahead;
  private BlockCalls.Chunk chunk = new BlockCalls.Chunk(new byte[0], new int[0], 0, null);
  private int offset;
  private int endsPassed;
  private boolean blockEnded;
  private long waitedNanos;

  RemoteBuckets(
      Fabric fabric,
      Service service,
      Address server,
      List<BlockId> blocks,
      int bucket,
      int chunkSize,
      boolean compress) {
    this.fabric = fabric;
    this.service = service;
    this.server = server;
    this.blocks = blocks;
    this.bucket = bucket;
    this.chunkSize = chunkSize;
    this.compress = compress;
    ahead = request();
  }

  @Override
  public Frames nextBlock() {
    blockEnded = false;
    return this;
  }

  @Override
  public long waitedNanos() {
    return waitedNanos;
  }

  @Override
  public boolean next(Frame into) {
    into.clear();
    while (!blockEnded) {
      if (endsPassed < chunk.ends().length && offset == chunk.ends()[endsPassed]) {
        endsPassed++;
        blockEnded = true;
      } else if (offset == chunk.pieces().length) {
        takeChunk();
      } else {
        boolean continues = Pieces.unpack(chunk.pieces(), offset, into);
        offset += Pieces.packedLength(chunk.pieces(), offset);
        if (!continues) {
          return true;
        }
      }
    }
    return false;
  }

  private void takeChunk() {
    if (chunk.failure() != null) {
      throw new BlockUnreadableException(chunk.failure(), null);
    }
    long start = System.nanoTime();
    chunk = awaitChunk(start);
    waitedNanos += System.nanoTime() - start;
    offset = 0;
    endsPassed = 0;
    fetchedBlocks += chunk.ends().length;
    if (fetchedBlocks < blocks.size() && chunk.failure() == null) {
      ahead = request();
    }
  }

  private BlockCalls.Chunk awaitChunk(long start) {
    for (long pause = RETRY_NANOS / 16; ; pause *= 2) {
      try {
        return (BlockCalls.Chunk) Waiting.forBlock(ahead, "Cannot fetch from " + server.host());
      } catch (BlockUnreadableException unanswered) {
        if (!fabric.hasNode(server.node())
            || pause > RETRY_NANOS / 2
            || System.nanoTime() - start > TIMED_OUT_NANOS) {
          throw unanswered;
        }
        LockSupport.parkNanos(pause);
        ahead = request();
      }
    }
  }

  private CompletableFuture<Message> request() {
    var wanted =
        blocks.subList(fetchedBlocks, Math.min(blocks.size(), fetchedBlocks + MAX_BLOCKS_PER_CALL));
    return service
        .call(server, new BlockCalls.Fetch(wanted, bucket, chunk.piece(), chunkSize, compress))
        .toCompletionStage()
        .toCompletableFuture();
  }
}
