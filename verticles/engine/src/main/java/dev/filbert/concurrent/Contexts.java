package dev.filbert.concurrent;

import io.vertx.core.Context;
import java.util.concurrent.RejectedExecutionException;

/** Hands work to a Vert.x context that may have been closed meanwhile. */
public final class Contexts {
  private Contexts() {}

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
}
