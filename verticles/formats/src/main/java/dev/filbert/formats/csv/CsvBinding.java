package dev.filbert.formats.csv;

import static java.util.Objects.requireNonNull;

import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.CellReader;
import dev.filbert.formats.row.FolderValues;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.formats.row.Slot;
import dev.filbert.formats.row.Spelling;
import dev.filbert.formats.row.ValueType;
import dev.filbert.io.InputFile;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns one file's rows into maps or records. */
final class CsvBinding {
  private final InputFile file;
  private final CsvDialect dialect;
  private final CsvOptions options;
  private final Function<CsvRow, Object> whole;
  private final boolean strips;
  private final Slot[] slots;

  /** By component: its column or -1, and how that is read. */
  private final int[] columns;

  private final Spelling[] spellings;
  private final CellReader[] readers;

  /** The components that a row's cells may spoil or must fill. */
  private final int[] active;

  private final @Nullable FolderValues folders;

  CsvBinding(CsvSplit<?> split, Slot[] slots) {
    this.file = split.slice().file();
    this.dialect = requireNonNull(split.dialect());
    this.options = split.options();
    this.strips = dialect.padded() || options.trim;
    this.slots = slots;
    RecordShape shape = split.shape();
    this.folders = shape == null ? null : new FolderValues(file, shape, options);
    this.columns = shape == null ? new int[0] : shape.find(dialect.names());
    this.spellings = new Spelling[columns.length];
    this.readers = new CellReader[columns.length];
    for (int i = 0; i < columns.length; i++) {
      if (columns[i] >= 0) {
        CsvDialect.Heading heading = dialect.headings().get(columns[i]);
        spellings[i] = options.spelling(heading.mark(), heading.order());
        readers[i] = new CellReader(slots[i], spellings[i]);
      }
    }
    this.active =
        IntStream.range(0, slots.length)
            .filter(i -> columns[i] < 0 || !readers[i].isIdle())
            .toArray();
    this.whole = shape == null ? toMap() : row -> toRecord(row, shape);
  }

  Object apply(CsvRow row) {
    return whole.apply(row);
  }

  /** Puts an ordinary row into the slots. If it does not fit, {@link #apply} says why. */
  boolean fill(CsvCells cells, int row) {
    byte[] bytes = cells.bytes;
    try {
      for (int i : active) {
        int c = columns[i];
        if (c < 0 || c >= cells.width) {
          slots[i].put(row, c < 0 ? requireNonNull(folders).get(i) : null);
          continue;
        }
        int from = cells.starts[c];
        int to = cells.ends[c];
        boolean stripping = strips && !cells.quoted[c];
        while (stripping && from < to && bytes[from] == ' ') {
          from++;
        }
        if (from == to && !cells.quoted[c]) {
          slots[i].put(row, null);
        } else if (bytes[from] != '\''
            && !(stripping && Math.min(bytes[from], bytes[to - 1]) <= ' ')) {
          readers[i].read(bytes, from, to, row);
        } else {
          String text = text(cells.text(c), cells.quoted[c]);
          slots[i].put(row, text == null ? null : spellings[i].parse(text, slots[i].type));
        }
      }
      return true;
    } catch (BadValue e) {
      return false;
    }
  }

  private Function<CsvRow, Object> toMap() {
    List<String> keys = dialect.keys();
    int named = dialect.headings().size();
    Map<String, @Nullable String> above = file.folderValues();
    return row -> {
      Map<String, String> map = new LinkedHashMap<>();
      for (int c = 0; c < keys.size(); c++) {
        if (c < named || !row.stripped(c).isEmpty()) {
          String text = text(row, c);
          map.put(keys.get(c), text == null || options.missing.contains(text.strip()) ? "" : text);
        }
      }
      above.forEach((name, value) -> map.putIfAbsent(name, Objects.toString(value, "")));
      return map;
    };
  }

  private Object toRecord(CsvRow row, RecordShape shape) {
    @Nullable Object[] values = new Object[columns.length];
    for (int i = 0; i < columns.length; i++) {
      values[i] =
          columns[i] < 0
              ? requireNonNull(folders).get(i)
              : value(row, columns[i], spellings[i], slots[i].type);
    }
    return shape.construct(values);
  }

  private @Nullable Object value(CsvRow row, int column, Spelling spelling, ValueType type) {
    try {
      String text = text(row, column);
      Object value = text == null ? null : spelling.parse(text, type);
      if (value == null) {
        // Fails here for a primitive, where the file's own name for the column is known.
        type.wrap(null);
      }
      return value;
    } catch (BadValue e) {
      throw e.in(dialect.headings().get(column).name());
    }
  }

  /** A cell's text, or null if it has none. */
  private @Nullable String text(CsvRow row, int column) {
    String cell = column < row.width() ? row.cells().get(column) : "";
    boolean quoted = row.quoted().get(column);
    String text = text(cell, quoted);
    boolean nullRow = column == 0 && !quoted && CsvFormat.NULL.equals(text) && row.isBlankFrom(1);
    return nullRow ? null : text;
  }

  private @Nullable String text(String cell, boolean quoted) {
    String text = strips && !quoted ? cell.strip() : cell;
    return text.isEmpty() && !quoted ? null : dialect.origin().restore(text, quoted, options);
  }
}
