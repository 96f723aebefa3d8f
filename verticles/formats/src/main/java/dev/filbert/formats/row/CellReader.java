package dev.filbert.formats.row;

import static dev.filbert.formats.row.Bytes.isDigit;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.filbert.formats.row.Numbers.Mark;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.stream.DoubleStream;

/**
 * Reads one column's cells from their bytes into a slot, to the same effect as {@link
 * Spelling#parse}, which gets each cell that is neither plain nor a repeat.
 */
public final class CellReader {
  /** So many always fit a long. */
  private static final int MAX_DIGITS = 18;

  private static final int MAX_PLAIN_BYTES = 36;
  private static final double[] TENS =
      DoubleStream.iterate(1, power -> 10 * power).limit(MAX_DIGITS).toArray();
  private static final Object MISSING = new Object();

  private final Slot slot;
  private final Spelling spelling;
  private final Kind kind;
  private final boolean isUsed;
  private final boolean isFraction;

  /** For a whole number, how many bits of a long its type lacks; otherwise -1. */
  private final int spareBits;

  private final byte mark;
  private final byte[][] markers;
  private final Repeats repeats = new Repeats();

  public CellReader(Slot slot, Spelling spelling) {
    this.slot = slot;
    this.spelling = spelling;
    this.kind = slot.type.kind();
    this.isUsed = slot.isUsed();
    this.isFraction = kind == Kind.DOUBLE || kind == Kind.FLOAT || kind == Kind.DECIMAL;
    this.spareBits =
        switch (kind) {
          case BYTE -> 56;
          case SHORT -> 48;
          case INT -> 32;
          case LONG -> 0;
          default -> -1;
        };
    this.mark = (byte) (spelling.mark() == Mark.COMMA ? ',' : '.');
    this.markers = spelling.markers().stream().map(m -> m.getBytes(UTF_8)).toArray(byte[][]::new);
  }

  /** Whether any text will do, and none is kept. */
  public boolean isIdle() {
    return kind == Kind.STRING && !isUsed;
  }

  /** Throws {@link BadValue} if the cell does not fit. */
  public void read(byte[] bytes, int from, int to, int row) {
    boolean plain =
        to - from <= MAX_PLAIN_BYTES && (markers.length == 0 || !isMarker(bytes, from, to));
    if (!plain || (spareBits < 0 && !isFraction) || !readNumber(bytes, from, to, row)) {
      readOther(bytes, from, to, row, plain);
    }
  }

  public void read(String text, int row) {
    slot.put(row, spelling.parse(text, slot.type));
  }

  private boolean isMarker(byte[] bytes, int from, int to) {
    for (byte[] marker : markers) {
      if (Arrays.equals(marker, 0, marker.length, bytes, from, to)) {
        return true;
      }
    }
    return false;
  }

  private void readOther(byte[] bytes, int from, int to, int row, boolean plain) {
    Object value = repeats.get(bytes, from, to);
    if (value == null) {
      value = parse(bytes, from, to, plain);
    }
    slot.put(row, value == MISSING ? null : value);
  }

  private Object parse(byte[] bytes, int from, int to, boolean plain) {
    boolean mayBeIso = plain && kind != Kind.STRING && spelling.dates().pattern() == null;
    Object value = mayBeIso ? IsoTimes.parse(bytes, from, to, kind) : null;
    if (value == null) {
      value = spelling.parse(Bytes.text(bytes, from, to), slot.type);
      value = value == null ? MISSING : value;
    }
    // Rows must not share what they can change.
    if (kind != Kind.BYTES && !kind.isJson()) {
      repeats.put(value);
    }
    return value;
  }

  private boolean readNumber(byte[] bytes, int from, int to, int row) {
    boolean negative = bytes[from] == '-';
    int start = negative ? from + 1 : from;
    int i = start;
    long digits = 0;
    for (; i < to && isDigit(bytes[i]); i++) {
      digits = 10 * digits + (bytes[i] - '0');
    }
    if (i == start) {
      return false;
    } else if (isFraction) {
      return readFraction(bytes, from, i, to, digits, row);
    }
    long whole = negative ? -digits : digits;
    if (i < to || i - start > MAX_DIGITS || whole << spareBits >> spareBits != whole) {
      return false;
    }
    slot.putBits(row, whole);
    return true;
  }

  /** Goes on from the {@code digits} before {@code point}. */
  private boolean readFraction(byte[] bytes, int from, int point, int to, long digits, int row) {
    int i = point;
    if (i < to && bytes[i] == mark) {
      for (i++; i < to && isDigit(bytes[i]); i++) {
        digits = 10 * digits + (bytes[i] - '0');
      }
    }
    boolean negative = bytes[from] == '-';
    int whole = point - from - (negative ? 1 : 0);
    int scale = Math.max(0, i - point - 1);
    if (scale == 3 && whole <= 3 && mayGroupThousands(bytes[to - 1])) {
      return false;
    }
    boolean exact = i == to && whole + scale <= MAX_DIGITS;
    // Dividing two numbers that floating point holds exactly rounds once, and so rightly.
    if (exact && kind == Kind.DOUBLE && digits < 1L << 53) {
      double size = digits / TENS[scale];
      slot.putBits(row, Double.doubleToRawLongBits(negative ? -size : size));
    } else if (exact && kind == Kind.FLOAT && digits < 1 << 24 && scale <= 10) {
      float size = digits / (float) TENS[scale];
      slot.putBits(row, Float.floatToRawIntBits(negative ? -size : size));
    } else if (i == to && !isUsed) {
      return true;
    } else if (exact && kind == Kind.DECIMAL) {
      slot.put(row, BigDecimal.valueOf(negative ? -digits : digits, scale));
    } else if (kind == Kind.DOUBLE && (i == to || isSmallExponent(bytes, i, to))) {
      String text = Bytes.text(bytes, from, to).replace(',', '.');
      slot.putBits(row, Double.doubleToRawLongBits(NumberInput.parseDouble(text, true)));
    } else {
      return false;
    }
    return true;
  }

  private boolean mayGroupThousands(byte last) {
    Mark known = spelling.mark();
    return known == Mark.UNKNOWN || (known == Mark.POINT_AMONG_WHOLE && last == '0');
  }

  private static boolean isSmallExponent(byte[] bytes, int at, int to) {
    int first = bytes[at + 1] == '-' || bytes[at + 1] == '+' ? at + 2 : at + 1;
    return (bytes[at] | ' ') == 'e'
        && (to - first == 1 || to - first == 2)
        && isDigit(bytes[first])
        && isDigit(bytes[to - 1]);
  }
}
