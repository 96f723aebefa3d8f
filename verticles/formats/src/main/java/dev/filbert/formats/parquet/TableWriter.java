package dev.filbert.formats.parquet;

import static java.util.Objects.requireNonNull;

import dev.filbert.column.Extent;
import dev.filbert.formats.row.RowColumns;
import dev.filbert.formats.row.Spelling;
import dev.filbert.formats.row.ValueType;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;

/** Writes records as a Parquet file in a table's own types, and says what the file holds. */
public record TableWriter(RowColumns columns, TableColumn schema) implements Serializable {
  /** One column of single values, with what each row group's statistics prove of it. */
  public record Summary(long nulls, List<Extent> extents) {}

  public record Written(long rows, long bytes, Map<TableColumn, Summary> columns) {}

  /** Leaves the stream open. */
  public <T> Written write(Iterator<T> records, OutputStream file) throws IOException {
    var counted = new CountingOutputStream(file);
    var out = new BufferedOutputStream(counted, 64 << 10);
    FileMetaData footer =
        new ParquetFormat<T>(columns, ParquetFormat.ROW_GROUP_BYTES).write(records, out, schema);
    out.flush();
    Map<TableColumn, Summary> summaries = new LinkedHashMap<>();
    for (ParquetField field : ParquetField.unflatten(footer.schema.iterator(), 0).children()) {
      if (field.isLeaf()) {
        TableColumn column = schema.storedAs(field.name());
        summaries.put(column, summarise(footer, field, ValueType.of(column.kind().javaClass)));
      }
    }
    return new Written(footer.num_rows, counted.getByteCount(), summaries);
  }

  private static Summary summarise(FileMetaData footer, ParquetField field, ValueType type) {
    var calendar = ParquetCalendar.of(footer, null);
    var values = new ParquetValues(field.element(), type, calendar, Spelling.STANDARD);
    long nulls = 0;
    List<Extent> extents = new ArrayList<>();
    for (RowGroup group : footer.row_groups) {
      ColumnChunk chunk = requireNonNull(ParquetFile.chunks(group).get(List.of(field.name())));
      nulls += chunk.meta_data.statistics.null_count;
      extents.add(ParquetBounds.of(footer, chunk, values));
    }
    return new Summary(nulls, extents);
  }
}
