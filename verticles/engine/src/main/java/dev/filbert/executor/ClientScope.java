package dev.filbert.executor;

import dev.filbert.concurrent.Contexts;
import io.vertx.core.Context;
import io.vertx.core.Deployable;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;

/**
 * The owner of what an attempt or a resource makes with Vert.x. It is an empty verticle, since
 * Vert.x closes a verticle's clients, timers and consumers with it, which ends their calls.
 */
record ClientScope(Context context) {
  /**
   * Blocks briefly, whatever interrupts it. Callbacks get the current thread's class loader.
   *
   * @param detached a context of no verticle, with which the scope would otherwise end
   */
  static ClientScope open(Context detached) {
    var made = new CompletableFuture<Context>();
    Deployable empty = context -> Future.succeededFuture(made.complete(context));
    var options =
        new DeploymentOptions().setClassLoader(Thread.currentThread().getContextClassLoader());
    Runnable leave = Contexts.enter(detached);
    try {
      detached
          .owner()
          .deployVerticle(empty, options)
          .toCompletionStage()
          .toCompletableFuture()
          .join();
    } finally {
      leave.run();
    }
    return new ClientScope(made.join());
  }

  /** For any thread, any number of times. */
  void close() {
    try {
      context.owner().undeploy(context.deploymentID());
    } catch (RejectedExecutionException stopped) {
      // Vert.x has closed everything.
    }
  }
}
