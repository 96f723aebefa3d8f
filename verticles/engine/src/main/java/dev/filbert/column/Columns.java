package dev.filbert.column;

import dev.filbert.Pair;
import dev.filbert.column.Layout.Kind;
import dev.filbert.serial.Footprint;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A growing list of values, held as flat as they allow. A value that does not fit the layout widens
 * it, so the layout depends on the values alone. Arrays may be longer than the list.
 */
@SuppressWarnings({
  "NullAway",
  "ReferenceEquality"
}) // Values may be null; plain layouts are single.
public final class Columns {
  /** A batch whose {@link #weight} passes this is handed on, however few rows it has. */
  public static final int MAX_WEIGHT = 256 << 10;

  private static final int MAX_WAITING_FOOTPRINT = 1024;

  /** How often rows that go by reflection are reported. */
  private static final int REFLECTED_ROWS = 64;

  private Use use;
  private Layout layout;
  private long[][] bits;
  private Object[][] objects;
  private int capacity;
  private @Nullable Access access;
  private int reflected;
  int size;
  long weight;

  /** An empty list, which keeps only what {@code use} names of its values. */
  public Columns(Use use) {
    this(use, Layout.EMPTY, 0);
  }

  /** Arrays for a reader to fill. */
  public Columns(Layout layout, int capacity) {
    this(Use.WHOLE, layout, capacity);
  }

  private Columns(Use use, Layout layout, int capacity) {
    this.use = use;
    this.layout = layout;
    this.capacity = capacity;
    bits = new long[layout.bits][capacity];
    objects = new Object[layout.objects][capacity];
  }

  /** Pairs of the rows of two lists, in the arrays that those have now. It is only read from. */
  public static Columns pairs(Columns keys, Columns values) {
    return new Columns(Use.WHOLE).pair(keys, values);
  }

  /** Becomes the {@link #pairs} of two lists. */
  public Columns pair(Columns keys, Columns values) {
    if (layout.type != Pair.class
        || layout.parts.get(0) != keys.layout
        || layout.parts.get(1) != values.layout) {
      become(Layout.record(Pair.class, List.of(keys.layout, values.layout)));
    }
    borrow(keys, 0, 0);
    borrow(values, keys.bits.length, keys.objects.length);
    return this;
  }

  /** Becomes a list's rows, in its arrays, but null wherever the mark is negative. */
  public Columns nullWhereNegative(Columns part, int[] marks) {
    if (layout.kind != Kind.NULLABLE || layout.parts.get(0) != part.layout) {
      become(Layout.nullable(part.layout));
      bits[0] = new long[Batches.MAX_ROWS];
    }
    borrow(part, 1, 0);
    for (int i = 0; i < size; i++) {
      bits[0][i] = (long) ~marks[i] >>> 63;
    }
    return this;
  }

  /** One component of a list of records, in the arrays that it has now. It is only read from. */
  public Columns part(int index) {
    var part = new Columns(layout.parts.get(index), 0);
    int bit = 0;
    int object = 0;
    for (Layout earlier : layout.parts.subList(0, index)) {
      bit += earlier.bits;
      object += earlier.objects;
    }
    System.arraycopy(bits, bit, part.bits, 0, part.bits.length);
    System.arraycopy(objects, object, part.objects, 0, part.objects.length);
    part.size = size;
    return part;
  }

  /** So many rows for a reader to fill: this list, if it has the layout and the room. */
  public Columns refilled(Layout wanted, int rows) {
    Columns list =
        rows <= capacity && layout.equals(wanted)
            ? this
            : new Columns(wanted, Math.max(rows, Math.min(Batches.MAX_ROWS, 2 * capacity)));
    for (int i = 0; list == this && i < objects.length; i++) {
      // Storing into an array that has survived a collection costs a memory fence each time.
      objects[i] = new Object[capacity];
    }
    list.size = rows;
    return list;
  }

  public Layout layout() {
    return layout;
  }

  public long[][] bits() {
    return bits;
  }

  public Object[][] objects() {
    return objects;
  }

  public int size() {
    return size;
  }

  /** The length of the strings that were added, or much more once a value came that cannot wait. */
  public long weight() {
    return weight;
  }

