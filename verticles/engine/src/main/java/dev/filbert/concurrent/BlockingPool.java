package dev.filbert.concurrent;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A bounded pool of daemon threads, started on demand, for work that an event loop must not do.
 * They are Filbert's own, since Vert.x's workers can all be stuck on a paused member.
 */
public final class BlockingPool implements Executor {
  /** Work without a value. */
  @FunctionalInterface
  public interface Chore {
    void run() throws Exception;
  }

  private static final int MAX_QUEUED = 1 << 17;

  private static final int MAX_STUCK = 1024;
  private static final long STUCK_AFTER_MILLIS = 100;

  private final ThreadPoolExecutor threads;
  private final int size;
  private final int maxStuck;
  private final Deque<Runnable> queue = new ArrayDeque<>();
  private final Set<Worker> working = new HashSet<>();
  private final Set<Worker> stuck = new HashSet<>();
  private long finished;
  private boolean watched;

  /** Does at most {@code size} things at once, and starts them in order. */
  public BlockingPool(String name, int size) {
    this(threadsOnDemand(name), size, 0);
  }

  private BlockingPool(ThreadPoolExecutor threads, int size, int maxStuck) {
    this.threads = threads;
    this.size = size;
    this.maxStuck = maxStuck;
  }

  /**
   * A pool for users' code, which may block for good, or on work that is queued behind it. When all
   * of its threads are stuck, others take their places.
   */
  public static BlockingPool forUserCode(String name, int size) {
    return new BlockingPool(threadsOnDemand(name), size, MAX_STUCK);
  }

  /** A pool with a queue and limits of its own, which shares this one's idle threads and end. */
  public BlockingPool sibling() {
    return new BlockingPool(threads, size, maxStuck);
  }

  private static ThreadPoolExecutor threadsOnDemand(String name) {
    return new ThreadPoolExecutor(
        0, Integer.MAX_VALUE, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), t -> daemon(name, t));
  }

  /** Does one piece of work on a thread that ends with it, and keeps the JVM alive till then. */
  public static <T> Future<T> once(String name, Callable<T> work) {
    Promise<T> done = Promise.promise();
    Thread thread = new Thread(() -> complete(done, work, Runnable::run), name);
    thread.setDaemon(false);
    thread.start();
    return done.future();
  }

  /** Does the work, and completes on the thread that did it. */
  public <T> Future<T> call(Callable<T> work) {
    return call(work, Runnable::run);
  }

  /** Does the work, and completes on {@code context}. */
  public <T> Future<T> call(Context context, Callable<T> work) {
    return call(work, outcome -> Contexts.post(context, outcome));
  }

  private <T> Future<T> call(Callable<T> work, Executor completer) {
    Promise<T> done = Promise.promise();
    try {
      execute(() -> complete(done, work, completer));
    } catch (RejectedExecutionException e) {
      done.fail(new CancellationException("Filbert was closed, or has too much work queued"));
    }
    return done.future();
  }

  public Future<Void> run(Context context, Chore chore) {
    return call(
            context,
            () -> {
              chore.run();
              return true;
            })
        .mapEmpty();
  }

  /** Does a chore that nobody waits for, such as freeing. */
  public void runUnwatched(Chore chore) {
    try {
      execute(
          () -> {
            try {
              chore.run();
            } catch (Exception e) {
              LoggerFactory.getLogger(BlockingPool.class)
                  .warn("Could not free what a run had held", e);
            }
          });
    } catch (RejectedExecutionException closed) {
      // Closing has freed everything.
    }
  }

  @Override
  public synchronized void execute(Runnable task) {
    if (threads.isShutdown() || queue.size() >= MAX_QUEUED) {
      throw new RejectedExecutionException();
    } else if (working.size() < size) {
      start(task);
      return;
    }
    queue.add(task);
    if (!watched && stuck.size() < maxStuck) {
      threads.execute(this::watch);
      watched = true;
    }
  }

  /** Interrupts the work that has begun. */
  public synchronized void interrupt() {
    working.forEach(Worker::interrupt);
    stuck.forEach(Worker::interrupt);
  }

  private void start(Runnable first) {
    Worker worker = new Worker(first);
    threads.execute(worker);
    working.add(worker);
  }

  private synchronized void watch() {
    try {
      while (!queue.isEmpty() && stuck.size() < maxStuck) {
        long before = finished;
        wait(STUCK_AFTER_MILLIS);
        if (finished == before) {
          stuck.addAll(working);
          working.clear();
          // The newest first, since that is what the stuck ones have asked for.
          while (working.size() < size && !queue.isEmpty()) {
            start(queue.getLast());
            queue.removeLast();
          }
        }
      }
    } catch (InterruptedException | RejectedExecutionException closed) {
      // The threads that there are do the rest.
    } finally {
      watched = false;
    }
  }

  private final class Worker implements Runnable {
    private @Nullable Runnable task;
    private volatile @Nullable Thread thread;

    Worker(Runnable first) {
      task = first;
    }

    @Override
    public void run() {
      Thread self = Thread.currentThread();
      thread = self;
      for (; task != null; task = next()) {
        try {
          task.run();
        } catch (Throwable e) {
          self.getUncaughtExceptionHandler().uncaughtException(self, e);
        }
      }
    }

    private @Nullable Runnable next() {
      synchronized (BlockingPool.this) {
        var unused = Thread.interrupted();
        finished++;
        stuck.remove(this);
        working.remove(this);
        if (queue.isEmpty() || working.size() >= size) {
          return null;
        }
        working.add(this);
        return stuck.isEmpty() ? queue.removeFirst() : queue.removeLast();
      }
    }

    void interrupt() {
      Optional.ofNullable(thread).ifPresent(Thread::interrupt);
    }
  }

  /** Takes no more work, and interrupts none. */
  public void shutdown() {
    threads.shutdown();
  }

  private static <T> void complete(Promise<T> done, Callable<T> work, Executor completer) {
    T value;
    try {
      value = work.call();
    } catch (Throwable e) {
      completer.execute(() -> done.fail(e));
      return;
    }
    completer.execute(() -> done.complete(value));
  }

  /** A thread that keeps neither the JVM nor its creator's class loader alive. */
  public static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    thread.setContextClassLoader(BlockingPool.class.getClassLoader());
    return thread;
  }
}
