package dev.filbert.formats.parquet;

import dev.filbert.column.Extent;
import dev.filbert.formats.parquet.ParquetValues.Meaning;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.Kind;
import dev.filbert.io.TextStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.parquet.CorruptStatistics;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** What a column chunk's statistics prove of a component. Whatever is in doubt stays unknown. */
final class ParquetBounds {
  /** These compared binary decimals byte by byte, each with a sign. */
  private static final String EARLY_ARROW = "parquet-cpp(-arrow)? version [0-3]\\..*";

  private ParquetBounds() {}

  static Extent of(FileMetaData footer, @Nullable ColumnChunk chunk, ParquetValues values) {
    if (chunk == null || chunk.isSetCrypto_metadata() || !chunk.meta_data.isSetStatistics()) {
      return Extent.UNKNOWN;
    }
    Statistics stated = chunk.meta_data.statistics;
    long nulls = stated.isSetNull_count() ? stated.null_count : -1;
    nulls = values.column.repetition_type == FieldRepetitionType.REQUIRED ? 0 : nulls;
    if (nulls > 0 && values.target.javaClass().isPrimitive()) {
      // Those rows are bad, and reading them says so.
      return Extent.UNKNOWN;
    } else if (nulls == chunk.meta_data.num_values
        && !stated.isSetMin_value()
        && !stated.isSetMin()) {
      return Extent.of(null);
    }
    boolean keepsOrder = keepsOrder(values);
    // Text that is parsed may stand for a missing value.
    boolean mayHaveNull = nulls != 0 || !values.spelling.markers().isEmpty();
    mayHaveNull |= !keepsOrder && isText(values) && values.target.kind() != Kind.BYTES;
    var unbounded = new Extent(null, null, mayHaveNull, true);
    boolean isBinary = ParquetDecoder.isBinary(values.column.type);
    boolean isCurrent = stated.isSetMin_value() && hasTypeOrder(footer, values.column);
    // The legacy bounds compare everything with a sign.
    if (!keepsOrder || (!isCurrent && (isBinary || values.meaning == Meaning.UNSIGNED))) {
      return unbounded;
    } else if (isBinary && isFromFaultyWriter(footer.created_by, values.meaning)) {
      return unbounded;
    }
    byte[] min = isCurrent ? stated.getMin_value() : stated.getMin();
    byte[] max = isCurrent ? stated.getMax_value() : stated.getMax();
    if (min == null || max == null) {
      return unbounded;
    } else if (isText(values)) {
      return Arrays.compareUnsigned(min, max) > 0
          ? unbounded
          : new Extent(text(min), text(max), mayHaveNull, true);
    }
    Object least = value(min, values);
    Object greatest = value(max, values);
    return least != null && greatest != null && areInOrder(least, greatest)
        ? new Extent(least, greatest, mayHaveNull, true)
        : unbounded;
  }

  private static boolean isText(ParquetValues values) {
    return values.meaning == Meaning.ITSELF && ParquetDecoder.isBinary(values.column.type);
  }

  /** Whether a greater stored value never gives a lesser one of the component's type. */
  private static boolean keepsOrder(ParquetValues values) {
    Kind kind = values.target.kind();
    SchemaElement column = values.column;
    if (isText(values)) {
      LogicalType logical = column.logicalType;
      return kind == Kind.STRING
          && column.converted_type != ConvertedType.INTERVAL
          && (logical == null
              || logical.isSetSTRING()
              || logical.isSetENUM()
              || logical.isSetJSON());
    }
    return switch (values.meaning) {
      case ITSELF ->
          (column.logicalType == null || column.logicalType.isSetINTEGER())
              && (column.type == Type.BOOLEAN ? kind == Kind.BOOLEAN : kind.isNumber());
      case UNSIGNED, DECIMAL, HALF_FLOAT -> kind.isNumber();
      case DATE -> kind == Kind.DATE;
      case TIME -> kind == Kind.TIME;
      case LOCAL_DATE_TIME -> kind == Kind.DATE_TIME;
      case INSTANT ->
          kind == Kind.INSTANT || kind == Kind.OFFSET_DATE_TIME || kind == Kind.ZONED_DATE_TIME;
      case INT96, UUID -> false;
    };
  }

  @SuppressWarnings("ReferenceEquality") // Nested columns may look the same.
  private static boolean hasTypeOrder(FileMetaData footer, SchemaElement column) {
    int leaf = 0;
    for (int i = 1; footer.schema.get(i) != column; i++) {
      leaf += footer.schema.get(i).num_children == 0 ? 1 : 0;
    }
    return leaf < footer.getColumn_ordersSize() && footer.column_orders.get(leaf).isSetTYPE_ORDER();
  }

  private static boolean isFromFaultyWriter(@Nullable String writer, Meaning meaning) {
    return writer == null
        || (meaning == Meaning.DECIMAL && writer.matches(EARLY_ARROW))
        || CorruptStatistics.shouldIgnoreStatistics(writer, PrimitiveTypeName.BINARY);
  }

  /** A bound may have been cut within a character. */
  private static @Nullable String text(byte[] bound) {
    return TextStream.isUtf8(ByteBuffer.wrap(bound))
        ? new String(bound, StandardCharsets.UTF_8)
        : null;
  }

  private static @Nullable Object value(byte[] bound, ParquetValues values) {
    Type type = values.column.type;
    int width = type == Type.BOOLEAN ? 1 : ParquetDecoder.width(values.column);
    if (bound.length == 0 || (bound.length != width && type != Type.BYTE_ARRAY)) {
      return null;
    }
    long raw = ParquetDecoder.run(0, bound.length);
    if (!ParquetDecoder.isBinary(type)) {
      raw = (long) ParquetBits.LONGS.get(Arrays.copyOf(bound, 8), 0);
      raw = width == 4 ? (int) raw : raw;
    }
    try {
      return raw < values.firstModern() ? null : values.convert(raw, bound);
    } catch (BadValue e) {
      return null;
    }
  }

  /** False for NaN too, which makes some writers lose track of the other bound. */
  @SuppressWarnings("unchecked")
  private static boolean areInOrder(Object least, Object greatest) {
    return (least instanceof Double || least instanceof Float)
        ? ((Number) least).doubleValue() <= ((Number) greatest).doubleValue()
        : ((Comparable<Object>) least).compareTo(greatest) <= 0;
  }
}
