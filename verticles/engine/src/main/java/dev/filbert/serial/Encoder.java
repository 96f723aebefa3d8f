package dev.filbert.serial;

import dev.filbert.Pair;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Writes values into a frame: tagged values, then the names of the classes among them. A frame
 * needs nothing else to be decoded. An object that one value holds twice is written once. Not
 * thread-safe.
 */
public final class Encoder {
  static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int MAX_SIZE = Integer.MAX_VALUE - 16;

  /**
   * Below this depth records count as objects, or sharing could make a value grow exponentially.
   */
  static final int UNSHARED_LEVELS = 6;

  /** Sees the objects of a function. It is null for data. */
  private final @Nullable Consumer<Object> visitor;

  /** Gives what is written in each object's place, for a frame that is only hashed. */
  private @Nullable UnaryOperator<Object> standIn;

  private final List<Shape> classes = new ArrayList<>(0);
  private byte[] bytes;
  private int size;
  private long parts;

  // What is known of the value that is being written.
  private int start;
  private int depth;
  private int maxDepth = Nesting.SHALLOW;
  private @Nullable Sightings sightings;
  private int objects;
  private boolean hasReferences;
  private boolean inData;

  @SuppressWarnings("UnusedVariable") // Only decoding depends on the class loader.
  public Encoder(int capacity) {
    visitor = null;
    bytes = new byte[capacity];
  }

  /** For a function, whose objects {@code visitor} sees. */
  Encoder(Consumer<Object> visitor) {
    this.visitor = visitor;
    bytes = new byte[512];
  }

  static Encoder replacing(UnaryOperator<Object> standIn) {
    var encoder = new Encoder(512);
    encoder.standIn = standIn;
    return encoder;
  }

  /** The array whose first {@link #size} bytes are written. */
  public byte[] array() {
    return bytes;
  }

  public int size() {
    return size;
  }

  /** How many objects all its values have held. Each takes heap, however few bytes it has here. */
  public long parts() {
    return parts;
  }

  public void write(@Nullable Object value) {
    if (value instanceof Long number) {
      writeLong(number);
    } else if (value instanceof String text) {
      writeString(text);
    } else if (value instanceof Double number) {
      writeDouble(number);
    } else if (value instanceof byte[] array) {
      putBytes(Tag.BYTES, array, array.length);
    } else if (value == null) {
      putTag(Tag.NULL);
    } else {
      writeWhole(value);
    }
  }

  /** The same as writing the boxed value. */
  public void writeLong(long value) {
    if (value == (int) value) {
      put(Tag.SMALL_LONG, (int) value);
    } else {
      putWide(Tag.LONG, value);
    }
  }

  /** The same as writing the boxed value. */
  public void writeDouble(double value) {
    putWide(Tag.DOUBLE, Double.doubleToRawLongBits(value));
  }

  /** Completes the frame. Take it from {@link #array}, then {@link #reset}. */
  public void finish() {
    int end = size;
    for (int i = 0; i < classes.size(); i++) {
      byte[] name = classes.get(i).name;
      putBytes(Tag.BYTES, name, name.length);
    }
    putInt(end);
  }

  /** Starts the next frame, in an array of at most {@code maxCapacity} bytes. */
  public void reset(int maxCapacity) {
    size = 0;
    classes.clear();
    if (bytes.length > maxCapacity) {
      bytes = new byte[maxCapacity];
    }
  }

  /** Writes what the value that is being written holds. */
  void writePart(@Nullable Object part) {
    parts++;
    if (part instanceof Long number) {
      writeLong(number);
    } else if (part instanceof String text) {
      writeString(text);
    } else if (part instanceof Double number) {
      writeDouble(number);
    } else {
      writeOther(part);
    }
  }

