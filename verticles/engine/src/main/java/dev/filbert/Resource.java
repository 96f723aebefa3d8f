package dev.filbert;

import java.io.Serializable;

/** A client or pool that an executor's tasks share, so it must be thread-safe. */
public interface Resource<R> extends Serializable {
  /**
   * This executor's instance, which the first task to ask opens. If that throws, the next call
   * tries again.
   *
   * @throws IllegalStateException outside a task and its Vert.x callbacks
   */
  R get();
}
