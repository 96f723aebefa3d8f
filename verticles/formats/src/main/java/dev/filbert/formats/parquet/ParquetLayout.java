package dev.filbert.formats.parquet;

import static java.util.Objects.requireNonNull;
import static org.apache.parquet.format.FieldRepetitionType.OPTIONAL;
import static org.apache.parquet.format.FieldRepetitionType.REPEATED;
import static org.apache.parquet.format.FieldRepetitionType.REQUIRED;

import dev.filbert.formats.parquet.ParquetChunk.Place;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.LooseRows;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.formats.row.RowColumns;
import dev.filbert.formats.row.ValueType;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.ListType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MapType;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/** One row group of a record class: its schema, and what takes its rows apart into columns. */
public final class ParquetLayout {
  /** A field with its columns. The writer takes a value and its repetition level. */
  private record Node(
      ParquetField field, Place place, List<ParquetChunk> chunks, ObjIntConsumer<Object> writer) {
    void write(@Nullable Object value, int repetition) {
      if (value != null) {
        writer.accept(value, repetition);
        return;
      } else if (field.element().repetition_type == REQUIRED) {
        throw TableFit.missing();
      }
      for (ParquetChunk chunk : chunks) {
        chunk.addNull(repetition, place.definition() - 1);
      }
    }
  }

  /** Kept, since the JVM compiles code for each handle that is called often. */
  private static final ClassValue<List<MethodHandle>> ACCESSORS =
      new ClassValue<>() {
        @Override
        protected List<MethodHandle> computeValue(Class<?> record) {
          return RecordShape.of(record).components.stream().map(Member::accessor).toList();
        }
      };

  final List<ParquetChunk> chunks = new ArrayList<>();
  private final ParquetChunk.Scratch scratch =
      new ParquetChunk.Scratch(new ParquetBuffer(), new ParquetBuffer());
  private final Set<Class<?>> enclosing = new HashSet<>();
  private final Node root;

  /** Fails for a record that Parquet cannot hold. */
  public static ParquetLayout of(Class<?> record) {
    return new ParquetLayout(RowColumns.of(record, true));
  }

  ParquetLayout(RowColumns columns) {
    this(columns, null);
  }

  /** Within a table, its declarations give the names and types, and not the record. */
  ParquetLayout(RowColumns columns, @Nullable TableColumn table) {
    var element = new SchemaElement(columns.type().getSimpleName());
    var top = new Place(List.of(), 0, 0);
    root =
        columns.isLoose()
            ? cells(element, top, columns)
            : fields(element, top, columns.type(), columns.components(), table);
  }

  ParquetField field() {
    return root.field;
  }

  void add(Object row) {
    root.write(requireNonNull(row, "Cannot write null as a row"), 0);
  }

  private Node cells(SchemaElement element, Place place, RowColumns columns) {
    List<String> names = columns.names();
    List<ValueType> types = names.stream().map(columns::typeOf).toList();
    List<Node> nodes =
        names.stream().map(name -> value(name, place, columns.typeOf(name), -1, null)).toList();
    var valuesOf = columns.cells(names);
    return group(
        element,
        place,
        nodes,
        (row, repetition) -> {
          @Nullable Object[] values = valuesOf.apply(row);
          for (int i = 0; i < values.length; i++) {
            try {
              nodes.get(i).write(LooseRows.widened(values[i], types.get(i)), repetition);
            } catch (BadValue e) {
              throw e.in(names.get(i));
            }
          }
        });
  }

  private Node fields(
      SchemaElement element,
      Place place,
      Class<?> record,
      List<RecordShape.Component> components,
      @Nullable TableColumn declared) {
    if (!enclosing.add(record)) {
      throw new IllegalArgumentException(
          "Parquet cannot hold "
              + record.getSimpleName()
              + ", which contains itself. Use JSON Lines.");
    }
    Member[] members = new Member[components.size()];
    RecordShape shape = RecordShape.of(record);
    List<TableColumn> columns = declared == null ? null : TableFit.columnsOf(shape, declared);
    for (int i = 0; i < members.length; i++) {
      RecordShape.Component part = components.get(i);
      int index = shape.components.indexOf(part);
      TableColumn column = columns == null ? null : columns.get(index);
      String name = column == null ? part.column() : column.stored();
      Node node = value(name, place, part.type(), part.scale(), column);
      boolean converts = column != null && column.kind() != part.type().kind();
      members[i] = new Member(part, ACCESSORS.get(record).get(index), node, converts);
    }
    enclosing.remove(record);
    return group(
        element,
        place,
        Stream.of(members).map(member -> member.node).toList(),
        (value, repetition) -> {
          for (Member member : members) {
            member.write(value, repetition);
          }
        });
  }

  private Node value(
      String name, Place parent, ValueType type, int scale, @Nullable TableColumn declared) {
    boolean required = type.javaClass().isPrimitive() || (declared != null && !declared.nullable());
    SchemaElement element = element(name, required ? REQUIRED : OPTIONAL);
    Place place = below(parent, element);
    return switch (type.kind()) {
      case RECORD ->
          fields(
              element,
              place,
              type.javaClass(),
              RecordShape.of(type.javaClass()).components,
              declared);
      case LIST -> list(element, place, type.element(), scale, declared);
      case MAP -> map(element, place, type.element(), scale, declared);
      case ANY ->
          throw new IllegalArgumentException(
              "Parquet cannot hold the Object in '" + name + "'. Use a JsonObject, or JSON Lines.");
      default ->
          leaf(
              element,
              place,
              declared == null
                  ? ParquetScalars.declare(element, type.kind(), scale)
                  : ParquetScalars.declare(element, declared));
    };
  }

