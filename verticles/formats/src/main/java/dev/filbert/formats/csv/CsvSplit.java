package dev.filbert.formats.csv;

import static java.util.Objects.requireNonNull;

import dev.filbert.column.Batches;
import dev.filbert.column.Extent;
import dev.filbert.column.Guard;
import dev.filbert.column.Scan;
import dev.filbert.column.TableSplit;
import dev.filbert.formats.row.FolderValues;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.formats.row.TextBatches;
import dev.filbert.io.FileSlice;
import dev.filbert.io.InputFile;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Whole rows of a CSV file.
 *
 * @param dialect null if the slice is the whole file
 * @param type null when rows are maps
 */
public record CsvSplit<T>(
    FileSlice slice,
    long linesBefore,
    @Nullable CsvDialect dialect,
    @Nullable Class<T> type,
    CsvOptions options)
    implements TableSplit<T> {

  public static <T> List<CsvSplit<T>> of(
      List<FileSlice> slices, @Nullable Class<T> record, CsvOptions options) throws IOException {
    var first = new CsvSplit<>(slices.get(0), 0, null, record, options);
    // One task settles its own dialect, so the submitter never opens a folder's many small files.
    return slices.size() == 1 ? List.of(first) : CsvBoundaries.align(slices, first.settled());
  }

  /** The options with what the first of several files shows. */
  public static CsvOptions among(
      List<InputFile> files, @Nullable Class<?> record, CsvOptions options) throws IOException {
    var shared = (CsvOptions) options.with(copy -> {});
    for (int i = 0; i < files.size() - 1 && shared.firstHeadings.isEmpty(); i++) {
      var whole = new CsvSplit<>(FileSlice.whole(files.get(i)), 0, null, record, options);
      shared.firstHeadings = requireNonNull(whole.settled().dialect).headings();
    }
    return shared;
  }

  @Override
  @SuppressWarnings("unchecked") // Without a type, T is a map.
  public Class<T> record() {
    return type == null ? (Class<T>) Map.class : type;
  }

  @Override
  public boolean isPure() {
    return TextBatches.isPure(type, options);
  }

  @Override
  public Batches open(Scan scan) throws IOException {
    CsvSplit<T> split = settled();
    if (!split.mayHold(scan.guard())) {
      if (slice.start() == 0) {
        scan.skipped().accept(Scan.Piece.FILE);
      }
      split = split.between(slice.file().size(), slice.file().size(), 0);
    }
    return new CsvBatches(split, scan.use());
  }

  /** A folder speaks only for a component that the file has no column for. */
  private boolean mayHold(Guard guard) {
    RecordShape shape = shape();
    if (shape == null) {
      return true;
    }
    var folders = new FolderValues(slice.file(), shape, options);
    int[] columns = shape.find(requireNonNull(dialect).names());
    return guard.mayHold(
        name -> {
          for (int i = 0; i < columns.length; i++) {
            if (columns[i] < 0 && shape.components.get(i).accessor().getName().equals(name)) {
              return folders.extent(i);
            }
          }
          return Extent.UNKNOWN;
        });
  }

  /** Other rows of the same file. */
  CsvSplit<T> between(long start, long end, long lines) {
    return new CsvSplit<>(new FileSlice(slice.file(), start, end), lines, dialect, type, options);
  }

  private CsvSplit<T> settled() throws IOException {
    return dialect != null
        ? this
        : new CsvSplit<>(slice, 0, CsvDialect.of(slice.file(), shape(), options), type, options);
  }

  @Nullable RecordShape shape() {
    return type == null ? null : RecordShape.of(type).withColumns(options.columnByComponent);
  }
}
