package dev.filbert.flow;

import dev.filbert.column.Chain;

/** The next step of a fused chain. */
@FunctionalInterface
public interface Downstream<T> extends Chain.Receiver<T> {
  @Override
  void accept(T record) throws Exception;
}
