package dev.filbert.function;

import java.io.Serializable;

/** Turns one value into another. */
@FunctionalInterface
public interface Mapper<T, R> extends Serializable {
  R apply(T value) throws Exception;
}
