package dev.filbert;

import java.io.Serializable;

/** A value that is sent once to each executor. Tasks share it, so they must not change it. */
public interface Broadcast<T> extends Serializable {
  T value();

  /**
   * Frees the value everywhere, without waiting until it can no longer be reached. From then on a
   * task whose function captures it fails, also one that computes a lost partition again.
   */
  void destroy();
}
