package dev.filbert.benchmarks;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.ToLongFunction;

/** The generator of all data, and the checksums on which the engines must agree. */
public final class Hashes {
  public static final long GOLDEN = 0x9E3779B97F4A7C15L;
  public static final long FIRST_MULTIPLIER = 0xBF58476D1CE4E5B9L;
  public static final long SECOND_MULTIPLIER = 0x94D049BB133111EBL;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Hashes() {}

  /** SplitMix64. */
  public static long mix(long index) {
    long z = (index + 1) * GOLDEN;
    z = (z ^ (z >>> 30)) * FIRST_MULTIPLIER;
    z = (z ^ (z >>> 27)) * SECOND_MULTIPLIER;
    return z ^ (z >>> 31);
  }

  /** Incompressible bytes, at least eight. */
  public static byte[] bytes(long index, int length) {
    byte[] bytes = new byte[length];
    for (int at = 0; at < length; at += Long.BYTES) {
      LONGS.set(bytes, Math.min(at, length - Long.BYTES), mix(index * length + at));
    }
    return bytes;
  }

  public static long ofBytes(byte[] bytes) {
    long hash = 0;
    for (int at = 0; at < bytes.length; at += Long.BYTES) {
      hash = hash * 31 + (long) LONGS.get(bytes, Math.min(at, bytes.length - Long.BYTES));
    }
    return hash;
  }

  /** One record's share of a checksum that is a sum, and so ignores order. */
  public static long pair(long key, long value) {
    return mix(key * GOLDEN + value);
  }

  public static long entry(Object key, Object value) {
    return pair(of(key), of(value));
  }

  public static long joined(Object key, Object left, Object right) {
    return pair(of(key), of(left) * GOLDEN + of(right));
  }

  /** Rounded, since the engines add up a rank's shares in different orders. */
  public static long rank(long vertex, double rank) {
    return pair(vertex, Math.round(rank * 65_536));
  }

  /** The checksum of a list, which depends on its order. */
  public static <T> long inOrder(List<T> elements, ToLongFunction<T> hash) {
    long checksum = 0;
    for (T element : elements) {
      checksum = checksum * GOLDEN + hash.applyAsLong(element);
    }
    return checksum;
  }

  private static long of(Object value) {
    return value instanceof Long number ? number : value.hashCode();
  }
}
