package dev.filbert.formats.parquet;

import static org.apache.parquet.format.Encoding.PLAIN;
import static org.apache.parquet.format.Encoding.PLAIN_DICTIONARY;
import static org.apache.parquet.format.Encoding.RLE;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/**
 * One column of a row group, held as finished pages until the group is written. They are of version
 * 1, which every reader knows, and use a dictionary for as long as that pays.
 */
final class ParquetChunk {
  private static final int PAGE_VALUES = 20_000;
  private static final int PAGE_BYTES = 1 << 20;

  /** Where a field is: its path, and the levels of a value that is present in it. */
  record Place(List<String> path, int definition, int repetition) {}

  /** What all columns of a file share to put their pages together. */
  record Scratch(ParquetBuffer page, ParquetBuffer packed) {}

  private final SchemaElement column;
  private final Place place;
  private final Scratch scratch;
  private final int width;
  private final ParquetStatistics statistics;
  private final Deque<byte[]> pages = new ArrayDeque<>();
  private final Set<Encoding> encodings = EnumSet.of(RLE);
  private long storedBytes;
  private long expandedBytes;
  private long dictionaryBytes;
  private long values;
  private long nulls;

  /** Null once it has been given up, and for booleans. */
  private @Nullable ParquetDictionary dictionary;

  /**
   * The open page. It has levels for each value or null, and indexes or booleans for each value.
   */
  private final ParquetBuffer plain = new ParquetBuffer();

  private int[] definitions = {};
  private int[] repetitions = {};
  private int[] indexes = {};
  private int count;
  private int indexCount;
  private boolean isPageFull;

  ParquetChunk(SchemaElement column, Place place, Scratch scratch) {
    this.column = column;
    this.place = place;
    this.scratch = scratch;
    width = ParquetDecoder.width(column);
    statistics = new ParquetStatistics(column);
    dictionary = column.type == Type.BOOLEAN ? null : new ParquetDictionary();
  }

  void addNull(int repetition, int definition) {
    addLevels(repetition, definition);
    nulls++;
  }

  /** Adds an integer, a boolean as 0 or 1, or the bits of a fraction with their sign extended. */
  void add(long number, int repetition) {
    addLevels(repetition, place.definition);
    ParquetDictionary known = dictionary;
    int index = known == null ? -1 : known.find(number, null);
    if (index < 0) {
      statistics.add(number);
      (known == null ? plain : known.plain).add(number, width);
      index = known == null ? (int) number : enter(known, number, null);
    }
    indexes[indexCount++] = index;
  }

  /** Adds a value that never changes. One that the dictionary has is not encoded again. */
  void add(Object value, Function<Object, byte[]> encoding, int repetition) {
    addLevels(repetition, place.definition);
    ParquetDictionary known = dictionary;
    int index = known == null ? -1 : known.find(value.hashCode(), value);
    if (index < 0) {
      byte[] bytes = encoding.apply(value);
      statistics.add(bytes);
      ParquetBuffer out = known == null ? plain : known.plain;
      out.add(bytes.length, width == 0 ? 4 : 0);
      out.add(bytes, 0, bytes.length);
      isPageFull |= plain.size > PAGE_BYTES;
      index = known == null ? 0 : enter(known, value.hashCode(), value);
    }
    indexes[indexCount++] = index;
  }

  private int enter(ParquetDictionary known, long key, @Nullable Object value) {
    isPageFull |= known.isFull();
    return known.add(key, value);
  }

  private void addLevels(int repetition, int definition) {
    if (count == indexes.length || isPageFull) {
      makeRoom(repetition == 0);
    }
    if (place.repetition > 0) {
      repetitions[count] = repetition;
    }
    definitions[count++] = definition;
  }

  /** A page ends only between rows. */
  private void makeRoom(boolean startsRow) {
    isPageFull |= count >= PAGE_VALUES;
    if (isPageFull && startsRow) {
      endPage();
    } else if (count == indexes.length) {
      int length = count < PAGE_VALUES ? Math.min(2 * count + 64, PAGE_VALUES) : 2 * count;
      definitions = Arrays.copyOf(definitions, length);
      repetitions = Arrays.copyOf(repetitions, place.repetition > 0 ? length : 0);
      indexes = Arrays.copyOf(indexes, length);
    }
  }

