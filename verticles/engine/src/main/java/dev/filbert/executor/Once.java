package dev.filbert.executor;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A value that the first thread to need it loads. A failed load is tried again by the next. */
final class Once<T> {
  private final java.util.concurrent.locks.ReentrantLock lock =
      new java.util.concurrent.locks.ReentrantLock();
  private volatile @Nullable T value;

  /** Null until it is loaded. */
  @Nullable T peek() {
    return value;
  }

  T get(Callable<T> load) throws Exception {
    T known = value;
    if (known != null) {
      return known;
    }
    lock.lockInterruptibly();
    try {
      known = value;
      if (known == null) {
        known = load.call();
        value = known;
      }
      return known;
    } finally {
      lock.unlock();
    }
  }
}
