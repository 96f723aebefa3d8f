package dev.filbert.formats.json;

import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.FolderValues;
import dev.filbert.formats.row.JsonValues;
import dev.filbert.formats.row.JsonValues.Literal;
import dev.filbert.formats.row.JsonValues.Members;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.formats.row.Spelling;
import dev.filbert.formats.row.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns JSON values into records. One task uses it, for one file. */
final class JsonBinding {
  private static final int MAX_MATCHES = 256;

  private record Layout(@Nullable RecordShape shape, List<String> names) {}

  final RecordShape row;
  final Spelling spelling;
  private final JsonKeys keys;
  final FolderValues folders;

  /** The keys of a file's objects come in few combinations. */
  private final Map<Layout, int[]> matches = new HashMap<>();

  private Layout last = new Layout(null, List.of());
  private int[] lastMatch = {};

  JsonBinding(RecordShape row, Spelling spelling, JsonKeys keys, FolderValues folders) {
    this.row = row;
    this.spelling = spelling;
    this.keys = keys;
    this.folders = folders;
  }

  Object read(@Nullable Object json) {
    return toRecord(asRow(json), row, folders);
  }

  static Members asRow(@Nullable Object json) {
    if (json instanceof Members members) {
      return members;
    }
    throw new BadValue(
        "the row is not a JSON object."
            + (json instanceof List ? " If arrays hold this file's rows, use multiLine()." : ""));
  }

  /**
   * The row's component that a key fills unless another key does too, or -1.
   *
   * @throws BadValue if that depends on the object's other keys
   */
  int componentOf(String name) {
    int[] indexes = keys.find(row, List.of(name));
    int[] filled = IntStream.range(0, indexes.length).filter(i -> indexes[i] >= 0).toArray();
    if (filled.length > 1) {
      throw new BadValue("the key resembles several components");
    }
    return filled.length == 0 ? -1 : filled[0];
  }

  @Nullable Object convert(@Nullable Object json, ValueType type) {
    Kind kind = type.kind();
    if (json == null) {
      return null;
    } else if (kind.isJson()) {
      return JsonValues.untyped(json, type);
    } else if (json instanceof String text && !kind.isNested()) {
      return spelling.parse(text, type);
    } else if (json instanceof Literal literal && !kind.isNested() && kind != Kind.BYTES) {
      return kind.isNumber() && !spelling.isMarker(literal.text())
          ? Spelling.STANDARD.parse(literal.text(), type)
          : spelling.parse(literal.text(), type);
    } else if (json instanceof List<?> elements && kind == Kind.LIST) {
      List<@Nullable Object> list = new ArrayList<>(elements.size());
      elements.forEach(element -> list.add(type.element().wrap(convert(element, type.element()))));
      return list;
    } else if (json instanceof Members members && kind == Kind.MAP) {
      return members.toMap(i -> type.element().wrap(member(members, i, type.element())));
    } else if (json instanceof Members members && kind == Kind.RECORD) {
      return toRecord(members, RecordShape.of(type.javaClass()), null);
    }
    throw JsonValues.doesNotFit(json, type);
  }

  private Object toRecord(Members members, RecordShape shape, @Nullable FolderValues folders) {
    int[] indexes = match(shape, members.names());
    @Nullable Object[] values = new Object[indexes.length];
    boolean found = false;
    for (int i = 0; i < values.length; i++) {
      if (indexes[i] >= 0) {
        values[i] = member(members, indexes[i], shape.components.get(i).type());
        found = true;
      } else if (folders != null) {
        values[i] = folders.get(i);
      }
    }
    if (!found && (folders == null || !folders.fillsAll())) {
      keys.requireAnyMatch(shape, members.names());
    }
    return shape.construct(values);
  }

  private int[] match(RecordShape shape, List<String> names) {
    if (!shape.equals(last.shape) || !names.equals(last.names)) {
      if (matches.size() == MAX_MATCHES) {
        matches.clear();
      }
      var layout = new Layout(shape, names);
      lastMatch = matches.computeIfAbsent(layout, absent -> keys.find(shape, names));
      last = layout;
    }
    return lastMatch;
  }

  private @Nullable Object member(Members members, int index, ValueType type) {
    try {
      return convert(members.values().get(index), type);
    } catch (BadValue e) {
      throw e.in(members.names().get(index));
    }
  }
}
