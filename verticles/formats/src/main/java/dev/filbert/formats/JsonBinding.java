package dev.filbert.formats;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.filbert.io.FileSource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns lines of JSON into records. One task uses it. */
final class JsonBinding {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          // Python writes NaN without quotes.
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(200)
                  .maxStringLength(FileSource.MAX_RECORD_BYTES)
                  .build())
          .build();

  /** A number or a boolean, as it was written. */
  private record Literal(String text) {}

  /** An object's members in order; which of them a record wants depends on all of their names. */
  private record Members(List<String> names, List<@Nullable Object> values) {}

  private record Match(List<String> names, int[] indexes) {}

  private final ValueType row;
  private final Spelling spelling;

  /** The last object seen for each record class, since most lines have the same keys. */
  private final Map<Class<?>, Match> lastMatch = new HashMap<>();

  JsonBinding(Class<?> record, Spelling spelling) {
    this.row = ValueType.of(record);
    this.spelling = spelling;
  }

  Object read(String line) throws IOException {
    try (JsonParser parser = JSON.createParser(line)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new BadValue(
            "the line is not a JSON object. JSON Lines has one object on each line, and no array"
                + " around them.");
      }
      Object members = parse(parser);
      if (parser.nextToken() != null) {
        throw new BadValue("the line holds more than one JSON value");
      }
      return requireNonNull(convert(members, row));
    } catch (StreamConstraintsException e) {
      throw new BadValue(
          "the line nests over 200 deep, or has a number of over 1,000 digits or a key of over"
              + " 50,000 characters");
    } catch (JsonProcessingException e) {
      int at =
          e.getLocation() == null
              ? 1
              : Math.max(1, Math.min(e.getLocation().getColumnNr(), line.length()));
      throw new BadValue(
          "the line is not one whole JSON object: it goes wrong at character "
              + at
              + ", in "
              + BadValue.show(line.substring(Math.max(0, at - 20))));
    }
  }

  private static @Nullable Object parse(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> {
        var members = new Members(new ArrayList<>(), new ArrayList<>());
        while (parser.nextToken() != JsonToken.END_OBJECT) {
          members.names.add(parser.currentName());
          parser.nextToken();
          members.values.add(parse(parser));
        }
        yield members;
      }
      case START_ARRAY -> {
        List<@Nullable Object> elements = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          elements.add(parse(parser));
        }
        yield elements;
      }
      case VALUE_NULL -> null;
      case VALUE_STRING -> parser.getText();
      default -> new Literal(parser.getText());
    };
  }

  private @Nullable Object convert(@Nullable Object json, ValueType type) {
    Kind kind = type.kind();
    if (json == null) {
      return null;
    } else if (json instanceof String text && !kind.isNested()) {
      return spelling.parse(text, type);
    } else if (json instanceof Literal literal && !kind.isNested() && kind != Kind.BYTES) {
      return (kind.isNumber() ? Spelling.STANDARD : spelling).parse(literal.text, type);
    } else if (json instanceof List<?> elements && kind == Kind.LIST) {
      List<@Nullable Object> list = new ArrayList<>(elements.size());
      elements.forEach(element -> list.add(type.element().wrap(convert(element, type.element()))));
      return list;
    } else if (json instanceof Members members && kind == Kind.MAP) {
      return toMap(members, type.element());
    } else if (json instanceof Members members && kind == Kind.RECORD) {
      return toRecord(members, type.javaClass());
    }
    String found =
        json instanceof Members
            ? "an object"
            : json instanceof List ? "an array" : "a single value";
    throw new BadValue(found + " does not fit the type " + type.name());
  }

  private Object toMap(Members members, ValueType type) {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (int i = 0; i < members.names.size(); i++) {
      map.put(members.names.get(i), type.wrap(member(members, i, type)));
      if (map.size() <= i) {
        throw new BadValue("the key " + BadValue.show(members.names.get(i)) + " appears twice");
      }
    }
    return map;
  }

  private Object toRecord(Members members, Class<?> record) {
    RecordShape shape = RecordShape.of(record);
    Match match = lastMatch.get(record);
    if (match == null || !match.names.equals(members.names)) {
      match = new Match(members.names, shape.find(members.names));
      lastMatch.put(record, match);
    }
    @Nullable Object[] values = new Object[match.indexes.length];
    for (int i = 0; i < values.length; i++) {
      int index = match.indexes[i];
      values[i] = index < 0 ? null : member(members, index, shape.components.get(i).type());
    }
    return shape.construct(values);
  }

  private @Nullable Object member(Members members, int index, ValueType type) {
    try {
      return convert(members.values.get(index), type);
    } catch (BadValue e) {
      throw e.in(members.names.get(index));
    }
  }
}
