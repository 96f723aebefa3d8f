package dev.filbert.executor;

import dev.filbert.StorageLevel;
import dev.filbert.column.Columns;
import dev.filbert.column.Projection;
import dev.filbert.column.Use;
import dev.filbert.flow.ColumnFlow;
import dev.filbert.flow.Flattened;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Mapped;
import dev.filbert.flow.Workspace;
import dev.filbert.id.Address;
import dev.filbert.plan.PermanentFailure;
import dev.filbert.protocol.CacheDigest;
import dev.filbert.protocol.Outcome;
import dev.filbert.protocol.Update;
import dev.filbert.serial.Codec;
import dev.filbert.serial.Digest;
import dev.filbert.serial.Immutability;
import dev.filbert.storage.Block;
import dev.filbert.storage.BlockStore;
import dev.filbert.storage.BlockUnreadableException;
import dev.filbert.storage.BucketStream;
import dev.filbert.storage.CachedPartition;
import dev.filbert.storage.Frame;
import dev.filbert.storage.Frames;
import dev.filbert.storage.PartitionCache;
import dev.filbert.storage.Storage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Reads and fills the cache for one attempt. */
final class CachedFlows {
  /**
   * Goes with a cached partition. Readers skip the functions that made it, so they report those
   * functions' updates, in case the attempt that cached it never did.
   */
  private record Summary(CacheDigest digest, List<Update> beneath) {}

  private final RunningAttempt attempt;
  private final Storage storage;
  private final Workspace workspace;

  /** The partitions that are being pulled, and could not be kept. */
  private final Deque<Iterator<?>> unfinished = new ArrayDeque<>(0);

  CachedFlows(RunningAttempt attempt, Storage storage, Workspace workspace) {
    this.attempt = attempt;
    this.storage = storage;
    this.workspace = workspace;
  }

  /**
   * A persisted partition: from this executor's cache, from another's, or computed. Nothing is
   * asked for before its first record is, so that the attempt holds no claim while it does other
   * work.
   */
  Flow<Object> of(CachedPartition key, StorageLevel level, Callable<Flow<Object>> compute) {
    PartitionCache.Contents here = storage.cache().read(key, workspace.codec());
    return here != null ? read(here, key) : Flow.concat(1, first -> obtain(key, level, compute));
  }

  /** A shared partition. If nobody has it, the attempt runs again once it has been built again. */
  Flow<Object> shared(CachedPartition key, Use use) {
    PartitionCache.Contents here = storage.cache().read(key, workspace.codec());
    return here != null
        ? project(here, key, use)
        : Flow.concat(1, first -> project(find(key), key, use));
  }

  /** See {@link dev.filbert.plan.Site#share}. */
  Flow<Object> share(String fingerprint, int partition, Flow<Object> records) throws Exception {
    var key = CachedPartition.shared(fingerprint, partition, 0);
    // Objects, and even a codec, would keep the classes of a run that has ended.
    PartitionCache.Entry entry =
        attempt.run.outlasts(workspace.codec().loader())
            ? storage.cache().begin(key, StorageLevel.MEMORY_AND_DISK, workspace.codec())
            : storage.cache().begin(key, StorageLevel.SERIALIZED, Codec.ENGINE);
    return new Filling(key, entry).from(() -> records);
  }

  /** Goes through the rest of what was only read in part, since it has no digest until then. */
  void finish() {
    while (!unfinished.isEmpty()) {
      unfinished.removeLast().forEachRemaining(record -> {});
    }
  }

  private Flow<Object> obtain(
      CachedPartition key, StorageLevel level, Callable<Flow<Object>> compute) throws Exception {
    PartitionCache.Contents found = find(key);
    return found != null
        ? read(found, key)
        : new Filling(key, storage.cache().begin(key, level, workspace.codec())).from(compute);
  }

