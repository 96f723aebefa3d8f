package dev.filbert.s3;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/** The threads that wait on the store for others. Each caller bounds what it has asked of them. */
final class Transfers {
  private static final int AT_ONCE = 16;
  private static final ScheduledThreadPoolExecutor POOL = newPool("transfer", 4 * AT_ONCE);

  interface Step<T> {
    void take(T item) throws IOException;
  }

  private Transfers() {}

  static ScheduledThreadPoolExecutor newPool(String name, int threads) {
    var pool =
        new ScheduledThreadPoolExecutor(
            threads,
            work -> {
              // It must not keep the class loader of the run that happened to start it.
              var thread = new Thread(null, work, "filbert-s3-" + name, 0, false);
              thread.setContextClassLoader(Transfers.class.getClassLoader());
              thread.setDaemon(true);
              return thread;
            });
    pool.setKeepAliveTime(30, SECONDS);
    pool.allowCoreThreadTimeOut(true);
    pool.setRemoveOnCancelPolicy(true);
    return pool;
  }

  static <T> Future<T> start(Callable<T> work) {
    return POOL.submit(work);
  }

  static <T> T await(Future<T> work) throws IOException {
    try {
      return work.get();
    } catch (InterruptedException e) {
      throw interrupted();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
    }
  }

  /** Takes several steps at a time, and none after a failure. All have ended when it returns. */
  static <T> void forEach(Collection<T> items, Step<T> step) throws IOException {
    Queue<T> left = new ConcurrentLinkedQueue<>(items);
    Queue<IOException> failures = new ConcurrentLinkedQueue<>();
    Runnable worker =
        () -> {
          for (T item = left.poll(); item != null && failures.isEmpty(); item = left.poll()) {
            try {
              step.take(item);
            } catch (IOException e) {
              failures.add(e);
            }
          }
        };
    List<CompletableFuture<?>> workers = new ArrayList<>();
    while (workers.size() < Math.min(AT_ONCE, items.size())) {
      workers.add(CompletableFuture.runAsync(worker, POOL));
    }
    CompletableFuture.allOf(workers.toArray(CompletableFuture<?>[]::new)).join();
    if (!failures.isEmpty()) {
      throw failures.remove();
    }
  }

  /** Cleans up also in a task that was killed, where the SDK would send nothing. */
  static <T> void despiteInterrupt(T item, Step<T> cleanup) throws IOException {
    forEach(List.of(item), cleanup);
  }

  static void pause(Duration time) throws InterruptedIOException {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  private static InterruptedIOException interrupted() {
    Thread.currentThread().interrupt();
    return new InterruptedIOException("Interrupted while waiting for S3");
  }
}
