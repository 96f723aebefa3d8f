package dev.filbert.storage;

import dev.filbert.Pair;
import dev.filbert.column.Columns;
import dev.filbert.column.Layout;
import dev.filbert.column.Layout.Kind;
import dev.filbert.serial.Codec;
import dev.filbert.serial.Decoder;
import dev.filbert.serial.Encoder;
import dev.filbert.serial.Footprint;
import dev.filbert.serial.Numbers;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A frame that a {@link ColumnWriter} wrote: a layout, its objects, and {@link Numbers} with a
 * column for each of its arrays. Any cell can be read where it lies, so a sorter need not unpack
 * it.
 */
@SuppressWarnings({"NullAway", "EnumOrdinal"}) // Any value may be null. No frame outlives its run.
public final class ColumnFrame {
  // What the numbers of an array of objects are.
  static final int PLACES = 0;
  static final int CODES = 1;
  static final int DATES = 2;

  private static final long NO_DATE = Long.MIN_VALUE;
  private static final Kind[] KINDS = Kind.values();
  private static final List<Class<?>> COMMON =
      List.of(
          String.class,
          long.class,
          double.class,
          int.class,
          float.class,
          short.class,
          byte.class,
          char.class,
          boolean.class,
          Pair.class,
          Object.class);

  /** Lets rows share their dates. Threads may race here, since a date's fields are final. */
  private static final Object[] RECENT_DATES = new Object[1 << 13];

  /** Lets the frames of one reader share their layouts, and the values of their dictionaries. */
  public static final class Sharing {
    private static final int MAX_SHARED = 1024;
    private static final int MAX_LENGTH = 100;

    private final Codec codec;
    private final Map<Object, Object> shared = new HashMap<>();

    public Sharing(Codec codec) {
      this.codec = codec;
    }

    @SuppressWarnings("unchecked")
    <T> T of(T value) {
      if (value instanceof String text && text.length() > MAX_LENGTH) {
        return value;
      }
      Object known = shared.get(value);
      if (known == null && (shared.size() < MAX_SHARED || value instanceof Layout)) {
        shared.put(value, value);
      }
      return known == null ? value : (T) known;
    }
  }

  private record Dictionary(Object[] values, int[] places) {}

  public final Layout layout;
  public final int rows;
  public final byte[] content;
  public final Decoder decoder;

  /** Those of the layout's arrays of bits, then those of its arrays of objects. */
  public final Numbers numbers;

  private final byte[] meanings;
  private final Dictionary[] dictionaries;
  private final int heaviest;
  private final int lastWeight;
  private long bytes;

  /** It reads the frame's array for as long as it is used. */
  public ColumnFrame(Frame frame, Sharing sharing) {
    decoder = new Decoder(sharing.codec).open(frame.bytes(), frame.length());
    decoder.seekByLastInt();
    rows = decoder.getCount();
    heaviest = decoder.getCount();
    lastWeight = decoder.getCount();
    layout = sharing.of(readLayout());
    meanings = new byte[layout.objects];
    dictionaries = new Dictionary[layout.objects];
    content = frame.bytes();
    bytes = content.length * 17L / 16 + 320 + 24L * (layout.bits + layout.objects);
    for (int o = 0; o < layout.objects; o++) {
      readMeaning(o, sharing);
    }
    numbers = new Numbers(decoder, rows, layout.bits + layout.objects);
  }

  /** About the heap that it takes. */
  public long bytes() {
    return bytes;
  }

  /** At least about the size of a row. Only the last can be larger than a frame should be. */
  public int weightOf(int row) {
    return row == rows - 1 ? lastWeight : heaviest;
  }

  /** Unpacks all rows into the first of the arrays, which have its layout. */
  public void unpack(Columns into) {
    for (int b = 0; b < layout.bits; b++) {
      numbers.unpack(b, into.bits()[b], rows);
    }
    for (int o = 0; o < layout.objects; o++) {
      Object[] objects = into.objects()[o];
      for (int row = 0; row < rows; row++) {
        objects[row] = objectAt(o, row);
      }
    }
  }

  public Object objectAt(int array, int row) {
    return objectOf(array, numbers.get(layout.bits + array, row));
  }

  /** The object for which a number of that array of objects stands. */
  public Object objectOf(int array, long number) {
    if (meanings[array] == PLACES) {
      decoder.seek((int) number);
      return decoder.read();
    }
    return meanings[array] == CODES ? dictionaries[array].values[(int) number] : dateOf(number);
  }

  /** Where {@link #objectOf} will read the {@link #content}, or 0 if it will not. */
  public int placeFor(int array, long number) {
    return meanings[array] == PLACES ? (int) number : 0;
  }

  /** Where an object other than a date lies for the {@link #decoder}. */
  public int placeOf(int array, int row) {
    int number = (int) numbers.get(layout.bits + array, row);
    return meanings[array] == PLACES ? number : dictionaries[array].places[number];
  }

  /** A number that orders dates as keys are ordered. */
  static long numberOf(@Nullable LocalDate date) {
    return date == null
        ? NO_DATE
        : 512L * date.getYear() + 32L * date.getMonthValue() + date.getDayOfMonth();
  }

  private static Object dateOf(long number) {
    int slot = (int) number & (RECENT_DATES.length - 1);
    var date = (LocalDate) RECENT_DATES[slot];
    if (number == NO_DATE) {
      return null;
    } else if (numberOf(date) != number) {
      date = LocalDate.of((int) (number >> 9), (int) (number >> 5) & 15, (int) number & 31);
      RECENT_DATES[slot] = date;
    }
    return date;
  }

  static void describe(Layout node, Encoder out) {
    int common = COMMON.indexOf(node.type);
    out.putCount(node.kind.ordinal() + KINDS.length * (common + 1));
    if (common < 0) {
      out.putClass(node.type);
    }
    if (node.kind == Kind.RECORD) {
      out.putCount(node.parts.size());
    }
    for (Layout part : node.parts) {
      describe(part, out);
    }
  }

  private Layout readLayout() {
    int code = decoder.getCount();
    Kind kind = KINDS[code % KINDS.length];
    Class<?> type = code < KINDS.length ? decoder.getType() : COMMON.get(code / KINDS.length - 1);
    if (kind == Kind.RECORD) {
      List<Layout> parts = new ArrayList<>();
      for (int left = decoder.getCount(); left > 0; left--) {
        parts.add(readLayout());
      }
      return Layout.record(type, parts);
    }
    return switch (kind) {
      case NUMBER -> Layout.number(type);
      case PACKED -> Layout.packed(type);
      case VALUE -> Layout.value(type);
      case NULLABLE -> Layout.nullable(readLayout());
      case OPTIONAL -> Layout.optional(readLayout());
      case EMPTY -> Layout.EMPTY;
      case NULL -> Layout.NULL;
      case UNUSED -> Layout.UNUSED;
      default -> Layout.OBJECT;
    };
  }

  private void readMeaning(int array, Sharing sharing) {
    meanings[array] = (byte) decoder.getCount();
    if (meanings[array] == CODES) {
      int size = decoder.getCount();
      var dictionary = new Dictionary(new Object[size], new int[size]);
      for (int code = 0; code < size; code++) {
        dictionary.places[code] = decoder.position();
        dictionary.values[code] = sharing.of(decoder.<Object>read());
        bytes += Long.BYTES + Footprint.of(dictionary.values[code]);
      }
      dictionaries[array] = dictionary;
    }
  }
}
