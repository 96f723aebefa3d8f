package dev.filbert.column;

import dev.filbert.column.Layout.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Finds the flattest layout that holds all that an earlier one does, and one more value. What holds
 * a mutable object stays one object, so that copying and encoding keep what it shares.
 */
final class Fitting {
  private static final int MAX_DEPTH = 8;

  /** The JIT compiles no method that a layout with many more arrays would need. */
  private static final int MAX_ARRAYS = 96;

  static final Map<Class<?>, Class<?>> PRIMITIVES =
      Map.of(
          Long.class, long.class,
          Double.class, double.class,
          Integer.class, int.class,
          Float.class, float.class,
          Short.class, short.class,
          Byte.class, byte.class,
          Character.class, char.class,
          Boolean.class, boolean.class);

  private static final Set<String> TIMES =
      Set.of(
          "LocalDate",
          "LocalTime",
          "OffsetDateTime",
          "ZonedDateTime",
          "Duration",
          "Year",
          "YearMonth");

  private Fitting() {}

  static Layout widen(Layout old, @Nullable Object value, Use use) {
    return fit(old, value, Object.class, use, 0);
  }

  /** The class that a {@link Kind#VALUE} names. An enum's constants may have their own. */
  static Class<?> classOf(Object value) {
    return value instanceof Enum<?> constant ? constant.getDeclaringClass() : value.getClass();
  }

  private static Layout fit(
      Layout old, @Nullable Object value, Class<?> declared, @Nullable Use use, int depth) {
    if (use == null || old.kind == Kind.OBJECT) {
      return use == null ? Layout.UNUSED : old;
    }
    // Going by the declaration spares a layout, and its code, for each component's first null.
    Layout expected = old.kind == Kind.EMPTY ? leafOf(declared) : null;
    if (expected != null) {
      old = expected.kind == Kind.VALUE ? expected : Layout.nullable(expected);
    }
    Layout known =
        old.kind == Kind.NULLABLE ? old.parts.get(0) : old.kind == Kind.NULL ? Layout.EMPTY : old;
    Layout now = value == null ? known : fitPresent(known, value, use, depth);
    if (now.kind == Kind.EMPTY) {
      return Layout.NULL;
    } else if (!now.isFlat || now.bits + now.objects > MAX_ARRAYS) {
      return Layout.OBJECT;
    }
    return (value == null || !known.equals(old)) && now.kind != Kind.VALUE
        ? Layout.nullable(now)
        : now;
  }

  private static Layout fitPresent(Layout old, Object value, Use use, int depth) {
    Class<?> type = classOf(value);
    Layout leaf = leafOf(type);
    boolean first = old.kind == Kind.EMPTY;
    if (leaf != null) {
      if (!first && old.type != leaf.type) {
        return Layout.OBJECT;
      }
      return leaf.kind == Kind.PACKED
              && (old.kind == Kind.VALUE || Packing.packAny(value) == Packing.TOO_LARGE)
          ? Layout.value(type)
          : leaf;
    } else if (depth == MAX_DEPTH) {
      return Layout.OBJECT;
    } else if (value instanceof Optional<?> optional && (first || old.kind == Kind.OPTIONAL)) {
      Layout held = first ? Layout.EMPTY : old.parts.get(0);
      Use inside = use.isWhole() ? use : use.parts().getOrDefault(Part.ELEMENT, Use.SHELL);
      return Layout.optional(
          optional.isEmpty() ? held : fit(held, optional.get(), Object.class, inside, depth + 1));
    }
    PlainRecord record = first || old.type == type ? PlainRecord.of(type) : null;
    if (record == null || type == Object.class) {
      return Layout.OBJECT;
    }
    List<Layout> parts = new ArrayList<>();
    for (int i = 0; i < record.parts().size(); i++) {
      Layout part =
          fit(
              first ? Layout.EMPTY : old.parts.get(i),
              record.get(value, i),
              record.fields().get(i).getType(),
              use.of(record.parts().get(i)),
              depth + 1);
      if (!part.isFlat) {
        return Layout.OBJECT;
      }
      parts.add(part);
    }
    return Layout.record(type, parts);
  }

  private static @Nullable Layout leafOf(Class<?> type) {
    Class<?> primitive = PRIMITIVES.get(type);
    if (primitive != null || Packing.suits(type)) {
      return primitive != null ? Layout.number(primitive) : Layout.packed(type);
    }
    boolean isValue =
        type == String.class
            || type.isEnum()
            || type == UUID.class
            || (type.getPackageName().equals("java.time") && TIMES.contains(type.getSimpleName()));
    return isValue ? Layout.value(type) : null;
  }
}
