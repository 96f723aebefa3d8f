package dev.filbert.flow;

import dev.filbert.column.Chain;
import dev.filbert.column.Columns;
import dev.filbert.serial.Codec;
import dev.filbert.serial.Snapshots;
import dev.filbert.serial.Unchecked;
import dev.filbert.storage.Block;
import dev.filbert.storage.BlockShelf;
import dev.filbert.storage.ColumnWriter;
import dev.filbert.storage.ValueWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * What one attempt works with: its codec, its working memory, its spill files and its kill switch.
 */
public final class Workspace {
  static final int BATCH = 512;

  /** A table of this size is no burden to any heap. */
  private static final long SMALL_TABLE = 1 << 20;

  private final Codec codec;
  private final Snapshots snapshots;
  private final Semaphore largeTables;
  private final BlockShelf shelf;
  private final long tableMemory;
  private final Costs costs;
  private final Deque<AutoCloseable> resources = new ArrayDeque<>(2);
  private final AtomicBoolean killed;
  private long memoryInUse;
  private boolean hasLargeTable;
  private @Nullable HotKeys hotKeys;

  /**
   * @param tableMemory what each table or sorter may hold before it spills
   * @param largeTables the executor's permits for tables that cannot keep to that
   */
  public Workspace(
      Codec codec,
      BlockShelf shelf,
      long tableMemory,
      Semaphore largeTables,
      Costs costs,
      AtomicBoolean killed) {
    this.codec = codec;
    snapshots = new Snapshots(codec);
    this.largeTables = largeTables;
    this.shelf = shelf;
    this.tableMemory = tableMemory;
    this.costs = costs;
    this.killed = killed;
  }

  public Codec codec() {
    return codec;
  }

  public Snapshots snapshots() {
    return snapshots;
  }

  /** The records, for a reader that may keep them. */
  public <T> Iterator<T> toKeep(Flow<T> records) {
    return records.isSettled()
        ? records.iterator()
        : new Mapped<>(records.iterator(), snapshots::of);
  }

  public long tableMemory() {
    return tableMemory;
  }

  public Costs costs() {
    return costs;
  }

  /** Looks for the attempt's hot key among pairs from a shuffle, and returns them. */
  public Columns watchKeys(Columns pairs) {
    if (hotKeys == null) {
      hotKeys = new HotKeys(snapshots);
    }
    hotKeys.see(pairs.part(0));
    return pairs;
  }

  /** Calls the key's {@code toString}, so it belongs where user code may run. */
  public void noteHotKey() {
    costs.hotKey = hotKeys == null ? null : hotKeys.hottest();
  }

  public Chain chainOf(List<Chain.Step> steps) {
    return new Chain(steps, killed);
  }

  public void checkNotKilled() {
    if (killed.getOpaque()) {
      throw new CancellationException("The attempt was killed");
    }
  }

  /**
   * For a table whose size is fixed by its input. Once it outgrows the attempt's share, the attempt
   * takes turns with the others that need more than theirs.
   */
  public void awaitRoomFor(long bytes) throws InterruptedException {
    if (bytes > Math.max(tableMemory, SMALL_TABLE) && !hasLargeTable) {
      while (!largeTables.tryAcquire(50, TimeUnit.MILLISECONDS)) {
        checkNotKilled();
      }
      hasLargeTable = true;
      closeAtEnd(largeTables::release);
    }
  }

  /** Notes, for the attempt's metrics, that a table has reached this size. */
  public void noteTable(long bytes) {
    costs.peakMemoryBytes =
        Math.max(costs.peakMemoryBytes, memoryInUse + Math.min(bytes, 2 * tableMemory));
  }

  /** Notes what a table that spilled needed to hold everything, and its largest group. */
  public void noteShortage(long bytes, long keyBytes) {
    costs.allowedBytes = costs.tables * tableMemory;
    costs.neededBytes = Math.max(costs.neededBytes, costs.tables * bytes);
    costs.keyBytes = Math.max(costs.keyBytes, costs.tables * keyBytes);
  }

  /** Notes a table that stays while the rest of the attempt runs. */
  public void noteLastingTable(long bytes) {
    noteTable(bytes);
    memoryInUse += bytes;
  }

  /** A block on disk that is deleted with the attempt, at the latest. */
  public Block newSpill() {
    Block block = shelf.newBlockOnDisk();
    closeAtEnd(block::free);
    return block;
  }

  /** Appends to a bucket of a spill. */
  public ValueWriter.Target spillTo(Block spill, int bucket) {
    return (frame, length) -> {
      checkNotKilled();
      costs.spilledBytes += length;
      spill.append(bucket, frame, length);
    };
  }

  /** Deals columns to the buckets of a spill, with about so much memory. */
  public ColumnWriter spillColumnsTo(Block spill, int buckets, long memory) {
    return new ColumnWriter(
        buckets, memory, (bucket, frame, length) -> spillTo(spill, bucket).accept(frame, length));
  }

  public void closeAtEnd(AutoCloseable resource) {
    resources.push(resource);
  }

  /** The same, unless the action that it returns has closed and let go of the resource by then. */
  public Runnable closeByEnd(AutoCloseable resource) {
    closeAtEnd(resource);
    return () -> {
      try {
        if (resources.remove(resource)) {
          resource.close();
        }
      } catch (Exception e) {
        throw Unchecked.rethrow(e);
      }
    };
  }

  /** Closes every resource, last added first. Returns what the attempt has now failed with. */
  public @Nullable Throwable release(@Nullable Throwable failure) {
    while (!resources.isEmpty()) {
      try {
        resources.pop().close();
      } catch (Throwable e) {
        if (failure == null) {
          failure = e;
        } else if (failure != e) {
          failure.addSuppressed(e);
        }
      }
    }
    return failure;
  }

  /** Records that enter the attempt, which count as read. */
  public <T> Flow<T> input(Iterator<T> records) {
    return new Source<>(records, 1);
  }

  /** Records that the attempt has made itself. */
  public <T> Flow<T> flow(Iterator<T> records) {
    return new Source<>(records, 0);
  }

  private final class Source<T> implements Flow<T> {
    private final Iterator<T> records;
    private final int countsAs;

    Source(Iterator<T> records, int countsAs) {
      this.records = records;
      this.countsAs = countsAs;
    }

    @Override
    public void pushTo(Downstream<T> downstream) throws Exception {
      if (records.hasNext()) {
        Callable<Long> pump = Specializer.create(Pump.class, records, downstream, Workspace.this);
        for (long pushed = BATCH; pushed == BATCH; costs.recordsRead += pushed * countsAs) {
          pushed = pump.call();
        }
      }
    }

    @Override
    public Iterator<T> iterator() {
      return new Mapped<>(
          records,
          record -> {
            checkNotKilled();
            costs.recordsRead += countsAs;
            return record;
          });
    }
  }
}
