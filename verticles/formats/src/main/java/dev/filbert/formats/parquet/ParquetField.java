package dev.filbert.formats.parquet;

import dev.filbert.formats.row.BadValue;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;

/** A node of a file's schema, which the footer stores as a list in depth-first order. */
record ParquetField(SchemaElement element, List<ParquetField> children) {
  private static final int MAX_DEPTH = 100;

  static ParquetField unflatten(Iterator<SchemaElement> elements, int depth) {
    if (depth > MAX_DEPTH) {
      throw new BadValue("its schema nests over " + MAX_DEPTH + " deep");
    }
    SchemaElement element = elements.next();
    List<ParquetField> children = new ArrayList<>();
    for (int i = 0; i < element.num_children; i++) {
      children.add(unflatten(elements, depth + 1));
    }
    return new ParquetField(element, children);
  }

  Stream<SchemaElement> flatten() {
    return Stream.concat(Stream.of(element), children.stream().flatMap(ParquetField::flatten));
  }

  String name() {
    return element.name;
  }

  List<String> names() {
    return children.stream().map(ParquetField::name).toList();
  }

  boolean isLeaf() {
    return children.isEmpty();
  }

  boolean isRepeated() {
    return element.repetition_type == FieldRepetitionType.REPEATED;
  }

  boolean isList() {
    return element.converted_type == ConvertedType.LIST
        || (element.isSetLogicalType() && element.logicalType.isSetLIST());
  }

  /** Older writers leave out a list's middle level, so that the repeated field is the element. */
  boolean hasTwoLevels() {
    ParquetField repeated = children.get(0);
    return repeated.children.size() != 1
        || repeated.children.get(0).isRepeated()
        || repeated.name().equals("array")
        || repeated.name().equals(name() + "_tuple");
  }

  boolean isMap() {
    return element.converted_type == ConvertedType.MAP
        || element.converted_type == ConvertedType.MAP_KEY_VALUE
        || (element.isSetLogicalType() && element.logicalType.isSetMAP());
  }

  /** The schema for the column library, which needs only the physical types. */
  MessageType toMessage() {
    return new MessageType(name(), children.stream().map(ParquetField::toType).toList());
  }

  private Type toType() {
    var repetition = Type.Repetition.valueOf(element.repetition_type.name());
    if (!isLeaf()) {
      return new GroupType(
          repetition, name(), children.stream().map(ParquetField::toType).toList());
    }
    boolean binary = element.type == org.apache.parquet.format.Type.BYTE_ARRAY;
    var type = binary ? PrimitiveTypeName.BINARY : PrimitiveTypeName.valueOf(element.type.name());
    return new PrimitiveType(repetition, type, element.type_length, name());
  }
}
