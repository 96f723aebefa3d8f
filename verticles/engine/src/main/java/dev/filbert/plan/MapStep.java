package dev.filbert.plan;

import dev.filbert.flow.Downstream;
import dev.filbert.flow.Specializer;
import dev.filbert.function.Mapper;
import java.lang.invoke.MethodHandles;

/** A fused {@code map}; a template for the {@link Specializer}. */
final class MapStep implements Downstream<Object> {
  private static final Class<Mapper<Object, Object>> FUNCTION =
      Specializer.classOfArgument(MethodHandles.lookup(), 0);

  private final Mapper<Object, Object> function;
  private final Downstream<Object> next;

  MapStep(Mapper<Object, Object> function, Downstream<Object> next) {
    this.function = function;
    this.next = next;
  }

  @Override
  public void accept(Object record) throws Exception {
    next.accept(FUNCTION.cast(function).apply(record));
  }
}
