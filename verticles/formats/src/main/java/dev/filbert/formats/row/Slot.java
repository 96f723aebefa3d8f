package dev.filbert.formats.row;

import dev.filbert.column.Layout;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/** The arrays that take one component's values. An unused component has none. */
public final class Slot {
  public final ValueType type;
  private final long @Nullable [] present;
  private final long @Nullable [] bits;
  private final @Nullable Object @Nullable [] objects;

  Slot(
      ValueType type,
      long @Nullable [] present,
      long @Nullable [] bits,
      @Nullable Object @Nullable [] objects) {
    this.type = type;
    this.present = present;
    this.bits = bits;
    this.objects = objects;
  }

  static Layout layout(ValueType type) {
    Class<?> bare = MethodType.methodType(type.javaClass()).unwrap().returnType();
    Layout value = bare.isPrimitive() ? Layout.number(bare) : Layout.OBJECT;
    return type.optional()
        ? Layout.optional(value)
        : bare == type.javaClass() ? value : Layout.nullable(value);
  }

  boolean isUsed() {
    return bits != null || objects != null;
  }

  /**
   * Takes a value without its {@code Optional}.
   *
   * @throws BadValue if it is missing but must not be
   */
  public void put(int row, @Nullable Object value) {
    if (value == null && type.javaClass().isPrimitive()) {
      type.wrap(null);
    }
    if (present != null) {
      present[row] = value == null ? 0 : 1;
    }
    if (objects != null) {
      objects[row] = value;
    } else if (bits != null && value != null) {
      bits[row] = toBits(value);
    }
  }

  void putBits(int row, long value) {
    if (present != null) {
      present[row] = 1;
    }
    if (bits != null) {
      bits[row] = value;
    } else if (objects != null) {
      objects[row] = box(value);
    }
  }

  private static long toBits(Object value) {
    if (value instanceof Boolean truth) {
      return truth ? 1 : 0;
    } else if (value instanceof Double number) {
      return Double.doubleToRawLongBits(number);
    }
    return value instanceof Float f ? Float.floatToRawIntBits(f) : ((Number) value).longValue();
  }

  private Object box(long value) {
    return switch (type.kind()) {
      case BYTE -> (byte) value;
      case SHORT -> (short) value;
      case INT -> (int) value;
      case FLOAT -> Float.intBitsToFloat((int) value);
      case DOUBLE -> Double.longBitsToDouble(value);
      default -> value;
    };
  }
}
