package dev.filbert.plan;

import dev.filbert.Pair;
import dev.filbert.flow.Downstream;
import dev.filbert.flow.Specializer;
import dev.filbert.function.Mapper;

/** A fused {@code mapValues}; a template for the {@link Specializer}. */
final class MapValuesStep<K, V, W> implements Downstream<Object> {
  private final Mapper<V, W> function;
  private final Downstream<Pair<K, W>> next;

  MapValuesStep(Mapper<V, W> function, Downstream<Pair<K, W>> next) {
    this.function = function;
    this.next = next;
  }

  @Override
  @SuppressWarnings("unchecked")
  public void accept(Object record) throws Exception {
    var pair = (Pair<K, V>) record;
    next.accept(Pair.of(pair.key(), function.apply(pair.value())));
  }
}
