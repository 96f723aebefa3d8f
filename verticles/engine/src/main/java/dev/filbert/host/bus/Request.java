package dev.filbert.host.bus;

import dev.filbert.config.Suggestion;
import dev.filbert.host.journal.Clip;
import io.vertx.core.json.JsonObject;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request's fields, each checked as it is read. Numbers and flags may be text, as they are in a
 * URL, and ids may be numbers.
 */
public record Request(JsonObject json) {
  private static final int MAX_NAME_LENGTH = 256;
  private static final long MAX_WAIT_MILLIS = 300_000;
  private static final long MAX_TIMEOUT_MILLIS = 365 * 86_400_000L;
  private static final Map<String, Long> UNIT_MILLIS =
      Map.of("ms", 1L, "", 1_000L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

  /** Reads a message's body. No body is an empty request. */
  static Request of(@Nullable Object body) {
    if (body == null || body instanceof JsonObject) {
      return new Request(body == null ? new JsonObject() : (JsonObject) body);
    }
    throw new Refusal(400, "The request must be a JSON object.");
  }

  Request with(String field, Object value) {
    return new Request(new JsonObject(new LinkedHashMap<>(json.getMap())).put(field, value));
  }

  /** Refuses a misspelt field, which could turn the cancellation of a job into that of its run. */
  void allowOnly(List<String> fields) {
    for (String field : json.fieldNames()) {
      if (!fields.contains(field)) {
        throw new Refusal(
            400,
            "Unknown field '"
                + Clip.NAME.of(field)
                + "'. Did you mean '"
                + Suggestion.nearest(field, fields)
                + "'?");
      }
    }
  }

  String id() {
    return required("id");
  }

  String required(String field) {
    String value = name(field);
    if (value == null) {
      throw new Refusal(400, "The field '" + field + "' is required.");
    }
    return value;
  }

  /** An id or another short text. */
  public @Nullable String name(String field) {
    Object value = json.getValue(field);
    if (value == null) {
      return null;
    } else if (value instanceof Integer
        || value instanceof Long
        || (value instanceof String text && !text.isEmpty() && text.length() <= MAX_NAME_LENGTH)) {
      return value.toString();
    }
    throw invalid(field, "text of 1 to " + MAX_NAME_LENGTH + " characters");
  }

  String text(String field, String otherwise) {
    Object value = json.getValue(field);
    if (value != null && !(value instanceof String)) {
      throw invalid(field, "text");
    }
    return value instanceof String text && !text.isBlank() ? Clip.REASON.of(text) : otherwise;
  }

  JsonObject object(String field) {
    Object value = json.getValue(field);
    if (value != null && !(value instanceof JsonObject)) {
      throw invalid(field, "a JSON object");
    }
    return value == null ? new JsonObject() : (JsonObject) value;
  }

  public boolean flag(String field, boolean otherwise) {
    Object value = json.getValue(field);
    if (value != null && !value.toString().equals("true") && !value.toString().equals("false")) {
      throw invalid(field, "true or false");
    }
    return value == null ? otherwise : value.toString().equals("true");
  }

  public long number(String field, long otherwise, long min, long max) {
    Object value = json.getValue(field);
    if (value == null) {
      return otherwise;
    }
    long number = wholeOrNegative(value.toString());
    if (number < min || number > max) {
      throw invalid(
          field, "a whole number from " + min + (max >= Integer.MAX_VALUE ? " up" : " to " + max));
    }
    return number;
  }

  int count(String field, int otherwise, int min, int max) {
    return (int) number(field, otherwise, min, max);
  }

  /** The field {@code wait}, of at most five minutes. */
  public long waitMillis() {
    return millis("wait", 0, MAX_WAIT_MILLIS, "500ms or 30s, of at most 5m");
  }

  /** The field {@code timeout}; 0 if it is left out. */
  long timeoutMillis() {
    return millis("timeout", 1, MAX_TIMEOUT_MILLIS, "30s, 10m or 2h, from 1ms to 365d");
  }

  /** A duration such as 500ms, 30s or 2m. A bare number is seconds. */
  private long millis(String field, long min, long max, String examples) {
    String text = name(field);
    if (text == null) {
      return 0;
    }
    int digits = 0;
    while (digits < text.length() && Character.isDigit(text.charAt(digits))) {
      digits++;
    }
    Long unit = UNIT_MILLIS.get(text.substring(digits));
    long amount = wholeOrNegative(text.substring(0, digits));
    if (unit == null || amount < min || amount > max / unit) {
      throw invalid(field, "a duration such as " + examples);
    }
    return amount * unit;
  }

  /** Refuses the request if it carries a watch token other than the run's. */
  void requireWatchToken(@Nullable String expected) {
    String given = name("watchToken");
    if (given != null
        && (expected == null
            || !MessageDigest.isEqual(
                given.getBytes(StandardCharsets.UTF_8),
                expected.getBytes(StandardCharsets.UTF_8)))) {
      throw new Refusal(401, "The token is not valid for this run.");
    }
  }

  private static long wholeOrNegative(String text) {
    try {
      return Long.parseLong(text);
    } catch (NumberFormatException e) {
      return -1;
    }
  }

  private Refusal invalid(String field, String expected) {
    return new Refusal(
        400,
        "The field '"
            + field
            + "' must be "
            + expected
            + ", not '"
            + Clip.NAME.of(String.valueOf(json.getValue(field)))
            + "'.");
  }
}
