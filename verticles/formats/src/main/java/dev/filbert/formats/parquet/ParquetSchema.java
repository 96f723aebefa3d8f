package dev.filbert.formats.parquet;

import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.Spelling;
import dev.filbert.formats.row.ValueType;
import dev.filbert.io.InputFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/** What a footer says: the number of rows, and the kinds that read its columns as they are. */
public record ParquetSchema(long rows, List<TableColumn> columns) {
  public static ParquetSchema of(InputFile file) throws IOException {
    try {
      FileMetaData footer = new ParquetFile(file).footer;
      ParquetCalendar calendar = ParquetCalendar.of(footer, null);
      List<TableColumn> columns = new ArrayList<>();
      for (ParquetField field : ParquetField.unflatten(footer.schema.iterator(), 0).children()) {
        TableColumn column = member(field, calendar);
        boolean nullable = column.nullable() && !countsNoNull(footer, field.name());
        columns.add(column(column.name(), column.kind(), nullable, column.children()));
      }
      return new ParquetSchema(
          footer.row_groups.stream().mapToLong(g -> g.num_rows).sum(), columns);
    } catch (RuntimeException e) {
      throw ParquetBatches.unreadable(file, e);
    }
  }

  private static boolean countsNoNull(FileMetaData footer, String name) {
    return footer.row_groups.stream()
        .allMatch(
            group -> {
              ColumnChunk chunk = ParquetFile.chunks(group).get(List.of(name));
              var statistics = chunk == null ? null : chunk.meta_data.statistics;
              return statistics != null
                  && statistics.isSetNull_count()
                  && statistics.null_count == 0;
            });
  }

  private static TableColumn member(ParquetField field, ParquetCalendar calendar) {
    TableColumn value = value(field, calendar);
    return field.isRepeated() ? column(field.name(), Kind.LIST, false, List.of(value)) : value;
  }

  private static TableColumn value(ParquetField field, ParquetCalendar calendar) {
    boolean nullable = field.element().repetition_type == FieldRepetitionType.OPTIONAL;
    if (field.isLeaf()) {
      return column(field.name(), kind(field.element(), calendar), nullable, List.of());
    }
    ParquetField repeated = field.children().get(0);
    if (field.isList() || field.isMap()) {
      ParquetField held =
          field.isList() && field.hasTwoLevels()
              ? repeated
              : repeated.children().get(repeated.children().size() - 1);
      Kind kind = field.isList() ? Kind.LIST : Kind.MAP;
      return column(field.name(), kind, nullable, List.of(value(held, calendar)));
    }
    List<TableColumn> parts =
        field.children().stream().map(part -> member(part, calendar)).toList();
    return column(field.name(), Kind.RECORD, nullable, parts);
  }

  private static TableColumn column(
      String name, Kind kind, boolean nullable, List<TableColumn> parts) {
    return new TableColumn(name, name, kind, kind.name(), nullable, 0, 0, parts);
  }

  private static Kind kind(SchemaElement column, ParquetCalendar calendar) {
    LogicalType logical = column.isSetLogicalType() ? column.logicalType : new LogicalType();
    ConvertedType converted = column.converted_type;
    ValueType any = ValueType.of(converted == ConvertedType.INTERVAL ? byte[].class : String.class);
    boolean text =
        logical.isSetSTRING()
            || converted == ConvertedType.UTF8
            || converted == ConvertedType.ENUM
            || converted == ConvertedType.JSON;
    return switch (new ParquetValues(column, any, calendar, Spelling.STANDARD).meaning) {
      case UNSIGNED -> column.type == Type.INT32 ? Kind.LONG : Kind.BIG_INTEGER;
      case DECIMAL -> Kind.DECIMAL;
      case DATE -> Kind.DATE;
      case TIME -> Kind.TIME;
      case INSTANT, INT96 -> Kind.INSTANT;
      case LOCAL_DATE_TIME -> Kind.DATE_TIME;
      case UUID -> Kind.UUID;
      case HALF_FLOAT -> Kind.FLOAT;
      case ITSELF ->
          switch (column.type) {
            case BOOLEAN -> Kind.BOOLEAN;
            case INT32 -> Kind.INT;
            case INT64 -> Kind.LONG;
            case FLOAT -> Kind.FLOAT;
            case DOUBLE -> Kind.DOUBLE;
            default -> text ? Kind.STRING : Kind.BYTES;
          };
    };
  }
}
