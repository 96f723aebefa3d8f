package dev.filbert.formats.parquet;

import static java.util.Objects.requireNonNull;

import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.formats.row.Spelling;
import dev.filbert.formats.row.ValueType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.jspecify.annotations.Nullable;

/**
 * Binds a nested field to a component's type: the columns to read, and the converters that assemble
 * their values. Each row comes out as an {@code Optional} or else as its {@link BadValue}, since
 * throwing half way through a row would leave the columns out of step.
 */
final class ParquetBinding extends RecordMaterializer<Object> {
  /** A field cut down to what is wanted, and the converter for its values. */
  private record Bound(ParquetField field, Converter converter) {}

  /** What a field is read as, and what its table declares it to be, if it is in one. */
  private record Target(ValueType type, @Nullable TableColumn declared) {
    Target element() {
      return new Target(type.element(), declared == null ? null : declared.content());
    }
  }

  private final ParquetCalendar calendar;
  private final Spelling spelling;
  private final Bound root;
  private final @Nullable Object[] row = new Object[1];
  private @Nullable BadValue problem;

  /** Roughly how many bytes have been assembled. */
  long weight;

  ParquetBinding(
      ParquetField field,
      @Nullable TableColumn declared,
      ValueType type,
      ParquetCalendar calendar,
      Spelling spelling) {
    this.calendar = calendar;
    this.spelling = spelling;
    root =
        group(
            new ParquetField(new SchemaElement("row"), List.of()),
            List.of(member(field, new Target(type, declared), field.name(), row, 0)),
            () -> row[0] = field.isRepeated() ? new ArrayList<>() : null,
            () -> {});
  }

  ParquetField projection() {
    return root.field;
  }

  @Override
  public GroupConverter getRootConverter() {
    return root.converter.asGroupConverter();
  }

  @Override
  public Object getCurrentRecord() {
    Object result = problem == null ? Optional.ofNullable(row[0]) : problem;
    problem = null;
    return result;
  }

  private void fail(BadValue e, String path) {
    if (problem == null) {
      problem = e.in(path);
    }
  }

  /** Binds one occurrence of a field, whether or not the field repeats. */
  private Bound value(ParquetField field, Target target, String path, Consumer<Object> out) {
    ValueType type = target.type;
    Kind kind = type.kind();
    if (field.isLeaf() && !kind.isNested()) {
      return new Bound(
          field, new Leaf(new ParquetValues(field.element(), type, calendar, spelling), path, out));
    } else if (field.isList() && kind == Kind.LIST) {
      return list(field, target.element(), path, out);
    } else if (field.isMap() && kind == Kind.MAP) {
      return map(field, target.element(), path, out);
    } else if (!field.isLeaf() && !field.isList() && !field.isMap() && kind == Kind.RECORD) {
      return record(field, target, path, out);
    }
    String found =
        field.isLeaf()
            ? "single values"
            : field.isList() ? "lists" : field.isMap() ? "maps" : "groups";
    throw new BadValue("it holds " + found + ", which do not fit the type " + type.name()).in(path);
  }

  private Bound member(
      ParquetField field, Target target, String path, @Nullable Object[] values, int slot) {
    ValueType type = target.type;
    if (!field.isRepeated()) {
      return value(field, target, path, value -> values[slot] = value);
    } else if (type.kind() != Kind.LIST) {
      throw new BadValue("it holds lists, which do not fit the type " + type.name()).in(path);
    }
    // Protocol Buffers' way to write a list: a repeated field with no group around it.
    Consumer<Object> add = value -> asList(values[slot]).add(type.element().wrap(value));
    return value(field, target.element(), path, add);
  }

  private Bound record(ParquetField field, Target target, String path, Consumer<Object> out) {
    RecordShape shape = RecordShape.of(target.type.javaClass());
    TableColumn declared = target.declared;
    int[] indexes =
        declared == null
            ? shape.bind(field.names(), i -> false)
            : declared.locate(shape, field.names());
    @Nullable Object[] values = new Object[indexes.length];
    List<Bound> children = new ArrayList<>();
    List<Integer> bareLists = new ArrayList<>();
    for (int i = 0; i < indexes.length; i++) {
      if (indexes[i] >= 0) {
        ParquetField child = field.children().get(indexes[i]);
        ValueType type = shape.components.get(i).type();
        var inner = new Target(type, declared == null ? null : declared.storedAs(child.name()));
        children.add(member(child, inner, path + "." + child.name(), values, i));
        if (child.isRepeated()) {
          bareLists.add(i);
        }
      }
    }
    if (children.isEmpty()) {
      throw new BadValue("it has none of the columns of " + shape.name());
    }
    return group(
        field,
        children,
        () -> {
          Arrays.fill(values, null);
          bareLists.forEach(slot -> values[slot] = new ArrayList<>());
        },
        () -> {
          try {
            if (problem == null) {
              out.accept(shape.construct(values));
            }
          } catch (BadValue e) {
            fail(e, path);
          }
        });
  }

