package dev.filbert.formats.row;

import dev.filbert.io.FolderNames;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Names the {@code name=value} folders of rows, so that {@link FolderValues} gives them back. */
final class RowFolders {
  private static final int MAX_KNOWN = 16_384;

  private final List<String> names;
  private final Function<Object, @Nullable Object[]> cells;
  private final Map<@Nullable Object, String> known = new HashMap<>();

  RowFolders(RowColumns columns) {
    names = columns.inFolders();
    cells = columns.cells(names);
  }

  static void requireFit(String name, ValueType type) {
    if (type.kind().isNested() || type.kind().isJson() || type.kind() == Kind.BYTES) {
      throw unfit(name, type.name());
    }
  }

  String of(Object row) {
    @Nullable Object[] values = cells.apply(row);
    Object key = values.length == 1 ? values[0] : Arrays.asList(values);
    String folders = known.get(key);
    if (folders == null) {
      var path = new StringJoiner("/");
      for (int i = 0; i < values.length; i++) {
        Object value = values[i];
        path.add(FolderNames.of(names.get(i), value == null ? null : text(names.get(i), value)));
      }
      if (known.size() == MAX_KNOWN) {
        known.clear();
      }
      folders = path.toString();
      known.put(key, folders);
    }
    return folders;
  }

  private static String text(String name, Object value) {
    if (LooseRows.kindOf(value).isNested() || value instanceof byte[]) {
      throw unfit(name, value.getClass().getSimpleName());
    }
    String text = Spelling.format(value);
    // Spark takes a folder for a time only if it has the space.
    return value instanceof LocalDateTime ? text.replace('T', ' ') : text;
  }

  private static IllegalArgumentException unfit(String name, String type) {
    return new IllegalArgumentException(
        "Cannot partition by '" + name + "', since a folder's name cannot hold a " + type);
  }
}
