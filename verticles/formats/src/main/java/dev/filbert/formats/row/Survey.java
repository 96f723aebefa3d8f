package dev.filbert.formats.row;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The columns of loose rows, in the order that they first come, and what kind holds each. */
final class Survey {
  private static final int MAX_COLUMNS = 10_000;

  private final Map<String, Kind> kinds = new LinkedHashMap<>();
  boolean hasRows;

  static Survey of(Iterator<?> rows, RowColumns columns) {
    var survey = new Survey();
    survey.hasRows = rows.hasNext();
    while (rows.hasNext()) {
      for (var cell : LooseRows.cells(rows.next(), columns.flat()).entrySet()) {
        if (columns.flat()) {
          survey.note(cell.getKey(), LooseRows.kindOf(cell.getValue()));
        } else if (survey.kinds.size() < 50 || columns.inFolders().contains(cell.getKey())) {
          // JSON may have any number of keys, and a few are enough for an error to show.
          survey.note(cell.getKey(), Kind.STRING);
        }
      }
    }
    return survey;
  }

  static Survey merged(List<Object> parts) {
    var all = new Survey();
    for (Object part : parts) {
      all.hasRows |= ((Survey) part).hasRows;
      ((Survey) part).kinds.forEach(all::note);
    }
    return all;
  }

  /** Where a record is sometimes null, the columns of its components stand for it. */
  Map<String, Kind> columns() {
    Map<String, Kind> columns = new LinkedHashMap<>(kinds);
    columns.values().removeIf(kind -> kind == Kind.RECORD);
    return columns;
  }

  static boolean holds(@Nullable Kind column, Kind value) {
    return value == Kind.ANY
        || value == Kind.RECORD
        || (column != null && widest(column, value) == column);
  }

  private void note(String name, Kind kind) {
    kinds.merge(name, kind, Survey::widest);
    if (kinds.size() > MAX_COLUMNS) {
      throw new IllegalArgumentException(
          "The rows have over 10,000 different keys, each of which would be a column. Use JSON"
              + " Lines.");
    }
  }

  /** Numbers widen, in the order of their kinds. Any other mixture is text. */
  private static Kind widest(Kind a, Kind b) {
    if (a == b || b == Kind.ANY || (b == Kind.RECORD && a != Kind.ANY)) {
      return a;
    } else if (a == Kind.ANY || a == Kind.RECORD) {
      return b;
    } else if (!a.isNumber() || !b.isNumber()) {
      return Kind.STRING;
    }
    Kind wider = a.compareTo(b) > 0 ? a : b;
    return wider == Kind.FLOAT ? Kind.DOUBLE : wider;
  }
}
