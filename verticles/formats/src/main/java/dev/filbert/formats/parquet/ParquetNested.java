package dev.filbert.formats.parquet;

import static java.util.Objects.requireNonNull;

import dev.filbert.formats.parquet.ParquetPages.Span;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.RecordShape;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.IntSupplier;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.jspecify.annotations.Nullable;

/** A list, map or record, which the column library assembles a row at a time. */
final class ParquetNested extends ParquetColumn {
  private final ParquetFile file;
  private final ParquetBinding binding;
  private final Queue<Object> ahead = new ArrayDeque<>();
  private @Nullable RecordReader<Object> reader;

  ParquetNested(RecordShape.Component component, ParquetFile file, ParquetBinding binding) {
    super(component);
    this.file = file;
    this.binding = binding;
  }

  @Override
  List<List<String>> paths() {
    return binding.projection().toMessage().getPaths().stream().map(List::of).toList();
  }

  @Override
  void open(Map<List<String>, ColumnChunk> chunks, long rows) {
    var store =
        new PageReadStore() {
          @Override
          public PageReader getPageReader(ColumnDescriptor column) {
            return new Pages(column, file.readable(chunks, List.of(column.getPath())), rows);
          }

          @Override
          public long getRowCount() {
            return rows;
          }
        };
    reader =
        new ColumnIOFactory(file.footer.created_by)
            .getColumnIO(binding.projection().toMessage())
            .getRecordReader(store, binding);
  }

  @Override
  int available(int most) {
    if (ahead.isEmpty()) {
      for (binding.weight = 0; ahead.size() < most && binding.weight < BATCH_BYTES; ) {
        ahead.add(requireNonNull(reader).read());
      }
    }
    return Math.min(most, ahead.size());
  }

  @Override
  void read(int count) {
    objects = new Object[count];
    for (int row = 0; row < count; row++) {
      Object next = ahead.remove();
      if (next instanceof Optional<?> value) {
        set(row, value.orElse(null));
      } else {
        fail(row, (BadValue) next);
      }
    }
  }

  /** The library would drop rows that are left over, and make up missing ones, so this counts. */
  private final class Pages implements PageReader {
    private final ColumnDescriptor column;
    private final ParquetPages pages;
    private final long values;
    private final long rows;
    private long rowsSeen;

    Pages(ColumnDescriptor column, ColumnMetaData chunk, long rows) {
      this.column = column;
      this.rows = rows;
      values = chunk.num_values;
      pages = new ParquetPages(file, String.join(".", column.getPath()));
      pages.open(chunk);
      pages.requireRows(column.getMaxRepetitionLevel() == 0 ? values == rows : values >= rows);
    }

    @Override
    public long getTotalValueCount() {
      return values;
    }

    @Override
    public @Nullable DictionaryPage readDictionaryPage() {
      int size = pages.dictionarySize();
      if (size < 0) {
        return null;
      }
      Encoding encoding = encoding(pages.header().dictionary_page_header.encoding);
      return new DictionaryPage(copy(pages.content()), size, encoding);
    }

    @Override
    public @Nullable DataPage readPage() {
      if (!pages.hasValues()) {
        return null;
      }
      int count = pages.nextData();
      PageHeader header = pages.header();
      BytesInput content = copy(pages.content());
      return header.type == PageType.DATA_PAGE
          ? version1(header.data_page_header, content, count)
          : version2(header.data_page_header_v2, content, count);
    }

    private DataPage version1(DataPageHeader page, BytesInput content, int count) {
      Encoding repetition = encoding(page.repetition_level_encoding);
      if (column.getMaxRepetitionLevel() > 0) {
        ValuesReader levels = repetition.getValuesReader(column, ValuesType.REPETITION_LEVEL);
        try {
          levels.initFromPage(count, content.toInputStream());
        } catch (IOException e) {
          throw new IllegalStateException(e.getMessage(), e);
        }
        countRows(count, levels::readInteger);
      }
      return new DataPageV1(
          content,
          count,
          (int) content.size(),
          null,
          repetition,
          encoding(page.definition_level_encoding),
          encoding(page.encoding));
    }

    private DataPage version2(DataPageHeaderV2 page, BytesInput content, int count) {
      byte[] bytes = pages.levels.bytes();
      int start = pages.levels.start();
      int middle = start + page.repetition_levels_byte_length;
      if (column.getMaxRepetitionLevel() > 0) {
        int width = BytesUtils.getWidthFromMaxInt(column.getMaxRepetitionLevel());
        var levels = new ParquetBits(pages, bytes, start, middle, width);
        long[] level = new long[1];
        countRows(
            count,
            () -> {
              levels.read(level, 1);
              return (int) level[0];
            });
      }
      return DataPageV2.uncompressed(
          page.num_rows,
          page.num_nulls,
          count,
          copy(new Span(bytes, start, middle)),
          copy(new Span(bytes, middle, pages.levels.end())),
          encoding(page.encoding),
          content,
          null);
    }

    /** A repetition level of 0 starts a row. */
    private void countRows(int count, IntSupplier levels) {
      for (int i = 0; i < count; i++) {
        rowsSeen += levels.getAsInt() == 0 ? 1 : 0;
        pages.requireRows(rowsSeen > 0);
      }
      pages.requireRows(pages.hasValues() ? rowsSeen <= rows : rowsSeen == rows);
    }
  }

  private static BytesInput copy(Span span) {
    return BytesInput.from(Arrays.copyOfRange(span.bytes(), span.start(), span.end()));
  }

  private static Encoding encoding(org.apache.parquet.format.Encoding stored) {
    try {
      return Encoding.valueOf(stored.name());
    } catch (IllegalArgumentException e) {
      throw ParquetDecoder.unknown(stored);
    }
  }
}
