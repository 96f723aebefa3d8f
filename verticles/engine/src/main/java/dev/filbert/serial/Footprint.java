package dev.filbert.serial;

import static java.util.Objects.requireNonNull;

import dev.filbert.Pair;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.File;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.RandomAccess;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the heap that a value takes. The estimate depends on the value alone, never on the JVM,
 * so that an attempt spills at the same record wherever it runs. It visits every part, since any
 * one may outweigh the rest.
 */
public final class Footprint {
  /** The footprint of a value that no budget should admit. */
  public static final long UNKEEPABLE = 1L << 50;

  private static final int BOX = 24;
  private static final int UNMEASURABLE = 1024;
  private static final int HASH_ENTRY = 48;
  private static final int HEAP_PER_ENCODED_BYTE = 3;
  private static final int HEAP_PER_ENCODED_PART = 40;

  /** A value that is deeper may have a cycle, and is encoded instead. */
  private static final int MAX_DEPTH = 24;

  /** So is one that holds a part of this size twice, since it could take for ever to visit. */
  private static final int LARGE_PART = 4096;

  private static final ClassValue<Fields> OPEN_FIELDS =
      new ClassValue<>() {
        @Override
        protected Fields computeValue(Class<?> type) {
          return Fields.of(type);
        }
      };

  /** For records that hold only values, which neither nest nor count. */
  private static final Footprint FLAT = new Footprint();

  private int depth;
  private @Nullable Set<Object> largeParts;

  private Footprint() {}

