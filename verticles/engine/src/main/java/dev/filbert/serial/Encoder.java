package dev.filbert.serial;

import dev.filbert.Pair;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes values into a frame: tagged values, then the names of the classes among them. A frame
 * needs nothing else to be decoded. Not thread-safe.
 */
public final class Encoder {
  static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int MAX_SIZE = Integer.MAX_VALUE - 16;

  private final Codec codec;
  private final List<Shape> classes = new ArrayList<>(0);
  private byte[] bytes;
  private int size;

  public Encoder(Codec codec, int capacity) {
    this.codec = codec;
    bytes = new byte[capacity];
  }

  /** The array whose first {@link #size} bytes are written. */
  public byte[] array() {
    return bytes;
  }

  public int size() {
    return size;
  }

  public void write(@Nullable Object value) {
    if (value instanceof Long number) {
      writeLong(number);
    } else if (value instanceof String text) {
      writeString(text);
    } else if (value instanceof Double number) {
      writeDouble(number);
    } else {
      writeOther(value);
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

  /** Writes a decoder's next value: as it lies, unless their frames number classes differently. */
  public void copy(Decoder source) {
    if (classes.isEmpty() && !source.classes.isEmpty()) {
      classes.addAll(source.classes);
    }
    if (source.classes.isEmpty() || source.classes.equals(classes)) {
      int start = source.position();
      source.skip();
      putRaw(source.array(), start, source.position() - start);
    } else {
      write(source.read());
    }
  }

  /** Completes the frame. Take it from {@link #array}, then {@link #reset}. */
  public void finish() {
    int end = size;
    for (int i = 0; i < classes.size(); i++) {
      byte[] name = classes.get(i).name;
      putBytes(Tag.BYTES, name, name.length);
    }
    reserve(Integer.BYTES);
    INT.set(bytes, size, end);
    size += Integer.BYTES;
  }

  /** Starts the next frame, in an array of at most {@code maxCapacity} bytes. */
  public void reset(int maxCapacity) {
    size = 0;
    classes.clear();
    if (bytes.length > maxCapacity) {
      bytes = new byte[maxCapacity];
    }
  }

  private void writeString(String text) {
    int length = text.length();
    reserve(6L + length);
    int start = size;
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
      size = start;
      // UTF-16 units rather than UTF-8, so that a lone surrogate survives.
      putArray(Tag.WIDE_STRING, length, Character.BYTES).asCharBuffer().put(text);
    }
  }

  private void writeOther(@Nullable Object value) {
    if (value instanceof byte[] array) {
      putBytes(Tag.BYTES, array, array.length);
    } else if (value instanceof Integer number) {
      put(Tag.INT, number);
    } else if (value instanceof Pair<?, ?> pair) {
      putTag(Tag.PAIR);
      write(pair.key());
      write(pair.value());
    } else if (value == null) {
      putTag(Tag.NULL);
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

  private void writeShaped(Object value, Shape shape) {
    if (shape.isRecord()) {
      putClass(Tag.RECORD, shape);
      shape.writing.apply(0, this, value);
    } else {
      writeRare(value, shape);
    }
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
      case Tag.INTS -> putArray(tag, Array.getLength(value), 4).asIntBuffer().put((int[]) value);
      case Tag.LONGS -> putArray(tag, Array.getLength(value), 8).asLongBuffer().put((long[]) value);
      case Tag.DOUBLES ->
          putArray(tag, Array.getLength(value), 8).asDoubleBuffer().put((double[]) value);
      case Tag.OBJECTS -> {
        putClass(tag, shape);
        writeAll(Tag.LIST, Arrays.asList((Object[]) value));
      }
      case Tag.LIST, Tag.HASH_SET, Tag.LINKED_SET -> writeAll(tag, (Collection<?>) value);
      case Tag.HASH_MAP, Tag.LINKED_MAP -> writeEntries(tag, (Map<?, ?>) value);
      case Tag.JSON_OBJECT -> writeEntries(tag, ((JsonObject) value).getMap());
      case Tag.JSON_ARRAY -> writeAll(tag, ((JsonArray) value).getList());
      case Tag.OPTIONAL -> {
        putTag(tag);
        write(((Optional<?>) value).orElse(null));
      }
      case Tag.PATH -> {
        putTag(tag);
        write(value.toString());
      }
      case Tag.FUNCTION -> {
        byte[] frozen = ObjectStreams.write(value);
        putBytes(tag, frozen, frozen.length);
      }
      default -> {
        putClass(tag, shape);
        codec.general().write(value, (array, length) -> putBytes(Tag.BYTES, array, length));
      }
    }
  }

  private void writeAll(byte tag, Collection<?> values) {
    putCount(tag, values.size());
    for (Object value : values) {
      write(value);
    }
  }

  private void writeEntries(byte tag, Map<?, ?> map) {
    putCount(tag, map.size());
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      write(entry.getKey());
      write(entry.getValue());
    }
  }

  private void putClass(byte tag, Shape shape) {
    int index = classes.indexOf(shape);
    if (index < 0) {
      index = classes.size();
      classes.add(shape);
    }
    putCount(tag, index);
  }

  private void putBytes(byte tag, byte[] array, int length) {
    putCount(tag, length);
    putRaw(array, 0, length);
  }

  private void putRaw(byte[] array, int start, int length) {
    reserve(length);
    System.arraycopy(array, start, bytes, size, length);
    size += length;
  }

  private ByteBuffer putArray(byte tag, int length, int width) {
    putCount(tag, length);
    reserve((long) length * width);
    size += length * width;
    return ByteBuffer.wrap(bytes, size - length * width, length * width)
        .order(ByteOrder.LITTLE_ENDIAN);
  }

  private void putTag(byte tag) {
    reserve(1);
    bytes[size++] = tag;
  }

  private void putCount(byte tag, int count) {
    reserve(6);
    bytes[size++] = tag;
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
      encoder.write(component);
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
