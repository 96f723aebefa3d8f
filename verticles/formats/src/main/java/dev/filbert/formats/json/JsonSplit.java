package dev.filbert.formats.json;

import dev.filbert.column.Batches;
import dev.filbert.column.Scan;
import dev.filbert.column.TableSplit;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.FolderValues;
import dev.filbert.formats.row.JsonValues.Members;
import dev.filbert.formats.row.Numbers;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.formats.row.TextBatches;
import dev.filbert.formats.row.ValueType;
import dev.filbert.io.FileSlice;
import dev.filbert.io.InputFile;
import dev.filbert.io.LineReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The rows that start within a slice of a JSON file.
 *
 * @param linesBefore null if they are to be counted only when a row is bad
 */
public record JsonSplit<T>(
    FileSlice slice, @Nullable Long linesBefore, Class<T> record, JsonOptions options)
    implements TableSplit<T> {

  public static boolean isMultiLine(InputFile file, JsonOptions options) throws IOException {
    return options.multiLine || JsonRows.isMultiLine(file, options.charset());
  }

  public static <T> List<JsonSplit<T>> of(
      List<FileSlice> slices, Class<T> record, JsonOptions options) throws IOException {
    List<JsonSplit<T>> splits = new ArrayList<>();
    long lines = 0;
    for (FileSlice slice : slices) {
      // A failing task counts the lines above it. If every task may have to, once here is cheaper.
      if (options.badRows != null && !splits.isEmpty()) {
        lines += LineReader.count(splits.get(splits.size() - 1).slice);
      }
      splits.add(new JsonSplit<>(slice, options.badRows == null ? null : lines, record, options));
    }
    return splits;
  }

  @Override
  public boolean isPure() {
    return TextBatches.isPure(record, options);
  }

  /** No folder rules a file out, since any object in it may have a value of its own. */
  @Override
  public Batches open(Scan scan) throws IOException {
    InputFile file = slice.file();
    // A file that was cut is known to have a value on each line.
    boolean multiLine = slice.end() - slice.start() == file.size() && isMultiLine(file, options);
    JsonBinding binding = binding(() -> rows(FileSlice.whole(file), multiLine));
    return new JsonBatches(this, scan.use(), binding, rows(slice, multiLine));
  }

  /** Shows each of a file's rows as it was written. The action may refuse one as a bad value. */
  public static void forEachRow(InputFile file, JsonOptions options, Consumer<Members> action)
      throws IOException {
    var whole = new JsonSplit<>(FileSlice.whole(file), 0L, Object.class, options);
    try (JsonRows rows = whole.rows(whole.slice, isMultiLine(file, options))) {
      while (rows.advance()) {
        try {
          action.accept(JsonBinding.asRow(rows.value()));
        } catch (BadValue e) {
          options.reject(rows.blame(e), "line");
        }
      }
    }
  }

  private JsonRows rows(FileSlice from, boolean multiLine) throws IOException {
    return multiLine
        ? new JsonRows.MultiLine(from.file(), options.charset())
        : new JsonRows.Lines(from, options.charset(), linesBefore);
  }

  private JsonBinding binding(JsonKeys.FileStart start) throws IOException {
    RecordShape shape = RecordShape.of(record);
    try {
      return new JsonBinding(
          shape,
          options.spelling(Numbers.Mark.PROBABLY_POINT, null),
          new JsonKeys(ValueType.of(record), options, start),
          new FolderValues(slice.file(), shape, options));
    } catch (BadValue e) {
      throw e.failing(slice.file());
    }
  }
}
