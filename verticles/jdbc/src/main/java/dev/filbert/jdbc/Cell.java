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
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Instant;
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
  private interface Getter {
    @Nullable Object get(ResultSet row) throws SQLException;
  }

  final SqlColumn column;
  private final Database db;
  private final int index;

  /** Set once the driver's own choice of a class has turned out not to be plain. */
  private @Nullable Getter getter;

  private Cell(Database db, SqlColumn column, int index) {
    this.db = db;
    this.column = column;
    this.index = index;
    if (!column.isArray() && (column.kind() == Kind.ANY || column.type().equals("money"))) {
      getter = row -> row.getString(index);
    } else if (!column.isArray() && column.kind() == Kind.OFFSET_DATE_TIME && db.isDuckDb) {
      // Its driver's objects are an hour out in the hour that the JVM's zone has twice.
      getter =
          row ->
              row.getObject(index) == null
                  ? null
                  : Values.withOffset(Instant.EPOCH.plus(row.getLong(index), ChronoUnit.MICROS));
    }
  }

  static List<Cell> all(Database db, ResultSetMetaData columns) throws SQLException {
    List<Cell> cells = new ArrayList<>();
    SqlColumn.all(columns).forEach(column -> cells.add(new Cell(db, column, cells.size() + 1)));
    return cells;
  }

  @Nullable Object read(ResultSet row) throws SQLException {
    if (getter != null) {
      return getter.get(row);
    }
    Object value = row.getObject(index);
    if (value == null
        || value instanceof Number
        || value instanceof String
        || value instanceof Boolean
        || value instanceof byte[]
        || value instanceof UUID
        || value instanceof Temporal) {
      return value;
    }
    getter = getterFor(value);
    return getter.get(row);
  }

  private Getter getterFor(Object sample) {
    if (sample instanceof Array) {
      return row -> elements(row.getArray(index));
    } else if (sample instanceof Blob) {
      return row -> row.getBytes(index);
    } else if (sample instanceof Timestamp) {
      return as(column.kind() == Kind.OFFSET_DATE_TIME ? OffsetDateTime.class : LocalDateTime.class);
    } else if (sample instanceof Time) {
      return as(column.kind() == Kind.OFFSET_TIME ? OffsetTime.class : LocalTime.class);
    }
    return sample instanceof Date ? as(LocalDate.class) : row -> row.getString(index);
  }

  private Getter as(Class<?> type) {
    return row -> row.getObject(index, type);
  }

  private @Nullable List<@Nullable Object> elements(@Nullable Array array)
      throws SQLException {
    if (array == null) {
      return null;
    }
    List<@Nullable Object> elements = new ArrayList<>();
    String type = array.getBaseTypeName().toLowerCase(Locale.ROOT);
    var element = new Cell(db, new SqlColumn(type, array.getBaseType(), type, 0, 0), 2);
    try (ResultSet rows = array.getResultSet()) {
      while (rows.next()) {
        elements.add(element.read(rows));
      }
    }
    return elements;
  }
}
