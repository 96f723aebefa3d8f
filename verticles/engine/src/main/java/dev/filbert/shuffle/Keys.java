package dev.filbert.shuffle;

import dev.filbert.serial.ComponentFold;
import dev.filbert.serial.Shape;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Equality and hashes of keys. A hash is the same in every JVM: enums, arrays, and the records and
 * collections that hold them go by value. Partitions use its upper half and tables its lower.
 */
public final class Keys {
  private enum Kind {
    /** Its {@code hashCode} is fixed by its specification. */
    SPECIFIED,
    ENUM,
    ARRAY,
    LIST,
    SET,
    MAP,
    OPTIONAL,
    /** A record with the implicit {@code equals}. */
    RECORD,
    /** Such a record that can hold no array, so that its own {@code equals} goes by value. */
    FLAT_RECORD,
    /** Anything else that overrides {@code hashCode}. */
    CUSTOM
  }

  private static final Set<Class<?>> SPECIFIED =
      Set.of(
          String.class,
          Long.class,
          Double.class,
          Integer.class,
          Short.class,
          Byte.class,
          Character.class,
          Boolean.class,
          Float.class,
          BigInteger.class,
          BigDecimal.class,
          UUID.class);

  /** {@code components} hashes the keys of this class, if they are records. */
  private record KeyClass(Kind kind, ComponentFold<Long> components) {}

  private static final ClassValue<KeyClass> CLASSES =
      new ClassValue<>() {
        @Override
        protected KeyClass computeValue(Class<?> type) {
          return new KeyClass(kindOf(type), new ComponentFold<>(Shape.of(type), new Hashing()));
        }
      };

  private Keys() {}

