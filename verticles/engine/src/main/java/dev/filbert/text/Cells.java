package dev.filbert.text;

import dev.filbert.Pair;
import io.vertx.core.json.JsonObject;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Spells the parts of an element, and stops soon after a limit, however large or deep they are. */
final class Cells {
  private final StringBuilder text = new StringBuilder();
  private final int limit;

  private Cells(int length) {
    // A character may take two chars, and one more shows that there was more.
    this.limit = 2 * length + 1;
  }

  /** Each column's text, which is whole only if it has at most {@code length} characters. */
  static Map<String, String> of(@Nullable Object element, int length) {
    Map<String, String> cells = new LinkedHashMap<>();
    Map<?, ?> parts = namedParts(element);
    if (parts == null) {
      cells.put("value", new Cells(length).spell(element));
    } else {
      parts.forEach(
          (name, part) -> put(cells, String.valueOf(name), part, element instanceof Pair, length));
    }
    return cells;
  }

  /** In one cell, the record that a join or a measure puts in a pair would be mostly cut off. */
  private static void put(
      Map<String, String> cells, String name, @Nullable Object value, boolean inPair, int length) {
    boolean spreads = inPair && value instanceof Record && name.length() < length;
    Map<?, ?> parts = spreads ? namedParts(value) : null;
    if (parts == null || parts.isEmpty()) {
      cells.put(name, new Cells(length).spell(value));
    } else {
      parts.forEach((inner, part) -> put(cells, name + "_" + inner, part, true, length));
    }
  }

  private static @Nullable Map<?, ?> namedParts(@Nullable Object value) {
    if (value instanceof JsonObject json) {
      return json.getMap();
    } else if (!(value instanceof Record)) {
      return value instanceof Map<?, ?> map ? map : null;
    }
    Map<String, @Nullable Object> parts = new LinkedHashMap<>();
    for (RecordComponent component : value.getClass().getRecordComponents()) {
      Method accessor = component.getAccessor();
      if (!accessor.trySetAccessible()) {
        return null;
      }
      try {
        parts.put(component.getName(), accessor.invoke(value));
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("Cannot show " + accessor + ": " + e.getCause(), e);
      }
    }
    return parts;
  }

  private String spell(@Nullable Object value) {
    append(value);
    return text.toString();
  }

  private void append(@Nullable Object value) {
    Map<?, ?> parts = namedParts(value);
    if (parts != null) {
      appendAll('{', parts.entrySet().iterator(), '}');
    } else if (value instanceof Map.Entry<?, ?> entry) {
      append(entry.getKey());
      text.append('=');
      append(entry.getValue());
    } else if (value instanceof Optional<?> optional) {
      append(optional.orElse(null));
    } else if (value instanceof byte[] bytes) {
      text.append("0x").append(HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, limit)));
    } else if (value != null && value.getClass().isArray()) {
      IntStream indexes = IntStream.range(0, Array.getLength(value));
      appendAll('[', indexes.mapToObj(at -> Array.get(value, at)).iterator(), ']');
    } else if (value instanceof Iterable<?> elements && !(value instanceof Comparable)) {
      // What is comparable too, such as a path, is one value.
      appendAll('[', elements.iterator(), ']');
    } else if (value instanceof BigDecimal decimal && Math.abs((long) decimal.scale()) < limit) {
      text.append(decimal.toPlainString());
    } else {
      String whole = String.valueOf(value);
      text.append(whole, 0, Math.min(whole.length(), limit));
    }
  }

  private void appendAll(char open, Iterator<?> elements, char close) {
    text.append(open);
    for (String comma = ""; text.length() < limit && elements.hasNext(); comma = ", ") {
      text.append(comma);
      append(elements.next());
    }
    text.append(close);
  }
}
