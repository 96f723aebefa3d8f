package dev.filbert.function;

import java.io.Serializable;
import java.util.function.Consumer;

/** Hands any number of values to {@code out}, as in {@link java.util.stream.Stream#mapMulti}. */
@FunctionalInterface
public interface MultiMapper<T, R> extends Serializable {
  void apply(T value, Consumer<R> out) throws Exception;
}
