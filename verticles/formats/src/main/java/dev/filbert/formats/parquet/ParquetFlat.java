package dev.filbert.formats.parquet;

import static java.util.Objects.requireNonNull;

import dev.filbert.column.Extent;
import dev.filbert.formats.parquet.ParquetPages.Span;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.RecordShape;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** A column of single values. No batch crosses a page, so its values can wait there for a use. */
final class ParquetFlat extends ParquetColumn {
  private static final String BEYOND_DICTIONARY = "points beyond its dictionary";

  private final ParquetFile file;
  private final ParquetValues values;
  private final ParquetShortcut shortcut;
  private final ParquetPages pages;
  private final List<String> path;

  /** The dictionary as it is stored, and converted if all rows can share its entries. */
  private long[] entries = {};

  private byte[] entryBytes = {};
  private int longestEntry;
  private boolean isConverted;
  private @Nullable Object[] entryObjects = {};

  private @Nullable ParquetBits levels;
  private @Nullable ParquetDecoder decoder;
  private int leftInPage;

  private boolean allPresent;
  private byte @Nullable [] waiting;

  ParquetFlat(RecordShape.Component component, ParquetFile file, ParquetValues values) {
    super(component);
    this.file = file;
    this.values = values;
    shortcut = new ParquetShortcut(values);
    pages = new ParquetPages(file, values.column.name);
    path = List.of(values.column.name);
  }

  @Override
  Extent extent(Map<List<String>, ColumnChunk> chunks) {
    return ParquetBounds.of(file.footer, chunks.get(path), values);
  }

  @Override
  List<List<String>> paths() {
    return List.of(path);
  }

  @Override
  void open(Map<List<String>, ColumnChunk> chunks, long rows) {
    ColumnMetaData chunk = file.readable(chunks, path);
    pages.requireRows(chunk.num_values == rows);
    pages.open(chunk);
    int size = pages.dictionarySize();
    entries = new long[ParquetFile.withinLimit(8L * Math.max(size, 0)) / 8];
    byte[] bytes = {};
    if (size >= 0) {
      var stored = new ParquetDecoder(pages, values.column, Encoding.PLAIN, pages.content(), size);
      stored.read(entries, size);
      bytes = stored.bytes;
    }
    isConverted = values.isShareable() && convertEntries(bytes);
    boolean keepsBytes = !isConverted && ParquetDecoder.isBinary(values.column.type);
    entryBytes = keepsBytes ? bytes.clone() : new byte[0];
    longestEntry = keepsBytes ? Arrays.stream(entries).mapToInt(e -> (int) e).max().orElse(0) : 0;
  }

  /** Gives up on a bad entry, which is an error only for a row that has it. */
  private boolean convertEntries(byte[] bytes) {
    if (primitive != null
        && shortcut.way == ParquetShortcut.Way.SAME_BITS
        && shortcut.coversAll()) {
      return true;
    }
    try {
      if (primitive == null) {
        entryObjects = new Object[entries.length + 1];
        for (int i = 0; i < entries.length; i++) {
          long raw = entries[i];
          boolean isQuick = shortcut.covers(raw, bytes);
          entryObjects[i] =
              type.wrap(isQuick ? shortcut.object(raw, bytes) : values.convert(raw, bytes));
        }
        entryObjects[entries.length] = type.wrap(null);
        return true;
      }
      long[] numbers = new long[entries.length];
      for (int i = 0; i < entries.length; i++) {
        if (shortcut.covers(entries[i], bytes)) {
          numbers[i] = shortcut.bits(entries[i], bytes);
        } else {
          Object value = values.convert(entries[i], bytes);
          if (value == null) {
            return false;
          }
          numbers[i] = bitsOf(value);
        }
      }
      entries = numbers;
      return true;
    } catch (BadValue | NumberFormatException e) {
      return false;
    }
  }

  @Override
  int available(int most) {
    while (leftInPage == 0) {
      nextPage();
    }
    ParquetDecoder page = requireNonNull(decoder);
    int count = Math.min(most, leftInPage);
    return page.isIndexes()
        ? Math.min(count, BATCH_BYTES / (longestEntry + 1) + 1)
        : page.affordable(count);
  }

  private void nextPage() {
    leftInPage = pages.nextData();
    PageHeader header = pages.header();
    Span content = pages.content();
    boolean isFirstVersion = header.type == PageType.DATA_PAGE;
    if (values.column.repetition_type == FieldRepetitionType.REQUIRED || leftInPage == 0) {
      levels = null;
    } else if (isFirstVersion) {
      content = afterLevels(content, header.data_page_header.definition_level_encoding);
    } else {
      int start = pages.levels.start() + header.data_page_header_v2.repetition_levels_byte_length;
      levels = new ParquetBits(pages, pages.levels.bytes(), start, pages.levels.end(), 1);
    }
    Encoding encoding =
        isFirstVersion ? header.data_page_header.encoding : header.data_page_header_v2.encoding;
    if (leftInPage > 0) {
      decoder = new ParquetDecoder(pages, values.column, encoding, content, leftInPage);
    }
  }

