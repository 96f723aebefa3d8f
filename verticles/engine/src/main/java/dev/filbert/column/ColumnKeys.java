package dev.filbert.column;

import dev.filbert.key.Keys;
import java.time.LocalDate;
import java.util.Arrays;

/** Does by columns what {@link Keys} does with objects. */
public final class ColumnKeys {
  private ColumnKeys() {}

  /** Gives each key's {@link Keys#hash(Object, long)}. */
  public static void hashes(Columns keys, long seed, long[] into) {
    if (keys.layout().isFlat && !keys.holdsLongs()) {
      hash(keys.layout(), keys, 0, 0, seed, into);
      return;
    }
    for (int i = 0; i < keys.size; i++) {
      into[i] = hash(keys, i, seed);
    }
  }

  public static long hash(Columns keys, int row, long seed) {
    return keys.holdsLongs() ? Keys.hash(keys.longAt(row) + seed) : Keys.hash(keys.get(row), seed);
  }

  /** {@code b} and {@code o} number the node's first arrays. */
  private static void hash(Layout node, Columns keys, int b, int o, long seed, long[] into) {
    int count = keys.size;
    switch (node.kind) {
      case RECORD -> {
        Arrays.fill(into, 0, count, seed);
        for (Layout part : node.parts) {
          add(part, keys, b, o, seed, into);
          b += part.bits;
          o += part.objects;
        }
        mix(into, count, 0);
      }
      case NULLABLE, OPTIONAL -> {
        hash(node.parts.get(0), keys, b + 1, o, seed, into);
        long[] present = keys.bits()[b];
        long ofNull = Keys.hash(null, seed);
        for (int i = 0; i < count; i++) {
          into[i] = present[i] == 0 ? ofNull : into[i];
        }
        if (node.kind == Layout.Kind.OPTIONAL) {
          mix(into, count, seed);
        }
      }
      case NUMBER, PACKED, VALUE -> {
        Arrays.fill(into, 0, count, 0);
        add(node, keys, b, o, seed, into);
      }
      default -> Arrays.fill(into, 0, count, Keys.hash(null, seed));
    }
  }

  /** Takes a component into each record's hash. */
  private static void add(Layout part, Columns keys, int b, int o, long seed, long[] into) {
    int count = keys.size;
    if (part.kind == Layout.Kind.NUMBER) {
      addNumbers(part.type, keys.bits()[b], count, seed, into);
    } else if (part.kind == Layout.Kind.PACKED) {
      addPacked(part.type, keys.bits()[b], count, seed, into);
    } else if (part.type == String.class && seed == 0) {
      addStrings(keys.objects()[o], count, into);
    } else if (part.kind == Layout.Kind.VALUE) {
      addValues(keys.objects()[o], count, seed, into);
    } else {
      long[] own = new long[count];
      hash(part, keys, b, o, seed, own);
      for (int i = 0; i < count; i++) {
        into[i] = into[i] * 31 + own[i];
      }
    }
  }

  private static void addNumbers(Class<?> type, long[] bits, int count, long seed, long[] into) {
    for (int i = 0; i < count; i++) {
      into[i] = into[i] * 31 + Keys.hash(codeOf(type, bits[i]) + seed);
    }
  }

  private static long codeOf(Class<?> type, long bits) {
    if (type == long.class) {
      return bits;
    } else if (type == double.class) {
      return Double.doubleToLongBits(Double.longBitsToDouble(bits));
    } else if (type == float.class) {
      return Float.hashCode(Float.intBitsToFloat((int) bits));
    }
    return type == boolean.class ? Boolean.hashCode(bits != 0) : (int) bits;
  }

  private static void addPacked(Class<?> type, long[] bits, int count, long seed, long[] into) {
    for (int i = 0; i < count; i++) {
      into[i] = into[i] * 31 + Keys.hash(Packing.unpack(type, bits[i]), seed);
    }
  }

  private static void addStrings(Object[] strings, int count, long[] into) {
    for (int i = 0; i < count; i++) {
      into[i] = into[i] * 31 + Keys.hash(strings[i] instanceof String text ? text.hashCode() : -1L);
    }
  }

  private static void addValues(Object[] values, int count, long seed, long[] into) {
    for (int i = 0; i < count; i++) {
      Object value = values[i];
      into[i] =
          into[i] * 31
              + (value instanceof LocalDate date
                  ? Keys.hash(date.hashCode() + seed)
                  : Keys.hash(value, seed));
    }
  }

  private static void mix(long[] hashes, int count, long seed) {
    for (int i = 0; i < count; i++) {
      hashes[i] = Keys.hash(hashes[i] + seed);
    }
  }
}
