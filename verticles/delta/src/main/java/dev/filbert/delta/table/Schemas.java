package dev.filbert.delta.table;

import dev.filbert.formats.parquet.ParquetLayout;
import dev.filbert.formats.parquet.TableColumn;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.formats.row.ValueType;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.BinaryType;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.ByteType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.DoubleType;
import io.delta.kernel.types.FloatType;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.ShortType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampNTZType;
import io.delta.kernel.types.TimestampType;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Delta's types as columns, and a record as the types of a new table. */
final class Schemas {
  private static final int MAX_DIGITS = 38;
  private static final int DEFAULT_SCALE = 18;
  private static final Pattern BOUNDED_TEXT = Pattern.compile("(?:var)?char\\((\\d{1,9})\\)");
  private static final Map<Kind, DataType> PLAIN =
      Map.ofEntries(
          Map.entry(Kind.BOOLEAN, BooleanType.BOOLEAN),
          Map.entry(Kind.BYTE, ByteType.BYTE),
          Map.entry(Kind.SHORT, ShortType.SHORT),
          Map.entry(Kind.INT, IntegerType.INTEGER),
          Map.entry(Kind.LONG, LongType.LONG),
          Map.entry(Kind.FLOAT, FloatType.FLOAT),
          Map.entry(Kind.DOUBLE, DoubleType.DOUBLE),
          Map.entry(Kind.STRING, StringType.STRING),
          Map.entry(Kind.BYTES, BinaryType.BINARY),
          Map.entry(Kind.DATE, DateType.DATE),
          Map.entry(Kind.INSTANT, TimestampType.TIMESTAMP),
          Map.entry(Kind.DATE_TIME, TimestampNTZType.TIMESTAMP_NTZ));

  private Schemas() {}

  static TableColumn declared(StructType schema, boolean mapped) {
    return column(new StructField("row", schema, false), mapped);
  }

  private static TableColumn column(StructField field, boolean mapped) {
    DataType type = field.getDataType();
    Kind kind = Kind.ANY;
    String word = type.toString();
    int precision = 0;
    int scale = 0;
    List<StructField> parts = List.of();
    if (type instanceof StructType struct) {
      kind = Kind.RECORD;
      word = "struct";
      parts = struct.fields();
    } else if (type instanceof ArrayType array) {
      kind = Kind.LIST;
      word = "array";
      parts = List.of(array.getElementField());
    } else if (type instanceof MapType map) {
      kind = Kind.MAP;
      word = "map";
      parts = List.of(map.getKeyField(), map.getValueField());
    } else if (type instanceof DecimalType decimal) {
      kind = Kind.DECIMAL;
      precision = decimal.getPrecision();
      scale = decimal.getScale();
      word = "decimal(" + precision + "," + scale + ")";
    }
    for (var plain : PLAIN.entrySet()) {
      kind = plain.getValue().getClass() == type.getClass() ? plain.getKey() : kind;
    }
    // Spark declares varchar(n) as a string, with a note.
    Object note = field.getMetadata().get("__CHAR_VARCHAR_TYPE_STRING");
    Matcher bounded = BOUNDED_TEXT.matcher(String.valueOf(note));
    if (bounded.matches()) {
      word = bounded.group();
      precision = Integer.parseInt(bounded.group(1));
    }
    Object physical = mapped ? field.getMetadata().get("delta.columnMapping.physicalName") : null;
    return new TableColumn(
        field.getName(),
        physical == null ? field.getName() : physical.toString(),
        kind,
        word,
        field.isNullable(),
        precision,
        scale,
        parts.stream().map(part -> column(part, mapped)).toList());
  }

  static StructType of(Class<?> record) {
    // This refuses a record that holds itself, or an Object.
    ParquetLayout.of(record);
    return struct(record, true);
  }

  /** Only a row's own primitives are NOT NULL, since Spark mistakes that in what may be null. */
  private static StructType struct(Class<?> record, boolean isRow) {
    var struct = new StructType();
    for (RecordShape.Component part : RecordShape.of(record).components) {
      boolean required = isRow && part.type().javaClass().isPrimitive();
      struct = struct.add(part.column(), type(part.type(), part.scale()), !required);
    }
    return struct;
  }

  private static DataType type(ValueType type, int scale) {
    return switch (type.kind()) {
      case RECORD -> struct(type.javaClass(), false);
      case LIST -> new ArrayType(type(type.element(), scale), true);
      case MAP -> new MapType(StringType.STRING, type(type.element(), scale), true);
      case BIG_INTEGER -> new DecimalType(MAX_DIGITS, 0);
      case DECIMAL -> new DecimalType(MAX_DIGITS, scale < 0 ? DEFAULT_SCALE : scale);
      default -> PLAIN.getOrDefault(type.kind(), StringType.STRING);
    };
  }
}