  public static long hash(long key) {
    long mixed = (key ^ (key >>> 32)) * 0x9E3779B97F4A7C15L;
    mixed = (mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L;
    return mixed ^ (mixed >>> 32);
  }

  public static long hash(@Nullable Object key) {
    if (key instanceof Long number) {
      return hash(number.longValue());
    }
    return key instanceof String text ? hash(text.hashCode()) : hashOther(key, 0);
  }

  /** One of a family of slower hashes, under which strings with one {@code hashCode} differ. */
  static long hash(@Nullable Object key, long seed) {
    if (key instanceof Long number) {
      return hash(number + seed);
    } else if (key instanceof String text && seed != 0) {
      long hash = seed;
      for (int i = 0; i < text.length(); i++) {
        hash = Long.rotateLeft((hash ^ text.charAt(i)) * 0x9E3779B97F4A7C15L, 29);
      }
      return hash(hash + text.length());
    }
    return key instanceof String ? hash(key) : hashOther(key, seed);
  }

  /** Which of {@code partitions} a hash belongs to. */
  public static int partition(long hash, int partitions) {
    return (int) (((hash >>> 32) * partitions) >>> 32);
  }

  public static boolean equal(@Nullable Object a, @Nullable Object b) {
    if (a instanceof String text) {
      return text.equals(b);
    } else if (a == null || b == null || a instanceof Long) {
      return Objects.equals(a, b);
    }
    return switch (CLASSES.get(a.getClass()).kind) {
      case ARRAY ->
          (a instanceof Object[] left && b instanceof Object[] right)
              ? equalInOrder(Arrays.asList(left), Arrays.asList(right))
              : Objects.deepEquals(a, b);
      case LIST -> b instanceof List<?> other && equalInOrder((List<?>) a, other);
      case OPTIONAL ->
          b instanceof Optional<?> other
              && equal(((Optional<?>) a).orElse(null), other.orElse(null));
      case RECORD -> a.getClass() == b.getClass() && equalComponents(a, b);
      default -> a.equals(b);
    };
  }

  private static long hashOther(@Nullable Object key, long seed) {
    if (key == null) {
      return hash(seed - 1);
    } else if (key instanceof Double number) {
      return hash(Double.doubleToLongBits(number) + seed);
    } else if (key instanceof Integer number) {
      return hash(number + seed);
    }
    long hash = seed;
    KeyClass keyClass = CLASSES.get(key.getClass());
    switch (keyClass.kind) {
      case SPECIFIED, CUSTOM -> hash += key.hashCode();
      case ENUM -> hash += ((Enum<?>) key).name().hashCode();
      case OPTIONAL -> hash += hash(((Optional<?>) key).orElse(null), seed);
      case ARRAY -> hash = hashArray(key, seed);
      case LIST -> {
        for (Object element : (List<?>) key) {
          hash = hash * 31 + hash(element, seed);
        }
      }
      case SET -> {
        for (Object element : (Set<?>) key) {
          hash += hash(element, seed);
        }
      }
      case MAP -> {
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) key).entrySet()) {
          hash += hash(hash(entry.getKey(), seed) * 31 + hash(entry.getValue(), seed));
        }
      }
      case RECORD, FLAT_RECORD -> hash = keyClass.components.apply(hash, seed, key);
    }
    return hash(hash);
  }

  private static long hashArray(Object array, long seed) {
    long hash = seed + 1;
    if (array instanceof byte[] bytes) {
      for (byte element : bytes) {
        hash = Long.rotateLeft((hash ^ element) * 0x9E3779B97F4A7C15L, 29);
      }
    } else {
      for (int i = 0; i < Array.getLength(array); i++) {
        hash = hash * 31 + hash(Array.get(array, i), seed);
      }
    }
    return hash;
  }

  private static boolean equalInOrder(List<?> a, List<?> b) {
    Iterator<?> others = b.iterator();
    for (Object element : a) {
      if (!others.hasNext() || !equal(element, others.next())) {
        return false;
      }
    }
    return !others.hasNext();
  }

  private static boolean equalComponents(Object a, Object b) {
    Shape shape = Shape.of(a.getClass());
    for (int i = 0; i < shape.arity(); i++) {
      if (!equal(shape.component(a, i), shape.component(b, i))) {
        return false;
      }
    }
    return true;
  }

  private static Kind kindOf(Class<?> type) {
    if (SPECIFIED.contains(type)) {
      return Kind.SPECIFIED;
    } else if (Enum.class.isAssignableFrom(type)) {
      return Kind.ENUM;
    } else if (type.isArray()) {
      return Kind.ARRAY;
    } else if (List.class.isAssignableFrom(type)) {
      return Kind.LIST;
    } else if (Set.class.isAssignableFrom(type)) {
      return Kind.SET;
    } else if (Map.class.isAssignableFrom(type)) {
      return Kind.MAP;
    } else if (type == Optional.class) {
      return Kind.OPTIONAL;
    } else if (Shape.of(type).isRecord() && hasImplicitEquals(type)) {
      return Stream.of(type.getRecordComponents())
              .map(RecordComponent::getType)
              .allMatch(Keys::isScalar)
          ? Kind.FLAT_RECORD
          : Kind.RECORD;
    } else if (method(type, "hashCode").getDeclaringClass() == Object.class) {
      throw new IllegalArgumentException(
          type.getName()
              + " cannot be a key: it inherits Object.hashCode, so equal keys would not meet. Make"
              + " it a record, or give it equals and hashCode.");
    }
    return Kind.CUSTOM;
  }

  private static boolean isScalar(Class<?> type) {
    return type.isPrimitive() || type.isEnum() || SPECIFIED.contains(type);
  }

  /** Reflection cannot tell, but only the implicit one leaves this descriptor in the class file. */
  private static boolean hasImplicitEquals(Class<?> record) {
    String name = record.getName().replace('.', '/');
    byte[] descriptor = ("(L" + name + ";Ljava/lang/Object;)Z").getBytes(StandardCharsets.UTF_8);
    try (InputStream code = record.getResourceAsStream("/" + name + ".class")) {
      return Modifier.isFinal(method(record, "equals", Object.class).getModifiers())
          && (code == null
              || new String(code.readAllBytes(), StandardCharsets.ISO_8859_1)
                  .contains(new String(descriptor, StandardCharsets.ISO_8859_1)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Method method(Class<?> type, String name, Class<?>... parameters) {
    try {
      return type.getMethod(name, parameters);
    } catch (NoSuchMethodException e) {
      throw new LinkageError("Every class has " + name, e);
    }
  }

  /** Hashes a record's components. */
  private static final class Hashing implements ComponentFold.Step<Long> {
    @Override
    public long onObject(long hash, Long seed, @Nullable Object component) {
      return hash * 31 + hash(component, seed);
    }

    @Override
    public long onLong(long hash, Long seed, long component) {
      return hash * 31 + hash(component + seed);
    }

    @Override
    public long onInt(long hash, Long seed, int component) {
      return onLong(hash, seed, component);
    }

    @Override
    public long onDouble(long hash, Long seed, double component) {
      return onLong(hash, seed, Double.doubleToLongBits(component));
    }
  }
}
