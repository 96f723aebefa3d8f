package dev.filbert.host.program;

import dev.filbert.Parameter;
import dev.filbert.Program;
import dev.filbert.config.Suggestion;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Checks arguments against a program's parameters. A failure names the argument and the remedy. */
public final class Arguments {
  private static final int QUOTED_LENGTH = 60;

  private Arguments() {}

  /**
   * A copy of the arguments with the defaults filled in.
   *
   * @throws IllegalArgumentException if one is unknown, missing, of the wrong type or out of range
   */
  public static JsonObject check(Program program, JsonObject args) {
    List<Parameter> declared = program.parameters();
    JsonObject checked = args.copy();
    List<String> names = new ArrayList<>();
    for (Parameter parameter : declared) {
      names.add(parameter.name());
    }
    for (String name : args.fieldNames()) {
      if (!names.isEmpty() && !names.contains(name)) {
        throw new IllegalArgumentException(
            "Unknown argument "
                + quote(name)
                + ". Did you mean '"
                + Suggestion.nearest(name, names)
                + "'?");
      }
    }
    for (Parameter parameter : declared) {
      Object value = checked.getValue(parameter.name());
      if (value != null) {
        checked.put(parameter.name(), conform(parameter, value));
      } else if (parameter.required()) {
        String hint = parameter.description().isEmpty() ? "." : ": " + parameter.description();
        throw new IllegalArgumentException(
            "The argument '" + parameter.name() + "' is required" + hint);
      } else if (parameter.defaultValue() != null) {
        checked.put(parameter.name(), parameter.defaultValue());
      } else {
        checked.remove(parameter.name());
      }
    }
    return checked.copy();
  }

  /** Converts command-line values to their declared types. Undeclared ones stay text. */
  public static JsonObject fromText(List<Parameter> declared, Map<String, String> given) {
    JsonObject args = new JsonObject(new LinkedHashMap<>(given));
    for (Parameter parameter : declared) {
      String text = given.get(parameter.name());
      if (text != null) {
        args.put(parameter.name(), parse(parameter, text));
      }
    }
    return args;
  }

  private static Object parse(Parameter parameter, String text) {
    String bare = text.strip();
    try {
      return switch (parameter.type()) {
        case STRING -> text;
        case INTEGER -> Long.parseLong(bare);
        case NUMBER -> conform(parameter, new BigDecimal(bare).doubleValue());
        case BOOLEAN -> {
          if (!bare.equalsIgnoreCase("true") && !bare.equalsIgnoreCase("false")) {
            throw wrongType(parameter, text);
          }
          yield Boolean.parseBoolean(bare);
        }
        case ARRAY -> new JsonArray(bare);
        case OBJECT -> new JsonObject(bare);
      };
    } catch (NumberFormatException | DecodeException e) {
      throw wrongType(parameter, text);
    }
  }

  private static Object conform(Parameter parameter, Object value) {
    boolean fits =
        switch (parameter.type()) {
          case STRING -> value instanceof String;
          case INTEGER ->
              isWhole(value)
                  && ((Number) value).longValue() >= parameter.min()
                  && ((Number) value).longValue() <= parameter.max();
          case NUMBER -> value instanceof Number number && Double.isFinite(number.doubleValue());
          case BOOLEAN -> value instanceof Boolean;
          case ARRAY -> value instanceof JsonArray;
          case OBJECT -> value instanceof JsonObject;
        };
    if (!fits) {
      throw wrongType(parameter, value);
    }
    return parameter.type() == Parameter.Type.INTEGER && value instanceof Double whole
        ? (Object) whole.longValue()
        : value;
  }

  /** Many JSON writers spell 3 as 3.0. */
  private static boolean isWhole(Object value) {
    return value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte
        || (value instanceof Double number
            && number == Math.rint(number)
            && Math.abs(number) <= 0x1p53);
  }

  private static IllegalArgumentException wrongType(Parameter parameter, Object value) {
    String expected =
        switch (parameter.type()) {
          case STRING -> "text";
          case INTEGER ->
              parameter.min() == Long.MIN_VALUE && parameter.max() == Long.MAX_VALUE
                  ? "a whole number"
                  : "a whole number from " + parameter.min() + " to " + parameter.max();
          case NUMBER -> "a number";
          case BOOLEAN -> "true or false";
          case ARRAY -> "a JSON array";
          case OBJECT -> "a JSON object";
        };
    String given =
        parameter.isSecret()
            ? "what was given"
            : value instanceof String text
                ? "the text " + quote(text)
                : quote(ResultJson.encode(value));
    return new IllegalArgumentException(
        "The argument '" + parameter.name() + "' must be " + expected + ", not " + given + ".");
  }

  private static String quote(String text) {
    return "'"
        + (text.length() > QUOTED_LENGTH ? text.substring(0, QUOTED_LENGTH) + "…" : text)
        + "'";
  }
}
