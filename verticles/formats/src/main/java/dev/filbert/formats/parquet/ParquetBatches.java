package dev.filbert.formats.parquet;

import dev.filbert.column.Batches;
import dev.filbert.column.Columns;
import dev.filbert.column.Extent;
import dev.filbert.column.Layout;
import dev.filbert.column.Part;
import dev.filbert.column.Scan;
import dev.filbert.column.Use;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.FolderValues;
import dev.filbert.formats.row.Numbers;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.formats.row.Spelling;
import dev.filbert.formats.row.ValueType;
import dev.filbert.io.FileSlice;
import dev.filbert.io.InputFile;
import dev.filbert.io.fs.Ranges.Range;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** Reads the used columns of those row groups of a split that can matter. */
final class ParquetBatches implements Batches {
  private static final int[] ALL_ROWS = IntStream.range(0, MAX_ROWS).toArray();

  private final ParquetSplit<?> split;
  private final Scan scan;
  private final ParquetFile file;
  private final RecordShape shape;
  private final Map<String, ParquetColumn> byName = new HashMap<>();
  private final List<ParquetColumn> used = new ArrayList<>();
  private final List<Part> usedParts = new ArrayList<>();
  private final Columns columns;
  private final boolean constructs;
  private Iterator<RowGroup> groups;

  /** Counts of the file's rows: above those decoded, and to the end of their group. */
  private long above;

  private long endOfGroup;
  private int stored;

  /** How many of the stored rows are not deleted, and which. */
  private int decoded;

  private int[] live = ALL_ROWS;
  private @Nullable LongPredicate deleted;
  private int handedOut;

  ParquetBatches(ParquetSplit<?> split, Scan scan) {
    this.split = split;
    this.scan = scan;
    file = new ParquetFile(split.slice.file());
    shape = RecordShape.of(split.record());
    List<Layout> parts = new ArrayList<>();
    for (ParquetColumn column : bind()) {
      Part part = Part.of(split.record(), column.component.accessor().getName());
      byName.put(part.name(), column);
      boolean isUsed = scan.use().of(part) != null;
      parts.add(isUsed ? column.layout() : Layout.UNUSED);
      if (isUsed) {
        used.add(column);
        usedParts.add(part);
      }
    }
    constructs = !split.isPure();
    columns =
        new Columns(constructs ? Layout.OBJECT : Layout.record(split.record(), parts), MAX_ROWS);
    groups = file.footer.row_groups.iterator();
    // A file's own column wins over a folder, so only its footer can tell that a folder counts.
    if (!mayHold(Map.of())) {
      groups = Collections.emptyIterator();
      split.skipped(scan);
    } else {
      file.ranges.expect(file.footer.row_groups.stream().map(this::rangesToRead).iterator());
    }
  }

  private List<Range> rangesToRead(RowGroup group) {
    List<Range> ranges = new ArrayList<>();
    if (group.num_rows > 0 && isInSlice(group)) {
      Map<List<String>, ColumnChunk> chunks = ParquetFile.chunks(group);
      for (ParquetColumn column : mayHold(chunks) ? used : List.<ParquetColumn>of()) {
        for (List<String> path : column.paths()) {
          ColumnMetaData chunk = file.readable(chunks, path);
          long start = ParquetFile.start(chunk);
          ranges.add(new Range(start, start + chunk.total_compressed_size));
        }
      }
    }
    return ranges;
  }

  private List<ParquetColumn> bind() {
    ParquetField schema = ParquetField.unflatten(file.footer.schema.iterator(), 0);
    TableFile logged = split.logged;
    FolderValues folders =
        logged == null
            ? new FolderValues(split.slice.file(), shape, split.options)
            : logged.values(shape, split.options);
    ParquetCalendar calendar = ParquetCalendar.of(file.footer, split.options.zone);
    Spelling spelling = split.options.spelling(Numbers.Mark.POINT, null);
    int[] indexes =
        logged == null
            ? shape.bind(schema.names(), folders::has)
            : logged.schema().locate(shape, schema.names());
    if (logged == null
        && IntStream.range(0, indexes.length).noneMatch(i -> indexes[i] >= 0 || folders.has(i))) {
      throw new BadValue("it has none of the columns of " + shape.name());
    }
    List<ParquetColumn> bound = new ArrayList<>();
    for (int i = 0; i < indexes.length; i++) {
      RecordShape.Component component = shape.components.get(i);
      ValueType type = component.type();
      ParquetField field = indexes[i] < 0 ? null : schema.children().get(indexes[i]);
      if (field == null || (logged != null && folders.has(i))) {
        bound.add(new ParquetColumn.Absent(component, folders, i));
      } else if (field.isLeaf() && !field.isRepeated() && !type.kind().isNested()) {
        var values = new ParquetValues(field.element(), type, calendar, spelling);
        bound.add(new ParquetFlat(component, file, values));
      } else {
        TableColumn declared = logged == null ? null : logged.schema().storedAs(field.name());
        var binding = new ParquetBinding(field, declared, type, calendar, spelling);
        bound.add(new ParquetNested(component, file, binding));
      }
    }
    return bound;
  }

  private boolean mayHold(Map<List<String>, ColumnChunk> chunks) {
    return scan.guard()
        .mayHold(
            name -> {
              ParquetColumn column = byName.get(name);
              return column == null ? Extent.UNKNOWN : column.extent(chunks);
            });
  }

  @Override
  public int next() throws IOException {
    while (handedOut < decoded || decode()) {
      int count = decoded == 0 ? 0 : constructs ? construct() : goodRows();
      if (count > 0) {
        return count;
      }
    }
    return 0;
  }

