package dev.filbert.storage;

import static java.util.Objects.requireNonNull;

import dev.filbert.StorageLevel;
import dev.filbert.id.RunId;
import dev.filbert.serial.Codec;
import dev.filbert.serial.CodecException;
import dev.filbert.serial.Footprint;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An executor's persisted partitions, as objects or as blocks. Thread-safe; it may block. */
public final class PartitionCache {
  /** Hears of each partition that is added or dropped, on any thread. */
  @FunctionalInterface
  public interface Listener {
    void changed(CacheKey key, boolean held);
  }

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

  public List<CacheKey> keys() {
    return entries.values().stream().map(entry -> entry.key).toList();
  }

  /** The estimated size of all partitions as objects. */
  public long bytes() {
    return entries.values().stream().mapToLong(entry -> entry.footprint).sum();
  }

  /** The partition's records, if it is here. */
  public @Nullable Iterator<Object> read(CacheKey key) {
    Entry entry = entries.get(key.blockId());
    return entry == null ? null : entry.read();
  }

  /** Starts to collect a partition. Close the entry, whether or not it was committed. */
  public Entry begin(CacheKey key, StorageLevel level, Codec codec) {
    return new Entry(key, level, codec);
  }

  public void remove(CacheKey key) {
    Entry entry = entries.get(key.blockId());
    if (entry != null) {
      entry.drop();
    }
  }

  public void removeIf(Predicate<CacheKey> unwanted) {
    entries.values().stream().filter(entry -> unwanted.test(entry.key)).forEach(Entry::drop);
  }

  /** A partition as a block, for another executor. */
  @Nullable Block export(BlockId id) {
    Entry entry = entries.get(id);
    return entry == null ? null : entry.asBlock();
  }

  private record Family(RunId run, int node) {}

  /** One partition. It is filled by one thread, and shared once it is committed. */
  public final class Entry implements MemoryBudget.Resident, AutoCloseable {
    private final CacheKey key;
    private final StorageLevel level;
    private final Codec codec;
    private final Family family;
    private @Nullable ArrayList<Object> objects = new ArrayList<>();
    private @Nullable Block block;
    private @Nullable ValueWriter writer;
    private long footprint;
    private long reserved;
    private boolean committed;

    private Entry(CacheKey key, StorageLevel level, Codec codec) {
      this.key = key;
      this.level = level;
      this.codec = codec;
      family = new Family(key.run(), key.node());
      if (level == StorageLevel.SERIALIZED || level == StorageLevel.DISK_ONLY) {
        encodeInto(
            level == StorageLevel.SERIALIZED ? shelf.newBlock(family, 1) : shelf.newBlockOnDisk(1));
        releaseObjects();
      }
    }

    public void add(Object record) {
      if (objects == null && writer == null) {
        return;
      }
      long size = Footprint.of(record, codec);
      footprint += size + Integer.BYTES;
      if (size >= Footprint.UNKEEPABLE) {
        free();
      } else if (objects != null) {
        objects.add(record);
        if (footprint > reserved) {
          reserveMore();
        }
      } else if (writer != null) {
        writer.write(record);
      }
    }

    /** Makes the partition readable, unless it did not fit or another attempt was first. */
    public synchronized void commit() {
      sealBlock();
      if ((objects != null || block != null) && entries.putIfAbsent(key.blockId(), this) == null) {
        committed = true;
        if (objects != null) {
          shelf.budget().release(reserved - footprint);
          reserved = footprint;
          shelf.budget().admit(this);
        }
        listener.changed(key, true);
      }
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

    private void reserveMore() {
      long more = footprint - reserved + Math.min(RESERVATION_STEP, footprint);
      if (shelf.budget().reserve(more, family)) {
        reserved += more;
        return;
      }
      if (level != StorageLevel.MEMORY_ONLY) {
        encodeInto(shelf.newBlockOnDisk(1));
      }
      releaseObjects();
    }

    private synchronized @Nullable Iterator<Object> read() {
      shelf.budget().touch(this);
      if (objects != null) {
        return objects.iterator();
      }
      return block == null ? null : new Values<>(block.read(0), codec);
    }

    private synchronized @Nullable Block asBlock() {
      if (block == null && objects != null) {
        try {
          // On disk, since taking memory here could evict, and so lock, another entry.
          encodeInto(shelf.newBlockOnDisk(1));
          sealBlock();
        } catch (CodecException | UncheckedIOException unwritable) {
          freeBlock();
        }
      }
      return block;
    }

    private void encodeInto(Block target) {
      block = target;
      writer = new ValueWriter(codec, (frame, length) -> target.append(0, frame, length));
      requireNonNull(objects).forEach(writer::write);
    }

    private void sealBlock() {
      if (writer != null) {
        writer.flush();
        writer = null;
        requireNonNull(block).seal();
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
    }

    private void releaseObjects() {
      objects = null;
      shelf.budget().forget(this);
      shelf.budget().release(reserved);
      reserved = 0;
    }
  }
}
