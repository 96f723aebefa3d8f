package dev.filbert.formats.parquet;

import dev.filbert.column.Batches;
import dev.filbert.column.Extent;
import dev.filbert.column.Layout;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.FolderValues;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.formats.row.ValueType;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.parquet.format.ColumnChunk;
import org.jspecify.annotations.Nullable;

/** One component's values in a batch: numbers as bits, and others as indexes into objects. */
abstract class ParquetColumn {
  /** A column ends its batch early once its values come to about this much. */
  static final int BATCH_BYTES = 1 << 20;

  static final long[] IN_ORDER = LongStream.range(0, Batches.MAX_ROWS).toArray();

  final RecordShape.Component component;
  final ValueType type;

  /** Null unless the values are numbers or booleans. */
  final @Nullable Class<?> primitive;

  final long[] present = new long[Batches.MAX_ROWS];
  final long[] bits = new long[Batches.MAX_ROWS];
  long[] indexes = IN_ORDER;
  @Nullable Object[] objects = {};

  /** By row. It is null until a row of the batch is bad. */
  @Nullable BadValue @Nullable [] faults;

  ParquetColumn(RecordShape.Component component) {
    this.component = component;
    type = component.type();
    primitive =
        switch (type.kind()) {
          case BOOLEAN -> boolean.class;
          case BYTE -> byte.class;
          case SHORT -> short.class;
          case INT -> int.class;
          case LONG -> long.class;
          case FLOAT -> float.class;
          case DOUBLE -> double.class;
          default -> null;
        };
  }

  /** What a row group's statistics prove. */
  Extent extent(Map<List<String>, ColumnChunk> chunks) {
    return Extent.UNKNOWN;
  }

  /** The paths of the chunks that it reads. */
  List<List<String>> paths() {
    return List.of();
  }

  /** Moves to a row group. */
  void open(Map<List<String>, ColumnChunk> chunks, long rows) {}

  /** How many of the next rows, from 1 to {@code most}, can make a batch. */
  int available(int most) {
    return most;
  }

  abstract void read(int count);

  /** Makes the values of these rows that {@link #read} left until they are wanted. */
  void fill(int[] rows, int count) {}

  /** Drops all but these rising rows of what {@link #read} gave, before any is filled. */
  @SuppressWarnings("ReferenceEquality")
  final void keep(int[] rows, int count) {
    // Other indexes are the bits, and point into a dictionary.
    boolean hasOwnObjects = primitive == null && indexes == IN_ORDER;
    for (int i = 0; i < count; i++) {
      present[i] = present[rows[i]];
      bits[i] = bits[rows[i]];
      if (hasOwnObjects) {
        objects[i] = objects[rows[i]];
      }
      if (faults != null) {
        faults[i] = faults[rows[i]];
      }
    }
  }

  final Layout layout() {
    if (primitive == null) {
      return Layout.CODED;
    }
    Layout number = Layout.number(primitive);
    if (type.javaClass().isPrimitive()) {
      return number;
    }
    return type.optional() ? Layout.optional(number) : Layout.nullable(number);
  }

  final void set(int row, @Nullable Object value) {
    try {
      Object held = type.wrap(value);
      if (primitive == null) {
        objects[row] = held;
      } else {
        present[row] = value == null ? 0 : 1;
        bits[row] = value == null ? 0 : bitsOf(value);
      }
    } catch (BadValue e) {
      fail(row, e.in(component.column()));
    }
  }

  /** The value in a row that has been filled, or null if it is missing. */
  final @Nullable Object get(int row) {
    if (primitive == null) {
      return type.unwrap(objects[(int) indexes[row]]);
    } else if (present[row] == 0) {
      return null;
    }
    long number = bits[row];
    return switch (type.kind()) {
      case BOOLEAN -> (Object) (number != 0);
      case BYTE -> (Object) (byte) number;
      case SHORT -> (Object) (short) number;
      case INT -> (Object) (int) number;
      case FLOAT -> (Object) Float.intBitsToFloat((int) number);
      case DOUBLE -> (Object) Double.longBitsToDouble(number);
      default -> (Object) number;
    };
  }

  final void fail(int row, BadValue fault) {
    faults = faults == null ? new BadValue[Batches.MAX_ROWS] : faults;
    faults[row] = fault;
  }

  static long bitsOf(Object value) {
    if (value instanceof Double number) {
      return Double.doubleToRawLongBits(number);
    } else if (value instanceof Float number) {
      return Float.floatToRawIntBits(number);
    }
    return value instanceof Boolean truth ? (truth ? 1 : 0) : ((Number) value).longValue();
  }

  /** A component that the file lacks, and that a folder may fill. */
  static final class Absent extends ParquetColumn {
    private final FolderValues folders;
    private final int index;
    private boolean isSettled;

    Absent(RecordShape.Component component, FolderValues folders, int index) {
      super(component);
      this.folders = folders;
      this.index = index;
    }

    @Override
    Extent extent(Map<List<String>, ColumnChunk> chunks) {
      return folders.extent(index);
    }

    @Override
    void read(int count) {
      if (isSettled) {
        return;
      }
      objects = new Object[Batches.MAX_ROWS];
      for (int row = 0; row < objects.length; row++) {
        try {
          set(row, folders.get(index));
        } catch (BadValue e) {
          fail(row, e);
        }
      }
      isSettled = faults == null && type.kind() != Kind.BYTES;
    }
  }
}
