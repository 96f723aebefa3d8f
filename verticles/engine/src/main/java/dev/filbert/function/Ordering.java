package dev.filbert.function;

import java.io.Serializable;

/** Compares as {@link java.util.Comparator} does. */
@FunctionalInterface
public interface Ordering<T> extends Serializable {
  int compare(T a, T b) throws Exception;
}
