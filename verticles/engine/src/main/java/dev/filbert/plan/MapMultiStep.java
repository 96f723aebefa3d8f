package dev.filbert.plan;

import dev.filbert.flow.Downstream;
import dev.filbert.function.MultiMapper;
import java.util.function.Consumer;

/** A fused {@code mapMulti}; a template for the {@link Specializer}. */
final class MapMultiStep<T, R> implements Downstream<T> {
  private final MultiMapper<T, R> function;
  private final Consumer<R> out;

  MapMultiStep(MultiMapper<T, R> function, Consumer<R> out) {
    this.function = function;
    this.out = out;
  }

  @Override
  public void accept(T record) throws Exception {
    function.apply(record, out);
  }
}
