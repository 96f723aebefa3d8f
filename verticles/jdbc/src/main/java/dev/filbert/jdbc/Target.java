package dev.filbert.jdbc;

import static java.util.stream.Collectors.joining;

import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.RecordShape;
import java.io.Serializable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The table that a sink writes, and how. Its names are quoted, and ready for SQL.
 *
 * @param prefix what stands before the table's own name, such as its schema and a dot
 * @param columns one for each component
 */
record Target(
    String prefix, String table, Class<?> record, List<TargetColumn> columns, boolean overwrites)
    implements Serializable {
  private static final Pattern PART = Pattern.compile("\"((?:[^\"]|\"\")+)\"|[^.\"]+");
  private static final Pattern PATH = Pattern.compile("(?:(?:%s)\\.){0,2}(?:%1$s)".formatted(PART));

  /** Tries the name as it is written, in the database's own case, and as one name with its dots. */
  static Target find(
      Database db, String name, Class<?> record, List<String> keys, boolean overwrites)
      throws SQLException {
    boolean upper = db.connection.getMetaData().storesUpperCaseIdentifiers();
    UnaryOperator<String> fold =
        s -> upper ? s.toUpperCase(Locale.ROOT) : s.toLowerCase(Locale.ROOT);
    SQLException first = null;
    for (List<String> parts :
        Stream.of(parts(name, part -> part), parts(name, fold), List.of(name))
            .distinct()
            .toList()) {
      String table = parts.stream().map(db::quote).collect(joining("."));
      List<SqlColumn> all;
      try {
        all = db.describe(Query.of("select * from " + table));
      } catch (SQLException e) {
        first = first == null ? e : first;
        db.connection.rollback();
        // Another spelling may be another table, so a refusal or a timeout ends the search.
        if (String.valueOf(e.getSQLState()).matches("42501|(08|40|5.)...")) {
          first = e;
          break;
        }
        continue;
      }
      String own = db.quote(parts.get(parts.size() - 1));
      String prefix = table.substring(0, table.length() - own.length());
      return new Target(prefix, table, record, bind(db, table, all, record, keys), overwrites);
    }
    throw new SQLException(
        "Cannot write to the table %s, which must exist and be readable: %s"
            .formatted(BadValue.show(name), first == null ? "" : first.getMessage()),
        first);
  }

  private static List<String> parts(String name, UnaryOperator<String> unquoted) {
    if (!PATH.matcher(name).matches()) {
      return List.of(name);
    }
    List<String> parts = new ArrayList<>();
    for (Matcher part = PART.matcher(name); part.find(); ) {
      parts.add(
          part.group(1) == null
              ? unquoted.apply(part.group())
              : part.group(1).replace("\"\"", "\""));
    }
    return parts;
  }

  private static List<TargetColumn> bind(
      Database db, String table, List<SqlColumn> all, Class<?> record, List<String> keys)
      throws SQLException {
    RecordShape shape = RecordShape.of(record);
    int[] indexes;
    try {
      indexes = shape.find(SqlColumn.names(all));
    } catch (BadValue e) {
      throw new IllegalArgumentException("Cannot write to " + table + ": " + e.describe());
    }
    for (int i = 0; i < indexes.length; i++) {
      if (indexes[i] < 0) {
        throw new IllegalArgumentException(
            "The table %s has no column '%s' for %s among %s. Name the column with @Column."
                .formatted(
                    table, shape.components.get(i).column(), shape.name(), SqlColumn.names(all)));
      }
    }
    List<SqlColumn> bound = Arrays.stream(indexes).mapToObj(all::get).toList();
    List<Integer> keyIndexes = keys.stream().map(key -> SqlColumn.indexOf(key, bound)).toList();
    List<TargetColumn> columns = new ArrayList<>();
    for (int i = 0; i < indexes.length; i++) {
      SqlColumn column = db.declared(table, bound.get(i));
      Kind own = shape.components.get(i).type().kind();
      columns.add(
          new TargetColumn(
              column,
              db.quote(column.name()),
              keyIndexes.contains(i),
              db.isTypeless,
              db.digits(column),
              own == Kind.ENUM || own == Kind.LIST ? db.labels(table, column.name()) : List.of()));
    }
    return columns;
  }

  String names() {
    return columns.stream().map(TargetColumn::quoted).collect(joining(", "));
  }

  /** The columns by which an upsert finds a row. There are none in any other write. */
  List<String> keys() {
    return columns.stream().filter(TargetColumn::isKey).map(TargetColumn::quoted).toList();
  }

  List<String> others() {
    return columns.stream().filter(column -> !column.isKey()).map(TargetColumn::quoted).toList();
  }
}
