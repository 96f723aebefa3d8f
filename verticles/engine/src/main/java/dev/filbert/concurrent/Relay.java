package dev.filbert.concurrent;

import io.vertx.core.Context;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** Carries actions from any thread to a context, in order, with one wake-up for each batch. */
public final class Relay {
  private final Context context;
  private final Queue<Runnable> actions = new ConcurrentLinkedQueue<>();
  private final AtomicInteger waiting = new AtomicInteger();

  public Relay(Context context) {
    this.context = context;
  }

  public void post(Runnable action) {
    actions.add(action);
    if (waiting.getAndIncrement() == 0) {
      Contexts.post(context, this::drain);
    }
  }

  /** Runs only what was there at its start, so that the loop's other work gets its turn. */
  private void drain() {
    int batch = waiting.get();
    int done = 0;
    try {
      while (done < batch) {
        done++;
        actions.remove().run();
      }
    } finally {
      if (waiting.addAndGet(-done) > 0) {
        Contexts.post(context, this::drain);
      }
    }
  }
}
