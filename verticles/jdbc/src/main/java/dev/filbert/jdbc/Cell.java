package dev.filbert.jdbc;

import dev.filbert.formats.row.Kind;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Date;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Reads one column of a result as plain Java values. Drivers convert with loss and in the JVM's
 * zone, so it asks for what the column has, whatever the component wants.
 */
final class Cell {
  private enum Getter {
    /** Whatever the driver chooses, for as long as that is plain. */
    OBJECT,
    INT,
    LONG,
    DOUBLE,
    TEXT,
    BYTES,
    TIME,
    MICROS,
    ARRAY
  }

  final SqlColumn column;
  private final Database db;
  private final int index;
  private Getter getter;
  private Class<?> timeClass = LocalDate.class;

  private Cell(Database db, SqlColumn column, int index) {
    this.db = db;
    this.column = column;
    this.index = index;
    getter =
        switch (db.isTypeless ? "" : column.type()) {
          // These are only quicker.
          case "int4", "serial" -> Getter.INT;
          case "int8", "bigserial" -> Getter.LONG;
          case "float8" -> Getter.DOUBLE;
          case "text", "varchar", "json", "jsonb", "money" -> Getter.TEXT;
          // DuckDB's objects are an hour out in the hour that the JVM's zone has twice.
          case "timestamp with time zone" -> db.isDuckDb ? Getter.MICROS : Getter.OBJECT;
          default -> Getter.OBJECT;
        };
  }

  static List<Cell> all(Database db, ResultSetMetaData columns) throws SQLException {
    List<Cell> cells = new ArrayList<>();
    SqlColumn.all(columns).forEach(column -> cells.add(new Cell(db, column, cells.size() + 1)));
    return cells;
  }

  @Nullable Object read(ResultSet row) throws SQLException {
    return switch (getter) {
      case OBJECT -> plain(row.getObject(index), row);
      case INT -> unlessNull(row.getInt(index), row);
      case LONG -> unlessNull(row.getLong(index), row);
      case DOUBLE -> unlessNull(row.getDouble(index), row);
      case TEXT -> row.getString(index);
      case BYTES -> row.getBytes(index);
      case TIME -> row.getObject(index, timeClass);
      case MICROS ->
          unlessNull(
              Values.withOffset(Instant.EPOCH.plus(row.getLong(index), ChronoUnit.MICROS)), row);
      case ARRAY -> elements(row.getArray(index));
    };
  }

  private static @Nullable Object unlessNull(Object value, ResultSet row) throws SQLException {
    return row.wasNull() ? null : value;
  }

  private @Nullable Object plain(@Nullable Object value, ResultSet row) throws SQLException {
    if (value == null
        || value instanceof Number
        || value instanceof String
        || value instanceof Boolean
        || value instanceof byte[]
        || value instanceof UUID
        || value instanceof Temporal) {
      return value;
    } else if (value instanceof Timestamp) {
      timeClass =
          column.kind() == Kind.OFFSET_DATE_TIME ? OffsetDateTime.class : LocalDateTime.class;
    } else if (value instanceof Time) {
      timeClass = column.kind() == Kind.OFFSET_TIME ? OffsetTime.class : LocalTime.class;
    }
    if (value instanceof Timestamp || value instanceof Time || value instanceof Date) {
      getter = Getter.TIME;
    } else {
      getter =
          value instanceof Array
              ? Getter.ARRAY
              : value instanceof Blob ? Getter.BYTES : Getter.TEXT;
    }
    return read(row);
  }

  private @Nullable List<@Nullable Object> elements(@Nullable Array array) throws SQLException {
    if (array == null) {
      return null;
    }
    List<@Nullable Object> elements = new ArrayList<>();
    String type = array.getBaseTypeName().toLowerCase(Locale.ROOT);
    var element = new Cell(db, new SqlColumn(type, array.getBaseType(), type, 0, 0), 2);
    try (ResultSet rows = array.getResultSet()) {
      while (rows.next()) {
        // An array of several dimensions has the base type of its innermost.
        elements.add(
            rows.getObject(2) instanceof Array inner ? elements(inner) : element.read(rows));
      }
    }
    return elements;
  }
}
