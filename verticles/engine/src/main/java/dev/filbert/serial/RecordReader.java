package dev.filbert.serial;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;

/** Decodes the records of one class: by reflection, and as one method handle once it is hot. */
final class RecordReader implements HotHandle.Recipe {
  /** A method handle has fewer than 255 argument slots, and a long takes two. */
  private static final int MAX_COMPILED_ARITY = 120;

  private final Constructor<?> constructor;
  private final int arity;
  private final HotHandle compiled = new HotHandle(this);

  RecordReader(Constructor<?> constructor) {
    this.constructor = constructor;
    arity = constructor.getParameterCount();
    constructor.setAccessible(true);
  }

  Object read(Decoder decoder) {
    MethodHandle handle = arity <= MAX_COMPILED_ARITY ? compiled.get() : null;
    if (handle == null) {
      return construct(decoder.readInto(new Object[arity]));
    }
    try {
      return (Object) handle.invokeExact(decoder);
    } catch (ClassCastException e) {
      throw cannotRebuild(e);
    } catch (Throwable e) {
      throw Unchecked.rethrow(e);
    }
  }

  @Override
  public MethodHandle build() throws ReflectiveOperationException {
    var lookup = MethodHandles.lookup();
    Class<?>[] types = constructor.getParameterTypes();
    MethodHandle[] components = new MethodHandle[arity];
    for (int i = 0; i < arity; i++) {
      components[i] = readerOf(types[i]).asType(methodType(types[i], Decoder.class));
    }
    MethodHandle create =
        MethodHandles.catchException(
            lookup.unreflectConstructor(constructor).asType(methodType(Object.class, types)),
            Throwable.class,
            lookup.bind(this, "constructorThrew", methodType(Object.class, Throwable.class)));
    // Filters run from left to right, which is the order of the components in the frame.
    return MethodHandles.permuteArguments(
        MethodHandles.filterArguments(create, 0, components),
        methodType(Object.class, Decoder.class),
        new int[arity]);
  }

  private static MethodHandle readerOf(Class<?> type) throws ReflectiveOperationException {
    String method =
        switch (type.getName()) {
          case "long" -> "readLong";
          case "int" -> "readInt";
          case "double" -> "readDouble";
          case "java.lang.String" -> "readRecurring";
          default -> "read";
        };
    return MethodHandles.lookup().unreflect(Decoder.class.getDeclaredMethod(method));
  }

  Object construct(Object[] components) {
    try {
      return constructor.newInstance(components);
    } catch (InvocationTargetException e) {
      return constructorThrew(e.getTargetException());
    } catch (ReflectiveOperationException | IllegalArgumentException e) {
      throw cannotRebuild(e);
    }
  }

  private Object constructorThrew(Throwable cause) {
    throw new CodecException("The constructor of " + constructor.getName() + " threw", cause);
  }

  private CodecException cannotRebuild(Exception cause) {
    return new CodecException("Cannot rebuild a " + constructor.getName(), cause);
  }
}
