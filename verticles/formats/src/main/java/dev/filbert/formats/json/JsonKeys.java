package dev.filbert.formats.json;

import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.JsonValues.Members;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.formats.row.ValueType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Matches an object's keys to a record's components. JSON leaves keys out freely, so one object
 * cannot show whether a look-alike key is the component's. The file's first rows are asked, and
 * they are the same for every split.
 */
final class JsonKeys {
  private static final int SAMPLE_ROWS = 1000;
  private static final int SAMPLE_BYTES = 4 << 20;

  interface FileStart {
    JsonRows open() throws IOException;
  }

  private record Key(RecordShape shape, String name) {}

  private final ValueType row;
  private final JsonOptions options;
  private final @Nullable FileStart start;
  private boolean sampled;

  /** The records that some object of the first rows has a key for. */
  private final Set<RecordShape> matched = new HashSet<>();

  /** The components' own names that the first rows have. */
  private final Set<Key> exact = new HashSet<>();

  /** Look-alikes that the first rows have beside the key that they look like. */
  private final Set<Key> distinct = new HashSet<>();

  JsonKeys(ValueType row, JsonOptions options, @Nullable FileStart start) {
    this.row = row;
    this.options = options;
    this.start = start;
  }

  /** Each component's index among the names, or -1. */
  int[] find(RecordShape shape, List<String> names) {
    if (options.exactNames) {
      return shape.find(names.stream().map(n -> shape.hasColumn(n) ? n : "").toList());
    }
    List<String> candidates = names;
    if (names.stream().anyMatch(name -> shape.resembledBy(name) != null)) {
      sample();
      candidates = names.stream().map(n -> isCandidate(shape, n, names) ? n : "").toList();
    }
    return shape.find(candidates);
  }

  /** An object without any of a record's keys is fine, if others in the file have some. */
  void requireAnyMatch(RecordShape shape, List<String> names) {
    if (!names.isEmpty() && !options.exactNames) {
      sample();
      if (!matched.contains(shape)) {
        throw new BadValue(
            shape.matchesNone("keys", names) + ", or allow such objects with exactNames().");
      }
    }
  }

  private boolean isCandidate(RecordShape shape, String name, List<String> names) {
    String column = shape.resembledBy(name);
    if (column == null) {
      return true;
    }
    boolean reserved = RecordShape.isReserved(name);
    if (distinct.contains(new Key(shape, name))
        || (reserved && (names.contains(column) || exact.contains(new Key(shape, column))))) {
      return false;
    } else if (reserved || names.contains(column)) {
      throw new BadValue(
              ("this key may stand for %s, or for something else. Read it by giving its name"
                      + " in @Column, or pass over it with exactNames().")
                  .formatted(BadValue.show(column)))
          .in(name);
    }
    return true;
  }

  private void sample() {
    if (sampled || start == null) {
      return;
    }
    sampled = true;
    try (JsonRows rows = start.open()) {
      // Counting characters, since how far the file's buffers have read is not the same every time.
      long size = 0;
      for (int n = 0; n < SAMPLE_ROWS && size < SAMPLE_BYTES && rows.advance(); n++) {
        try {
          size += learn(rows.value(), row);
        } catch (BadValue e) {
          // Reading reports it in its place.
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  /** Notes the keys that records get, and gives the value's rough size. */
  private long learn(@Nullable Object json, @Nullable ValueType type) {
    long size = json instanceof String text ? text.length() : 1;
    ValueType content = type == null ? null : type.content();
    if (json instanceof List<?> elements) {
      for (Object element : elements) {
        size += learn(element, content);
      }
    } else if (json instanceof Members members) {
      RecordShape shape =
          type != null && type.kind() == Kind.RECORD ? RecordShape.of(type.javaClass()) : null;
      for (int i = 0; i < members.names().size(); i++) {
        ValueType inner =
            shape == null ? content : learn(shape, members.names().get(i), members.names());
        size += learn(members.values().get(i), inner);
      }
    }
    return size;
  }

  /** Gives the type of the component that the key may fill. */
  private @Nullable ValueType learn(RecordShape shape, String name, List<String> names) {
    String resembled = shape.resembledBy(name);
    for (RecordShape.Component component : shape.components) {
      if (component.column().equals(name) || component.column().equals(resembled)) {
        matched.add(shape);
        if (resembled == null) {
          exact.add(new Key(shape, name));
        } else if (names.contains(resembled)) {
          distinct.add(new Key(shape, name));
        }
        return component.type();
      }
    }
    return null;
  }
}
