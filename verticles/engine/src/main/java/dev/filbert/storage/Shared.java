package dev.filbert.storage;

import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A value that attempts share within the memory budget. The first to want it makes it; while none
 * uses it, it may be dropped, and is then made again.
 */
public final class Shared<T> implements MemoryBudget.Resident {
  /** Makes the value, or gives null if it would take more than so many bytes. */
  @FunctionalInterface
  public interface Maker<T> {
    @Nullable T within(long bytes) throws Exception;
  }

  private final MemoryBudget budget;
  private final ReentrantLock making = new ReentrantLock();
  private @Nullable T value;
  private long bytes;
  private int users;
  private boolean unwanted;

  /** The size is a first guess, which is doubled until the value fits. */
  public Shared(MemoryBudget budget, long bytes) {
    this.budget = budget;
    this.bytes = bytes;
  }

  /** Null if there is no room. Either way, {@link #release} follows. */
  public @Nullable T acquire(Maker<T> make) throws Exception {
    synchronized (this) {
      users++;
      budget.forget(this);
    }
    making.lockInterruptibly();
    try {
      T known = current();
      while (known == null && budget.reserve(bytes, this)) {
        try {
          known = make.within(bytes);
        } finally {
          keep(known);
        }
        bytes *= known == null ? 2 : 1;
      }
      return known;
    } finally {
      making.unlock();
    }
  }

  public synchronized void release() {
    users--;
    if (unwanted) {
      evict();
    } else if (users == 0 && value != null) {
      budget.admit(this);
    }
  }

  /** Drops it, as soon as its users are done. */
  public synchronized void discard() {
    unwanted = true;
    evict();
  }

  @Override
  public Object family() {
    return this;
  }

  @Override
  public synchronized void evict() {
    if (users == 0 && value != null) {
      budget.forget(this);
      keep(null);
    }
  }

  private synchronized @Nullable T current() {
    return value;
  }

  private synchronized void keep(@Nullable T made) {
    value = made;
    budget.release(made == null ? bytes : 0);
  }
}