  /** Writes a part, or {@link Tag#ABSENT} if it cannot be serialised. */
  void writeIfPossible(@Nullable Object part) {
    if (part != null && Shape.of(part.getClass()).isView()) {
      // A cached view is better made again than cut off from its collection.
      putTag(Tag.ABSENT);
      return;
    }
    int before = size;
    int level = depth;
    long partsBefore = parts;
    try {
      writePart(part);
    } catch (Nesting.TooDeep e) {
      throw e;
    } catch (RuntimeException cannotTravel) {
      size = before;
      depth = level;
      parts = partsBefore;
      sightings().forgetFrom(before - start);
      putTag(Tag.ABSENT);
    }
  }

  /** Writes a part of a function under the rules for elements. */
  void writeAsData(@Nullable Object part) {
    inData = true;
    try {
      writePart(part);
    } finally {
      inData = false;
    }
  }

  /** Writes a JSON object's map without the costly test for access order. */
  void writeJsonFields(Map<String, Object> fields) {
    if (isFirstSighting(fields)) {
      Container.LINKED_MAP.writeElements(this, fields);
    }
  }

  /** Those that the frame has met so far. */
  List<Shape> classes() {
    return classes;
  }

  boolean isForFunction() {
    return visitor != null && !inData;
  }

  void descend(int levels, Object into) {
    depth += levels;
    if (depth > maxDepth) {
      throw new Nesting.TooDeep(into);
    }
  }

  private void writeWhole(Object value) {
    start = size;
    try {
      writeOther(value);
      if (hasReferences) {
        putInFront(Tag.GRAPH);
      }
    } catch (RuntimeException e) {
      recover(value, e);
    } finally {
      if ((objects | depth) != 0) {
        forgetValue();
      }
    }
  }

  private void recover(Object value, RuntimeException failure) {
    size = start;
    forgetValue();
    if (failure instanceof CodecException refusal && refusal.culprit != null && visitor == null) {
      throw new CodecException(
          CaptureReport.describeElement(
              value, refusal.culprit, String.valueOf(refusal.getMessage())),
          null);
    } else if (!(failure instanceof Nesting.TooDeep deep)) {
      throw failure;
    } else if (maxDepth == Nesting.LIMIT) {
      throw CodecException.refusing(
          deep.reached,
          "it nests more than " + Nesting.LIMIT + " levels deep. Hold a long chain in a list");
    }
    maxDepth = Nesting.LIMIT;
    try {
      Nesting.onLargeStack(
          () -> {
            writeWhole(value);
            return value;
          });
      putInFront(Tag.DEEP);
    } finally {
      maxDepth = Nesting.SHALLOW;
    }
  }

  private void forgetValue() {
    sightings().forgetFrom(0);
    depth = 0;
    objects = 0;
    hasReferences = false;
  }

  private void writeString(String text) {
    int length = text.length();
    reserve(6L + length);
    int before = size;
    putCount(Tag.LATIN1_STRING, length);
    byte[] out = bytes;
    int at = size;
    int seen = 0;
    for (int i = 0; i < length; i++) {
      char c = text.charAt(i);
      seen |= c;
      out[at + i] = (byte) c;
    }
    size = at + length;
    if (seen > 0xFF) {
      size = before;
      // UTF-16 units rather than UTF-8, so that a lone surrogate survives.
      putArray(Tag.WIDE_STRING, length, Character.BYTES).asCharBuffer().put(text);
    }
  }

  private void writeOther(@Nullable Object value) {
    if (value instanceof Integer number) {
      put(Tag.INT, number);
    } else if (value instanceof Pair<?, ?> pair) {
      writeRecord(pair, null);
    } else if (value == null) {
      putTag(Tag.NULL);
    } else if (value instanceof byte[] array) {
      if (isFirstSighting(array)) {
        putBytes(Tag.BYTES, array, array.length);
      }
    } else {
      writeShaped(value, shapeOf(value.getClass()));
    }
  }

  /** The frame's few classes are quicker to search than all. */
  private Shape shapeOf(Class<?> type) {
    for (int i = 0; i < classes.size(); i++) {
      if (classes.get(i).type == type) {
        return classes.get(i);
      }
    }
    return Shape.of(type);
  }

