package dev.filbert.concurrent;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** A bounded pool of daemon threads, for work that must stay off Vert.x's own. */
public final class Threads implements Executor {
  private static final int MAX_QUEUED = 1 << 17;

  private final ThreadPoolExecutor pool;

  public Threads(String name, int count) {
    pool =
        new ThreadPoolExecutor(
            count,
            count,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(MAX_QUEUED),
            task -> daemon(name, task));
    pool.allowCoreThreadTimeOut(true);
  }

  /** Runs one blocking step on a thread that ends with it, and keeps the JVM alive till then. */
  public static <T> Future<T> once(String name, Callable<T> step) {
    Promise<T> result = Promise.promise();
    Thread thread = new Thread(() -> complete(result, step), name);
    thread.setDaemon(false);
    thread.start();
    return result.future();
  }

  /** Runs a step on the pool. A full or closed pool fails the future. */
  public <T> Future<T> submit(Callable<T> step) {
    Promise<T> result = Promise.promise();
    try {
      pool.execute(() -> complete(result, step));
    } catch (RejectedExecutionException e) {
      result.fail(e);
    }
    return result.future();
  }

  @Override
  public void execute(Runnable task) {
    pool.execute(task);
  }

  /** Lets the threads end when they have done what is queued. */
  public void close() {
    pool.shutdown();
  }

  private static <T> void complete(Promise<T> result, Callable<T> step) {
    T value;
    try {
      value = step.call();
    } catch (Throwable e) {
      result.fail(e);
      return;
    }
    result.complete(value);
  }

  private static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    thread.setContextClassLoader(Threads.class.getClassLoader());
    return thread;
  }
}
