package dev.filbert.serial;

import dev.filbert.Pair;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Tells the values that can be shared without a copy. */
public final class Immutability {
  private static final Set<Class<?>> VALUE_CLASSES =
      Set.of(
          Boolean.class,
          Byte.class,
          Short.class,
          Character.class,
          Float.class,
          BigDecimal.class,
          BigInteger.class,
          UUID.class,
          Class.class);

  private Immutability() {}

  /** Whether nothing that the value reaches can change. In doubt, it says no. */
  public static boolean holdsFor(@Nullable Object value) {
    return value instanceof Long
        || value instanceof String
        || value instanceof Double
        || value instanceof Integer
        || value == null
        || holdsForOther(value);
  }

  private static boolean holdsForOther(Object value) {
    if (value instanceof Pair<?, ?> pair) {
      return holdsFor(pair.key()) && holdsFor(pair.value());
    } else if (value instanceof Optional<?> optional) {
      return holdsFor(optional.orElse(null));
    }
    Class<?> type = value.getClass();
    Shape shape = Shape.of(type);
    if (shape.isRecord() || (shape.tag == Tag.FUNCTION && Shape.isOpen(type))) {
      for (int i = 0; i < shape.arity(); i++) {
        if (!holdsFor(shape.component(value, i))) {
          return false;
        }
      }
      return true;
    }
    return shape.tag == Tag.ENUM
        || shape.tag == Tag.PATH
        || VALUE_CLASSES.contains(type)
        || type.getPackageName().equals("java.time");
  }
}