  @SuppressWarnings("ReferenceEquality")
  private void writeShaped(Object value, Shape shape) {
    Object other = standIn == null ? value : standIn.apply(value);
    if (other != value) {
      writePart(other);
    } else if (!shape.isRecord()) {
      writeRare(value, shape);
    } else if (shape.alwaysImmutable || shape.isPlanOrMessage) {
      putClass(Tag.RECORD, shape);
      shape.writing.apply(0, this, value);
    } else {
      writeRecord(value, shape);
    }
  }

  /** A record that holds only values is a value too, and is not worth remembering. */
  private void writeRecord(Object record, @Nullable Shape unlessPair) {
    int before = objects;
    if (before != 0 && refersBack(record)) {
      return;
    }
    int offset = size - start;
    descend(1, record);
    if (unlessPair == null) {
      putTag(Tag.PAIR);
      writePart(((Pair<?, ?>) record).key());
      writePart(((Pair<?, ?>) record).value());
    } else {
      putClass(Tag.RECORD, unlessPair);
      unlessPair.writing.apply(0, this, record);
    }
    if (--depth > UNSHARED_LEVELS || objects != before) {
      remember(record, offset);
    }
  }

  private void remember(Object record, int offset) {
    if (hasReferences && sightings().offsetOf(record) != Sightings.NONE) {
      throw Graph.cycleThrough(record.getClass().getName());
    }
    objects++;
    sightings().add(record, offset);
  }

  @SuppressWarnings("EnumOrdinal") // Both sides of a run load the same class.
  private void writeRare(Object value, Shape shape) {
    byte tag = shape.tag;
    switch (tag) {
      case Tag.ENUM -> {
        Enum<?> constant = (Enum<?>) value;
        putClass(tag, Shape.of(constant.getDeclaringClass()));
        put(Tag.INT, constant.ordinal());
      }
      case Tag.BOOLEAN -> putCount(tag, (Boolean) value ? 1 : 0);
      case Tag.BYTE, Tag.SHORT -> put(tag, ((Number) value).intValue());
      case Tag.CHAR -> put(tag, (Character) value);
      case Tag.FLOAT -> put(tag, Float.floatToRawIntBits((Float) value));
      default -> {
        if (shape.alwaysImmutable || tag == Tag.OPTIONAL || isFirstSighting(value)) {
          descend(1, value);
          writeObject(value, shape);
          depth--;
        }
      }
    }
  }

  private void writeObject(Object value, Shape shape) {
    byte tag = shape.tag;
    switch (tag) {
      case Tag.INTS -> putArray(tag, Array.getLength(value), 4).asIntBuffer().put((int[]) value);
      case Tag.LONGS -> putArray(tag, Array.getLength(value), 8).asLongBuffer().put((long[]) value);
      case Tag.DOUBLES ->
          putArray(tag, Array.getLength(value), 8).asDoubleBuffer().put((double[]) value);
      case Tag.OBJECTS -> {
        putClass(tag, shape);
        putCount(((Object[]) value).length);
        for (Object element : (Object[]) value) {
          writePart(element);
        }
      }
      case Tag.OPTIONAL -> {
        putTag(tag);
        writePart(((Optional<?>) value).orElse(null));
      }
      default -> {
        if (visitor != null) {
          visitor.accept(value);
        }
        shape.form().write(this, value);
      }
    }
  }

  /** Notes that the object is written next, or else writes a reference to it. */
  private boolean isFirstSighting(Object object) {
    if (objects != 0 && refersBack(object)) {
      return false;
    }
    objects++;
    sightings().add(object, size - start);
    return true;
  }

  private boolean refersBack(Object object) {
    int offset = sightings().offsetOf(object);
    if (offset == Sightings.NONE) {
      return false;
    }
    put(Tag.REFERENCE, offset);
    objects++;
    hasReferences = true;
    return true;
  }

