package dev.filbert.serial;

import dev.filbert.Pair;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads the values of frames that an {@link Encoder} wrote. Not thread-safe. */
public final class Decoder {
  /** Too small for a serialised function, the one value that names a class inside itself. */
  private static final int TRIVIAL_SIZE = 32;

  private final Codec codec;
  final List<Shape> classes = new ArrayList<>(0);
  private byte[] bytes = new byte[0];
  private int position;
  private int end;
  private @Nullable RecentStrings recent;

  public Decoder(Codec codec) {
    this.codec = codec;
  }

  /** Turns to the frame that fills the first {@code length} bytes of the array. */
  public Decoder open(byte[] frame, int length) {
    bytes = frame;
    end = (int) Encoder.INT.get(frame, length - Integer.BYTES);
    classes.clear();
    position = end;
    while (position < length - Integer.BYTES) {
      classes.add(codec.shapeOf(new String(this.<byte[]>read(), StandardCharsets.UTF_8)));
    }
    position = 0;
    return this;
  }

  /** Whether decoding the frame loads no class and runs no code of the user's. */
  public static boolean isTrivial(byte[] frame) {
    int end = frame.length - Integer.BYTES;
    return end <= TRIVIAL_SIZE && end == (int) Encoder.INT.get(frame, end);
  }

  public boolean hasNext() {
    return position < end;
  }

  public int position() {
    return position;
  }

  byte[] array() {
    return bytes;
  }

  /** Moves to a value whose {@link #position} was noted. */
  public void seek(int position) {
    this.position = position;
  }

  /** Loads the start of the value at a position into the processor's cache. Keep the result. */
  public int prefetch(int position) {
    return bytes[position]
        + bytes[Math.min(position + 64, end)]
        + bytes[Math.min(position + 112, end)];
  }

  public boolean nextIsLong() {
    return bytes[position] == Tag.SMALL_LONG || bytes[position] == Tag.LONG;
  }

  public boolean nextIsDouble() {
    return bytes[position] == Tag.DOUBLE;
  }

  /** Reads a value of which {@link #nextIsLong} holds, without boxing it. */
  public long readLong() {
    return bytes[position++] == Tag.SMALL_LONG ? getInt() : getLong();
  }

  /** Reads a value of which {@link #nextIsDouble} holds, without boxing it. */
  public double readDouble() {
    position++;
    return Double.longBitsToDouble(getLong());
  }

  /** Reads an int without boxing it. */
  int readInt() {
    position++;
    return getInt();
  }

  /** Reads a string, or null, that earlier values may have held too. */
  String readRecurring() {
    int length = bytes[position + 1];
    if (bytes[position] != Tag.LATIN1_STRING || length < 1 || length > RecentStrings.MAX_LENGTH) {
      return read();
    }
    if (recent == null) {
      recent = new RecentStrings();
    }
    return recent.of(bytes, take(2 + length) + 2, length);
  }

  /** Reads the next value, which is null if null was written. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "NullAway"})
  public <T> T read() {
    if (nextIsLong()) {
      return (T) Long.valueOf(readLong());
    }
    byte tag = bytes[position++];
    return (T) (tag == Tag.LATIN1_STRING ? readLatin1() : readOther(tag));
  }

  /** Passes over the next value, without building it where its length is known. */
  public void skip() {
    switch (bytes[position]) {
      case Tag.SMALL_LONG, Tag.INT -> position += 5;
      case Tag.LONG, Tag.DOUBLE -> position += 9;
      case Tag.LATIN1_STRING, Tag.BYTES -> {
        position++;
        take(getCount());
      }
      case Tag.PAIR -> {
        position++;
        skip();
        skip();
      }
      case Tag.RECORD -> {
        position++;
        for (int left = getShape().arity(); left > 0; left--) {
          skip();
        }
      }
      default -> read();
    }
  }

  private String readLatin1() {
    int length = getCount();
    return new String(bytes, take(length), length, StandardCharsets.ISO_8859_1);
  }

  private @Nullable Object readOther(byte tag) {
    return switch (tag) {
      case Tag.DOUBLE -> Double.longBitsToDouble(getLong());
      case Tag.INT -> getInt();
      case Tag.BYTES -> readBytes();
      case Tag.PAIR -> new Pair<>(read(), read());
      case Tag.RECORD -> getShape().reader().read(this);
      case Tag.NULL -> null;
      default -> readRare(tag);
    };
  }

