package dev.filbert.host.program;

import dev.filbert.text.Passwords;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Hides a run's secrets: the arguments that are declared so, and passwords in any URL among them.
 */
public final class Masks {
  public static final String MASK = Passwords.MASK;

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
    // As it looks when a program prints its arguments.
    String quoted = Json.encode(secret);
    secrets.add(quoted.substring(1, quoted.length() - 1));
    // A log has a URL with its password masked already, and a key file's lines one by one.
    secrets.add(withoutPasswords(secret));
    secret.lines().map(String::strip).filter(line -> line.length() >= 8).forEach(secrets::add);
    return withoutPasswords(secret);
  }

  private String withoutPasswords(String text) {
    return Passwords.hide(text, secrets::add);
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
