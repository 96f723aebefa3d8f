package dev.filbert.flow;

/** The next step of a fused chain. */
@FunctionalInterface
public interface Downstream<T> {
  void accept(T record) throws Exception;
}