  private Sightings sightings() {
    if (sightings == null) {
      sightings = new Sightings();
    }
    return sightings;
  }

  /** Leaves room for the length of what follows, and returns its place for {@link #putLength}. */
  int putLengthLater(byte tag) {
    put(tag, 0);
    return size - Integer.BYTES;
  }

  void putLength(int place) {
    INT.set(bytes, place, size - place - Integer.BYTES);
  }

  private void putInFront(byte tag) {
    reserve(1);
    System.arraycopy(bytes, start, bytes, start + 1, size++ - start);
    bytes[start] = tag;
  }

  /** For {@link Decoder#getType}. */
  public void putClass(Class<?> type) {
    putCount(indexOf(shapeOf(type)));
  }

  /** Makes room for so many bytes, and returns where they go in the {@link #array}. */
  int extend(int length) {
    reserve(length);
    size += length;
    return size - length;
  }

  public void putInt(int value) {
    reserve(Integer.BYTES);
    INT.set(bytes, size, value);
    size += Integer.BYTES;
  }

  void putClass(byte tag, Shape shape) {
    putCount(tag, indexOf(shape));
  }

  private int indexOf(Shape shape) {
    int index = classes.indexOf(shape);
    if (index < 0) {
      index = classes.size();
      classes.add(shape);
    }
    return index;
  }

  private void putBytes(byte tag, byte[] array, int length) {
    putCount(tag, length);
    putRaw(array, 0, length);
  }

  void putBytes(byte[] array, int length) {
    putCount(length);
    putRaw(array, 0, length);
  }

  private void putRaw(byte[] array, int from, int length) {
    reserve(length);
    System.arraycopy(array, from, bytes, size, length);
    size += length;
  }

  private ByteBuffer putArray(byte tag, int length, int width) {
    putCount(tag, length);
    reserve((long) length * width);
    size += length * width;
    return ByteBuffer.wrap(bytes, size - length * width, length * width)
        .order(ByteOrder.LITTLE_ENDIAN);
  }

  void putTag(byte tag) {
    reserve(1);
    bytes[size++] = tag;
  }

  void putCount(byte tag, int count) {
    reserve(6);
    bytes[size++] = tag;
    putReservedCount(count);
  }

  public void putCount(int count) {
    reserve(5);
    putReservedCount(count);
  }

  private void putReservedCount(int count) {
    while (count > 0x7F) {
      bytes[size++] = (byte) (count | 0x80);
      count >>>= 7;
    }
    bytes[size++] = (byte) count;
  }

  private void put(byte tag, int value) {
    reserve(5);
    bytes[size] = tag;
    INT.set(bytes, size + 1, value);
    size += 5;
  }

  private void putWide(byte tag, long value) {
    reserve(9);
    bytes[size] = tag;
    LONG.set(bytes, size + 1, value);
    size += 9;
  }

  private void reserve(long more) {
    if (more > bytes.length - size) {
      grow(more);
    }
  }

  private void grow(long more) {
    if (size + more > MAX_SIZE) {
      throw new CodecException("One value takes more than 2 GiB when it is encoded", null);
    }
    long roomy = Math.max(size + more + 64, bytes.length * 2L);
    bytes = Arrays.copyOf(bytes, (int) Math.min(roomy, MAX_SIZE));
  }

  /** Writes a record's components. */
  static final class Writing implements ComponentFold.Step<Encoder> {
    @Override
    public long onObject(long state, Encoder encoder, @Nullable Object component) {
      encoder.writePart(component);
      return state;
    }

    @Override
    public long onLong(long state, Encoder encoder, long component) {
      encoder.writeLong(component);
      return state;
    }

    @Override
    public long onInt(long state, Encoder encoder, int component) {
      encoder.put(Tag.INT, component);
      return state;
    }

    @Override
    public long onDouble(long state, Encoder encoder, double component) {
      encoder.writeDouble(component);
      return state;
    }
  }
}
