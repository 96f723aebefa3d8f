package dev.filbert.plan;

import dev.filbert.Pair;
import dev.filbert.flow.Downstream;
import dev.filbert.function.Mapper;

/** A fused {@code mapValues}; a template for the {@link Specializer}. */
final class MapValuesStep<K, V, W> implements Downstream<Pair<K, V>> {
  private final Mapper<V, W> function;
  private final Downstream<Pair<K, W>> next;

  MapValuesStep(Mapper<V, W> function, Downstream<Pair<K, W>> next) {
    this.function = function;
    this.next = next;
  }

  @Override
  public void accept(Pair<K, V> pair) throws Exception {
    next.accept(new Pair<>(pair.key(), function.apply(pair.value())));
  }
}