  private Span afterLevels(Span page, Encoding encoding) {
    byte[] bytes = page.bytes();
    boolean isBare = encoding == Encoding.BIT_PACKED;
    int start = page.start() + (isBare ? 0 : 4);
    int length = isBare ? (leftInPage + 7) / 8 : (int) ParquetBits.INTS.get(bytes, page.start());
    pages.requireWhole((isBare || encoding == Encoding.RLE) && length >= 0);
    pages.requireWhole(length <= page.end() - start);
    // The oldest writers pack from each byte's highest bit.
    for (int at = start; isBare && at < start + length; at++) {
      bytes[at] = (byte) (Integer.reverse(bytes[at]) >>> 24);
    }
    var packed = new ParquetBits(pages, bytes, start, start + length, 1);
    levels = isBare ? packed.bare() : packed;
    return new Span(bytes, start + length, page.end());
  }

  @Override
  void read(int count) {
    ParquetDecoder page = requireNonNull(decoder);
    leftInPage -= count;
    waiting = null;
    int stored = readLevels(count);
    page.read(bits, stored);
    if (!page.isIndexes()) {
      spread(stored, count, 0);
      convert(count, page.bytes);
      return;
    }
    if (isConverted && primitive == null) {
      pages.require(areBelow(bits, stored, entries.length), BEYOND_DICTIONARY);
      spread(stored, count, entries.length);
      indexes = bits;
      objects = entryObjects;
      return;
    }
    pages.require(lookUp(entries, bits, stored), BEYOND_DICTIONARY);
    spread(stored, count, 0);
    if (!isConverted) {
      convert(count, entryBytes);
    }
  }

  /** Gives the number of rows that have a value. */
  private int readLevels(int count) {
    if (levels == null || levels.skipsOnes(count)) {
      if (!allPresent) {
        Arrays.fill(present, 1);
      }
      allPresent = true;
      return count;
    }
    allPresent = false;
    levels.read(present, count);
    long stored = 0;
    for (int row = 0; row < count; row++) {
      stored += present[row];
    }
    return (int) stored;
  }

  private static boolean areBelow(long[] indexes, int count, long size) {
    long signs = 0;
    for (int i = 0; i < count; i++) {
      signs |= size - 1 - indexes[i];
    }
    return signs >= 0;
  }

  private static boolean lookUp(long[] entries, long[] indexes, int count) {
    for (int i = 0; i < count; i++) {
      int index = (int) indexes[i];
      if (index < 0 || index >= entries.length) {
        return false;
      }
      indexes[i] = entries[index];
    }
    return true;
  }

  /** Moves the values to their rows, without a branch for nulls to upset. */
  private void spread(int stored, int count, long absent) {
    if (stored == count) {
      return;
    }
    for (int row = count - 1, from = stored; row >= 0; row--) {
      long has = present[row];
      from -= (int) has;
      bits[row] = (bits[from] & -has) | (absent & (has - 1));
    }
    for (int row = 0; type.javaClass().isPrimitive() && row < count; row++) {
      if (present[row] == 0) {
        set(row, null);
      }
    }
  }

  private void convert(int count, byte[] bytes) {
    if (primitive == null) {
      // A young array takes references more cheaply than an old one.
      objects = new Object[count];
      if (type.optional()) {
        Arrays.fill(objects, Optional.empty());
      }
      indexes = IN_ORDER;
      waiting = bytes;
    }
    if (shortcut.coversAll()
        && (primitive == null || shortcut.way == ParquetShortcut.Way.SAME_BITS)) {
      return;
    }
    for (int row = 0; row < count; row++) {
      if (present[row] != 0 && !shortcut.covers(bits[row], bytes)) {
        convertSlowly(row, bytes);
      } else if (present[row] != 0 && primitive != null) {
        bits[row] = shortcut.bits(bits[row], bytes);
      }
    }
  }

  private void convertSlowly(int row, byte[] bytes) {
    allPresent = false;
    // For an object, this now says that nothing is left to make.
    present[row] = 0;
    try {
      set(row, values.convert(bits[row], bytes));
    } catch (BadValue e) {
      fail(row, e.in(values.column.name));
    }
  }

  @Override
  void fill(int[] rows, int count) {
    byte[] bytes = waiting;
    if (bytes == null) {
      return;
    }
    allPresent = false;
    boolean isOptional = type.optional();
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      if (present[row] != 0) {
        present[row] = 0;
        Object value = shortcut.object(bits[row], bytes);
        objects[row] = isOptional ? Optional.of(value) : value;
      }
    }
  }
}