  public static long of(@Nullable Object value) {
    long simple = ofSimple(value);
    if (simple >= 0) {
      return simple;
    }
    Object object = requireNonNull(value);
    Shape shape = Shape.of(object.getClass());
    if (shape.alwaysImmutable) {
      return FLAT.ofShaped(object, shape);
    }
    try {
      return new Footprint().ofShaped(object, shape);
    } catch (Nesting.TooDeep | ConcurrentModificationException e) {
      // A transient field may lead to what other threads change, such as a logger's registry.
      return ofEncoded(object);
    }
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
      return shape.alwaysImmutable && ofValue(value) <= limit;
    }
    return (shape.alwaysImmutable || Immutability.holdsFor(value)) && of(value) <= limit;
  }

  private static long ofText(int length) {
    return 48 + 2L * length;
  }

  /** The footprint of the commonest values, and -1 for others. */
  private static long ofSimple(@Nullable Object value) {
    if (value instanceof String text) {
      return ofText(text.length());
    } else if (value instanceof Long || value instanceof Double || value instanceof Integer) {
      return BOX;
    } else if (value instanceof byte[] array) {
      return 24L + array.length;
    }
    return value == null ? 0 : -1;
  }

  private long ofPart(@Nullable Object value) {
    long simple = ofSimple(value);
    if (simple >= 0) {
      return simple;
    }
    Object object = requireNonNull(value);
    Shape shape = Shape.of(object.getClass());
    if (shape.alwaysImmutable) {
      return ofShaped(object, shape);
    } else if (++depth > MAX_DEPTH) {
      throw new Nesting.TooDeep(object);
    }
    long size = ofShaped(object, shape);
    if (size > LARGE_PART && (shape.keepsIdentity() || depth > Encoder.UNSHARED_LEVELS)) {
      if (largeParts == null) {
        largeParts = Collections.newSetFromMap(new IdentityHashMap<>());
      }
      if (!largeParts.add(object)) {
        throw new Nesting.TooDeep(object);
      }
    }
    depth--;
    return size;
  }

  private long ofShaped(Object value, Shape shape) {
    if (value instanceof Pair<?, ?> pair) {
      return 24 + ofPart(pair.key()) + ofPart(pair.value());
    }
    return switch (shape.tag) {
      case Tag.RECORD, Tag.FUNCTION -> {
        long own = 16 + 4L * shape.arity();
        yield shape.onlyPrimitives
            ? own + (long) BOX * shape.arity()
            : shape.measuring.apply(own, this, value);
      }
      case Tag.ENUM, Tag.BOOLEAN, Tag.BYTE -> 0;
      case Tag.SHORT, Tag.CHAR, Tag.FLOAT -> BOX;
      case Tag.LONGS, Tag.DOUBLES -> 24 + 8L * Array.getLength(value);
      case Tag.OPTIONAL -> 16 + ofPart(((Optional<?>) value).orElse(null));
      case Tag.OBJECTS -> ofAll(Arrays.asList((Object[]) value), 8);
      default -> shape.alwaysImmutable ? ofValue(value) : ofGeneral(value, shape);
    };
  }

  /** For the JDK's immutable classes, a few of which come in any size. */
  private static long ofValue(Object value) {
    if (value instanceof BigDecimal decimal) {
      return 40 + ofValue(decimal.unscaledValue());
    } else if (value instanceof BigInteger number) {
      return 56L + number.bitLength() / Byte.SIZE;
    } else if (value instanceof Pattern pattern) {
      return 512 + 8 * ofText(pattern.pattern().length());
    }
    return value instanceof URI
            || value instanceof URL
            || value instanceof File
            || value instanceof Path
        ? 160 + ofText(value.toString().length())
        : 72;
  }

  private long ofGeneral(Object value, Shape shape) {
    if (value instanceof Sequence<?> sequence) {
      return sequence.footprint();
    } else if (shape.type == Object.class) {
      return 16;
    } else if (shape.type.isArray()) {
      return 24 + 4L * Array.getLength(value);
    } else if (shape.form() instanceof Bean bean) {
      return ofFields(bean.fields, value);
    }
    long contents = ofContents(value);
    // A class that writes itself may leave fields out, and fill them again when it is read.
    return shape.form() == Streamed.FORM
        ? Math.max(contents, ofFields(OPEN_FIELDS.get(shape.type), value))
        : contents;
  }

  private long ofFields(Fields fields, Object owner) {
    long size = 16;
    for (Field field : fields.all) {
      size += 8 + (field.getType().isPrimitive() ? 0 : ofPart(Fields.get(field, owner)));
    }
    return size;
  }

  private long ofContents(Object value) {
    if (value instanceof Set<?> set) {
      return ofAll(set, HASH_ENTRY) + ofSpareBuckets(set, set);
    } else if (value instanceof Collection<?> values) {
      return ofAll(values, value instanceof RandomAccess ? 8 : HASH_ENTRY);
    } else if (value instanceof Map<?, ?> map) {
      long size = 96 + ofSpareBuckets(map, map.keySet());
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        long both = ofPart(entry.getKey()) + ofPart(entry.getValue());
        size = Math.min(UNKEEPABLE, size + HASH_ENTRY + both);
      }
      return size;
    } else if (value instanceof JsonObject json) {
      return ofPart(json.getMap());
    } else if (value instanceof JsonArray json) {
      return ofPart(json.getList());
    } else if (value instanceof CharSequence text) {
      return ofText(text.length());
    }
    return ofEncoded(value);
  }

  private static long ofSpareBuckets(Object container, Set<?> keys) {
    boolean hashed =
        Shape.of(container.getClass()).form() instanceof Container form && form.hasBuckets();
    return hashed ? 4L * Math.max(0, Container.bucketsOf(keys) - 3L * keys.size() - 16) : 0;
  }

  private static long ofEncoded(Object value) {
    try {
      var encoder = new Encoder(128);
      encoder.write(value);
      return (long) HEAP_PER_ENCODED_BYTE * encoder.size()
          + HEAP_PER_ENCODED_PART * (1 + encoder.parts());
    } catch (CodecException unencodable) {
      // It may still be cached as an object, or pass through a table that does not spill.
      return UNMEASURABLE;
    }
  }

  private long ofAll(Collection<?> values, int perElement) {
    long size = 64;
    for (Object value : values) {
      size = Math.min(UNKEEPABLE, size + perElement + ofPart(value));
    }
    return size;
  }

  /** Adds up a record's components. */
  static final class Measuring implements ComponentFold.Step<Footprint> {
    @Override
    public long onObject(long total, Footprint walk, @Nullable Object component) {
      return total + walk.ofPart(component);
    }

    @Override
    public long onLong(long total, Footprint walk, long component) {
      return total + BOX;
    }

    @Override
    public long onInt(long total, Footprint walk, int component) {
      return total + BOX;
    }

    @Override
    public long onDouble(long total, Footprint walk, double component) {
      return total + BOX;
    }
  }
}
