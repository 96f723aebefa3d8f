package dev.filbert.storage;

import java.util.LinkedHashMap;
import org.jspecify.annotations.Nullable;

/** The memory that caches and blocks share. The least recently used make room for the new. */
public final class MemoryBudget {
  /** Something that holds memory of the budget and can give it up. */
  interface Resident {
    /** The dataset or shuffle that it is part of. */
    Object family();

    /** Moves to disk, or drops, and releases the memory. */
    void evict();
  }

  private final long capacity;
  private final LinkedHashMap<Resident, Boolean> byUse = new LinkedHashMap<>(16, 0.75f, true);
  private long used;

  /** A family that every resident is known to be of. Its thousands of blocks need not each look. */
  private @Nullable Object soleFamily;

  public MemoryBudget(long capacity) {
    this.capacity = capacity;
  }

  public long capacity() {
    return capacity;
  }

  public synchronized long used() {
    return used;
  }

  /** Takes memory, if other families can make room. Evicting one's own would only churn. */
  boolean reserve(long bytes, Object family) {
    while (bytes <= capacity) {
      Resident victim;
      synchronized (this) {
        if (used + bytes <= capacity) {
          used += bytes;
          return true;
        } else if (family.equals(soleFamily)) {
          return false;
        }
        victim =
            byUse.keySet().stream()
                .filter(r -> !r.family().equals(family))
                .findFirst()
                .orElse(null);
        if (victim == null) {
          soleFamily = family;
          return false;
        }
        byUse.remove(victim);
      }
      victim.evict();
    }
    return false;
  }

  synchronized void release(long bytes) {
    used -= bytes;
  }

  synchronized void admit(Resident resident) {
    byUse.put(resident, true);
    soleFamily = resident.family().equals(soleFamily) ? soleFamily : null;
  }

  synchronized void touch(Resident resident) {
    byUse.replace(resident, true);
  }

  synchronized void forget(Resident resident) {
    byUse.remove(resident);
  }
}