  public Object get(int row) {
    if (layout == Layout.LONG) {
      return bits[0][row];
    } else if (layout.kind == Kind.VALUE || layout.kind == Kind.OBJECT) {
      return objects[0][row];
    }
    return access().get(bits, objects, row);
  }

  public void add(@Nullable Object value) {
    reserve(size + 1);
    weight += put(size, value);
    size++;
  }

  public boolean holdsLongs() {
    return layout == Layout.LONG;
  }

  public boolean holdsObjects() {
    return !layout.isFlat;
  }

  public long longAt(int row) {
    return bits[0][row];
  }

  public boolean holdsIntegers() {
    return layout.type == long.class || layout.type == int.class;
  }

  /** The heap that a row takes outside the arrays. */
  public long footprintAt(int row) {
    long bytes = 0;
    for (Object[] array : objects) {
      bytes += Footprint.of(array[row]);
    }
    return bytes;
  }

  /** Whether two flat rows are plainly equal. Some equal ones are not, such as 1.0 and 1.00. */
  public boolean looksLike(int row, Columns others, int other) {
    boolean same = layout.isFlat && layout.equals(others.layout);
    for (int b = 0; same && b < bits.length; b++) {
      same = bits[b][row] == others.bits[b][other];
    }
    for (int o = 0; same && o < objects.length; o++) {
      same = Objects.equals(objects[o][row], others.objects[o][other]);
    }
    return same;
  }

  /** Adds the first {@code count} of these rows of another list. */
  public void append(Columns source, int[] rows, int count) {
    if (size == 0 && count > 0 && (source.layout.isFlat || source.layout == Layout.OBJECT)) {
      adopt(source);
    }
    int from = size;
    if (layout.equals(source.layout)) {
      copy(source, rows, count);
    } else {
      for (int i = 0; i < count; i++) {
        add(source.get(rows[i]));
      }
    }
    clearAbsent(from);
  }

  /** Becomes these rows of another list. A negative one gives any of its rows. */
  public void gather(Columns source, int[] rows, int count) {
    adopt(source);
    size = 0;
    copy(source, rows, count);
  }

  /** At most so many of its rows, from that one on. It is only read from. */
  public Columns slice(int from, int most) {
    if (size == 0 || (from == 0 && most >= size)) {
      return this;
    }
    int[] rows = IntStream.range(from, Math.min(size, from + most)).toArray();
    var slice = new Columns(use);
    slice.gather(this, rows, rows.length);
    return slice;
  }

  /** Zeroes the parts of nulls from this row on, so that equal rows are alike in every array. */
  public void clearAbsent(int from) {
    if (!layout.parts.isEmpty()) {
      clearAbsent(layout, 0, 0, from);
    }
  }

  /** Loads the row that {@code ids} has for each of these into the cache. Keep the result. */
  public long prefetch(int[] ids, int[] rows, int count) {
    long sum = 0;
    for (long[] array : bits) {
      for (int i = 0; i < count; i++) {
        sum += array[ids[rows[i]]];
      }
    }
    return sum;
  }

  /** Adds to a batch. An object that is large, or that its function may change, fills it. */
  public void addWaiting(@Nullable Object value) {
    add(value);
    if (layout == Layout.OBJECT) {
      weight += weigh(objects[0][size - 1]);
    }
  }

  public void set(int row, @Nullable Object value) {
    put(row, value);
  }

  /** Makes room for this many rows in all. */
  public void reserve(int rows) {
    if (rows > capacity) {
      grow(Math.max(Math.max(16, rows), 2 * capacity));
    }
  }

  /** For a writer that fills the arrays itself. */
  public void resize(int rows) {
    reserve(rows);
    size = rows;
  }

  /** Starts again, in the same layout and arrays. */
  public void clear() {
    for (Object[] array : objects) {
      Arrays.fill(array, 0, size, null);
    }
    size = 0;
    weight = 0;
  }

  /** What a flat value adds to a {@link #weight}. Only text and decimals come in any size. */
  public static long weighFlat(@Nullable Object value) {
    return value instanceof String text
        ? text.length()
        : value instanceof BigDecimal ? Footprint.of(value) : 0;
  }

