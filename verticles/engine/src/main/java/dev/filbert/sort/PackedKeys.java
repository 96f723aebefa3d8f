package dev.filbert.sort;

import dev.filbert.column.Columns;
import dev.filbert.column.Layout;
import dev.filbert.storage.ColumnFrame;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The keys of frames of one layout, as words whose unsigned order is that of the keys. */
final class PackedKeys {
  enum Reading {
    WHOLE,
    DOUBLE,
    FLOAT,
    /** A word for every few characters. */
    TEXT,
    /** No word tells more. */
    COMPARED
  }

  /** Orders the keys that all earlier levels leave equal, by one of the layout's arrays. */
  record Level(Reading reading, int array) {}

  static final List<Level> BY_COMPARISON = List.of(new Level(Reading.COMPARED, 0));

  final Layout pairs;
  final List<Level> levels = new ArrayList<>();

  /** Whether the order is the user's code, which often goes by the components too, but need not. */
  boolean isGuess;

  private final Columns single;

  PackedKeys(Layout pairs, SortOrder order) {
    this.pairs = pairs;
    single = new Columns(pairs.parts.get(0), 1);
    isGuess = order.custom() != null;
    addLevels(single.layout(), 0, 0);
  }

  /** Builds a key. */
  Object at(ColumnFrame frame, int row) {
    for (int b = 0; b < single.bits().length; b++) {
      single.bits()[b][0] = frame.numbers.get(b, row);
    }
    for (int o = 0; o < single.objects().length; o++) {
      single.objects()[o][0] = frame.objectAt(o, row);
    }
    return single.get(0);
  }

  /** A key's word at a level that has one. */
  static long wordOf(Level level, ColumnFrame frame, int row) {
    long bits =
        frame.numbers.get(level.array < 0 ? frame.layout.bits + ~level.array : level.array, row);
    if (level.reading == Reading.WHOLE) {
      return bits ^ Long.MIN_VALUE;
    }
    bits =
        Double.doubleToLongBits(
            level.reading == Reading.FLOAT
                ? Float.intBitsToFloat((int) bits)
                : Double.longBitsToDouble(bits));
    return bits ^ ((bits >> 63) | Long.MIN_VALUE);
  }

  /** A date is a number among the objects, which the complement of its array says. */
  private void addLevels(Layout node, int bit, int object) {
    Class<?> type = node.type;
    switch (node.kind) {
      case EMPTY, NULL, UNUSED -> {}
      case NUMBER, PACKED, NULLABLE, OPTIONAL -> {
        // Decimals are in order only among those of one scale.
        isGuess |= type == BigDecimal.class;
        Reading fraction = type == float.class ? Reading.FLOAT : Reading.DOUBLE;
        levels.add(
            new Level(
                type == float.class || type == double.class ? fraction : Reading.WHOLE, bit++));
      }
      case RECORD ->
          isGuess |=
              Comparable.class.isAssignableFrom(type)
                  || List.class.isAssignableFrom(type)
                  || Map.Entry.class.isAssignableFrom(type);
      default -> {
        if (type == String.class) {
          levels.add(new Level(Reading.TEXT, object));
        } else if (type == LocalDate.class) {
          levels.add(new Level(Reading.WHOLE, ~object));
        } else {
          levels.addAll(BY_COMPARISON);
        }
      }
    }
    for (Layout part : node.parts) {
      addLevels(part, bit, object);
      bit += part.bits;
      object += part.objects;
    }
  }
}
