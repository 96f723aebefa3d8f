package dev.filbert.storage;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The blocks that one verticle holds for others to read, and the room that they share. */
public final class BlockShelf {
  private final MemoryBudget budget;
  private final ScratchFolder scratch;
  private final Map<BlockId, Block> blocks = new ConcurrentHashMap<>();
  private final AtomicLong diskBytes = new AtomicLong();

  public BlockShelf(MemoryBudget budget, ScratchFolder scratch) {
    this.budget = budget;
    this.scratch = scratch;
  }

  /** A block that starts in memory, and never evicts others of its {@code family}. */
  public Block newBlock(Object family) {
    return new Block(this, family, true);
  }

  public Block newBlockOnDisk() {
    return new Block(this, this, false);
  }

  /** Makes a sealed block readable, and takes over freeing it. */
  public void put(BlockId id, Block block) {
    Block replaced = blocks.put(id, block);
    if (replaced != null) {
      replaced.free();
    }
  }

  public @Nullable Block find(BlockId id) {
    return blocks.get(id);
  }

  public void remove(BlockId id) {
    Block removed = blocks.remove(id);
    if (removed != null) {
      removed.free();
    }
  }

  public void removeIf(Predicate<BlockId> unwanted) {
    blocks.keySet().stream().filter(unwanted).forEach(this::remove);
  }

  public MemoryBudget budget() {
    return budget;
  }

  public ScratchFolder scratch() {
    return scratch;
  }

  public long diskBytes() {
    return diskBytes.get();
  }

  void addDiskBytes(long bytes) {
    diskBytes.addAndGet(bytes);
  }
}
