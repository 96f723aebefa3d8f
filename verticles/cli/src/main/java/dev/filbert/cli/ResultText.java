package dev.filbert.cli;

import dev.filbert.text.Printable;
import dev.filbert.text.TextTable;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Lays out a result for people. It starts from JSON, so that run and submit print the same. */
final class ResultText {
  private static final List<String> PAIR = List.of("key", "value");

  private ResultText() {}

  static String of(String json, boolean asJson) throws IOException {
    if (asJson) {
      // What this escapes can stand only inside a string, where the escape means the same.
      return Printable.lines(json) + "\n";
    } else if (json.equals("null")) {
      return "";
    }
    Object result = Documents.tree(json);
    return result instanceof String text ? Printable.lines(text) + "\n" : layout(result, "");
  }

  private static String layout(Object listOrMap, String indent) {
    var text = new StringBuilder();
    var table = new TextTable(indent);
    if (listOrMap instanceof List<?> elements) {
      addElements(elements, table);
    } else {
      for (Map.Entry<?, ?> field : ((Map<?, ?>) listOrMap).entrySet()) {
        if (isFlat(field.getValue())) {
          table.add(field.getKey().toString(), field.getValue().toString());
        } else {
          table.add(field.getKey().toString());
          text.append(table).append(layout(field.getValue(), indent + "  "));
          table = new TextTable(indent);
        }
      }
    }
    return text.append(table).toString();
  }

  /** Whether a field's value goes on the line of its name, rather than below it. */
  private static boolean isFlat(Object value) {
    return value instanceof List<?> elements
        ? elements.stream().allMatch(String.class::isInstance)
        : value instanceof String;
  }

  /** Records of one kind are a table, with a header unless they are pairs. */
  private static void addElements(List<?> elements, TextTable table) {
    List<?> columns = sharedFields(elements);
    if (!columns.isEmpty() && !columns.equals(PAIR)) {
      table.add(cells(columns));
    }
    for (Object element : elements) {
      table.add(cells(columns.isEmpty() ? List.of(element) : ((Map<?, ?>) element).values()));
    }
  }

  private static List<?> sharedFields(List<?> elements) {
    List<?> shared = null;
    for (Object element : elements) {
      List<?> names =
          element instanceof Map<?, ?> fields ? List.copyOf(fields.keySet()) : List.of();
      if (shared != null && !shared.equals(names)) {
        return List.of();
      }
      shared = names;
    }
    return shared == null ? List.of() : shared;
  }

  private static String[] cells(Collection<?> values) {
    return values.stream().map(String::valueOf).toArray(String[]::new);
  }
}
