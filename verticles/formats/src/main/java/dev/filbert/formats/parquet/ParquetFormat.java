package dev.filbert.formats.parquet;

import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.RowColumns;
import dev.filbert.formats.row.RowFormat;
import dev.filbert.io.InputFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** Writes records as a Parquet file, holding one row group in memory at a time. */
public record ParquetFormat<T>(RowColumns columns, long rowGroupBytes) implements RowFormat<T> {
  /** Small enough for every core of a modest executor to hold one. */
  public static final long ROW_GROUP_BYTES = 32 << 20;

  /** However well rows compress, a file can then be split and skipped through. */
  private static final int ROW_GROUP_ROWS = 1 << 20;

  private static final byte[] MAGIC = ParquetFile.MAGIC.getBytes(StandardCharsets.US_ASCII);

  public ParquetFormat(Class<T> record, long rowGroupBytes) {
    this(RowColumns.of(record, true), rowGroupBytes);
  }

  @Override
  public ParquetFormat<T> with(RowColumns columns) {
    return new ParquetFormat<>(columns, rowGroupBytes);
  }

  @Override
  public void write(Iterator<T> records, OutputStream out) throws IOException {
    write(records, out, null);
  }

  FileMetaData write(Iterator<T> records, OutputStream out, @Nullable TableColumn table)
      throws IOException {
    out.write(MAGIC);
    long position = MAGIC.length;
    List<RowGroup> groups = new ArrayList<>();
    while (records.hasNext()) {
      var layout = new ParquetLayout(columns, table);
      var group = new RowGroup(new ArrayList<>(), 0, fill(layout, records));
      for (ParquetChunk chunk : layout.chunks) {
        ColumnChunk written = chunk.writeTo(out, position);
        position += written.meta_data.total_compressed_size;
        group.total_byte_size += written.meta_data.total_uncompressed_size;
        group.columns.add(written);
      }
      groups.add(group);
    }
    return finish(groups, out, table);
  }

  /** Each piece is a whole file. Its pages are copied as they are, under one footer. */
  @Override
  public void join(List<InputFile> pieces, OutputStream out) throws IOException {
    out.write(MAGIC);
    long shift = 0;
    List<RowGroup> groups = new ArrayList<>();
    for (InputFile piece : pieces) {
      long length = 0;
      for (RowGroup group : new ParquetFile(piece).footer.row_groups) {
        for (ColumnChunk column : group.columns) {
          ColumnMetaData chunk = column.meta_data;
          chunk.data_page_offset += shift;
          chunk.dictionary_page_offset += chunk.isSetDictionary_page_offset() ? shift : 0;
          length += chunk.total_compressed_size;
        }
        groups.add(group);
      }
      try (InputStream pages = piece.read(MAGIC.length, MAGIC.length + length)) {
        shift += pages.transferTo(out);
      }
    }
    finish(groups, out, null);
  }

  private FileMetaData finish(List<RowGroup> groups, OutputStream out, @Nullable TableColumn table)
      throws IOException {
    var layout = new ParquetLayout(columns, table);
    long rows = groups.stream().mapToLong(group -> group.num_rows).sum();
    var footer = new FileMetaData(1, layout.field().flatten().toList(), rows, groups);
    footer.setCreated_by("filbert version 1");
    footer.setColumn_orders(
        Collections.nCopies(layout.chunks.size(), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder())));
    var bytes = new ByteArrayOutputStream();
    Util.writeFileMetaData(footer, bytes);
    bytes.writeTo(out);
    out.write(ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(bytes.size()).array());
    out.write(MAGIC);
    return footer;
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