  /** Is null if no executor has it. */
  private PartitionCache.@Nullable Contents find(CachedPartition key) throws InterruptedException {
    for (Address holder = attempt.ask(key, null); ; holder = attempt.ask(key, holder)) {
      PartitionCache.Contents found = storage.cache().read(key, workspace.codec());
      if (found == null && holder == null) {
        return null;
      } else if (holder == null) {
        attempt.release(key);
      } else if (found == null && !holder.equals(storage.address())) {
        found = fetch(key, holder);
      }
      if (found != null) {
        return found;
      }
    }
  }

  private Flow<Object> project(
      PartitionCache.@Nullable Contents all, CachedPartition key, Use use) {
    if (all == null) {
      throw attempt.inputFailed(new Outcome.Killed("A shared partition was lost"));
    }
    Iterator<Columns> used = new Mapped<>(all.flat(), new Projection(use));
    return flowOf(new PartitionCache.Contents(used, all.rest(), all.summary()), key, true);
  }

  /** Copies the whole partition first, so that a failure leaves it free to be computed instead. */
  private PartitionCache.@Nullable Contents fetch(CachedPartition key, Address holder) {
    Block copy = storage.shelf().newBlock(key);
    workspace.closeAtEnd(copy::free);
    try {
      for (int bucket = 0; bucket < PartitionCache.BUCKETS; bucket++) {
        BucketStream stream =
            storage.read(holder, List.of(key.blockId()), bucket, BlockStore.CHUNK_SIZE);
        Frames frames = stream.nextBlock();
        for (Frame frame = new Frame();
            frames.next(frame);
            attempt.costs.bytesRead += frame.length()) {
          workspace.checkNotKilled();
          copy.append(bucket, frame.bytes(), frame.length());
        }
        attempt.costs.fetchWaitNanos += stream.waitedNanos();
      }
      return PartitionCache.Contents.of(copy.seal(), workspace.codec());
    } catch (BlockUnreadableException gone) {
      copy.free();
      return null;
    }
  }

  private Flow<Object> read(PartitionCache.Contents contents, CachedPartition key) {
    var summary = (Summary) contents.summary();
    attempt.tallies.add(summary.digest);
    attempt.tallies.adopt(summary.beneath);
    return flowOf(contents, key, true);
  }

  private Flow<Object> flowOf(
      PartitionCache.Contents contents, CachedPartition key, boolean isInput) {
    Iterator<Columns> chunks = new Reader<>(contents.flat(), key);
    if (contents.rest() == null) {
      return ColumnFlow.ofRows(chunks, isInput, workspace);
    }
    Iterator<Object> rest = new Reader<>(contents.rest(), key);
    Iterator<Object> all = chunks.hasNext() ? both(recordsOf(chunks), rest) : rest;
    return (isInput ? workspace.input(all) : workspace.flow(all)).settled();
  }

  private Iterator<Object> recordsOf(Iterator<Columns> chunks) {
    return ColumnFlow.ofRows(chunks, false, workspace).iterator();
  }

  private static Iterator<Object> both(Iterator<Object> first, Iterator<Object> second) {
    return new Flattened<>(List.of(first, second).iterator(), part -> part);
  }

  /**
   * Computes a partition whole before any of it is read, so that all its readers see one value. If
   * it cannot be kept, its records go on as they come, and only its digest is left. A shared one
   * must be kept, and gives its digest and size instead of its records.
   */
  private final class Filling {
    private final CachedPartition key;
    private final PartitionCache.Entry entry;
    private final Digest digests = new Digest(workspace.codec());
    private final int firstUpdate = attempt.tallies.mark();

    /** Is null from the first record on that columns cannot hold. */
    private @Nullable FlatRecords flat = new FlatRecords(digests);

    private long digest;
    private boolean keeping = true;

    Filling(CachedPartition key, PartitionCache.Entry entry) {
      this.key = key;
      this.entry = entry;
      workspace.closeAtEnd(entry);
    }

