package dev.filbert.flow;

import dev.filbert.Pair;
import dev.filbert.column.Columns;
import dev.filbert.column.Layout;
import dev.filbert.column.Use;
import dev.filbert.key.Keys;
import dev.filbert.serial.Footprint;
import dev.filbert.serial.Snapshots;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds the key that an attempt reads most. A key that three samples in a row have is counted from
 * that batch on, so its count is never too high, and evenly spread keys cost only the samples.
 */
final class HotKeys {
  private static final int MAX_COUNTED = 4;
  private static final int MAX_STRIDE = 256;
  private static final int MIN_RECORDS = 1000;
  private static final int MAX_TEXT = 100;
  private static final int MAX_SHOWN_BYTES = 1 << 20;

  private static final class Counted {
    final Columns key = new Columns(Use.WHOLE);
    long since;
    long records;
  }

  private final Snapshots snapshots;
  private final List<Counted> counted = new ArrayList<>();
  private long seen;
  private long nextSample;
  private long sampledHash;
  private int streak;

  HotKeys(Snapshots snapshots) {
    this.snapshots = snapshots;
  }

  void see(Columns keys) {
    try {
      sample(keys);
      seen += keys.size();
      for (int i = counted.size() - 1; i >= 0; i--) {
        Counted one = counted.get(i);
        one.records += count(one.key, keys);
        if (one.records < (seen - one.since) / 32) {
          counted.remove(i);
        }
      }
    } catch (RuntimeException cannotBeCompared) {
      // The keys of a sort need only have an order.
      nextSample = Long.MAX_VALUE;
      counted.clear();
    }
  }

  /** The text and count of the most frequent key, or null unless it has a tenth of many records. */
  @Nullable Pair<String, Long> hottest() {
    Counted best = null;
    for (Counted one : counted) {
      best = best == null || one.records > best.records ? one : best;
    }
    return best == null || best.records < Math.max(MIN_RECORDS, seen / 10)
        ? null
        : Pair.of(textOf(best.key.get(0)), best.records);
  }

  private void sample(Columns keys) {
    while (nextSample < seen + keys.size()) {
      Object key = keys.get((int) (nextSample - seen));
      long hash = Keys.hash(key);
      streak = hash == sampledHash ? streak + 1 : 1;
      sampledHash = hash;
      if (streak == 3) {
        startCounting(key);
      }
      // Uneven, so that no pattern hides between samples, and close at first, to miss little.
      nextSample +=
          1
              + Keys.partition(
                  Keys.hash(nextSample), (int) Math.min(MAX_STRIDE, 1 + nextSample / 64));
    }
  }

  private void startCounting(Object key) {
    for (Counted one : counted) {
      if (Keys.equal(one.key.get(0), key)) {
        return;
      }
    }
    if (counted.size() == MAX_COUNTED) {
      counted.sort(Comparator.comparingLong(one -> -one.records));
      counted.remove(MAX_COUNTED - 1);
    }
    var one = new Counted();
    one.key.add(snapshots.of(key));
    one.since = seen;
    counted.add(one);
  }

  @SuppressWarnings("ReferenceEquality")
  private static int count(Columns wanted, Columns keys) {
    Object key = wanted.get(0);
    boolean alike = keys.layout().isFlat && keys.layout().equals(wanted.layout());
    int size = keys.size();
    int count = 0;
    if (alike && keys.holdsIntegers()) {
      long[] numbers = keys.bits()[0];
      long number = wanted.longAt(0);
      for (int row = 0; row < size; row++) {
        count += numbers[row] == number ? 1 : 0;
      }
      return count;
    } else if (alike && keys.layout().kind == Layout.Kind.VALUE && key != null) {
      // Frames share a value that repeats, and this loop has no branch to mispredict.
      Object[] values = keys.objects()[0];
      int hash = key.hashCode();
      int sameHash = 0;
      for (int row = 0; row < size; row++) {
        count += values[row] == key ? 1 : 0;
        sameHash += Objects.hashCode(values[row]) == hash ? 1 : 0;
      }
      if (count == sameHash) {
        return count;
      }
      count = 0;
    }
    for (int row = 0; row < size; row++) {
      count += (alike ? keys.looksLike(row, wanted, 0) : Keys.equal(key, keys.get(row))) ? 1 : 0;
    }
    return count;
  }

  /** An array is a key by its elements, which its own {@code toString} does not show. */
  private static String spell(Object key) {
    String inBrackets = Arrays.deepToString(new Object[] {key});
    return inBrackets.substring(1, inBrackets.length() - 1);
  }

  private static String textOf(Object key) {
    String text;
    try {
      text = key instanceof String || Footprint.of(key) < MAX_SHOWN_BYTES ? spell(key) : null;
    } catch (RuntimeException | StackOverflowError e) {
      text = null;
    }
    if (text == null) {
      return "a " + key.getClass().getName();
    }
    return text.codePointCount(0, text.length()) <= MAX_TEXT
        ? text
        : text.substring(0, text.offsetByCodePoints(0, MAX_TEXT)) + "…";
  }
}
