package dev.filbert.serial;

import static java.lang.invoke.MethodHandles.dropArguments;
import static java.lang.invoke.MethodHandles.filterArguments;
import static java.lang.invoke.MethodHandles.foldArguments;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/**
 * Passes the components of a class's records to a step, in order. Once it is hot, it is one method
 * handle, which the JIT compiles as if it had been written for that class.
 */
public final class ComponentFold<C> implements HotHandle.Recipe {
  /** Gives the next state. Each primitive method must do what {@link #onObject} does with a box. */
  public interface Step<C> {
    long onObject(long state, C context, @Nullable Object component);

    long onLong(long state, C context, long component);

    long onInt(long state, C context, int component);

    long onDouble(long state, C context, double component);
  }

  private final Shape shape;
  private final Step<C> step;
  private final HotHandle compiled = new HotHandle(this);

  public ComponentFold(Shape shape, Step<C> step) {
    this.shape = shape;
    this.step = step;
  }

  /** The state after the last component. */
  public long apply(long state, C context, Object record) {
    MethodHandle handle = compiled.get();
    if (handle == null) {
      for (int i = 0; i < shape.arity(); i++) {
        state = step.onObject(state, context, shape.component(record, i));
      }
      return state;
    }
    try {
      return (long) handle.invokeExact(state, (Object) context, record);
    } catch (Throwable e) {
      throw Unchecked.rethrow(e);
    }
  }

  @Override
  public MethodHandle build() throws ReflectiveOperationException {
    MethodHandle fold =
        dropArguments(MethodHandles.identity(long.class), 1, Object.class, Object.class);
    for (Field field : shape.fields) {
      fold = foldArguments(dropArguments(stepOn(field), 1, long.class), fold);
    }
    return fold;
  }

  private MethodHandle stepOn(Field field) throws ReflectiveOperationException {
    String method =
        switch (field.getType().getName()) {
          case "long" -> "onLong";
          case "int" -> "onInt";
          case "double" -> "onDouble";
          default -> "onObject";
        };
    Class<?> type = method.equals("onObject") ? Object.class : field.getType();
    var lookup = MethodHandles.lookup();
    return filterArguments(
        lookup
            .findVirtual(Step.class, method, methodType(long.class, long.class, Object.class, type))
            .bindTo(step),
        2,
        lookup.unreflectGetter(field).asType(methodType(type, Object.class)));
  }
}
