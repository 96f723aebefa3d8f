package dev.filbert.storage;

import static java.util.Objects.requireNonNull;

import dev.filbert.StorageLevel;
import dev.filbert.column.Columns;
import dev.filbert.id.RunId;
import dev.filbert.serial.Codec;
import dev.filbert.serial.CodecException;
import dev.filbert.serial.Footprint;
import dev.filbert.serial.Snapshots;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An executor's persisted partitions, as columns, objects or blocks. Thread-safe; it may block. */
public final class PartitionCache {
  /** Hears of each partition that is added or dropped, on any thread. */
  @FunctionalInterface
  public interface Listener {
    void changed(CachedPartition key, boolean held);
  }

  /**
   * A partition's records, and what its maker had to say about them.
   *
   * @param flat the records up to the first that columns could not hold
   * @param rest the others, or null if there are none
   */
  public record Contents(Iterator<Columns> flat, @Nullable Iterator<Object> rest, Object summary) {
    /** Reads the summary at once, so it may throw {@link BlockUnreadableException}. */
    public static Contents of(Block block, Codec codec) {
      return of(block, codec, new Values<>(block.read(SUMMARY), codec).next());
    }

    private static Contents of(Block block, Codec codec, Object summary) {
      return new Contents(
          new ColumnReader(block.read(FLAT), codec),
          block.size(RECORDS) == 0 ? null : new Values<>(block.read(RECORDS), codec),
          summary);
    }
  }

  /** How many buckets a partition's block has. */
  public static final int BUCKETS = 3;

  private static final int FLAT = 0;
  private static final int RECORDS = 1;
  private static final int SUMMARY = 2;
  private static final long RESERVATION_STEP = 256 << 10;

  private final BlockShelf shelf;
  private final Map<BlockId, Entry> entries = new ConcurrentHashMap<>();
  private volatile Listener listener = (key, held) -> {};

  PartitionCache(BlockShelf shelf) {
    this.shelf = shelf;
  }

  public void listen(Listener listener) {
    this.listener = listener;
  }

  public List<CachedPartition> keys() {
    return entries.values().stream().map(entry -> entry.key).toList();
  }

  /** The estimated size of all partitions in memory. */
  public long bytes() {
    return entries.values().stream().mapToLong(entry -> entry.footprint).sum();
  }

  /** The partition, if it is here, in the classes of the reader's codec. */
  public @Nullable Contents read(CachedPartition key, Codec reader) {
    Entry entry = entries.get(key.blockId());
    return entry == null ? null : entry.read(reader);
  }

  /** Starts to collect a partition. Close the entry, whether or not it was committed. */
  public Entry begin(CachedPartition key, StorageLevel level, Codec codec) {
    return new Entry(key, level, codec);
  }

  public void remove(CachedPartition key) {
    Entry entry = entries.get(key.blockId());
    if (entry != null) {
      entry.drop();
    }
  }

  public void removeIf(Predicate<CachedPartition> unwanted) {
    entries.values().stream().filter(entry -> unwanted.test(entry.key)).forEach(Entry::drop);
  }

  /** A partition as a block, for another executor. */
  @Nullable Block export(BlockId id) {
    Entry entry = entries.get(id);
    return entry == null ? null : entry.asBlock();
  }

  private record Family(RunId run, int dataset) {}

  /** One partition. It is filled by one thread, and shared once it is committed. */
  public final class Entry implements MemoryBudget.Resident, AutoCloseable {
    private CachedPartition key;
    private final StorageLevel level;
    private final Codec codec;
    private final Family family;
    private @Nullable ArrayList<Object> objects = new ArrayList<>();
    private List<Columns> chunks = new ArrayList<>(0);
    private @Nullable Block block;
    private @Nullable ColumnWriter flatWriter;
    private @Nullable ValueWriter writer;
    private @Nullable Object summary;
    private long footprint;
    private long reserved;
    private boolean committed;

    private Entry(CachedPartition key, StorageLevel level, Codec codec) {
      this.key = key;
      this.level = level;
      this.codec = codec;
      family = new Family(key.run(), key.dataset());
      if (level == StorageLevel.SERIALIZED) {
        serialize();
      } else if (level == StorageLevel.DISK_ONLY) {
        encodeInto(shelf.newBlockOnDisk());
        releaseObjects();
      }
    }

    /** Holds the records as bytes from now on, so that each reader gets its own. */
    public void serialize() {
      if (objects != null) {
        encodeInto(shelf.newBlock(family));
        releaseObjects();
      }
    }

    /** Tells whether the record could be kept. If not, {@link #giveUp}. */
    public boolean add(Object record, Snapshots snapshots) {
      footprint += Footprint.of(record) + Integer.BYTES;
      if (objects != null && footprint > reserved && !makeRoom()) {
        return false;
      } else if (objects != null) {
        objects.add(snapshots.of(record));
      } else {
        requireNonNull(writer).write(record);
      }
      return true;
    }

