package dev.filbert.jdbc;

import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.RecordShape;
import java.io.Serializable;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A column as its driver describes it.
 *
 * @param code from {@link Types}
 * @param type the database's name for the type, in lower case
 */
record SqlColumn(String name, int code, String type, int precision, int scale)
    implements Serializable {
  private static final Pattern SIZE = Pattern.compile("\\((\\d+)(?:, ?(\\d+))?\\)");

  static List<SqlColumn> all(ResultSetMetaData columns) throws SQLException {
    List<SqlColumn> all = new ArrayList<>();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      String type = String.valueOf(columns.getColumnTypeName(i)).toLowerCase(Locale.ROOT);
      // An array's limits may show only in its name, as in numeric(5, 2) array.
      Matcher size = SIZE.matcher(type);
      boolean isNamed = columns.getColumnType(i) == Types.ARRAY && size.find();
      all.add(
          new SqlColumn(
              columns.getColumnLabel(i),
              columns.getColumnType(i),
              SIZE.matcher(type).replaceAll(""),
              isNamed ? Integer.parseInt(size.group(1)) : columns.getPrecision(i),
              isNamed
                  ? Integer.parseInt(size.group(size.group(2) == null ? 1 : 2))
                  : columns.getScale(i)));
    }
    return all;
  }

  static List<String> names(List<SqlColumn> columns) {
    return columns.stream().map(SqlColumn::name).toList();
  }

  /** The index of the column that a caller has named, exactly or else loosely. */
  static int indexOf(String name, List<SqlColumn> columns) {
    List<String> names = names(columns);
    int[] alike =
        IntStream.range(0, names.size())
            .filter(i -> RecordShape.key(names.get(i)).equals(RecordShape.key(name)))
            .toArray();
    if (!names.contains(name) && alike.length != 1) {
      throw new IllegalArgumentException(
          "The column " + BadValue.show(name) + " is not exactly one of " + names + ".");
    }
    return names.contains(name) ? names.indexOf(name) : alike[0];
  }

  boolean isArray() {
    return code == Types.ARRAY;
  }

  /** The type without the marks of an array. */
  String elementType() {
    return isArray() ? type.replaceAll("^_|\\[\\d*]| array", "") : type;
  }

  /** What it holds, or its elements do. It is text for any type that Java has no value for. */
  Kind kind() {
    // Names come first: arrays have no code for their elements, and drivers' codes can mislead.
    return switch (elementType()) {
      case "int2", "int4", "int8", "tinyint", "smallint", "integer", "bigint" -> Kind.LONG;
      case "ubigint", "hugeint" -> Kind.LONG;
      case "numeric", "decimal", "money" -> Kind.DECIMAL;
      case "float4", "real" -> Kind.FLOAT;
      case "float8", "double", "double precision" -> Kind.DOUBLE;
      case "bool", "boolean" -> Kind.BOOLEAN;
      case "date" -> Kind.DATE;
      case "time" -> Kind.TIME;
      case "timetz" -> Kind.OFFSET_TIME;
      case "timestamp" -> Kind.DATE_TIME;
      case "timestamptz", "timestamp with time zone" -> Kind.OFFSET_DATE_TIME;
      case "uuid" -> Kind.UUID;
      case "bytea" -> Kind.BYTES;
      case "json", "jsonb" -> Kind.ANY;
      default ->
          switch (code) {
            case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT -> Kind.LONG;
            case Types.NUMERIC, Types.DECIMAL -> Kind.DECIMAL;
            case Types.REAL -> Kind.FLOAT;
            case Types.FLOAT -> precision > 0 && precision <= 24 ? Kind.FLOAT : Kind.DOUBLE;
            case Types.DOUBLE -> Kind.DOUBLE;
            case Types.BOOLEAN -> Kind.BOOLEAN;
            case Types.DATE -> Kind.DATE;
            case Types.TIME -> Kind.TIME;
            case Types.TIME_WITH_TIMEZONE -> Kind.OFFSET_TIME;
            case Types.TIMESTAMP -> Kind.DATE_TIME;
            case Types.TIMESTAMP_WITH_TIMEZONE -> Kind.OFFSET_DATE_TIME;
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> Kind.BYTES;
            default -> Kind.STRING;
          };
    };
  }

  /** Whether the database can be expected to sort by it. */
  boolean hasOrder() {
    return switch (code) {
      case Types.ARRAY, Types.STRUCT, Types.SQLXML, Types.JAVA_OBJECT -> false;
      case Types.BLOB, Types.CLOB, Types.NCLOB -> false;
      default -> code != Types.OTHER || kind() == Kind.UUID;
    };
  }
}
