package dev.filbert.executor;

import dev.filbert.StorageLevel;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Workspace;
import dev.filbert.protocol.AccumulatorUpdate;
import dev.filbert.protocol.Outcome;
import dev.filbert.protocol.ToExecutor;
import dev.filbert.storage.Block;
import dev.filbert.storage.BlockStore;
import dev.filbert.storage.BlockUnreadableException;
import dev.filbert.storage.BucketStream;
import dev.filbert.storage.CacheKey;
import dev.filbert.storage.Frame;
import dev.filbert.storage.Frames;
import dev.filbert.storage.PartitionCache;
import dev.filbert.storage.Storage;
import dev.filbert.storage.Values;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** Reads and fills the cache for one attempt. */
final class CachedFlows {
  /**
   * Follows a cached partition's last record. Readers skip the functions that made the partition,
   * so they report those functions' updates, in case the attempt that cached it never did.
   */
  private record Trailer(List<AccumulatorUpdate> updates) {}

  private final Attempt attempt;
  private final Storage storage;
  private final Workspace workspace;

  CachedFlows(Attempt attempt, Storage storage, Workspace workspace) {
    this.attempt = attempt;
    this.storage = storage;
    this.workspace = workspace;
  }

  /** The partition, if this executor or the one that the launch names has it. */
  @Nullable Flow<Object> find(CacheKey key) {
    Iterator<Object> records = storage.cache().read(key);
    if (records == null) {
      records = fetch(key);
    }
    return records == null ? null : workspace.input(new Reader(records, key));
  }

  /** The flow, which enters the cache if it is consumed to its end. */
  Flow<Object> keeping(Flow<Object> flow, CacheKey key, StorageLevel level) {
    PartitionCache.Entry entry = storage.cache().begin(key, level, workspace.codec());
    workspace.closeAtEnd(entry);
    return flow.through(
            next ->
                record -> {
                  entry.add(record);
                  next.accept(record);
                })
        .onEnd(
            () -> {
              // A function may have swallowed a kill or a failed fetch, and cut the records short.
              if (attempt.inputFailure() == null && !attempt.isKilled()) {
                List<AccumulatorUpdate> updates = attempt.tallies.updates();
                if (!updates.isEmpty()) {
                  entry.add(new Trailer(updates));
                }
                entry.commit();
              }
            });
  }

  /** Copies the whole partition first, so that a failure leaves it free to be computed instead. */
  private @Nullable Iterator<Object> fetch(CacheKey key) {
    for (ToExecutor.CacheLocation location : attempt.launch.cachedElsewhere()) {
      if (location.node() == key.node() && location.partition() == key.partition()) {
        Block copy = storage.shelf().newBlock(key, 1);
        workspace.closeAtEnd(copy::free);
        try {
          BucketStream stream =
              storage.read(
                  location.blockServer(), List.of(key.blockId()), 0, BlockStore.CHUNK_SIZE);
          Frames frames = stream.nextBlock();
          for (Frame frame = new Frame();
              frames.next(frame);
              attempt.costs.bytesRead += frame.length()) {
            workspace.checkNotKilled();
            copy.append(0, frame.bytes(), frame.length());
          }
          attempt.costs.fetchWaitNanos += stream.waitedNanos();
          return new Values<>(copy.seal().read(0), workspace.codec());
        } catch (BlockUnreadableException gone) {
          copy.free();
        }
      }
    }
    return null;
  }

  private final class Reader implements Iterator<Object> {
    private final Iterator<Object> records;
    private final CacheKey key;
    private Object next = this;

    Reader(Iterator<Object> records, CacheKey key) {
      this.records = records;
      this.key = key;
    }

    @Override
    public boolean hasNext() {
      try {
        while (next == this && records.hasNext()) {
          next = records.next();
          if (next instanceof Trailer trailer) {
            attempt.tallies.adopt(trailer.updates);
            next = this;
          }
        }
      } catch (BlockUnreadableException e) {
        storage.cache().remove(key);
        throw attempt.inputFailed(
            new Outcome.Killed("A cached partition could not be read. " + e.getMessage()));
      }
      return next != this;
    }

    @Override
    public Object next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      Object record = next;
      next = this;
      return record;
    }
  }
}
