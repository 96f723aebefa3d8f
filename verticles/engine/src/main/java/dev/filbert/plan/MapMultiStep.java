package dev.filbert.plan;

import dev.filbert.flow.Downstream;
import dev.filbert.flow.Specializer;
import dev.filbert.function.MultiMapper;
import java.lang.invoke.MethodHandles;
import java.util.function.Consumer;

/** A fused {@code mapMulti}; a template for the {@link Specializer}. */
final class MapMultiStep implements Downstream<Object> {
  private static final Class<MultiMapper<Object, Object>> FUNCTION =
      Specializer.classOfArgument(MethodHandles.lookup(), 0);

  private final MultiMapper<Object, Object> function;
  private final Consumer<Object> out;

  MapMultiStep(MultiMapper<Object, Object> function, Consumer<Object> out) {
    this.function = function;
    this.out = out;
  }

  @Override
  public void accept(Object record) throws Exception {
    FUNCTION.cast(function).apply(record, out);
  }
}
