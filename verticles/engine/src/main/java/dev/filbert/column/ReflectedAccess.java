package dev.filbert.column;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Does what {@link RowCode} generates, for layouts that are not yet worth a class. */
@SuppressWarnings("NullAway") // Any value may be null.
record ReflectedAccess(Layout layout) implements Access {
  @Override
  public Object get(long[][] bits, Object[][] objects, int row) {
    return get(layout, Object.class, bits, 0, objects, 0, row);
  }

  @Override
  public long set(long[][] bits, Object[][] objects, int row, @Nullable Object value) {
    return set(layout, value, bits, 0, objects, 0, row);
  }

  /** {@code b} and {@code o} number the node's first arrays. */
  private static Object get(
      Layout node, Class<?> declared, long[][] bits, int b, Object[][] objects, int o, int row) {
    return switch (node.kind) {
      case EMPTY, NULL, UNUSED -> declared.isPrimitive() ? box(declared, Layout.POISON) : null;
      case NUMBER -> box(node.type, bits[b][row]);
      case PACKED -> Packing.unpack(node.type, bits[b][row]);
      case VALUE, OBJECT -> objects[o][row];
      case CODED -> objects[o][(int) bits[b][row]];
      case NULLABLE, OPTIONAL -> {
        Object held =
            bits[b][row] == 0
                ? null
                : get(node.parts.get(0), Object.class, bits, b + 1, objects, o, row);
        yield node.kind == Layout.Kind.OPTIONAL ? Optional.ofNullable(held) : held;
      }
      case RECORD -> {
        PlainRecord record = requireNonNull(PlainRecord.of(node.type));
        Object[] components = new Object[node.parts.size()];
        for (int i = 0; i < components.length; i++) {
          Layout part = node.parts.get(i);
          components[i] = get(part, record.fields().get(i).getType(), bits, b, objects, o, row);
          b += part.bits;
          o += part.objects;
        }
        yield record.construct(components);
      }
    };
  }

  private static long set(
      Layout node, Object value, long[][] bits, int b, Object[][] objects, int o, int row) {
    switch (node.kind) {
      case UNUSED -> {}
      case EMPTY, NULL, CODED -> {
        return node.kind == Layout.Kind.NULL && value == null ? 0 : MISFIT;
      }
      case NUMBER -> {
        if (value == null || Fitting.PRIMITIVES.get(value.getClass()) != node.type) {
          return MISFIT;
        }
        bits[b][row] = bitsOf(value);
      }
      case PACKED -> {
        if (value == null || value.getClass() != node.type) {
          return MISFIT;
        }
        bits[b][row] = Packing.packAny(value);
        return bits[b][row] == Packing.TOO_LARGE ? MISFIT : 0;
      }
      case VALUE, OBJECT -> {
        if (value != null
            && node.kind == Layout.Kind.VALUE
            && Fitting.classOf(value) != node.type) {
          return MISFIT;
        }
        objects[o][row] = value;
        return node.kind == Layout.Kind.VALUE ? Columns.weighFlat(value) : 0;
      }
      case NULLABLE, OPTIONAL -> {
        if (node.kind == Layout.Kind.OPTIONAL) {
          if (!(value instanceof Optional<?> optional)) {
            return MISFIT;
          }
          value = optional.orElse(null);
        }
        bits[b][row] = value == null ? 0 : 1;
        return value == null ? 0 : set(node.parts.get(0), value, bits, b + 1, objects, o, row);
      }
      case RECORD -> {
        if (value == null || value.getClass() != node.type) {
          return MISFIT;
        }
        PlainRecord record = requireNonNull(PlainRecord.of(node.type));
        long weight = 0;
        for (int i = 0; i < node.parts.size(); i++) {
          Layout part = node.parts.get(i);
          long more = set(part, record.get(value, i), bits, b, objects, o, row);
          if (more == MISFIT) {
            return MISFIT;
          }
          weight += more;
          b += part.bits;
          o += part.objects;
        }
        return weight;
      }
    }
    return 0;
  }

  private static Object box(Class<?> type, long bits) {
    return switch (type.getName()) {
      case "long" -> (Object) bits;
      case "double" -> (Object) Double.longBitsToDouble(bits);
      case "int" -> (Object) (int) bits;
      case "float" -> (Object) Float.intBitsToFloat((int) bits);
      case "short" -> (Object) (short) bits;
      case "byte" -> (Object) (byte) bits;
      case "char" -> (Object) (char) bits;
      default -> (Object) (bits != 0);
    };
  }

  private static long bitsOf(Object box) {
    if (box instanceof Double number) {
      return Double.doubleToRawLongBits(number);
    } else if (box instanceof Float number) {
      return Float.floatToRawIntBits(number);
    } else if (box instanceof Boolean truth) {
      return truth ? 1 : 0;
    }
    return box instanceof Character unit ? unit : ((Number) box).longValue();
  }
}
