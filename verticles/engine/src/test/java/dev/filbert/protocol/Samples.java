package dev.filbert.protocol;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Builds a message of every kind, so that tests cover new kinds by themselves. */
public final class Samples {
  private static final Map<Class<?>, Object> PLAIN =
      Map.of(
          int.class,
          1,
          Integer.class,
          1,
          long.class,
          -2L,
          Long.class,
          -2L,
          Number.class,
          0.5,
          boolean.class,
          true,
          String.class,
          "é",
          byte[].class,
          new byte[] {3},
          int[].class,
          new int[] {0});

  private Samples() {}

  /** One instance of each record that a sealed type permits, however deeply. */
  public static <T> List<T> of(Class<T> type) {
    if (type.isRecord()) {
      return List.of(type.cast(build(type)));
    }
    return Arrays.stream(type.getPermittedSubclasses())
        .flatMap(permitted -> of(permitted).stream())
        .map(type::cast)
        .toList();
  }

  private static Object sample(Type type) {
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      return generic.getRawType() == Map.class
          ? Map.of(sample(arguments[0]), sample(arguments[1]))
          : List.of(sample(arguments[0]));
    }
    Class<?> plain = (Class<?>) type;
    if (plain.isEnum()) {
      return plain.getEnumConstants()[0];
    }
    return plain.isRecord() || plain.isSealed() ? of(plain).get(0) : PLAIN.get(plain);
  }

  private static Object build(Class<?> type) {
    List<RecordComponent> components = List.of(type.getRecordComponents());
    try {
      return type.getConstructor(
              components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new))
          .newInstance(components.stream().map(part -> sample(part.getGenericType())).toArray());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(type.getName(), e);
    }
  }
}