    /** The same for flat rows that never change. They come before any other record. */
    public boolean add(Columns rows, long bytes) {
      footprint += bytes;
      if (objects != null && footprint > reserved && !makeRoom()) {
        return false;
      } else if (objects != null) {
        chunks.add(rows);
      } else {
        requireNonNull(flatWriter).write(rows, FLAT);
      }
      return true;
    }

    /** The records so far, which no longer count against the budget. */
    public Contents giveUp() {
      sealBlock();
      Contents records = contents(key, codec);
      releaseObjects();
      return records;
    }

    /** Makes the partition readable, and returns it, or that of an attempt that was first. */
    public Contents commit(Object ofMaker) {
      summary = ofMaker;
      sealBlock();
      var own = contents(ofMaker, codec);
      Entry first = publish();
      Contents earlier = first == null ? null : first.read(codec);
      return earlier == null ? own : earlier;
    }

    /** Makes a shared partition readable under its digest, and returns its size. */
    public long commitShared(long digest) {
      key = CachedPartition.shared(key.fingerprint(), key.partition(), digest);
      summary = "";
      sealBlock();
      if (publish() != null) {
        // It was asked for, so the scheduler may not know of the copy that is here.
        listener.changed(key, true);
      }
      return footprint;
    }

    private synchronized @Nullable Entry publish() {
      Entry first = entries.putIfAbsent(key.blockId(), this);
      if (first == null) {
        committed = true;
        if (objects != null) {
          shelf.budget().release(reserved - footprint);
          reserved = footprint;
          shelf.budget().admit(this);
        }
        listener.changed(key, true);
      }
      return first;
    }

    @Override
    public void close() {
      if (!committed) {
        free();
      }
    }

    @Override
    public Object family() {
      return family;
    }

    @Override
    public synchronized void evict() {
      if (level == StorageLevel.MEMORY_ONLY || asBlock() == null) {
        drop();
      }
      releaseObjects();
    }

    /** Reserves more memory, or moves to disk. Tells whether either could be done. */
    private boolean makeRoom() {
      long more = footprint - reserved + Math.min(RESERVATION_STEP, footprint);
      if (shelf.budget().reserve(more, family)) {
        reserved += more;
        return true;
      } else if (level == StorageLevel.MEMORY_ONLY) {
        return false;
      }
      try {
        encodeInto(shelf.newBlockOnDisk());
      } catch (CodecException unencodable) {
        freeBlock();
        return false;
      }
      releaseObjects();
      return true;
    }

    private synchronized @Nullable Contents read(Codec reader) {
      shelf.budget().touch(this);
      boolean readable = holdsObjectsFor(reader) || asBlock() != null;
      return readable ? contents(requireNonNull(summary), reader) : null;
    }

    private boolean holdsObjectsFor(Codec reader) {
      return objects != null && reader.loader() == codec.loader();
    }

    private Contents contents(Object about, Codec reader) {
      return objects != null && holdsObjectsFor(reader)
          ? new Contents(chunks.iterator(), objects.isEmpty() ? null : objects.iterator(), about)
          : Contents.of(requireNonNull(block), reader, about);
    }

    private synchronized @Nullable Block asBlock() {
      if (block == null && objects != null) {
        try {
          // On disk, since taking memory here could evict, and so lock, another entry.
          encodeInto(shelf.newBlockOnDisk());
          sealBlock();
        } catch (CodecException | UncheckedIOException unwritable) {
          freeBlock();
        }
      }
      return block;
    }

    private void encodeInto(Block target) {
      block = target;
      writer = new ValueWriter((frame, length) -> target.append(RECORDS, frame, length));
      flatWriter = new ColumnWriter(1, 2 * ValueWriter.FRAME_SIZE, target::append);
      for (Columns rows : chunks) {
        flatWriter.write(rows, FLAT);
      }
      requireNonNull(objects).forEach(writer::write);
    }

    private void sealBlock() {
      if (writer != null) {
        requireNonNull(flatWriter).flush();
        flatWriter = null;
        writer.flush();
        writer = null;
        byte[] encoded = codec.encode(summary);
        requireNonNull(block).append(SUMMARY, encoded, encoded.length);
        block.seal();
      }
    }

    private synchronized void drop() {
      if (entries.remove(key.blockId(), this)) {
        free();
        listener.changed(key, false);
      }
    }

    private void free() {
      releaseObjects();
      freeBlock();
    }

    private void freeBlock() {
      if (block != null) {
        block.free();
      }
      block = null;
      writer = null;
      flatWriter = null;
    }

    private void releaseObjects() {
      objects = null;
      chunks = List.of();
      shelf.budget().forget(this);
      shelf.budget().release(reserved);
      reserved = 0;
    }
  }
}
