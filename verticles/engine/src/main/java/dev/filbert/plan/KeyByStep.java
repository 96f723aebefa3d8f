package dev.filbert.plan;

import dev.filbert.Pair;
import dev.filbert.flow.Downstream;
import dev.filbert.flow.Specializer;
import dev.filbert.function.Mapper;

/** A fused {@code keyBy}; a template for the {@link Specializer}. */
final class KeyByStep<T, K> implements Downstream<T> {
  private final Mapper<T, K> key;
  private final Downstream<Pair<K, T>> next;

  KeyByStep(Mapper<T, K> key, Downstream<Pair<K, T>> next) {
    this.key = key;
    this.next = next;
  }

  @Override
  public void accept(T record) throws Exception {
    next.accept(Pair.of(key.apply(record), record));
  }
}
