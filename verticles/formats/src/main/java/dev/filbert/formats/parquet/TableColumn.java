package dev.filbert.formats.parquet;

import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.formats.row.ValueType;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A column as a table declares it, whatever each of its files holds. The whole row is one too.
 *
 * @param stored its name in files
 * @param kind {@code ANY} for a type that is not supported
 * @param type the table's own word for the type
 * @param precision the digits of a decimal or the most characters of a text, or else 0
 * @param children a record's columns, a list's element, or a map's key and value
 */
public record TableColumn(
    String name,
    String stored,
    Kind kind,
    String type,
    boolean nullable,
    int precision,
    int scale,
    List<TableColumn> children)
    implements Serializable {

  public List<String> names() {
    return children.stream().map(TableColumn::name).toList();
  }

  /** A list's element, or a map's value. */
  public TableColumn content() {
    return children.get(children.size() - 1);
  }

  /** Fails unless the record binds to these columns, as it would to those of a file. */
  public void requireReadableAs(RecordShape shape) {
    int[] indexes = shape.bind(names(), i -> false);
    if (Arrays.stream(indexes).allMatch(index -> index < 0)) {
      throw new BadValue("it has none of the columns of " + shape.name());
    }
    for (int i = 0; i < indexes.length; i++) {
      if (indexes[i] >= 0) {
        TableColumn column = children.get(indexes[i]);
        try {
          column.requireReadableAs(shape.components.get(i).type());
        } catch (BadValue e) {
          throw e.in(column.name);
        }
      }
    }
  }

  private void requireReadableAs(ValueType wanted) {
    if (kind == Kind.ANY) {
      throw new BadValue("its type, " + type + ", is not supported");
    } else if (kind != wanted.kind() && (kind.isNested() || wanted.kind().isNested())) {
      throw new BadValue("its type, " + type + ", does not fit the type " + wanted.name());
    } else if (kind == Kind.RECORD) {
      requireReadableAs(RecordShape.of(wanted.javaClass()));
    } else if (kind.isNested()) {
      content().requireReadableAs(wanted.element());
    }
  }

  /** Each component's index among a file's fields, or -1 if the file is older than its column. */
  int[] locate(RecordShape shape, List<String> fields) {
    return Arrays.stream(shape.find(names()))
        .map(column -> column < 0 ? -1 : children.get(column).indexAmong(fields))
        .toArray();
  }

  /** The column that one of a file's fields holds. */
  TableColumn storedAs(String field) {
    return children.stream()
        .filter(column -> column.stored.equalsIgnoreCase(field))
        .findFirst()
        .orElseThrow();
  }

  private int indexAmong(List<String> fields) {
    return IntStream.range(0, fields.size())
        .filter(i -> fields.get(i).equalsIgnoreCase(stored))
        .findFirst()
        .orElse(-1);
  }
}
