package dev.filbert.serial;

import dev.filbert.Pair;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the heap that a value takes. The estimate depends on the value alone, never on the JVM,
 * so that an attempt spills at the same record wherever it runs.
 */
public final class Footprint {
  /** The footprint of a value that no budget should admit. */
  public static final long UNKEEPABLE = 1L << 50;

  private static final int BOX = 24;
  private static final int UNMEASURABLE = 1024;
  private static final int SAMPLED_ELEMENTS = 32;
  private static final int HASH_ENTRY = 48;
  private static final int HEAP_PER_ENCODED_BYTE = 3;

  private Footprint() {}

  public static long of(@Nullable Object value, Codec codec) {
    if (value instanceof String text) {
      return ofText(text.length());
    } else if (value instanceof Long || value instanceof Double || value instanceof Integer) {
      return BOX;
    } else if (value instanceof byte[] array) {
      return 24L + array.length;
    } else if (value instanceof Pair<?, ?> pair) {
      return 24 + of(pair.key(), codec) + of(pair.value(), codec);
    }
    return value == null ? 0 : ofShaped(value, codec);
  }

  /** Whether the value cannot change, and has at most this footprint. */
  public static boolean isImmutableWithin(@Nullable Object value, long limit) {
    if (value instanceof String text) {
      return ofText(text.length()) <= limit;
    } else if (value == null) {
      return true;
    } else if (value instanceof byte[]) {
      return false;
    }
    Shape shape = Shape.of(value.getClass());
    if (!shape.isRecord()) {
      return shape.alwaysImmutable;
    }
    // An immutable value is measured without being encoded, so any codec will do.
    return (shape.alwaysImmutable || Immutability.holdsFor(value))
        && ofRecord(value, shape, Codec.ENGINE) <= limit;
  }

  private static long ofText(int length) {
    return 48 + 2L * length;
  }

  private static long ofRecord(Object value, Shape shape, Codec codec) {
    long own = 16 + 4L * shape.arity();
    return shape.onlyPrimitives
        ? own + (long) BOX * shape.arity()
        : shape.measuring.apply(own, codec, value);
  }

  private static long ofShaped(Object value, Codec codec) {
    if (value instanceof Sequence<?> sequence) {
      return sequence.footprint();
    }
    Shape shape = Shape.of(value.getClass());
    return switch (shape.tag) {
      case Tag.ENUM, Tag.BOOLEAN, Tag.BYTE -> 0;
      case Tag.SHORT, Tag.CHAR, Tag.FLOAT -> BOX;
      case Tag.INTS -> 24 + 4L * Array.getLength(value);
      case Tag.LONGS, Tag.DOUBLES -> 24 + 8L * Array.getLength(value);
      case Tag.OPTIONAL -> 16 + of(((Optional<?>) value).orElse(null), codec);
      case Tag.OBJECTS -> ofAll(Arrays.asList((Object[]) value), 8, codec);
      case Tag.LIST -> ofAll((Collection<?>) value, 8, codec);
      case Tag.HASH_SET, Tag.LINKED_SET -> ofAll((Collection<?>) value, HASH_ENTRY, codec);
      case Tag.HASH_MAP, Tag.LINKED_MAP -> ofEntries((Map<?, ?>) value, codec);
      case Tag.JSON_OBJECT -> ofEntries(((JsonObject) value).getMap(), codec);
      case Tag.JSON_ARRAY -> ofAll(((JsonArray) value).getList(), 8, codec);
      case Tag.RECORD, Tag.FUNCTION -> ofRecord(value, shape, codec);
      default -> ofGeneral(value, codec);
    };
  }

  private static long ofGeneral(Object value, Codec codec) {
    if (value instanceof Collection<?> values) {
      return ofAll(values, HASH_ENTRY, codec);
    } else if (value instanceof Map<?, ?> map) {
      return ofEntries(map, codec);
    } else if (value instanceof CharSequence text) {
      return ofText(text.length());
    }
    try {
      return Immutability.holdsFor(value)
          ? 72
          : 16 + (long) HEAP_PER_ENCODED_BYTE * codec.encode(value).length;
    } catch (CodecException unencodable) {
      // It may still be cached as an object, or pass through a table that does not spill.
      return UNMEASURABLE;
    }
  }

  private static long ofEntries(Map<?, ?> map, Codec codec) {
    return ofAll(map.keySet(), HASH_ENTRY, codec) + ofAll(map.values(), 0, codec);
  }

  private static long ofAll(Collection<?> values, int perElement, Codec codec) {
    long sampled = 0;
    int count = 0;
    for (Iterator<?> each = values.iterator();
        count < SAMPLED_ELEMENTS && each.hasNext();
        count++) {
      sampled += perElement + of(each.next(), codec);
    }
    return 48
        + (count == 0 ? 0 : (long) Math.min(UNKEEPABLE, (double) sampled / count * values.size()));
  }

  /** Adds up a record's components. */
  static final class Measuring implements ComponentFold.Step<Codec> {
    @Override
    public long onObject(long total, Codec codec, @Nullable Object component) {
      return total + of(component, codec);
    }

    @Override
    public long onLong(long total, Codec codec, long component) {
      return total + BOX;
    }

    @Override
    public long onInt(long total, Codec codec, int component) {
      return total + BOX;
    }

    @Override
    public long onDouble(long total, Codec codec, double component) {
      return total + BOX;
    }
  }
}
