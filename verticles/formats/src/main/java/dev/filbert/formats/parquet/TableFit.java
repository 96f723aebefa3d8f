package dev.filbert.formats.parquet;

import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.Numbers;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.formats.row.Spelling;
import dev.filbert.formats.row.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.List;

/** Which records and values a table's columns take. Nothing is ever rounded or cut. */
public final class TableFit {
  private TableFit() {}

  /** Each component's column. It fails unless the record can be written, as far as types tell. */
  public static List<TableColumn> columnsOf(RecordShape shape, TableColumn row) {
    int[] indexes = shape.find(row.names());
    List<TableColumn> columns = new ArrayList<>();
    for (int i = 0; i < indexes.length; i++) {
      RecordShape.Component component = shape.components.get(i);
      TableColumn column = indexes[i] < 0 ? null : row.children().get(indexes[i]);
      if (column == null
          || RecordShape.isReserved(column.name()) != RecordShape.isReserved(component.column())) {
        throw new BadValue(
            "there is no column '%s' for %s among %s. Name the column with @Column."
                .formatted(component.column(), shape.name(), row.names()));
      } else if (columns.contains(column)) {
        throw new BadValue("two components of " + shape.name() + " fill it").in(column.name());
      }
      try {
        requireFit(component.type(), column);
      } catch (BadValue e) {
        throw e.in(column.name());
      }
      columns.add(column);
    }
    for (TableColumn column : row.children()) {
      if (!column.nullable() && !columns.contains(column)) {
        throw new BadValue("it is NOT NULL, but " + shape.name() + " has no component for it")
            .in(column.name());
      }
    }
    return columns;
  }

  private static void requireFit(ValueType type, TableColumn column) {
    Kind kind = type.kind();
    boolean fits =
        switch (column.kind()) {
          case BYTE, SHORT, INT, LONG, DECIMAL -> kind.isNumber();
          case FLOAT, DOUBLE -> kind.isNumber() && kind != Kind.DECIMAL && kind != Kind.BIG_INTEGER;
          case STRING -> isText(kind);
          case INSTANT -> kind.hasDate() && kind != Kind.DATE && kind != Kind.DATE_TIME;
          case MAP -> kind == Kind.MAP && column.children().get(0).kind() == Kind.STRING;
          case ANY -> false;
          default -> kind == column.kind();
        };
    if (!fits) {
      throw new BadValue("its type, " + column.type() + ", does not take a " + type.name());
    } else if (kind == Kind.RECORD) {
      columnsOf(RecordShape.of(type.javaClass()), column);
    } else if (kind.isNested()) {
      requireFit(type.element(), column.content());
    }
  }

  /** Whether a table has no type of its own for the kind. */
  private static boolean isText(Kind kind) {
    return switch (kind) {
      case BOOLEAN, BYTES, DATE, DATE_TIME, INSTANT -> false;
      default -> !kind.isNumber() && !kind.isNested();
    };
  }

  public static BadValue missing() {
    return new BadValue("the value is null, but the column is NOT NULL");
  }

  /** The same value in the class of the column's kind. */
  public static Object value(Object value, TableColumn column) {
    Kind kind = column.kind();
    return switch (kind) {
      case DECIMAL -> decimal(value, column);
      case STRING -> text(value instanceof String text ? text : Spelling.format(value), column);
      case INSTANT -> inMicros(Instant.from((TemporalAccessor) value));
      case DATE_TIME -> inMicros((TemporalAccessor) value);
      default -> value.getClass() == kind.javaClass ? value : number(value, kind);
    };
  }

  private static Object number(Object value, Kind kind) {
    return Numbers.convert(
        value instanceof BigInteger whole ? new BigDecimal(whole) : (Number) value,
        new ValueType(kind, kind.javaClass, false, null));
  }

  private static BigDecimal decimal(Object value, TableColumn column) {
    var number = (BigDecimal) (value instanceof BigDecimal ? value : number(value, Kind.DECIMAL));
    if (number.scale() > column.scale() || number.signum() == 0) {
      number = number.stripTrailingZeros();
    }
    long wholeDigits = number.signum() == 0 ? 0 : (long) number.precision() - number.scale();
    if (number.scale() > column.scale() || wholeDigits > column.precision() - column.scale()) {
      throw new BadValue(value + " does not fit the type " + column.type() + ". Round it first.");
    }
    return number.setScale(column.scale());
  }

  private static String text(String text, TableColumn column) {
    if (column.precision() > 0 && text.codePointCount(0, text.length()) > column.precision()) {
      throw new BadValue(BadValue.show(text) + " is too long for the type " + column.type());
    }
    return text;
  }

  private static TemporalAccessor inMicros(TemporalAccessor time) {
    if (time.get(ChronoField.NANO_OF_SECOND) % 1000 != 0) {
      throw new BadValue(
          time + " is finer than the table's times. Use truncatedTo(ChronoUnit.MICROS).");
    }
    return time;
  }
}
