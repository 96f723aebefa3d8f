package dev.filbert.delta.table;

import static java.util.Objects.requireNonNull;

import dev.filbert.formats.parquet.TableColumn;
import dev.filbert.formats.parquet.TableFit;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.RowColumns;
import dev.filbert.formats.row.Spelling;
import dev.filbert.formats.row.ValueType;
import dev.filbert.io.FolderNames;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The partitions that one attempt's rows fall into. It knows one for each file that it writes. */
final class Partitions {
  private static final DateTimeFormatter MICROS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS");

  private final List<TableColumn> columns;
  private final Function<Object, @Nullable Object[]> cells;
  private final Map<List<@Nullable Object>, String> folders = new HashMap<>();
  private final Map<String, Map<String, @Nullable String>> texts = new HashMap<>();

  Partitions(List<TableColumn> columns, RowColumns record) {
    this.columns = columns;
    cells = record.cells(record.inFolders());
  }

  /** The row's folders, each with a slash after it. */
  String folderOf(Object row) {
    return folders.computeIfAbsent(Arrays.asList(cells.apply(row)), this::name);
  }

  /** What the log is to say of the files in a folder. */
  Map<String, @Nullable String> valuesOf(String folder) {
    return requireNonNull(texts.get(folder));
  }

  private String name(List<@Nullable Object> values) {
    var folder = new StringBuilder();
    Map<String, @Nullable String> spelled = new HashMap<>();
    for (int i = 0; i < values.size(); i++) {
      TableColumn column = columns.get(i);
      try {
        String text = spell(values.get(i), column);
        // What cannot be read back is refused.
        var unused = parse(text, column);
        spelled.put(column.stored(), text);
        folder.append(FolderNames.of(column.stored(), text)).append('/');
      } catch (BadValue e) {
        throw new IllegalArgumentException("Cannot write " + e.in(column.name()).describe());
      }
    }
    texts.put(folder.toString(), spelled);
    return folder.toString();
  }

  private static @Nullable String spell(@Nullable Object given, TableColumn column) {
    if (given == null && !column.nullable()) {
      throw TableFit.missing();
    }
    Object value = given == null ? null : TableFit.value(given, column);
    if (value instanceof Instant instant) {
      return MICROS.format(instant.atOffset(ZoneOffset.UTC)).replace(' ', 'T') + "Z";
    } else if (value instanceof LocalDateTime time) {
      return MICROS.format(time);
    } else if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    return value == null ? null : value.toString();
  }

  /** A partition's values, equal however their writers spelled them, as in 02 and 2. */
  static List<@Nullable Object> key(
      List<TableColumn> columns, Map<String, @Nullable String> texts) {
    List<@Nullable Object> key = new ArrayList<>();
    for (TableColumn column : columns) {
      try {
        key.add(parse(texts.get(column.stored()), column));
      } catch (BadValue e) {
        throw new IllegalArgumentException(
            "its log's value %s for the column '%s' could mean several partitions, or none"
                .formatted(texts.get(column.stored()), column.name()));
      }
    }
    return key;
  }

  private static @Nullable Object parse(@Nullable String text, TableColumn column) {
    Object value =
        text == null ? null : Spelling.STANDARD.parse(text, ValueType.of(column.kind().javaClass));
    return value instanceof BigDecimal decimal ? decimal.stripTrailingZeros() : value;
  }
}
