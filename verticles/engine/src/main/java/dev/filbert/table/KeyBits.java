package dev.filbert.table;

import dev.filbert.column.Columns;
import dev.filbert.column.Layout;
import dev.filbert.key.Keys;
import org.jspecify.annotations.Nullable;

/**
 * A bit for each of a table's keys, which are whole numbers. Where they lie close enough, each
 * number of their range has its own, and counting the bits before it finds the key. Otherwise a
 * hash picks the bit, which can only rule keys out.
 */
final class KeyBits {
  /** A range of this many numbers fits the processor's cache, however few of them are keys. */
  private static final long SMALL_RANGE = 1 << 23;

  private final Layout layout;
  private final boolean isExact;
  private final long least;
  private final long range;
  private final long[] bits;

  /** How many keys come before each word, and the number of the key at each rank, unless equal. */
  private final int[] ranks;

  private final int[] ids;

  private KeyBits(Columns keys) {
    layout = keys.layout();
    long[] numbers = keys.bits()[layout.bits - 1];
    int size = keys.size();
    long min = numbers[0];
    long max = min;
    boolean rising = true;
    for (int id = 1; id < size; id++) {
      rising &= numbers[id] > max;
      min = Math.min(min, numbers[id]);
      max = Math.max(max, numbers[id]);
    }
    least = min;
    isExact =
        max - min >= 0 && max - min < Math.max(64L * size, Math.min(SMALL_RANGE, 4096L * size));
    range = isExact ? max - min + 1 : 32L * Integer.highestOneBit(size);
    // One more bit, which stays clear, stands for all numbers outside the range.
    bits = new long[(int) (range >> 6) + 1];
    for (int id = 0; id < size; id++) {
      long at = placeOf(numbers[id]);
      bits[(int) (at >> 6)] |= 1L << at;
    }
    ranks = new int[isExact && keys.holdsIntegers() ? bits.length : 0];
    for (int word = 1; word < ranks.length; word++) {
      ranks[word] = ranks[word - 1] + Long.bitCount(bits[word - 1]);
    }
    ids = new int[rising || ranks.length == 0 ? 0 : size];
    for (int id = 0; id < ids.length; id++) {
      ids[rankAt(placeOf(numbers[id]))] = id;
    }
  }

  /** Null unless the keys are longs or ints, which may be null or optional. */
  static @Nullable KeyBits of(Columns keys) {
    return keys.size() > 0 && areNumbers(keys.layout()) ? new KeyBits(keys) : null;
  }

  long bytes() {
    return 8L * bits.length + 4L * (ranks.length + ids.length);
  }

  /** Whether {@link #find} can stand in for a search of the table. */
  boolean canFind() {
    return ranks.length > 0;
  }

  /** As {@link KeyIndex#findAll}. */
  int[] find(Columns keys, int[] into) {
    boolean nullable = keys.layout().kind == Layout.Kind.NULLABLE;
    if (!(nullable ? keys.layout().parts.get(0) : keys.layout()).equals(layout)) {
      for (int i = 0; i < keys.size(); i++) {
        Object key = keys.get(i);
        boolean isOfType = layout.type == long.class ? key instanceof Long : key instanceof Integer;
        into[i] = isOfType ? rankOf(((Number) key).longValue()) : KeyIndex.ABSENT;
      }
    } else {
      long[] numbers = keys.bits()[nullable ? 1 : 0];
      for (int i = 0; i < keys.size(); i++) {
        into[i] = rankOf(numbers[i]);
      }
      for (int i = 0; nullable && i < keys.size(); i++) {
        into[i] |= (int) keys.longAt(i) - 1;
      }
    }
    for (int i = 0; ids.length > 0 && i < keys.size(); i++) {
      into[i] = ids[Math.max(0, into[i])] | (into[i] >> 31);
    }
    return into;
  }

  /** As {@link JoinTable#retain}. */
  int retain(Columns keys, int[] rows, int count, int[] into) {
    Layout column = keys.layout();
    int kept = 0;
    if (!areNumbers(column)) {
      for (int i = 0; i < count; i++) {
        int row = rows[i];
        Object key = keys.get(row);
        into[kept] = row;
        kept +=
            key instanceof Long || key instanceof Integer
                ? bitAt(placeOf(((Number) key).longValue()))
                : 1;
      }
      return kept;
    }
    long[] numbers = keys.bits()[column.bits - 1];
    long[] present = column.bits == 1 ? null : keys.bits()[0];
    boolean areInts = (present == null ? column : column.parts.get(0)).type == int.class;
    int ofAbsent = column.kind == Layout.Kind.NULLABLE && layout.bits == 1 ? 0 : 1;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      into[kept] = row;
      kept +=
          present != null && present[row] == 0
              ? ofAbsent
              : bitAt(placeOf(areInts ? (int) numbers[row] : numbers[row]));
    }
    return kept;
  }

  private static boolean areNumbers(Layout layout) {
    boolean wraps = layout.kind == Layout.Kind.NULLABLE || layout.kind == Layout.Kind.OPTIONAL;
    Class<?> type = (wraps ? layout.parts.get(0) : layout).type;
    return type == long.class || type == int.class;
  }

  private long placeOf(long number) {
    if (!isExact) {
      return Keys.hash(number) & (range - 1);
    }
    long at = number - least;
    long outside = (at | (range - 1 - at)) >> 63;
    return (at & ~outside) | (range & outside);
  }

  private int bitAt(long at) {
    return (int) (bits[(int) (at >> 6)] >>> at) & 1;
  }

  private int rankAt(long at) {
    return ranks[(int) (at >> 6)] + Long.bitCount(bits[(int) (at >> 6)] & ((1L << at) - 1));
  }

  private int rankOf(long number) {
    long at = placeOf(number);
    return rankAt(at) | (bitAt(at) - 1);
  }
}
