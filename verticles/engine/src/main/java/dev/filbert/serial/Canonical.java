package dev.filbert.serial;

import dev.filbert.code.CodeDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Hashes all that a value's encoding holds, but for the order of hash tables, which varies from JVM
 * to JVM. Unlike with a {@link Digest}, values that differ never get the same hash.
 */
public final class Canonical {
  private final UnaryOperator<Object> standIn;
  private final IdentityHashMap<Object, Object> sorted = new IdentityHashMap<>();

  private Canonical(UnaryOperator<Object> standIn) {
    this.standIn = standIn;
  }

  public static String hash(@Nullable Object... values) {
    return hashWith(UnaryOperator.identity(), values);
  }

  /**
   * The same, with some objects replaced.
   *
   * @param standIn gives each object, or what is hashed in its place
   * @throws CodecException if a value cannot be encoded
   */
  public static String hashWith(UnaryOperator<Object> standIn, @Nullable Object... values) {
    Encoder encoder = Encoder.replacing(new Canonical(standIn)::replace);
    for (Object value : values) {
      encoder.write(value);
    }
    encoder.finish();
    return CodeDigest.sha256(Arrays.copyOf(encoder.array(), encoder.size()));
  }

  private Object replace(Object given) {
    Object value = standIn.apply(given);
    Container form =
        value instanceof Set || value instanceof Map ? Container.of(value.getClass()) : null;
    boolean unordered =
        form != null
            && (form.hasBuckets() || form == Container.FIXED_SET || form == Container.FIXED_MAP);
    return unordered ? sorted.computeIfAbsent(value, this::inOrder) : value;
  }

  private Object inOrder(Object table) {
    Map<String, List<@Nullable Object>> entries = new TreeMap<>();
    for (Object key : table instanceof Map<?, ?> map ? map.keySet() : (Set<?>) table) {
      if (!Immutability.holdsFor(key)) {
        // It may lead back to the table.
        return table;
      }
      List<@Nullable Object> entry =
          entries.computeIfAbsent(
              key instanceof String text ? '"' + text : hashWith(standIn, key),
              first -> new ArrayList<>(2));
      entry.add(key);
      entry.add(table instanceof Map<?, ?> map ? map.get(key) : null);
    }
    return new Object[] {table.getClass().getName(), entries.values().toArray()};
  }
}