  private void endPage() {
    ParquetBuffer page = scratch.page;
    page.size = 0;
    page.addLevels(repetitions, count, place.repetition);
    page.addLevels(definitions, count, place.definition);
    Encoding encoding = addValues(page);
    encodings.add(encoding);
    var header = new PageHeader().setType(PageType.DATA_PAGE);
    pages.add(
        seal(header.setData_page_header(new DataPageHeader(count, encoding, RLE, RLE)), page));
    values += count;
    count = indexCount = plain.size = 0;
    isPageFull = false;
    if (dictionary != null && dictionary.isFull()) {
      endDictionary();
    }
  }

  private Encoding addValues(ParquetBuffer page) {
    ParquetDictionary known = dictionary;
    if (column.type == Type.BOOLEAN) {
      page.addPacked(indexes, 0, indexCount, 1);
    } else if (known == null || indexCount == 0) {
      page.add(plain.bytes, 0, plain.size);
    } else if (encodings.contains(PLAIN_DICTIONARY) || pays(known)) {
      int bits = ParquetBuffer.widthOf(known.size - 1);
      page.add(bits, 1);
      page.addRuns(indexes, indexCount, bits);
      return PLAIN_DICTIONARY;
    } else {
      for (int i = 0; i < indexCount; i++) {
        known.copy(indexes[i], page);
      }
      dictionary = null;
    }
    return PLAIN;
  }

  /** Whether the first page of values is smaller with the dictionary. */
  private boolean pays(ParquetDictionary known) {
    long without = 0;
    for (int i = 0; i < indexCount; i++) {
      without += known.length(indexes[i]);
    }
    return known.plain.size + (long) indexCount * ParquetBuffer.widthOf(known.size) / 8 < without;
  }

  private void endDictionary() {
    ParquetDictionary known = dictionary;
    dictionary = null;
    if (known != null && known.size > 0) {
      var header = new PageHeader().setType(PageType.DICTIONARY_PAGE);
      header.setDictionary_page_header(new DictionaryPageHeader(known.size, PLAIN_DICTIONARY));
      pages.addFirst(seal(header, known.plain));
      dictionaryBytes = pages.getFirst().length;
    }
  }

  /** The page as it is stored: compressed, behind a header with its checksum. */
  private byte[] seal(PageHeader header, ParquetBuffer page) {
    try {
      scratch.packed.reserve(Snappy.maxCompressedLength(page.size));
      byte[] packed = scratch.packed.bytes;
      int length = Snappy.compress(page.bytes, 0, page.size, packed, 0);
      header.setUncompressed_page_size(page.size).setCompressed_page_size(length);
      var head = new ByteArrayOutputStream();
      Util.writePageHeader(header.setCrc(ParquetPages.checksum(packed, 0, length)), head);
      byte[] sealed = Arrays.copyOf(head.toByteArray(), head.size() + length);
      System.arraycopy(packed, 0, sealed, head.size(), length);
      storedBytes += sealed.length;
      expandedBytes += (long) head.size() + page.size;
      return sealed;
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  /** Roughly the memory that it holds. */
  long footprint() {
    return storedBytes
        + plain.size
        + 8L * count
        + (dictionary == null ? 0 : dictionary.footprint());
  }

  ColumnChunk writeTo(OutputStream out, long position) throws IOException {
    endPage();
    endDictionary();
    for (byte[] page : pages) {
      out.write(page);
    }
    var chunk =
        new ColumnMetaData(
            column.type,
            List.copyOf(encodings),
            place.path,
            CompressionCodec.SNAPPY,
            values,
            expandedBytes,
            storedBytes,
            position + dictionaryBytes);
    if (dictionaryBytes > 0) {
      chunk.setDictionary_page_offset(position);
    }
    return new ColumnChunk(0).setMeta_data(chunk.setStatistics(statistics.finish(nulls)));
  }
}
