package dev.filbert.shuffle;

import java.util.Arrays;

/** A growing array that holds longs or doubles unboxed, until it meets anything else. */
final class Column {
  private static final int LONGS = 0;
  private static final int DOUBLES = 1;
  private static final int OBJECTS = 2;

  private int kind = LONGS;
  private long[] bits = new long[16];
  private Object[] objects = {};
  private int size;

  int size() {
    return size;
  }

  boolean holdsLongs() {
    return kind == LONGS;
  }

  boolean holdsDoubles() {
    return kind == DOUBLES;
  }

  boolean holdsObjects() {
    return kind == OBJECTS;
  }

  long longAt(int index) {
    return bits[index];
  }

  double doubleAt(int index) {
    return Double.longBitsToDouble(bits[index]);
  }

  Object objectAt(int index) {
    return objects[index];
  }

  Object get(int index) {
    if (kind == LONGS) {
      return longAt(index);
    }
    return kind == DOUBLES ? (Object) doubleAt(index) : objects[index];
  }

  void add(Object value) {
    if (size == 0 && kind == LONGS && value instanceof Double) {
      kind = DOUBLES;
    }
    if (size == (kind == OBJECTS ? objects.length : bits.length)) {
      grow();
    }
    set(size++, value);
  }

  /** Only while it {@link #holdsLongs}. */
  void addLong(long value) {
    if (size == bits.length) {
      grow();
    }
    bits[size++] = value;
  }

  void set(int index, Object value) {
    if (kind == LONGS && value instanceof Long number) {
      bits[index] = number;
    } else if (kind == DOUBLES && value instanceof Double number) {
      bits[index] = Double.doubleToRawLongBits(number);
    } else {
      if (kind != OBJECTS) {
        box();
      }
      objects[index] = value;
    }
  }

  private void grow() {
    if (kind == OBJECTS) {
      objects = Arrays.copyOf(objects, size * 2);
    } else {
      bits = Arrays.copyOf(bits, size * 2);
    }
  }

  private void box() {
    objects = new Object[bits.length];
    for (int i = 0; i < size; i++) {
      objects[i] = get(i);
    }
    bits = new long[0];
    kind = OBJECTS;
  }
}
