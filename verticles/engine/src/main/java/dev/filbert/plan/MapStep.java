package dev.filbert.plan;

import dev.filbert.flow.Downstream;
import dev.filbert.function.Mapper;

/** A fused {@code map}; a template for the {@link Specializer}. */
final class MapStep<T, R> implements Downstream<T> {
  private final Mapper<T, R> function;
  private final Downstream<R> next;

  MapStep(Mapper<T, R> function, Downstream<R> next) {
    this.function = function;
    this.next = next;
  }

  @Override
  public void accept(T record) throws Exception {
    next.accept(function.apply(record));
  }
}
