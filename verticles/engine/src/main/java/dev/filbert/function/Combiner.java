package dev.filbert.function;

import java.io.Serializable;

/** Turns two values into one. As an aggregation it may change and return its first argument. */
@FunctionalInterface
public interface Combiner<A, B, R> extends Serializable {
  R apply(A first, B second) throws Exception;
}
