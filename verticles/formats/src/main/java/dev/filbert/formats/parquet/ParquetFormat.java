package dev.filbert.formats.parquet;

import dev.filbert.formats.row.BadValue;
import dev.filbert.io.FileSink;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;

/** Writes records as a Parquet file, holding one row group in memory at a time. */
public record ParquetFormat<T>(Class<T> record, long rowGroupBytes) implements FileSink.Format<T> {
  /** Small enough for every core of a modest executor to hold one. */
  public static final long ROW_GROUP_BYTES = 32 << 20;

  /** However well rows compress, a file can then be split and skipped through. */
  private static final int ROW_GROUP_ROWS = 1 << 20;

  @Override
  public void write(Iterator<T> records, OutputStream out) throws IOException {
    ParquetLayout layout = ParquetLayout.of(record);
    byte[] magic = ParquetFile.MAGIC.getBytes(StandardCharsets.US_ASCII);
    out.write(magic);
    long position = magic.length;
    var footer = new FileMetaData(1, layout.field().flatten().toList(), 0, new ArrayList<>());
    while (records.hasNext()) {
      var group = new RowGroup(new ArrayList<>(), 0, fill(layout, records));
      for (ParquetChunk chunk : layout.chunks) {
        ColumnChunk written = chunk.writeTo(out, position);
        position += written.meta_data.total_compressed_size;
        group.total_byte_size += written.meta_data.total_uncompressed_size;
        group.columns.add(written);
      }
      footer.row_groups.add(group);
      footer.num_rows += group.num_rows;
      layout = ParquetLayout.of(record);
    }
    footer.setCreated_by("filbert version 1");
    footer.setColumn_orders(
        Collections.nCopies(layout.chunks.size(), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder())));
    var bytes = new ByteArrayOutputStream();
    Util.writeFileMetaData(footer, bytes);
    bytes.writeTo(out);
    out.write(ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(bytes.size()).array());
    out.write(magic);
  }

  /** Encodes one row group, and gives its number of rows. */
  private int fill(ParquetLayout layout, Iterator<T> records) {
    int rows = 0;
    try {
      do {
        layout.add(records.next());
      } while ((++rows % 8 != 0 || hasRoom(layout, rows)) && records.hasNext());
    } catch (BadValue e) {
      throw new IllegalArgumentException("Cannot write " + e.describe());
    }
    return rows;
  }

  private boolean hasRoom(ParquetLayout layout, int rows) {
    long bytes = 0;
    for (ParquetChunk chunk : layout.chunks) {
      bytes += chunk.footprint();
    }
    return bytes < rowGroupBytes && rows < ROW_GROUP_ROWS;
  }
}
