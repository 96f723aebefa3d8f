package dev.filbert.table;

import dev.filbert.column.Batch;
import dev.filbert.column.Columns;
import dev.filbert.flow.Workspace;
import dev.filbert.serial.Sequence;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.RandomAccess;

/** The values of each numbered key, in the order that they came. */
final class ValueChains {
  static final int END = -1;

  private final KeptColumns kept = new KeptColumns();
  private final Columns values = kept.rows;

  /** While each key has one value, which then has the key's number, no chain is needed. */
  private boolean chained;

  private int[] next = {};

  /** For each key: its first value plus 1, its last value, and how many it has. */
  private int[] ends = {};

  /** Adds each value to the key that has its id: a copy of it, if it is {@code shared}. */
  void addAll(int[] ids, Columns batch, boolean shared, Workspace workspace) {
    int from = values.size();
    add(ids, batch, new Batch().rows(), batch.size());
    for (int index = from; shared && batch.holdsObjects() && index < values.size(); index++) {
      values.set(index, workspace.snapshots().of(values.get(index)));
    }
    kept.measureFrom(from);
  }

  /** The same for some rows, which it neither copies nor measures. */
  void add(int[] ids, Columns source, int[] rows, int count) {
    int from = values.size();
    values.append(source, rows, count);
    for (int i = 0; i < count; i++) {
      int index = from + i;
      if (!chained && ids[i] != index) {
        chained = true;
        for (int earlier = 0; earlier < index; earlier++) {
          link(earlier, earlier);
        }
      }
      if (chained) {
        link(ids[i], index);
      }
    }
  }

  long bytes() {
    return kept.bytes() + (long) Integer.BYTES * (next.length + ends.length);
  }

  /** Whether any key may have several values. */
  boolean isChained() {
    return chained;
  }

  Columns values() {
    return values;
  }

  int count(int key) {
    if (!chained) {
      return key < values.size() ? 1 : 0;
    }
    return key * 3 < ends.length ? ends[key * 3 + 2] : 0;
  }

  /** Whether a key's values take more than so much. */
  boolean exceeds(int key, long bytes) {
    for (int at = first(key); at != END && bytes >= 0; at = next(at)) {
      bytes -= Long.BYTES * (1L + values.layout().bits) + values.footprintAt(at);
    }
    return bytes < 0;
  }

  int first(int key) {
    if (!chained) {
      return key < values.size() ? key : END;
    }
    return key * 3 < ends.length ? ends[key * 3] - 1 : END;
  }

  /** Replaces each key's number with the index of its first value. Negative ones stay. */
  void toFirsts(int[] keys, int count) {
    for (int i = 0; chained && i < count; i++) {
      keys[i] = keys[i] < 0 ? END : first(keys[i]);
    }
  }

  int next(int index) {
    return chained ? next[index] : END;
  }

  /** A key's values in a list of their own, so that keeping it does not keep the table. */
  List<Object> group(int key) {
    int index = first(key);
    if (values.holdsLongs()) {
      long[] longs = new long[count(key)];
      for (int i = 0; i < longs.length; i++, index = next(index)) {
        longs[i] = values.longAt(index);
      }
      return new LongGroup(longs);
    }
    Object[] objects = new Object[count(key)];
    for (int i = 0; i < objects.length; i++, index = next(index)) {
      objects[i] = values.get(index);
    }
    return Arrays.asList(objects);
  }

  private void link(int key, int index) {
    if (index == next.length) {
      next = Arrays.copyOf(next, index * 2 + 16);
    }
    if (key * 3 >= ends.length) {
      ends = Arrays.copyOf(ends, key * 6 + 48);
    }
    next[index] = END;
    if (ends[key * 3 + 2]++ == 0) {
      ends[key * 3] = index + 1;
    } else {
      next[ends[key * 3 + 1]] = index;
    }
    ends[key * 3 + 1] = index;
  }

  private static final class LongGroup extends AbstractList<Object>
      implements Sequence<Object>, RandomAccess {
    private final long[] longs;

    LongGroup(long[] longs) {
      this.longs = longs;
    }

    @Override
    public Object get(int index) {
      return longs[index];
    }

    @Override
    public int size() {
      return longs.length;
    }

    @Override
    public long footprint() {
      return 48 + 8L * longs.length;
    }
  }
}