  private Object readRare(byte tag) {
    return switch (tag) {
      case Tag.WIDE_STRING -> getArray(Character.BYTES).asCharBuffer().toString();
      case Tag.BOOLEAN -> getCount() == 1;
      case Tag.BYTE -> (byte) getInt();
      case Tag.SHORT -> (short) getInt();
      case Tag.CHAR -> (char) getInt();
      case Tag.FLOAT -> Float.intBitsToFloat(getInt());
      case Tag.INTS -> {
        var view = getArray(4).asIntBuffer();
        int[] array = new int[view.remaining()];
        view.get(array);
        yield array;
      }
      case Tag.LONGS -> {
        var view = getArray(8).asLongBuffer();
        long[] array = new long[view.remaining()];
        view.get(array);
        yield array;
      }
      case Tag.DOUBLES -> {
        var view = getArray(8).asDoubleBuffer();
        double[] array = new double[view.remaining()];
        view.get(array);
        yield array;
      }
      case Tag.OBJECTS -> {
        Class<?> element = getShape().type.getComponentType();
        position++;
        yield readInto((Object[]) Array.newInstance(element, getCount()));
      }
      case Tag.ENUM -> getShape().enumConstants[this.<Integer>read()];
      case Tag.OPTIONAL -> Optional.ofNullable(read());
      case Tag.LIST -> readAll(ArrayList::new);
      case Tag.HASH_SET -> readAll(size -> new HashSet<>());
      case Tag.LINKED_SET -> readAll(size -> new LinkedHashSet<>());
      case Tag.HASH_MAP -> readEntries(new HashMap<>());
      case Tag.LINKED_MAP -> readEntries(new LinkedHashMap<>());
      case Tag.JSON_OBJECT -> new JsonObject(readEntries(new LinkedHashMap<String, Object>()));
      case Tag.JSON_ARRAY -> new JsonArray(this.<List<Object>>readAll(ArrayList::new));
      case Tag.PATH -> Path.of(this.<String>read());
      case Tag.FUNCTION ->
          ObjectStreams.read(readBytes(), codec.loader(), UnaryOperator.identity());
      case Tag.GENERAL -> {
        Class<?> type = getShape().type;
        position++;
        int length = getCount();
        yield codec.general().read(type, bytes, take(length), length);
      }
      default -> throw new CodecException("Unknown tag " + tag + " at byte " + position, null);
    };
  }

  private byte[] readBytes() {
    int length = getCount();
    int start = take(length);
    return Arrays.copyOfRange(bytes, start, start + length);
  }

  Object[] readInto(Object[] array) {
    for (int i = 0; i < array.length; i++) {
      array[i] = read();
    }
    return array;
  }

  private <C extends Collection<Object>> C readAll(IntFunction<C> withCapacity) {
    int count = getCount();
    C values = withCapacity.apply(count);
    for (int i = 0; i < count; i++) {
      values.add(read());
    }
    return values;
  }

  private <K> Map<K, Object> readEntries(Map<K, Object> map) {
    for (int left = getCount(); left > 0; left--) {
      map.put(read(), read());
    }
    return map;
  }

  private Shape getShape() {
    return classes.get(getCount());
  }

  private ByteBuffer getArray(int width) {
    int length = getCount() * width;
    return ByteBuffer.wrap(bytes, take(length), length).order(ByteOrder.LITTLE_ENDIAN);
  }

  private int getCount() {
    int count = bytes[position++];
    if (count >= 0) {
      return count;
    }
    count &= 0x7F;
    for (int shift = 7; ; shift += 7) {
      int next = bytes[position++];
      count |= (next & 0x7F) << shift;
      if (next >= 0) {
        return count;
      }
    }
  }

  private int getInt() {
    return (int) Encoder.INT.get(bytes, take(Integer.BYTES));
  }

  private long getLong() {
    return (long) Encoder.LONG.get(bytes, take(Long.BYTES));
  }

  /** Moves past {@code length} bytes, and returns where they start. */
  private int take(int length) {
    int start = position;
    position = start + length;
    return start;
  }
}
