package dev.filbert.storage;

import dev.filbert.id.Address;
import dev.filbert.transport.Message;
import dev.filbert.transport.Service;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Fetches buckets from another node in bounded chunks, always one chunk ahead of the reader. */
final class RemoteBuckets implements BucketStream, Frames {
  private static final int MAX_BLOCKS_PER_CALL = 512;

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
      Service service,
      Address server,
      List<BlockId> blocks,
      int bucket,
      int chunkSize,
      boolean compress) {
    this.service = service;
    this.server = server;
    this.blocks = blocks;
    this.bucket = bucket;
    this.chunkSize = chunkSize;
    this.compress = compress;
    ahead = request(0);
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
    chunk = (BlockCalls.Chunk) Waiting.forBlock(ahead, "Cannot fetch from " + server.host());
    waitedNanos += System.nanoTime() - start;
    offset = 0;
    endsPassed = 0;
    fetchedBlocks += chunk.ends().length;
    if (fetchedBlocks < blocks.size() && chunk.failure() == null) {
      ahead = request(chunk.piece());
    }
  }

  private CompletableFuture<Message> request(int piece) {
    var wanted =
        blocks.subList(fetchedBlocks, Math.min(blocks.size(), fetchedBlocks + MAX_BLOCKS_PER_CALL));
    return service
        .call(server, new BlockCalls.Fetch(wanted, bucket, piece, chunkSize, compress))
        .toCompletionStage()
        .toCompletableFuture();
  }
}
