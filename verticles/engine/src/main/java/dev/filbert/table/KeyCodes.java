package dev.filbert.table;

import dev.filbert.column.Batches;
import dev.filbert.column.Columns;
import dev.filbert.column.Layout;
import dev.filbert.serial.Codec;
import java.math.BigDecimal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Turns each key of several components into one number, for as long as they fit: a digit for each
 * whole number's place in its range, and for each string's or date's place in a small dictionary.
 * Finding that number takes one or two cache misses, where the key takes one for each component.
 */
final class KeyCodes {
  private static final int MAX_DICTIONARY = 4096;
  private static final int MAX_PROBES = 128;
  private static final Object NULL = new Object();

  private final Dictionary[] dictionaries;

  /** For each array of bits, the range that its digits cover. */
  private final long[] least;

  private final long[] ranges;
  private final Columns codes = new Columns(Layout.LONG, Batches.MAX_ROWS);
  private KeyIndex index = new KeyIndex(Codec.ENGINE);

  KeyCodes(Layout layout) {
    least = new long[layout.bits];
    ranges = new long[layout.bits];
    dictionaries = new Dictionary[layout.objects];
    for (int o = 0; o < dictionaries.length; o++) {
      dictionaries[o] = new Dictionary();
    }
  }

  /** Whether keys of this layout are equal only if they are alike in every array. */
  static boolean suit(Layout layout) {
    boolean suit = layout.isFlat;
    for (Layout part : layout.parts) {
      suit &= suit(part);
    }
    return suit
        && layout.type != double.class
        && layout.type != float.class
        && layout.type != BigDecimal.class;
  }

  /** The index of the codes, which numbers them as their keys are numbered. */
  KeyIndex index() {
    return index;
  }

  /** As {@link KeyIndex#addAll} after the {@code known} keys, or null if these no longer fit. */
  int @Nullable [] addAll(Columns known, Columns batch) {
    if (!encode(batch, codes)) {
      if (!widenFor(batch)) {
        return null;
      }
      if (known.size() > 0) {
        var again = new Columns(Layout.LONG, known.size());
        encode(known, again);
        index = new KeyIndex(Codec.ENGINE);
        index.addAll(again, false);
      }
      encode(batch, codes);
    }
    return index.addAll(codes, false);
  }

  /** Tells whether every component had a digit. */
  private boolean encode(Columns keys, Columns into) {
    int count = keys.size();
    into.resize(count);
    long[] sums = into.bits()[0];
    Arrays.fill(sums, 0, count, 0);
    long outside = 0;
    for (int b = 0; b < least.length; b++) {
      long[] numbers = keys.bits()[b];
      long first = least[b];
      long range = ranges[b];
      for (int i = 0; i < count; i++) {
        long digit = numbers[i] - first;
        outside |= digit | (range - 1 - digit);
        sums[i] = sums[i] * range + digit;
      }
    }
    for (int o = 0; o < dictionaries.length; o++) {
      outside |= dictionaries[o].addDigits(keys.objects()[o], count, sums) ? 0 : -1;
    }
    return outside >= 0;
  }

  /** A range that has to grow at least doubles, so that all keys are seldom encoded again. */
  private boolean widenFor(Columns batch) {
    double combinations = 1;
    for (int b = 0; b < least.length; b++) {
      long[] numbers = batch.bits()[b];
      long min = ranges[b] == 0 ? numbers[0] : least[b];
      long max = ranges[b] == 0 ? numbers[0] : least[b] + ranges[b] - 1;
      for (int i = 0; i < batch.size(); i++) {
        if (numbers[i] >> 60 != numbers[i] >> 63) {
          return false;
        }
        min = numbers[i] < min ? numbers[i] - ranges[b] : min;
        max = numbers[i] > max ? numbers[i] + ranges[b] : max;
      }
      least[b] = min;
      ranges[b] = max - min + 1;
      combinations *= ranges[b];
    }
    for (Dictionary dictionary : dictionaries) {
      if (dictionary.isSpent) {
        return false;
      }
      dictionary.range = Integer.highestOneBit(2 * dictionary.size - 1);
      combinations *= dictionary.range;
    }
    return combinations < 0x1p60;
  }

  private static final class Dictionary {
    Object[] values = new Object[64];
    int[] digits = new int[64];
    int size;
    int range;

    /** Whether it has met too many values, or ones that were made to collide. */
    boolean isSpent;

    /** Tells whether all digits are within its range. */
    boolean addDigits(Object[] column, int count, long[] sums) {
      for (int i = 0; i < count && !isSpent; i++) {
        Object value = column[i] == null ? NULL : column[i];
        int at = homeOf(value);
        sums[i] = sums[i] * range + (values[at] == value ? digits[at] : digitOf(value));
      }
      return size <= range && !isSpent;
    }

    private int homeOf(Object value) {
      int hash = value instanceof String text ? text.hashCode() : value.hashCode();
      return ((hash * 0x9E3779B9) >>> 16) & (values.length - 1);
    }

    private int digitOf(Object value) {
      int at = slotOf(value);
      int digit = values[at] == null ? size++ : digits[at];
      // Of two equal objects it keeps the newer, which a file's dictionary will give it again.
      if (values[at] != value) {
        values[at] = value;
        digits[at] = digit;
      }
      isSpent |= size == MAX_DICTIONARY;
      if (4 * size > values.length) {
        grow();
      }
      return digit;
    }

    private int slotOf(Object value) {
      int at = homeOf(value);
      for (int probes = 0; values[at] != null && !values[at].equals(value); probes++) {
        isSpent |= probes > MAX_PROBES;
        at = (at + 1) & (values.length - 1);
      }
      return at;
    }

    private void grow() {
      Object[] oldValues = values;
      int[] oldDigits = digits;
      values = new Object[4 * oldValues.length];
      digits = new int[values.length];
      for (int i = 0; i < oldValues.length; i++) {
        if (oldValues[i] != null) {
          int at = slotOf(oldValues[i]);
          values[at] = oldValues[i];
          digits[at] = oldDigits[i];
        }
      }
    }
  }
}
