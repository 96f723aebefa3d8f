package dev.filbert.storage;

import dev.filbert.transport.SharedMap;
import io.vertx.core.Future;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Carries what is too large for a message: results, broadcasts, slices of lists, and jars. A block
 * goes into the shared map in chunks while its writer's budget there allows, and otherwise waits
 * with the writer. Every method blocks.
 */
public final class BlockStore {
  /** With the piece that overshoots it, a chunk stays under 1 MiB. */
  public static final int CHUNK_SIZE = (1 << 20) - Pieces.MAX_SIZE - 1024;

  private record InMap(int chunks, long bytes) {}

  private final Storage storage;
  private final SharedMap chunks;
  private final long budget;
  private final AtomicLong used = new AtomicLong();
  private final Map<BlockId, InMap> written = new ConcurrentHashMap<>();

  BlockStore(Storage storage, SharedMap chunks, long budget) {
    this.storage = storage;
    this.chunks = chunks;
    this.budget = budget;
  }

  /**
   * Stores a sealed block of one bucket, and takes over freeing it.
   *
   * @param irreplaceable whether the writer keeps a copy, for when a chunk is lost with its owner
   */
  public Blob put(BlockId id, Block block, boolean irreplaceable) {
    storage.shelf().put(id, block);
    long size = block.size(0);
    int count = 0;
    if (used.addAndGet(size) <= budget) {
      count = copyToMap(id, block, size);
    } else {
      used.addAndGet(-size);
    }
    if (count > 0 && !irreplaceable) {
      storage.shelf().remove(id);
    }
    return new Blob.Stored(id, storage.address(), count, size);
  }

  Blob keep(BlockId id, Block block) {
    storage.shelf().put(id, block);
    return new Blob.Stored(id, storage.address(), 0, block.size(0));
  }

  public Frames read(Blob blob) {
    if (blob instanceof Blob.Inline inline) {
      return Frames.of(inline.frames());
    }
    var stored = (Blob.Stored) blob;
    return stored.chunks() == 0 ? fromWriter(stored) : new ChunkReader(stored);
  }

  /** Has the writer remove a block, without blocking. A lost writer's chunks are swept instead. */
  public Future<?> discard(Blob blob) {
    return blob instanceof Blob.Stored stored
        ? storage.call(stored.writer(), new BlockCalls.Discard(stored.block())).otherwiseEmpty()
        : Future.succeededFuture();
  }

  /** Removes a block of this writer, wherever it is. */
  public void remove(BlockId id) {
    storage.shelf().remove(id);
    InMap entry = written.remove(id);
    if (entry != null) {
      var deleted = new CompletableFuture<?>[entry.chunks];
      Arrays.setAll(deleted, chunk -> chunks.delete(ChunkKeys.of(storage.address(), id, chunk)));
      // A chunk whose owner does not answer goes with that owner.
      CompletableFuture.allOf(deleted).handle((done, failure) -> true).join();
      used.addAndGet(-entry.bytes);
    }
  }

  void removeIf(Predicate<BlockId> unwanted) {
    written.keySet().stream().filter(unwanted).forEach(this::remove);
    storage.shelf().removeIf(unwanted);
  }

  /** Returns the number of chunks, or 0 if the map failed and the block must wait here. */
  private int copyToMap(BlockId id, Block block, long size) {
    Frame packed = new Frame();
    int count = 0;
    int piece = 0;
    try {
      do {
        packed.clear();
        piece = block.pack(0, piece, CHUNK_SIZE, false, packed);
        written.put(id, new InMap(count + 1, size));
        String key = ChunkKeys.of(storage.address(), id, count++);
        // Not interruptible: a put that landed after its block's removal would stay for ever.
        chunks.put(key, Arrays.copyOf(packed.bytes(), packed.length())).join();
      } while (piece != BucketIndex.END);
      return count;
    } catch (CompletionException unreachable) {
      return 0;
    }
  }

  private Frames fromWriter(Blob.Stored stored) {
    return storage.read(stored.writer(), List.of(stored.block()), 0, CHUNK_SIZE).nextBlock();
  }

  /** Reads from the map, one chunk ahead, and turns to the writer if a chunk is lost. */
  private final class ChunkReader implements Frames {
    private final Blob.Stored stored;
    private CompletableFuture<Optional<byte[]>> ahead;
    private @Nullable Frames writer;
    private byte[] chunk = new byte[0];
    private int taken;
    private int offset;
    private long framesRead;

    ChunkReader(Blob.Stored stored) {
      this.stored = stored;
      ahead = request();
    }

    @Override
    public boolean next(Frame into) {
      into.clear();
      while (writer == null) {
        if (offset < chunk.length) {
          boolean continues = Pieces.unpack(chunk, offset, into);
          offset += Pieces.packedLength(chunk, offset);
          if (!continues) {
            framesRead++;
            return true;
          }
        } else if (taken == stored.chunks()) {
          return false;
        } else if (!takeChunk()) {
          writer = fromWriter(stored);
          for (long skipped = 0; skipped < framesRead; skipped++) {
            writer.next(into);
          }
        }
      }
      return writer.next(into);
    }

    private boolean takeChunk() {
      Optional<byte[]> found = Waiting.forBlock(ahead, "Cannot read the block store");
      if (found.isPresent()) {
        chunk = found.get();
        offset = 0;
        if (++taken < stored.chunks()) {
          ahead = request();
        }
      }
      return found.isPresent();
    }

    private CompletableFuture<Optional<byte[]>> request() {
      return chunks
          .get(ChunkKeys.of(stored.writer(), stored.block(), taken))
          .exceptionally(unreachable -> Optional.empty());
    }
  }
}
