package dev.filbert.flow;

import java.util.Iterator;
import java.util.concurrent.Callable;

/** The loop that drives a chain. It is specialised for each source and chain. */
final class Pump<T> implements Callable<Long> {
  private final Iterator<T> source;
  private final Downstream<T> downstream;
  private final Workspace workspace;

  Pump(Iterator<T> source, Downstream<T> downstream, Workspace workspace) {
    this.source = source;
    this.downstream = downstream;
    this.workspace = workspace;
  }

  /** Pushes a batch, and returns its size. Short calls get compiled sooner than one long loop. */
  @Override
  public Long call() throws Exception {
    long count = 0;
    for (; count < Workspace.BATCH && source.hasNext(); count++) {
      workspace.checkNotKilled();
      downstream.accept(source.next());
    }
    return count;
  }
}