  private boolean decode() throws IOException {
    above += stored;
    stored = decoded = handedOut = 0;
    try {
      if (above == endOfGroup && !openNextGroup()) {
        return false;
      }
      int count = (int) Math.min(MAX_ROWS, endOfGroup - above);
      for (ParquetColumn column : used) {
        count = column.available(count);
      }
      for (ParquetColumn column : used) {
        column.faults = null;
        column.read(count);
      }
      stored = count;
      decoded = dropDeleted();
      return true;
    } catch (RuntimeException e) {
      throw unreadable(split.slice.file(), e);
    }
  }

  private int dropDeleted() throws IOException {
    if (split.logged == null || split.logged.deletions() == null) {
      return stored;
    } else if (deleted == null) {
      deleted = split.logged.deletions().load();
      live = new int[MAX_ROWS];
    }
    int count = 0;
    for (int row = 0; row < stored; row++) {
      live[count] = row;
      count += deleted.test(above + row) ? 0 : 1;
    }
    for (int i = 0; count < stored && i < used.size(); i++) {
      used.get(i).keep(live, count);
    }
    return count;
  }

  /** Hands the columns over as they are. Here a bad row ends the job, so none comes after it. */
  private int goodRows() {
    int good = decoded;
    int bits = 0;
    int objects = 0;
    for (ParquetColumn column : used) {
      for (int row = 0; column.faults != null && row < good; row++) {
        good = column.faults[row] == null ? good : row;
      }
      if (column.primitive == null) {
        columns.bits()[bits++] = column.indexes;
        columns.objects()[objects++] = column.objects;
      } else {
        if (!column.type.javaClass().isPrimitive()) {
          columns.bits()[bits++] = column.present;
        }
        columns.bits()[bits++] = column.bits;
      }
    }
    if (handedOut == good) {
      reject(Objects.requireNonNull(fault(good)));
    }
    handedOut = good;
    return good;
  }

  /** Builds records, up to the next bad row. */
  private int construct() {
    if (handedOut == 0) {
      fill(Use.WHOLE, ALL_ROWS, decoded);
    }
    Object[] records = new Object[decoded - handedOut];
    columns.objects()[0] = records;
    @Nullable Object[] values = new Object[used.size()];
    for (int count = 0; count < records.length; count++, handedOut++) {
      BadValue fault = fault(handedOut);
      if (fault == null) {
        for (int i = 0; i < values.length; i++) {
          values[i] = used.get(i).get(handedOut);
        }
        try {
          records[count] = shape.construct(values);
        } catch (BadValue e) {
          fault = e;
        }
      }
      if (fault != null) {
        // A constructor runs once for each row, so the next call must find its verdict.
        used.get(0).fail(handedOut, fault);
        if (count == 0) {
          reject(fault);
        }
        return count;
      }
    }
    return records.length;
  }

  private @Nullable BadValue fault(int row) {
    for (ParquetColumn column : used) {
      if (column.faults != null && column.faults[row] != null) {
        return column.faults[row];
      }
    }
    return null;
  }

  private void reject(BadValue fault) {
    split.options.reject(fault.at(split.slice.file(), above + live[handedOut] + 1, ""), "row");
    handedOut++;
  }

  @Override
  public Columns columns() {
    return columns;
  }

  @Override
  public void fill(Use use, int[] rows, int count) {
    for (int i = 0; i < used.size(); i++) {
      if (use.of(usedParts.get(i)) != null) {
        used.get(i).fill(rows, count);
      }
    }
  }

  private boolean openNextGroup() {
    while (groups.hasNext()) {
      RowGroup group = groups.next();
      above = endOfGroup;
      endOfGroup += group.num_rows;
      if (group.num_rows == 0 || !isInSlice(group)) {
        continue;
      }
      Map<List<String>, ColumnChunk> chunks = ParquetFile.chunks(group);
      if (mayHold(chunks)) {
        used.forEach(column -> column.open(chunks, group.num_rows));
        return true;
      }
      scan.skipped().accept(Scan.Piece.ROW_GROUP);
    }
    above = endOfGroup;
    return false;
  }

  private boolean isInSlice(RowGroup group) {
    if (group.num_rows < 0) {
      throw new IllegalStateException("a row group claims " + group.num_rows + " rows");
    }
    long start = Long.MAX_VALUE;
    long size = 0;
    for (ColumnChunk chunk : group.columns) {
      ColumnMetaData stored = chunk.meta_data;
      if (chunk.isSetFile_path() && !chunk.file_path.isEmpty()) {
        throw new BadValue("it only lists the row groups of other files. Read those.");
      } else if (stored != null) {
        start = Math.min(start, ParquetFile.start(stored));
        size += stored.total_compressed_size;
      }
    }
    // Some writers misstate sizes, but exactly one slice must take the group.
    FileSlice slice = split.slice;
    long middle = Math.max(0, Math.min(start + size / 2, file.size() - 1));
    return middle >= slice.start() && middle < slice.end();
  }

  static IOException unreadable(InputFile file, RuntimeException cause) {
    if (cause instanceof UncheckedIOException) {
      return new IOException("Cannot read " + file + ": " + cause.getMessage(), cause);
    } else if (cause instanceof BadValue problem) {
      return new IOException("Cannot read " + file + ": " + problem.describe());
    }
    String detail = Objects.requireNonNullElse(cause.getMessage(), "its parts do not fit together");
    return new IOException("Cannot read " + file + ", which seems damaged: " + detail, cause);
  }

  @Override
  public long bytesRead() {
    return file.bytesRead();
  }

  @Override
  public void close() {
    file.ranges.close();
  }
}
