package dev.filbert.key;

import static java.util.Objects.requireNonNull;

import dev.filbert.serial.ComponentFold;
import dev.filbert.serial.Shape;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Equality and hashes of keys. A hash is the same in every JVM, since it uses no {@code hashCode}
 * that is not known to be. Partitions use its upper half and tables its lower.
 */
public final class Keys {
  /** What is known of the keys of one class. */
  private static final class KeyClass {
    final KeyKind kind;

    /** Hashes the keys, if they are records. */
    final ComponentFold<Long> components;

    /** Whether it is a collection or an entry with an {@code equals} of its own. */
    final boolean comparesItself;

    final @Nullable CustomKeys custom;

    KeyClass(Class<?> type) {
      kind = KeyKind.of(type);
      components = new ComponentFold<>(Shape.of(type), new Hashing());
      comparesItself =
          (kind == KeyKind.LIST
                  || kind == KeyKind.SET
                  || kind == KeyKind.MAP
                  || kind == KeyKind.ENTRY)
              && !Shape.isPlatform(KeyKind.equalsOf(type).getDeclaringClass());
      custom = kind == KeyKind.CUSTOM ? new CustomKeys(type) : null;
    }
  }

  private static final ClassValue<KeyClass> CLASSES =
      new ClassValue<>() {
        @Override
        protected KeyClass computeValue(Class<?> type) {
          return new KeyClass(type);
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

  /**
   * With seed 0, the same. Any other seed gives a slower hash that tells more keys apart, such as
   * strings with one {@code hashCode}, but may differ between JVMs.
   */
  public static long hash(@Nullable Object key, long seed) {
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
    KeyClass keyClass = CLASSES.get(a.getClass());
    if (keyClass.kind == KeyKind.FLAT_RECORD || keyClass.comparesItself) {
      return a.equals(b);
    }
    return switch (keyClass.kind) {
      case DECIMAL -> b instanceof BigDecimal other && ((BigDecimal) a).compareTo(other) == 0;
      case SET -> b instanceof Set<?> other && equalInAnyOrder((Set<?>) a, other);
      case MAP ->
          b instanceof Map<?, ?> other
              && equalInAnyOrder(((Map<?, ?>) a).entrySet(), other.entrySet());
      case ENTRY ->
          b instanceof Map.Entry<?, ?> other
              && equal(((Map.Entry<?, ?>) a).getKey(), other.getKey())
              && equal(((Map.Entry<?, ?>) a).getValue(), other.getValue());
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

  /**
   * Whether the keys that equal this one are just those that its {@code equals} says, and nothing
   * tells them from it. Then any hash map finds it, and any order keeps them together.
   */
  public static boolean isPlain(@Nullable Object key) {
    if (key == null || key instanceof String || key instanceof Long) {
      return true;
    }
    KeyClass keyClass = CLASSES.get(key.getClass());
    return switch (keyClass.kind) {
      case SPECIFIED, NAMED, ENUM, FLAT_RECORD, IDENTITY -> true;
      case OPTIONAL, LIST, RECORD ->
          !keyClass.comparesItself && partsOf(key).stream().allMatch(Keys::isPlain);
      default -> false;
    };
  }

  /** Whether its hash, with any seed, is of all that tells it from others and of nothing else. */
  public static boolean hashesWhole(@Nullable Object key) {
    if (key == null || key instanceof String || key instanceof Long) {
      return true;
    } else if (key instanceof Object[] array) {
      return Arrays.stream(array).allMatch(Keys::hashesWhole);
    }
    KeyClass keyClass = CLASSES.get(key.getClass());
    return switch (keyClass.kind) {
      case CUSTOM -> false;
      case OPTIONAL, LIST, SET, MAP, ENTRY, RECORD ->
          !keyClass.comparesItself && partsOf(key).stream().allMatch(Keys::hashesWhole);
      default -> true;
    };
  }

  /** Whether an equal key is known to have another {@code hashCode}, here or in another JVM. */
  static boolean hasFickleHashCode(@Nullable Object key) {
    if (key == null) {
      return false;
    }
    KeyClass keyClass = CLASSES.get(key.getClass());
    return switch (keyClass.kind) {
      case ENUM, NAMED, ARRAY, IDENTITY, DECIMAL -> true;
      case SPECIFIED, JSON -> false;
      case CUSTOM -> requireNonNull(keyClass.custom).hasFickleHashCode(key);
      default -> partsOf(key).stream().anyMatch(Keys::hasFickleHashCode);
    };
  }

  /** Whether this is a record whose keys are equal just if all their components are. */
  public static boolean comparesComponents(Class<?> type) {
    KeyKind kind = CLASSES.get(type).kind;
    return kind == KeyKind.RECORD || kind == KeyKind.FLAT_RECORD;
  }

  static KeyKind kindOf(Object key) {
    return CLASSES.get(key.getClass()).kind;
  }

  /** What an optional, an entry, a collection, a map or a record holds. */
  static Collection<?> partsOf(Object key) {
    if (key instanceof Optional<?> optional) {
      return optional.stream().toList();
    } else if (key instanceof Collection<?> elements) {
      return elements;
    } else if (key instanceof Map<?, ?> map) {
      return map.entrySet();
    } else if (key instanceof Map.Entry<?, ?> entry && !(key instanceof Record)) {
      return Arrays.asList(entry.getKey(), entry.getValue());
    }
    Shape shape = Shape.of(key.getClass());
    Object[] components = new Object[shape.arity()];
    Arrays.setAll(components, i -> shape.component(key, i));
    return Arrays.asList(components);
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
      case SPECIFIED -> hash += ValueHashes.of(key, seed);
      case NAMED -> hash += key.toString().hashCode();
      case DECIMAL -> hash += ValueHashes.ofDecimal((BigDecimal) key, seed);
      case CUSTOM -> hash = requireNonNull(keyClass.custom).hash(key, seed);
      case JSON -> hash += hashJson(key, seed);
      case IDENTITY ->
          throw CustomKeys.refusal(
              key.getClass(),
              "it inherits Object.hashCode",
              "Make it a record, or give it equals and hashCode");
      case ENTRY ->
          hash =
              hash(((Map.Entry<?, ?>) key).getKey(), seed) * 31
                  + hash(((Map.Entry<?, ?>) key).getValue(), seed);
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

  /** Vert.x compares numbers across their classes, and a map with a JSON object. */
  private static long hashJson(@Nullable Object json, long seed) {
    long hash = 0;
    if (json instanceof JsonObject object) {
      for (Map.Entry<String, Object> field : object) {
        hash += hash(hash(field.getKey(), seed) * 31 + hashJson(field.getValue(), seed));
      }
    } else if (json instanceof JsonArray array) {
      for (Object element : array) {
        hash = hash(hash * 31 + hashJson(element, seed));
      }
    } else if (json instanceof Number number) {
      hash = Double.doubleToLongBits(number.doubleValue() + 0.0);
    } else if (json instanceof String || json instanceof Boolean) {
      hash = hash(json, seed);
    }
    return hash;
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

  private static boolean equalInAnyOrder(Collection<?> a, Collection<?> b) {
    if (a.size() != b.size()) {
      return false;
    }
    // A set can hold several elements that are equal as keys, such as 1.0 and 1.00.
    Map<Object, Integer> surplus = new KeyMap<>();
    a.forEach(element -> surplus.merge(element, 1, Integer::sum));
    b.forEach(element -> surplus.merge(element, -1, Integer::sum));
    return surplus.values().stream().allMatch(count -> count == 0);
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
