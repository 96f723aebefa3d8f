package dev.filbert.formats.parquet;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.SizeStatistics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.statistics.geospatial.GeospatialStatistics;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/** One column's pages in a row group, compressed and checksummed, until the group is written. */
final class ParquetChunk implements PageWriter {
  private static final int MAX_BOUND_BYTES = 512;

  private final ColumnDescriptor column;
  private final ByteArrayOutputStream dictionary = new ByteArrayOutputStream();
  private final ByteArrayOutputStream pages = new ByteArrayOutputStream();
  private final Set<org.apache.parquet.format.Encoding> encodings = new TreeSet<>();
  private final Statistics<?> statistics;
  private long values;
  private long uncompressedBytes;

  ParquetChunk(ColumnDescriptor column) {
    this.column = column;
    this.statistics = Statistics.createStats(column.getPrimitiveType());
  }

  ColumnChunk writeTo(OutputStream out, long position) throws IOException {
    dictionary.writeTo(out);
    pages.writeTo(out);
    String physical = column.getPrimitiveType().getPrimitiveTypeName().name();
    Type type = physical.equals("BINARY") ? Type.BYTE_ARRAY : Type.valueOf(physical);
    var chunk =
        new ColumnMetaData(
            type,
            List.copyOf(encodings),
            List.of(column.getPath()),
            ParquetCodecs.WRITTEN,
            values,
            uncompressedBytes,
            getMemSize(),
            position + dictionary.size());
    if (dictionary.size() > 0) {
      chunk.setDictionary_page_offset(position);
    }
    var bounds = new org.apache.parquet.format.Statistics().setNull_count(statistics.getNumNulls());
    // Bounds let other engines skip row groups. NaNs and decimals' signs would make them wrong.
    boolean ordered = type == Type.INT32 || type == Type.INT64 || type == Type.BYTE_ARRAY;
    if (ordered && statistics.hasNonNullValue() && statistics.isSmallerThan(MAX_BOUND_BYTES)) {
      bounds.setMin_value(statistics.getMinBytes()).setMax_value(statistics.getMaxBytes());
    }
    return new ColumnChunk(0).setMeta_data(chunk.setStatistics(bounds));
  }

  @Override
  public void writePage(
      BytesInput bytes,
      int valueCount,
      int rowCount,
      Statistics<?> bounds,
      SizeStatistics sizes,
      GeospatialStatistics shapes,
      Encoding repetition,
      Encoding definition,
      Encoding data)
      throws IOException {
    writePage(bytes, valueCount, rowCount, bounds, repetition, definition, data);
  }

  @Override
  public void writePage(
      BytesInput bytes,
      int valueCount,
      int rowCount,
      Statistics<?> bounds,
      Encoding repetition,
      Encoding definition,
      Encoding data)
      throws IOException {
    values += valueCount;
    statistics.mergeStatistics(bounds);
    var page = new DataPageHeader(valueCount, use(data), use(definition), use(repetition));
    append(pages, new PageHeader().setType(PageType.DATA_PAGE).setData_page_header(page), bytes);
  }

  @Override
  @SuppressWarnings("deprecation") // The interface requires it.
  public void writePage(
      BytesInput bytes,
      int valueCount,
      Statistics<?> bounds,
      Encoding repetition,
      Encoding definition,
      Encoding data)
      throws IOException {
    writePage(bytes, valueCount, -1, bounds, repetition, definition, data);
  }

  @Override
  public void writePageV2(
      int rowCount,
      int nullCount,
      int valueCount,
      BytesInput repetition,
      BytesInput definition,
      Encoding encoding,
      BytesInput data,
      Statistics<?> bounds) {
    throw new UnsupportedOperationException(
        "Only version 1 pages, which every reader knows, are written");
  }

  @Override
  public void writeDictionaryPage(DictionaryPage page) throws IOException {
    var header = new DictionaryPageHeader(page.getDictionarySize(), use(page.getEncoding()));
    append(
        dictionary,
        new PageHeader().setType(PageType.DICTIONARY_PAGE).setDictionary_page_header(header),
        page.getBytes());
  }

  private void append(ByteArrayOutputStream out, PageHeader header, BytesInput content)
      throws IOException {
    var page = new ByteArrayOutputStream(Math.toIntExact(content.size()));
    content.writeAllTo(page);
    byte[] body = ParquetCodecs.compress(page.toByteArray());
    header
        .setUncompressed_page_size(page.size())
        .setCompressed_page_size(body.length)
        .setCrc(ParquetPages.checksum(body, 0, body.length));
    int before = out.size();
    Util.writePageHeader(header, out);
    uncompressedBytes += (long) out.size() - before + page.size();
    out.write(body);
  }

  private org.apache.parquet.format.Encoding use(Encoding encoding) {
    var stored = org.apache.parquet.format.Encoding.valueOf(encoding.name());
    encodings.add(stored);
    return stored;
  }

  @Override
  public long getMemSize() {
    return (long) dictionary.size() + pages.size();
  }

  @Override
  public long allocatedSize() {
    return getMemSize();
  }

  @Override
  public String memUsageString(String prefix) {
    return prefix + " " + getMemSize() + " bytes";
  }
}