  private Node leaf(SchemaElement element, Place place, ParquetScalars.Writer writer) {
    var chunk = new ParquetChunk(element, place, scratch);
    chunks.add(chunk);
    return new Node(new ParquetField(element, List.of()), place, List.of(chunk), writer.to(chunk));
  }

  private Node list(
      SchemaElement element,
      Place place,
      ValueType type,
      int scale,
      @Nullable TableColumn declared) {
    SchemaElement repeated = element("list", REPEATED);
    Place inner = below(place, repeated);
    Node item = value("element", inner, type, scale, declared == null ? null : declared.content());
    Node entry = group(repeated, inner, List.of(item), (v, at) -> item.write(type.unwrap(v), at));
    element.setConverted_type(ConvertedType.LIST).setLogicalType(LogicalType.LIST(new ListType()));
    return group(element, place, List.of(entry), (list, at) -> each(entry, (List<?>) list, at));
  }

  private Node map(
      SchemaElement element,
      Place place,
      ValueType type,
      int scale,
      @Nullable TableColumn declared) {
    SchemaElement repeated = element("key_value", REPEATED);
    Place inner = below(place, repeated);
    SchemaElement named = element("key", REQUIRED);
    Node key = leaf(named, below(inner, named), ParquetScalars.declare(named, Kind.STRING, -1));
    Node item = value("value", inner, type, scale, declared == null ? null : declared.content());
    Node entry =
        group(
            repeated,
            inner,
            List.of(key, item),
            (value, at) -> {
              var pair = (Map.Entry<?, ?>) value;
              key.write(requireNonNull(pair.getKey(), "Cannot write null as a key"), at);
              item.write(type.unwrap(pair.getValue()), at);
            });
    element.setConverted_type(ConvertedType.MAP).setLogicalType(LogicalType.MAP(new MapType()));
    return group(
        element, place, List.of(entry), (map, at) -> each(entry, ((Map<?, ?>) map).entrySet(), at));
  }

  private static void each(Node entry, Collection<?> values, int repetition) {
    if (values.isEmpty()) {
      entry.write(null, repetition);
    }
    for (Object value : values) {
      entry.writer.accept(value, repetition);
      repetition = entry.place.repetition();
    }
  }

  private static SchemaElement element(String name, FieldRepetitionType repetition) {
    return new SchemaElement(name).setRepetition_type(repetition);
  }

  private static Place below(Place parent, SchemaElement element) {
    return new Place(
        Stream.concat(parent.path().stream(), Stream.of(element.name)).toList(),
        parent.definition() + (element.repetition_type == REQUIRED ? 0 : 1),
        parent.repetition() + (element.repetition_type == REPEATED ? 1 : 0));
  }

  private static Node group(
      SchemaElement element, Place place, List<Node> children, ObjIntConsumer<Object> writer) {
    var field =
        new ParquetField(
            element.setNum_children(children.size()), children.stream().map(Node::field).toList());
    return new Node(
        field, place, children.stream().flatMap(child -> child.chunks.stream()).toList(), writer);
  }

  /** A component. The commonest primitives go to their column without a box. */
  private static final class Member {
    private final RecordShape.Component component;
    private final Node node;
    private final Class<?> given;
    private final MethodHandle accessor;
    private final ParquetChunk first;
    private final boolean converts;

    Member(RecordShape.Component component, MethodHandle accessor, Node node, boolean converts) {
      this.converts = converts;
      this.component = component;
      this.accessor = accessor;
      this.node = node;
      first = node.chunks.get(0);
      given = accessor.type().returnType();
    }

    static MethodHandle accessor(RecordShape.Component component) {
      Class<?> type = component.accessor().getReturnType();
      boolean isWhole = type == int.class || type == long.class;
      Class<?> given = isWhole ? long.class : (type == double.class ? type : Object.class);
      try {
        MethodHandle exact = MethodHandles.lookup().unreflect(component.accessor());
        return exact.asType(MethodType.methodType(given, Object.class));
      } catch (IllegalAccessException e) {
        throw new IllegalStateException("Cannot call " + component.accessor(), e);
      }
    }

    void write(Object record, int repetition) {
      try {
        if (converts) {
          node.write(component.type().unwrap(accessor.invoke(record)), repetition);
        } else if (given == long.class) {
          first.add((long) accessor.invokeExact(record), repetition);
        } else if (given == double.class) {
          first.add(Double.doubleToRawLongBits((double) accessor.invokeExact(record)), repetition);
        } else {
          node.write(component.type().unwrap((Object) accessor.invokeExact(record)), repetition);
        }
      } catch (BadValue e) {
        throw e.in(component.column());
      } catch (RuntimeException | Error e) {
        throw e;
      } catch (Throwable e) {
        throw new IllegalStateException("Cannot call " + component.accessor(), e);
      }
    }
  }
}
