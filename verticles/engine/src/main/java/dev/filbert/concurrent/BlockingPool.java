package dev.filbert.concurrent;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.RejectedExecutionException;
import org.slf4j.LoggerFactory;

/**
 * Threads for work that an event loop must not do. They are Filbert's own, since Vert.x's workers
 * can all be stuck on a paused member.
 */
public final class BlockingPool {
  /** Work without a value. */
  @FunctionalInterface
  public interface Chore {
    void run() throws Exception;
  }

  private final Threads threads;

  public BlockingPool(String name, int size) {
    threads = new Threads(name, size);
  }

  /** Does the work, and completes on {@code context}. */
  public <T> Future<T> call(Context context, Callable<T> work) {
    Promise<T> done = Promise.promise();
    try {
      threads.execute(
          () -> {
            try {
              T value = work.call();
              Contexts.post(context, () -> done.complete(value));
            } catch (Throwable e) {
              Contexts.post(context, () -> done.fail(e));
            }
          });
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
      threads.execute(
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

  /** Takes no more work, and interrupts none. */
  public void shutdown() {
    threads.close();
  }
}
