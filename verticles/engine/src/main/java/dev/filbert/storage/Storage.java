package dev.filbert.storage;

import static java.util.Objects.requireNonNull;

import dev.filbert.concurrent.BlockingPool;
import dev.filbert.config.Settings;
import dev.filbert.id.Address;
import dev.filbert.id.RunId;
import dev.filbert.transport.Fabric;
import dev.filbert.transport.Message;
import dev.filbert.transport.Service;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.VertxException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One verticle's storage: its shelf, cache and block store, and the server through which others
 * read them.
 */
public final class Storage {
  /** The servers of this JVM. Those on the reader's own node are read in place. */
  private static final Map<Address, Storage> OPEN = new ConcurrentHashMap<>();

  private static final int SERVER_THREADS = 4;

  private final Fabric fabric;
  private final BlockShelf shelf;
  private final PartitionCache cache;
  private final BlockStore store;
  private final BlockingPool pool;
  private @Nullable Service service;
  private volatile @Nullable UnaryOperator<Message> otherRequests;

  private Storage(Fabric fabric, Settings settings, long memory) {
    this.fabric = fabric;
    shelf = new BlockShelf(new MemoryBudget(memory), new ScratchFolder(settings.workDir()));
    cache = new PartitionCache(shelf);
    pool = new BlockingPool("filbert-storage", SERVER_THREADS);
    long mapBudget =
        settings.bytesOr("results.block-store-memory", Runtime.getRuntime().maxMemory() / 8);
    store = new BlockStore(this, fabric.chunks(), fabric.isLocal() ? 0 : mapBudget);
  }

  public static Future<Storage> open(
      Context context, Fabric fabric, Settings settings, long memory) {
    Storage storage = new Storage(fabric, settings, memory);
    return storage
        .pool
        .run(context, storage.shelf.scratch()::prepare)
        .compose(
            prepared ->
                Service.open(
                    context,
                    fabric,
                    "blocks",
                    request -> storage.pool.call(context, () -> storage.serve(request))))
        .map(
            service -> {
              storage.service = service;
              OPEN.put(service.address(), storage);
              return storage;
            })
        .onFailure(e -> storage.pool.shutdown());
  }

  public Address address() {
    return requireNonNull(service).address();
  }

  public BlockShelf shelf() {
    return shelf;
  }

  public PartitionCache cache() {
    return cache;
  }

  public BlockStore store() {
    return store;
  }

  /** For work on blocks that an event loop wants done. */
  public BlockingPool pool() {
    return pool;
  }

  /**
   * Reads one bucket of blocks that a server holds.
   *
   * @param chunkSize how much to fetch at a time, if the server is on another node
   */
  public BucketStream read(Address server, List<BlockId> blocks, int bucket, int chunkSize) {
    if (!server.node().equals(address().node())) {
      boolean crossesNetwork = !server.host().equals(address().host());
      return new RemoteBuckets(
          fabric, requireNonNull(service), server, blocks, bucket, chunkSize, crossesNetwork);
    }
    Iterator<BlockId> each = blocks.iterator();
    return () -> {
      Storage holder = OPEN.get(server);
      if (holder == null) {
        throw new BlockUnreadableException("Its holder has stopped", null);
      }
      return holder.require(each.next()).read(bucket);
    };
  }

  /** Whether a {@link #read} failed because its server gave no answer, and not for one block. */
  public static boolean wasUnreachable(BlockUnreadableException failure) {
    return failure.getCause() instanceof VertxException;
  }

  /** Frees all that is held for the runs. Blocks. */
  public void dropRuns(Predicate<RunId> ended) {
    cache.removeIf(key -> ended.test(key.run()));
    store.removeIf(id -> ended.test(id.run()));
  }

  public Future<Void> close(Context context) {
    OPEN.remove(address());
    return requireNonNull(service)
        .close()
        .eventually(
            () ->
                pool.run(
                    context,
                    () -> {
                      dropRuns(run -> true);
                      shelf.scratch().close();
                    }))
        .onComplete(closed -> pool.shutdown());
  }

  /** Sets who answers, on the pool, the requests that are not about blocks. */
  public void answerOtherRequests(UnaryOperator<Message> answerer) {
    otherRequests = answerer;
  }

  public Future<Message> call(Address server, Message request) {
    return requireNonNull(service).call(server, request);
  }

  private Block require(BlockId id) {
    Block block = shelf.find(id);
    if (block == null) {
      block = cache.export(id);
    }
    if (block == null) {
      throw new BlockUnreadableException("Its holder no longer has it", null);
    }
    return block;
  }

  private Message serve(Message request) {
    if (request instanceof BlockCalls.Discard discard) {
      store.remove(discard.block());
      return discard;
    }
    if (!(request instanceof BlockCalls.Fetch fetch)) {
      return requireNonNull(otherRequests).apply(request);
    }
    Frame pieces = new Frame();
    int[] ends = new int[fetch.blocks().size()];
    int complete = 0;
    int piece = fetch.piece();
    String failure = null;
    while (complete < ends.length && pieces.length() < fetch.limit() && failure == null) {
      try {
        piece =
            require(fetch.blocks().get(complete))
                .pack(fetch.bucket(), piece, fetch.limit(), fetch.compress(), pieces);
        if (piece == BucketIndex.END) {
          ends[complete++] = pieces.length();
        }
      } catch (BlockUnreadableException e) {
        failure = String.valueOf(e.getMessage());
      }
    }
    int length = failure == null ? pieces.length() : complete == 0 ? 0 : ends[complete - 1];
    return new BlockCalls.Chunk(
        Arrays.copyOf(pieces.bytes(), length), Arrays.copyOf(ends, complete), piece, failure);
  }
}
