package dev.filbert.spi;

import java.util.Iterator;
import java.util.function.Function;

/** Lets a sink take its records group by group, with its attempt's memory and spill files. */
public interface Grouper {
  /** Takes all the records of one key, of which there is at least one. */
  @FunctionalInterface
  interface Handler<T> {
    void accept(String key, Iterator<T> records) throws Exception;
  }

  /** That of the attempt on this thread. */
  static Grouper ofTask() {
    if (CurrentTask.get() instanceof Grouper task) {
      return task;
    }
    throw new IllegalStateException("Records can be grouped only on a task's own thread");
  }

  /**
   * Calls the handler once for each key, one after another. A group keeps its records' order, and
   * neither that nor the order of the groups depends on memory.
   */
  <T> void forEachGroup(Iterator<T> records, Function<? super T, String> keyOf, Handler<T> handler)
      throws Exception;
}
