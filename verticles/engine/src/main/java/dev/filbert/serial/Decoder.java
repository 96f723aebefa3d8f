package dev.filbert.serial;

import static java.util.Objects.requireNonNull;

import dev.filbert.Pair;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads the values of frames that an {@link Encoder} wrote. Not thread-safe. */
public final class Decoder {
  /** Too small for a lambda or a stream, the values that name a class inside themselves. */
  private static final int TRIVIAL_SIZE = 32;

  /** How many characters a word of {@link #wordAt} holds. */
  public static final int NARROW_UNITS = 7;

  public static final int WIDE_UNITS = 3;

  /** In place of a narrow word, for a string that is not Latin-1. */
  public static final long TOO_WIDE = -1;

  private static final int GOES_ON = 15;

  private final Codec codec;
  private final @Nullable UnaryOperator<Object> binder;
  private final List<Shape> classes = new ArrayList<>(0);
  private byte[] bytes = new byte[0];
  private int position;
  private int end;
  private @Nullable RecentStrings recent;

  /** Is set while a value that has references is read. */
  private @Nullable Graph graph;

  public Decoder(Codec codec) {
    this(codec, null);
  }

  /** {@code binder} may replace each object that goes field by field. */
  Decoder(Codec codec, @Nullable UnaryOperator<Object> binder) {
    this.codec = codec;
    this.binder = binder;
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

  /**
   * Some characters of the string or null at a place, and then how many there were. Strings that
   * agree in the skipped ones have the unsigned order of these words. Eight bytes must follow.
   */
  public long wordAt(int place, int skipped, int units) {
    byte tag = bytes[place];
    if (tag == Tag.NULL || (tag == Tag.WIDE_STRING && units == NARROW_UNITS)) {
      return tag == Tag.NULL ? 0 : TOO_WIDE;
    }
    position = place + 1;
    int left = getCount() - skipped;
    int taken = Math.min(left, units);
    long word = 0;
    if (units == NARROW_UNITS) {
      word = Long.reverseBytes((long) Encoder.LONG.get(bytes, position + skipped));
      word &= ~(-1L >>> (Byte.SIZE * taken));
    } else if (tag == Tag.WIDE_STRING) {
      long four = (long) Encoder.LONG.get(bytes, position + 2 * skipped);
      word = four << 48 | (four & 0xFFFF0000L) << 16 | (four >>> 16 & 0xFFFF0000L);
      word &= ~(-1L >>> (Character.SIZE * taken));
    } else {
      for (int i = 0; i < taken; i++) {
        word |= (bytes[position + skipped + i] & 0xFFL) << (48 - Character.SIZE * i);
      }
    }
    return word | (left > units ? GOES_ON : left + 1);
  }

  /**
   * At least how far the string at a place agrees with another decoder's, up to a limit. They are
   * known to agree in the skipped characters.
   */
  public int agreement(int place, Decoder other, int otherPlace, int skipped, int limit) {
    byte tag = bytes[place];
    if (tag == Tag.NULL || tag != other.bytes[otherPlace]) {
      return skipped;
    }
    int wide = tag == Tag.WIDE_STRING ? 1 : 0;
    position = place + 1;
    int length = Math.min(limit, getCount());
    int from = position + (skipped << wide);
    other.position = otherPlace + 1;
    length = Math.min(length, other.getCount());
    int otherFrom = other.position + (skipped << wide);
    int size = (length - skipped) << wide;
    int at = Arrays.mismatch(bytes, from, from + size, other.bytes, otherFrom, otherFrom + size);
    return at < 0 ? length : skipped + (at >> wide);
  }

  /** Whether the string of a word has more characters. */
  public static boolean goesOn(long word) {
    return (word & GOES_ON) == GOES_ON;
  }

  private boolean nextIsLong() {
    return bytes[position] == Tag.SMALL_LONG || bytes[position] == Tag.LONG;
  }

  /** Reads a value of which {@link #nextIsLong} holds, without boxing it. */
  long readLong() {
    return bytes[position++] == Tag.SMALL_LONG ? getInt() : getLong();
  }

  /** Reads a double without boxing it. */
  double readDouble() {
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
    if (tag == Tag.LATIN1_STRING) {
      return (T) readLatin1();
    }
    return (T) (graph == null ? readOther(tag) : readNoted(tag, graph));
  }

  /** Lets the parts of the object at that position refer to it. */
  <T> T opened(int at, T object) {
    if (graph != null) {
      graph.opened(at, object);
    }
    return object;
  }

  /** See {@link Graph#watch}. */
  Object watched(Object object) {
    if (graph != null) {
      graph.watch(object);
    }
    return object;
  }

  /** Passes over the mark of an absent value, if it is next. */
  boolean skipsAbsent() {
    boolean absent = bytes[position] == Tag.ABSENT;
    position += absent ? 1 : 0;
    return absent;
  }

  @Nullable Graph graph() {
    return graph;
  }

  ClassLoader loader() {
    return codec.loader();
  }

  /** Turns to a place in a frame whose classes are not needed. */
  Decoder over(byte[] frame, int at) {
    bytes = frame;
    position = at;
    return this;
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

  private @Nullable Object readNoted(byte tag, Graph objects) {
    int at = position - 1;
    Object value = readOther(tag);
    if (value != null && tag != Tag.REFERENCE && tag != Tag.INT && tag != Tag.DOUBLE) {
      objects.finished(at, value);
    }
    return value;
  }

  private Object readGraph() {
    var objects = new Graph(position);
    graph = objects;
    try {
      Object value = read();
      objects.complete();
      return value;
    } catch (StackOverflowError e) {
      throw Graph.cycleThrough(nameAt(objects.start));
    } finally {
      graph = null;
    }
  }

  private Object readReference(Graph objects) {
    int at = objects.start + getInt();
    Object object = objects.objectAt(at);
    if (object == null) {
      throw Graph.cycleThrough(nameAt(at));
    }
    return object;
  }

  private String nameAt(int at) {
    position = at + 1;
    return switch (bytes[at]) {
      case Tag.RECORD, Tag.GENERAL, Tag.OBJECTS -> getShape().type.getName();
      case Tag.STREAMED -> Streamed.nameIn(bytes, at);
      case Tag.CONTAINER -> Container.ALL.get(getCount()).description;
      case Tag.REBUILT -> Rebuilt.ALL.get(getCount()).description;
      default -> bytes[at] == Tag.FUNCTION ? "lambda" : "value";
    };
  }

  private Object readRare(byte tag) {
    int at = position - 1;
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
        yield readInto(opened(at, (Object[]) Array.newInstance(element, getCount())));
      }
      case Tag.ENUM -> getShape().enumConstants[this.<Integer>read()];
      case Tag.OPTIONAL -> Optional.ofNullable(read());
      case Tag.CONTAINER -> Container.ALL.get(getCount()).read(this, at);
      case Tag.REBUILT -> Rebuilt.ALL.get(getCount()).read(this, at);
      case Tag.STREAMED -> Streamed.FORM.read(this, at);
      case Tag.FUNCTION -> Lambdas.FORM.read(this, at);
      case Tag.GENERAL -> {
        Object value = getShape().form().read(this, at);
        yield binder == null ? value : binder.apply(value);
      }
      case Tag.REFERENCE -> readReference(requireNonNull(graph));
      case Tag.GRAPH -> readGraph();
      case Tag.DEEP -> Nesting.<Object>onLargeStack(this::read);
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

  /** Moves to the position that the frame's last four bytes of content hold. */
  public void seekByLastInt() {
    position = (int) Encoder.INT.get(bytes, end - Integer.BYTES);
  }

  public Class<?> getType() {
    return getShape().type;
  }

  private Shape getShape() {
    return classes.get(getCount());
  }

  private ByteBuffer getArray(int width) {
    int length = getCount() * width;
    return ByteBuffer.wrap(bytes, take(length), length).order(ByteOrder.LITTLE_ENDIAN);
  }

  public int getCount() {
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

  int getInt() {
    return (int) Encoder.INT.get(bytes, take(Integer.BYTES));
  }

  private long getLong() {
    return (long) Encoder.LONG.get(bytes, take(Long.BYTES));
  }

  /** Moves past {@code length} bytes, and returns where they start. */
  int take(int length) {
    int start = position;
    position = start + length;
    return start;
  }
}
