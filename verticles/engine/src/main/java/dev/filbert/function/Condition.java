package dev.filbert.function;

import java.io.Serializable;

/** Tells whether to keep a value. */
@FunctionalInterface
public interface Condition<T> extends Serializable {
  boolean test(T value) throws Exception;
}