    Flow<Object> from(Callable<Flow<Object>> compute) throws Exception {
      Flow<Object> unkept = compute.call().flatMap(this::offer, workspace);
      Flow<Object> all =
          Flow.concat(3, part -> part == 0 ? unkept : part == 1 ? workspace.flow(drain()) : end());
      return Flow.either(all, Flow.concat(1, first -> workspace.flow(tracked(all.iterator()))));
    }

    /** Returns the records that must go on now. */
    private Iterator<Object> offer(Object record) {
      if (flat != null) {
        return flat.add(record) ? drain() : Collections.emptyIterator();
      }
      digest = Digest.mix(digest, digests.of(record));
      if (key.isShared() && !digests.hasMetUnkeepable() && !Immutability.holdsFor(record)) {
        // What one run does to an element must not reach the next.
        entry.serialize();
      }
      if (keeping && !digests.hasMetUnkeepable() && entry.add(record, workspace.snapshots())) {
        return Collections.emptyIterator();
      }
      return pass(Collections.singleton(record).iterator());
    }

    /** The same for the records that wait in columns. */
    private Iterator<Object> drain() {
      if (flat == null || flat.waiting().size() == 0) {
        return Collections.emptyIterator();
      } else if (flat.waiting().layout().isFlat) {
        FlatRecords.Chunk chunk = flat.take();
        digest = Digest.mix(digest, chunk.digest());
        return keeping && entry.add(chunk.rows(), chunk.footprint())
            ? Collections.emptyIterator()
            : pass(recordsOf(List.of(chunk.rows()).iterator()));
      }
      Columns objects = flat.waiting();
      flat = null;
      List<Iterator<Object>> passed = new ArrayList<>();
      for (int row = 0; row < objects.size(); row++) {
        passed.add(offer(objects.get(row)));
      }
      return new Flattened<>(passed.iterator(), part -> part);
    }

    /** Records that are not kept, after any that were so far. */
    private Iterator<Object> pass(Iterator<Object> records) {
      if (key.isShared()) {
        throw new PermanentFailure(
            "A shared dataset cannot keep an element that cannot be serialised, or a group that is"
                + " too large for memory.");
      } else if (!keeping) {
        return records;
      }
      keeping = false;
      attempt.release(key);
      return both(flowOf(entry.giveUp(), key, false).iterator(), records);
    }

    private Flow<Object> end() {
      // A function may have swallowed a kill or a failed fetch, and cut the records short.
      if (attempt.inputFailure() != null || attempt.isKilled()) {
        throw new CancellationException("The attempt will run again");
      } else if (key.isShared()) {
        return workspace.flow(List.<Object>of(digest, entry.commitShared(digest)).iterator());
      }
      var own = new CacheDigest(key.dataset(), key.partition(), key.basis(), digest);
      if (!keeping) {
        attempt.tallies.add(own);
        return workspace.flow(Collections.emptyIterator());
      }
      PartitionCache.Contents kept =
          entry.commit(new Summary(own, attempt.tallies.since(firstUpdate)));
      attempt.release(key);
      var summary = (Summary) kept.summary();
      attempt.tallies.add(summary.digest);
      return flowOf(kept, key, false);
    }

    private Iterator<Object> tracked(Iterator<Object> records) {
      if (records.hasNext() && !keeping) {
        unfinished.add(records);
      }
      return records;
    }
  }

  private final class Reader<T> implements Iterator<T> {
    private final Iterator<T> records;
    private final CachedPartition key;

    Reader(Iterator<T> records, CachedPartition key) {
      this.records = records;
      this.key = key;
    }

    @Override
    public boolean hasNext() {
      try {
        return records.hasNext();
      } catch (BlockUnreadableException e) {
        storage.cache().remove(key);
        throw attempt.inputFailed(
            new Outcome.Killed("A cached partition could not be read. " + e.getMessage()));
      }
    }

    @Override
    public T next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      return records.next();
    }
  }
}
