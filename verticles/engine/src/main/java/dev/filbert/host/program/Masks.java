package dev.filbert.host.program;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Hides a run's secrets: the arguments that are declared so, and passwords in any URL among them.
 */
public final class Masks {
  public static final String MASK = "***";

  /** The value of a parameter such as {@code ?password=x}, and the x of {@code //me:x@host}. */
  private static final Pattern PASSWORD =
      Pattern.compile(
          "(?i)[?&;][\\w.-]{0,40}(?:pass|pwd|secret|token|key|sig)\\w{0,40}=(\\{[^}]{0,999}}|[^&;\\s]+)"
              + "|//[^/:@?\\s]{0,999}:(?!\\d+/)([^\\s?]{1,999})@");

  /** The fields of reports and events that can quote a user's text. */
  private static final Set<String> PROSE =
      Set.of("message", "reason", "failure", "cancelReason", "waiting", "text");

  private final JsonObject args = new JsonObject();

  /** Longest first, since one may be part of another. */
  private final Set<String> secrets =
      new TreeSet<>(Comparator.comparing(String::length).reversed().thenComparing(text -> text));

  public Masks(JsonObject given, List<String> declared) {
    for (var argument : given) {
      Object value = argument.getValue();
      if (declared.contains(argument.getKey())) {
        mapText(value instanceof Number ? value.toString() : value, null, this::learn);
        args.put(argument.getKey(), MASK);
      } else {
        args.put(argument.getKey(), mapText(value, null, this::withoutPasswords));
      }
    }
    secrets.remove("");
  }

  /** The arguments, as they may be shown. */
  public JsonObject args() {
    return args.copy();
  }

  public String hide(String text) {
    for (String secret : secrets) {
      text = text.replace(secret, MASK);
    }
    return text;
  }

  /** A report or an event with the secrets hidden wherever its messages quote them. */
  public JsonObject hide(JsonObject report) {
    return secrets.isEmpty() ? report : mapFields(report, PROSE, this::hide);
  }

  private String learn(String secret) {
    secrets.add(secret);
    return withoutPasswords(secret);
  }

  private String withoutPasswords(String text) {
    StringBuilder shown = new StringBuilder();
    int from = 0;
    for (var found = PASSWORD.matcher(text); found.find(); ) {
      int group = found.group(1) != null ? 1 : 2;
      secrets.add(found.group(group));
      shown.append(text, from, found.start(group)).append(MASK);
      from = found.end(group);
    }
    return shown.append(text, from, text.length()).toString();
  }

  /** A copy with the text changed: all of it, or only that of the named {@code fields}. */
  private static @Nullable Object mapText(
      @Nullable Object value, @Nullable Set<String> fields, UnaryOperator<String> change) {
    if (value instanceof JsonObject object) {
      return mapFields(object, fields, change);
    } else if (value instanceof JsonArray array) {
      JsonArray copy = new JsonArray();
      array.forEach(item -> copy.add(mapText(item, fields, change)));
      return copy;
    }
    return fields == null && value instanceof String text ? change.apply(text) : value;
  }

  private static JsonObject mapFields(
      JsonObject object, @Nullable Set<String> fields, UnaryOperator<String> change) {
    JsonObject copy = new JsonObject();
    for (var field : object) {
      boolean chosen = fields == null || fields.contains(field.getKey());
      copy.put(field.getKey(), mapText(field.getValue(), chosen ? null : fields, change));
    }
    return copy;
  }
}
