package dev.filbert.shuffle;

import dev.filbert.serial.Sequence;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.RandomAccess;

/** The values of each numbered key, in the order that they came. */
final class ValueChains {
  static final int END = -1;

  /** The heap that a value takes besides its object, and that a key takes here. */
  static final int BYTES_PER_VALUE = 24;

  private final Column values = new Column();
  private int[] next = new int[16];

  /** For each key: its first value plus 1, its last value, and how many it has. */
  private int[] ends = new int[48];

  void add(int key, Object value) {
    int index = values.size();
    values.add(value);
    if (index == next.length) {
      next = Arrays.copyOf(next, index * 2);
    }
    if (key * 3 >= ends.length) {
      ends = Arrays.copyOf(ends, key * 6);
    }
    next[index] = END;
    if (ends[key * 3 + 2]++ == 0) {
      ends[key * 3] = index + 1;
    } else {
      next[ends[key * 3 + 1]] = index;
    }
    ends[key * 3 + 1] = index;
  }

  int size() {
    return values.size();
  }

  boolean holdsObjects() {
    return values.holdsObjects();
  }

  int count(int key) {
    return key * 3 < ends.length ? ends[key * 3 + 2] : 0;
  }

  int first(int key) {
    return key * 3 < ends.length ? ends[key * 3] - 1 : END;
  }

  int next(int index) {
    return next[index];
  }

  Object value(int index) {
    return values.get(index);
  }

  /** A key's values in a list of their own, so that keeping it does not keep the table. */
  List<Object> group(int key) {
    int index = first(key);
    if (values.holdsLongs()) {
      long[] longs = new long[count(key)];
      for (int i = 0; i < longs.length; i++, index = next[index]) {
        longs[i] = values.longAt(index);
      }
      return new LongGroup(longs);
    }
    Object[] objects = new Object[count(key)];
    for (int i = 0; i < objects.length; i++, index = next[index]) {
      objects[i] = values.get(index);
    }
    return Arrays.asList(objects);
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
