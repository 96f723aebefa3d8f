package dev.filbert.formats.row;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one column's values are spelled as text.
 *
 * @param markers what the caller has said stands for a missing value
 */
public record Spelling(
    Numbers.Mark mark, Dates dates, Set<String> markers, List<String> currencies) {
  /** For text that a program wrote. */
  public static final Spelling STANDARD = new ReadOptions().spelling(Numbers.Mark.POINT, null);

  private static final Set<String> MISSING = Set.of("", "na", "n/a", "#n/a", "null", "none", "\\n");

  private static final Pattern PRICE =
      Pattern.compile("[^\\d]{0,3}(?:\\p{Sc}|[A-Z]{3})[\\h-]?\\d.*|.*\\d\\h?(?:\\p{Sc}|[A-Z]{3})");

  /** Whether this stands for a missing value, in a column that is not text. */
  public static boolean isMissing(String text) {
    return text.length() <= 4
        && (text.isEmpty() || !Character.isDigit(text.charAt(0)))
        && MISSING.contains(text.toLowerCase(Locale.ROOT));
  }

  public boolean isMarker(String text) {
    return !markers.isEmpty() && markers.contains(text.strip());
  }

  /** The value that the text stands for, or null for a missing one. */
  public @Nullable Object parse(String cell, ValueType type) {
    if (isMarker(cell)) {
      return null;
    } else if (type.kind() == Kind.STRING) {
      return cell;
    }
    String text = cell.strip();
    try {
      return convert(text, type);
    } catch (BadValue e) {
      // Where the standard spelling is expected, no option can change it.
      @SuppressWarnings("ReferenceEquality")
      boolean fixed = this == STANDARD;
      throw fixed ? e : e.adding(advice(text, type.kind()));
    }
  }

  private static String advice(String text, Kind kind) {
    if (text.startsWith("#") || text.chars().noneMatch(Character::isDigit)) {
      String stop = kind.hasDate() ? "" : ".";
      return stop + " If it stands for a missing value, say so with missing(...).";
    } else if (kind.isNumber() && PRICE.matcher(text).matches()) {
      return ". If it has a currency sign, give that with currency, as in currency(\"$\").";
    }
    return "";
  }

  private @Nullable Object convert(String text, ValueType type) {
    Kind kind = type.kind();
    if (kind == Kind.ENUM) {
      return constant(text, type);
    } else if (kind != Kind.BYTES && isMissing(text)) {
      return null;
    } else if (kind.isNumber()) {
      return Numbers.parse(Numbers.withoutSign(text, currencies), type, mark);
    } else if (kind.hasDate()) {
      return dates.parse(text, kind);
    } else if (kind.isJson()) {
      return JsonValues.untyped(JsonValues.parse(text), type);
    }
    try {
      return switch (kind) {
        case BOOLEAN -> truth(text);
        case TIME -> Dates.parseTime(text);
        case OFFSET_TIME -> OffsetTime.parse(text);
        case YEAR -> Year.of(Integer.parseInt(text));
        // Beyond the year 9999, parse needs a sign that toString leaves out.
        case YEAR_MONTH ->
            YearMonth.parse(text.indexOf('-') > 4 && text.charAt(0) != '+' ? "+" + text : text);
        case DURATION -> Duration.parse(text);
        case PERIOD -> Period.parse(text);
        case UUID -> UUID.fromString(text.length() == 36 ? text : "");
        case BYTES -> Base64.getDecoder().decode(text);
        default -> throw new IllegalArgumentException();
      };
    } catch (DateTimeException | IllegalArgumentException e) {
      throw BadValue.about(text, "is not a valid " + type.name());
    }
  }

  /** The standard spelling of a value that is not nested. */
  public static String format(Object value) {
    if (value instanceof Enum<?> constant) {
      return constant.name();
    } else if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    } else if (value instanceof JsonObject || value instanceof JsonArray) {
      return JsonText.of(value);
    } else if (value instanceof LocalDateTime time) {
      // Unlike toString, this keeps zero seconds, which other readers need.
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
    }
    return value.toString();
  }

  private static boolean truth(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "t", "yes", "y", "1" -> true;
      case "false", "f", "no", "n", "0" -> false;
      default -> throw new IllegalArgumentException();
    };
  }

  private static @Nullable Object constant(String text, ValueType type) {
    Object[] constants = type.javaClass().getEnumConstants();
    for (Object constant : constants) {
      if (format(constant).equals(text)) {
        return constant;
      }
    }
    // Other punctuation may carry meaning: "A-" is not the constant A.
    String name = text.replaceAll("(?<=\\w)[ -](?=\\w)", "_");
    List<Object> alike =
        Stream.of(constants).filter(c -> format(c).equalsIgnoreCase(name)).toList();
    if (alike.size() == 1) {
      return alike.get(0);
    } else if (alike.isEmpty() && isMissing(text)) {
      return null;
    }
    throw BadValue.about(
        text, "is none of " + Stream.of(constants).limit(50).map(Spelling::format).toList());
  }
}
