package dev.filbert.column;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Code that is generated once enough rows have gone without it, so that a small job never pays for
 * it. It is kept between jobs and runs, for as long as the classes that it names.
 */
final class Generated<T> {
  /**
   * About as many rows as reflection handles in the time that a class takes to make. Tests vary it.
   */
  static volatile long worthIt = 10_000;

  private static final int MAX_PER_CLASS = 1024;

  private static final ClassValue<Map<Object, Generated<?>>> KEPT =
      new ClassValue<>() {
        @Override
        protected Map<Object, Generated<?>> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  private final AtomicLong rows = new AtomicLong();
  private final Supplier<T> generate;
  private volatile @Nullable T code;

  private Generated(Supplier<T> generate) {
    this.generate = generate;
  }

  @SuppressWarnings("unchecked")
  static <T> Generated<T> of(Object key, List<Class<?>> named, Supplier<T> generate) {
    Class<?> keeper = Generated.class;
    for (Class<?> type : named) {
      keeper = depthOf(type) > depthOf(keeper) ? type : keeper;
    }
    Map<Object, Generated<?>> kept = KEPT.get(keeper);
    if (kept.size() > MAX_PER_CLASS) {
      kept.clear();
    }
    Generated<?> made = new Generated<>(generate);
    Generated<?> known = kept.putIfAbsent(key, made);
    return (Generated<T>) (known == null ? made : known);
  }

  /** The code for so many more rows, or null if it is not worth having yet. */
  @Nullable T forRows(int count) {
    if (rows.get() <= worthIt && rows.addAndGet(count) <= worthIt) {
      return null;
    } else if (code == null) {
      synchronized (this) {
        if (code == null) {
          code = generate.get();
        }
      }
    }
    return code;
  }

  /** A run's loader is the farthest from the JVM's, and the first to go. */
  private static int depthOf(Class<?> type) {
    int depth = 0;
    for (ClassLoader loader = type.getClassLoader(); loader != null; loader = loader.getParent()) {
      depth++;
    }
    return depth;
  }
}
