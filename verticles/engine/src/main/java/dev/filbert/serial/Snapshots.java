package dev.filbert.serial;

import dev.filbert.Pair;
import dev.filbert.Triple;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Copies the elements that the engine keeps, since the function that emitted one may change it to
 * emit the next. Immutable ones are never copied. It serves one thread.
 */
public final class Snapshots {
  /** The class of a group's values. */
  private static final Class<?> ARRAY_VIEW = Arrays.asList().getClass();

  private final Codec codec;

  /** Finding that a value cannot be encoded is slow, so its class is not tried again. */
  private final Set<Class<?>> unencodable = new HashSet<>(0);

  private @Nullable Object lastUncopied;
  private long lastDigest;
  private @Nullable Digest digest;

  public Snapshots(Codec codec) {
    this.codec = codec;
  }

  /** The value as it is now. One that cannot be encoded stands for itself, until it is reused. */
  @SuppressWarnings("unchecked")
  public <T> T of(T value) {
    return Immutability.holdsFor(value) || value instanceof Sequence ? value : (T) copy(value);
  }

  private Object copy(Object value) {
    Class<?> type = value.getClass();
    if (value instanceof Pair<?, ?> pair) {
      return new Pair<>(of(pair.key()), of(pair.value()));
    } else if (value instanceof Triple<?, ?, ?> three) {
      return new Triple<>(of(three.first()), of(three.second()), of(three.third()));
    } else if (value instanceof Optional<?> optional) {
      return optional.map(this::of);
    } else if (type == ArrayList.class || type == ARRAY_VIEW) {
      return copyOfList((List<?>) value);
    } else if (type.isArray() && type.getComponentType().isPrimitive()) {
      int length = Array.getLength(value);
      Object copy = Array.newInstance(type.getComponentType(), length);
      System.arraycopy(value, 0, copy, 0, length);
      return copy;
    } else if (!unencodable.contains(type)) {
      try {
        return codec.detach(value);
      } catch (CodecException e) {
        unencodable.add(type);
      }
    }
    return requireNotReused(value);
  }

  /** Mutable elements are copied together, since they may share objects or hold the list. */
  private List<?> copyOfList(List<?> list) {
    Object[] elements = list.toArray();
    boolean fixed = true;
    boolean encodable = true;
    for (Object element : elements) {
      fixed = fixed && Immutability.holdsFor(element);
      encodable &=
          element == null
              || !(element instanceof Sequence || unencodable.contains(element.getClass()));
    }
    if (!fixed && encodable) {
      try {
        return codec.detach(list);
      } catch (CodecException e) {
        // Those that can be copied still are.
      }
    }
    if (!fixed) {
      Arrays.setAll(elements, i -> of(elements[i]));
    }
    return list instanceof ArrayList
        ? new ArrayList<>(Arrays.asList(elements))
        : Arrays.asList(elements);
  }

  private Object requireNotReused(Object value) {
    if (digest == null) {
      // Its own fields only: a client or pool that it refers to may well change.
      digest = new Digest(codec, 1);
    }
    long now = digest.of(value);
    if (value == lastUncopied && now != lastDigest) {
      throw new CodecException(
          "A function changed a "
              + value.getClass().getName()
              + " and emitted it again. It cannot be copied, so the earlier element would change"
              + " too. Emit a new object each time.",
          null);
    }
    lastUncopied = value;
    lastDigest = now;
    return value;
  }
}
