package dev.filbert.formats.row;

import static java.util.Objects.requireNonNull;

import dev.filbert.Pair;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Spliterator;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Takes apart maps, JSON objects and pairs, whose values have no declared types. */
public final class LooseRows {
  private static final ClassValue<Kind> KINDS =
      new ClassValue<>() {
        @Override
        protected Kind computeValue(Class<?> type) {
          Kind kind = Enum.class.isAssignableFrom(type) ? Kind.STRING : Kind.of(type).orElse(null);
          return kind == null || kind.isJson() ? Kind.MAP : kind;
        }
      };

  private LooseRows() {}

  /**
   * A row's values by name. If {@code flat}, a record or pair within it is followed by columns such
   * as {@code value_count}, and what else is nested becomes JSON text.
   */
  static Map<String, @Nullable Object> cells(@Nullable Object row, boolean flat) {
    var members = members(requireNonNull(row, "Cannot write null as a row"));
    if (!flat) {
      return members;
    }
    Map<String, @Nullable Object> cells = new LinkedHashMap<>();
    flatten("", members, cells);
    return cells;
  }

  private static void flatten(
      String prefix, Map<String, @Nullable Object> members, Map<String, @Nullable Object> cells) {
    members.forEach(
        (key, value) -> {
          String name = prefix.isEmpty() ? key : prefix + key;
          put(cells, name, kindOf(value) == Kind.MAP ? JsonText.of(json(value)) : value);
          if (value instanceof Record) {
            flatten(name + "_", members(value), cells);
          }
        });
  }

  /** A row as what {@link JsonText} writes. */
  public static Map<String, @Nullable Object> json(Object row, List<String> leftOut) {
    var members = members(row);
    leftOut.forEach(members::remove);
    members.replaceAll((name, value) -> json(value));
    return members;
  }

  private static @Nullable Object json(@Nullable Object value) {
    if (value instanceof Optional<?> maybe) {
      return json(maybe.orElse(null));
    } else if (value instanceof Collection || value instanceof JsonArray) {
      List<@Nullable Object> list = new ArrayList<>();
      Iterable<?> elements =
          value instanceof JsonArray array ? array.getList() : (Iterable<?>) value;
      elements.forEach(element -> list.add(json(element)));
      return list;
    } else if (value == null
        || value instanceof Boolean
        || (kindOf(value).isNumber() && Double.isFinite(((Number) value).doubleValue()))) {
      return value;
    }
    return kindOf(value).isNested() ? json(value, List.of()) : Spelling.format(value);
  }

  private static Map<String, @Nullable Object> members(Object value) {
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    if (value instanceof Pair<?, ?> pair) {
      put(members, "key", pair.key());
      put(members, "value", pair.value());
    } else if (value instanceof Record) {
      for (RecordShape.Component component : RecordShape.of(value.getClass()).components) {
        put(members, component.column(), component.get(value));
      }
    } else if (value instanceof JsonObject object) {
      return members(object.getMap());
    } else if (value instanceof Map<?, ?> map) {
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        Object key = requireNonNull(entry.getKey(), "Cannot write null as a key");
        put(members, Spelling.format(key), entry.getValue());
      }
      // Otherwise the order could differ from one JVM to the next.
      boolean ordered = map.entrySet().spliterator().hasCharacteristics(Spliterator.ORDERED);
      return ordered ? members : new TreeMap<>(members);
    } else {
      throw new IllegalArgumentException(
          "Cannot write the %s %s. Convert it to text, a number, a list, a map or a record."
              .formatted(value.getClass().getTypeName(), BadValue.show(value.toString())));
    }
    return members;
  }

  private static void put(Map<String, @Nullable Object> row, String name, @Nullable Object value) {
    int size = row.size();
    Object held = value instanceof Optional<?> maybe ? maybe.orElse(null) : value;
    row.put(name, held instanceof Character ? held.toString() : held);
    if (row.size() == size) {
      throw new IllegalArgumentException("A row has two columns named " + BadValue.show(name));
    }
  }

  /** Null is {@code ANY}, and whatever is neither a single value nor a record is {@code MAP}. */
  static Kind kindOf(@Nullable Object value) {
    return value == null ? Kind.ANY : KINDS.get(value.getClass());
  }

  /** A number in the type of its column, which is as wide or wider. */
  public static @Nullable Object widened(@Nullable Object value, ValueType type) {
    if (value instanceof Number number && type.kind().isNumber() && kindOf(value) != type.kind()) {
      return Numbers.convert(number instanceof BigInteger big ? new BigDecimal(big) : number, type);
    }
    return value;
  }
}
