package dev.filbert.concurrent;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.VertxInternal;
import io.vertx.core.internal.VertxWrapper;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;

/** Hands work and outcomes to a Vert.x context. */
public final class Contexts {
  private Contexts() {}

  /** The same outcome, for listeners that run on the context. */
  public static <T> Future<T> on(Context context, Future<T> outcome) {
    return Future.fromCompletionStage(outcome.toCompletionStage(), context);
  }

  /**
   * Runs the action on the context or, if that has stopped, here, so that no future is left open.
   */
  public static void post(Context context, Runnable action) {
    try {
      context.runOnContext(ignored -> action.run());
    } catch (RejectedExecutionException stopped) {
      action.run();
    }
  }

  /**
   * Makes it the current context of this plain thread, which may still block, so that the futures,
   * clients and timers that the thread makes are the context's. Returns what undoes that.
   */
  public static Runnable enter(Context context) {
    ContextInternal entered = (ContextInternal) context;
    ContextInternal before = entered.beginDispatch();
    return () -> entered.endDispatch(before);
  }

  /** A context that belongs to no verticle. */
  public static Context detached(Vertx vertx) {
    return ((VertxInternal) vertx).createEventLoopContext();
  }

  /**
   * A context like this one, on the same event loop, but with data of its own and this thread's
   * class loader.
   */
  public static Context twin(Context context) {
    return ((ContextInternal) context)
        .toBuilder().withClassLoader(Thread.currentThread().getContextClassLoader()).build();
  }

  /** The same Vert.x for code that must not close it. */
  public static Vertx lend(Vertx vertx) {
    return new VertxWrapper((VertxInternal) vertx) {
      @Override
      public Future<Void> close() {
        return Future.failedFuture(
            new IllegalStateException("This Vert.x serves the whole process, so it stays open."));
      }
    };
  }

  public static Executor executorOf(Context context) {
    return task -> post(context, task);
  }
}