  static long weigh(@Nullable Object value) {
    return Footprint.isImmutableWithin(value, MAX_WAITING_FOOTPRINT) ? 0 : MAX_WEIGHT + 1;
  }

  /** Unboxing comes before any other use, so that the JIT can do without the box. */
  private long put(int row, @Nullable Object value) {
    if (layout == Layout.LONG && value instanceof Long number) {
      bits[0][row] = number;
      return 0;
    } else if (layout == Layout.DOUBLE && value instanceof Double number) {
      bits[0][row] = Double.doubleToRawLongBits(number);
      return 0;
    } else if (layout.type == String.class && value instanceof String text) {
      objects[0][row] = text;
      return text.length();
    } else if (layout == Layout.OBJECT) {
      objects[0][row] = value;
      return 0;
    }
    long added = access().set(bits, objects, row, value);
    return added == Access.MISFIT ? putWider(row, value) : added;
  }

  private long putWider(int row, @Nullable Object value) {
    var wider = new Columns(use, Fitting.widen(layout, value, use), capacity);
    for (int i = 0; i < size; i++) {
      if (i != row) {
        wider.put(i, get(i));
      }
    }
    layout = wider.layout;
    bits = wider.bits;
    objects = wider.objects;
    access = null;
    return access().set(bits, objects, row, value);
  }

  private void become(Layout other) {
    layout = other;
    bits = new long[other.bits][0];
    objects = new Object[other.objects][0];
    capacity = 0;
    access = null;
  }

  private void borrow(Columns part, int b, int o) {
    System.arraycopy(part.bits, 0, bits, b, part.bits.length);
    System.arraycopy(part.objects, 0, objects, o, part.objects.length);
    size = part.size;
  }

  private void adopt(Columns source) {
    use = source.use;
    if (!layout.equals(source.layout)) {
      become(source.layout);
    }
  }

  private void copy(Columns source, int[] rows, int count) {
    int at = size;
    resize(at + count);
    for (int b = 0; b < bits.length; b++) {
      long[] from = source.bits[b];
      long[] into = bits[b];
      for (int i = 0; i < count; i++) {
        into[at + i] = from[rows[i] & ~(rows[i] >> 31)];
      }
    }
    for (int o = 0; o < objects.length; o++) {
      Object[] from = source.objects[o];
      Object[] into = objects[o];
      for (int i = 0; i < count; i++) {
        into[at + i] = from[rows[i] & ~(rows[i] >> 31)];
      }
    }
  }

  private void clearAbsent(Layout node, int b, int o, int from) {
    if (node.kind == Kind.NULLABLE || node.kind == Kind.OPTIONAL) {
      long[] present = bits[b];
      for (int row = from; row < size; row++) {
        if (present[row] == 0) {
          for (int i = 1; i < node.bits; i++) {
            bits[b + i][row] = 0;
          }
          for (int i = 0; i < node.objects; i++) {
            objects[o + i][row] = null;
          }
        }
      }
      b++;
    }
    for (int i = 0; i < node.parts.size(); i++) {
      Layout part = node.parts.get(i);
      clearAbsent(part, b, o, from);
      b += part.bits;
      o += part.objects;
    }
  }

  private void grow(int rows) {
    for (int i = 0; i < bits.length; i++) {
      bits[i] = Arrays.copyOf(bits[i], rows);
    }
    for (int i = 0; i < objects.length; i++) {
      objects[i] = Arrays.copyOf(objects[i], rows);
    }
    capacity = rows;
  }

  private Access access() {
    Access known = access;
    return known != null ? known : findAccess();
  }

  private Access findAccess() {
    Layout wanted = layout;
    // Asking at once spares each short list the reflection, where others have paid for the code.
    if (reflected++ % REFLECTED_ROWS == 0) {
      List<Class<?>> named = new ArrayList<>();
      wanted.listClasses(named);
      access =
          Generated.of(wanted, named, () -> RowCode.accessTo(wanted))
              .forRows(Math.min(reflected, REFLECTED_ROWS));
    }
    return access != null ? access : new ReflectedAccess(wanted);
  }
}
