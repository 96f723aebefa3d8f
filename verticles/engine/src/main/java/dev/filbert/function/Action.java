package dev.filbert.function;

import java.io.Serializable;

/** Does something with a value. It runs at least once, and again if its task is retried. */
@FunctionalInterface
public interface Action<T> extends Serializable {
  void accept(T value) throws Exception;
}