  private Bound list(ParquetField field, Target target, String path, Consumer<Object> out) {
    ValueType type = target.type;
    List<@Nullable Object> elements = new ArrayList<>();
    ParquetField repeated = field.children().get(0);
    Bound entry;
    if (field.hasTwoLevels()) {
      entry = value(repeated, target, path, value -> elements.add(type.wrap(value)));
    } else {
      Consumer<Object> fill = value -> elements.set(elements.size() - 1, type.wrap(value));
      Bound element = value(repeated.children().get(0), target, path, fill);
      entry = group(repeated, List.of(element), () -> elements.add(type.wrap(null)), () -> {});
    }
    return group(
        field, List.of(entry), elements::clear, () -> out.accept(new ArrayList<>(elements)));
  }

  private Bound map(ParquetField field, Target target, String path, Consumer<Object> out) {
    ValueType type = target.type;
    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
    @Nullable Object[] pair = new Object[2];
    ParquetField repeated = field.children().get(0);
    Bound key =
        value(
            repeated.children().get(0),
            new Target(ValueType.of(String.class), null),
            path,
            k -> pair[0] = k);
    // A map may have keys alone, and then each value is missing.
    List<Bound> parts =
        repeated.children().size() == 1
            ? List.of(key)
            : List.of(key, value(repeated.children().get(1), target, path, v -> pair[1] = v));
    Runnable put = () -> entries.put(pair[0], type.wrap(pair[1]));
    Bound entry = group(repeated, parts, () -> Arrays.fill(pair, null), put);
    return group(
        field, List.of(entry), entries::clear, () -> out.accept(new LinkedHashMap<>(entries)));
  }

  @SuppressWarnings("unchecked")
  private static List<@Nullable Object> asList(@Nullable Object list) {
    return (List<@Nullable Object>) requireNonNull(list);
  }

  private Bound group(ParquetField field, List<Bound> children, Runnable onStart, Runnable onEnd) {
    return new Bound(
        new ParquetField(field.element(), children.stream().map(Bound::field).toList()),
        new GroupConverter() {
          @Override
          public Converter getConverter(int index) {
            return children.get(index).converter;
          }

          @Override
          public void start() {
            weight += 16;
            onStart.run();
          }

          @Override
          public void end() {
            onEnd.run();
          }
        });
  }

  private final class Leaf extends PrimitiveConverter {
    private final ParquetValues values;
    private final String path;
    private final Consumer<Object> out;
    private @Nullable Dictionary dictionary;
    private @Nullable Object[] decoded = new Object[0];

    Leaf(ParquetValues values, String path, Consumer<Object> out) {
      this.values = values;
      this.path = path;
      this.out = out;
    }

    private @Nullable Object add(Object stored) {
      weight += stored instanceof byte[] bytes ? 16 + bytes.length : 16;
      try {
        Object value = values.convert(stored);
        if (value != null) {
          out.accept(value);
        }
        return value;
      } catch (BadValue e) {
        fail(e, path);
        return null;
      }
    }

    /** Repeated text is decoded once, and its rows share the one string. */
    @Override
    public boolean hasDictionarySupport() {
      return values.isShareableBinary();
    }

    @Override
    public void setDictionary(Dictionary dictionary) {
      this.dictionary = dictionary;
      this.decoded = new Object[dictionary.getMaxId() + 1];
    }

    @Override
    public void addValueFromDictionary(int id) {
      Object known = decoded[id];
      if (known == null) {
        // Unlike getBytes, this checks a damaged length before allocating it.
        ByteBuffer stored = requireNonNull(dictionary).decodeToBinary(id).toByteBuffer();
        byte[] bytes = new byte[stored.remaining()];
        stored.get(bytes);
        decoded[id] = add(bytes);
      } else {
        weight += 4;
        out.accept(known);
      }
    }

    @Override
    public void addBinary(Binary value) {
      add(value.getBytes());
    }

    @Override
    public void addBoolean(boolean value) {
      add(value);
    }

    @Override
    public void addDouble(double value) {
      add(value);
    }

    @Override
    public void addFloat(float value) {
      add(value);
    }

    @Override
    public void addInt(int value) {
      add(value);
    }

    @Override
    public void addLong(long value) {
      add(value);
    }
  }
}
