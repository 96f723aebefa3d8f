package dev.filbert.key;

import dev.filbert.serial.Shape;
import dev.filbert.spi.Vouched;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The natural order of keys: null first, then as {@code compareTo} says. */
public final class KeyOrder implements Vouched {
  private KeyOrder() {}

  /**
   * Arrays, lists, optionals, entries and records that are not comparable go element by element.
   */
  @SuppressWarnings("unchecked")
  public static int compare(@Nullable Object a, @Nullable Object b) {
    if (a instanceof String left && b instanceof String right) {
      return left.compareTo(right);
    } else if (a instanceof Long left && b instanceof Long right) {
      return Long.compare(left, right);
    } else if (a == null || b == null) {
      return Boolean.compare(a != null, b != null);
    } else if (a instanceof Comparable<?> comparable) {
      return ((Comparable<Object>) comparable).compareTo(b);
    } else if (a instanceof byte[] left && b instanceof byte[] right) {
      return Arrays.compare(left, right);
    }
    return Arrays.compare(partsOf(a), partsOf(b), KeyOrder::compare);
  }

  private static Object[] partsOf(Object key) {
    Shape shape = Shape.of(key.getClass());
    Object[] parts;
    if (key instanceof List<?> list) {
      parts = list.toArray();
    } else if (key.getClass().isArray()) {
      parts = new Object[Array.getLength(key)];
      Arrays.setAll(parts, i -> Array.get(key, i));
    } else if (key instanceof Optional<?> optional) {
      parts = optional.stream().toArray();
    } else if (key instanceof Map.Entry<?, ?> entry) {
      parts = new Object[] {entry.getKey(), entry.getValue()};
    } else if (shape.isRecord()) {
      parts = new Object[shape.arity()];
      Arrays.setAll(parts, i -> shape.component(key, i));
    } else {
      throw new IllegalArgumentException(
          key.getClass().getName() + " has no order. Make it Comparable, or pass an ordering.");
    }
    return parts;
  }
}
