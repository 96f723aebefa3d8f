package dev.filbert.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.filbert.formats.json.JsonCells;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.formats.row.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives a component's values the type of their column. Databases round numbers and times, and cut
 * text, without a word, so a value that would change is refused here.
 */
final class Fit {
  /** The most that PostgreSQL's type {@code name} keeps. */
  private static final int NAME_BYTES = 63;

  private final TargetColumn target;
  private final SqlColumn column;
  private final RecordShape.Component component;
  private final ValueType stored;
  private final int digits;
  private final int length;
  private final boolean isName;

  Fit(TargetColumn target, RecordShape.Component component) {
    this.target = target;
    this.component = component;
    column = target.column();
    Kind kind = target.isTypeless() ? typeless(component.type().kind()) : column.kind();
    stored = ValueType.of(kind == Kind.ANY ? String.class : kind.javaClass);
    digits = target.digits();
    isName = column.elementType().equals("name");
    boolean isLimited = column.elementType().contains("char") && column.precision() > 0;
    length = isLimited && !target.isTypeless() ? column.precision() : Integer.MAX_VALUE;
  }

  /** SQLite keeps a long, a double, text or bytes, and makes numbers of text in numeric columns. */
  private Kind typeless(Kind own) {
    if (own == Kind.BYTES || own == Kind.BOOLEAN) {
      return own;
    } else if (!own.isNumber() || column.type().matches(".*(char|clob|text).*")) {
      return Kind.STRING;
    }
    boolean isFraction = own == Kind.DECIMAL || own == Kind.DOUBLE || own == Kind.FLOAT;
    return isFraction || column.type().matches(".*(real|floa|doub).*") ? Kind.DOUBLE : Kind.LONG;
  }

  /** Throws {@link BadValue} if the record's value does not fit. */
  @Nullable Object valueOf(Object record) {
    try {
      Object value = component.get(record);
      if (value == null && target.isKey()) {
        throw new BadValue("a key of an upsert cannot be null");
      }
      return fit(value, component.type());
    } catch (BadValue e) {
      throw e.in(column.name());
    }
  }

  private @Nullable Object fit(@Nullable Object value, ValueType type) {
    if (value == null) {
      return null;
    } else if (column.isArray() && type.kind() == Kind.LIST) {
      List<@Nullable Object> elements = new ArrayList<>();
      for (Object element : (List<?>) value) {
        elements.add(fit(type.element().unwrap(element), type.element()));
      }
      return elements;
    } else if (type.kind().isNested()) {
      value = JsonCells.format(value, type);
    } else if (value instanceof Enum<?> constant) {
      value = label(constant.name());
    } else if (stored.kind() == Kind.LONG && value instanceof BigInteger big) {
      // An unsigned column holds more than a long.
      return big.bitLength() < Long.SIZE || target.isTypeless() ? Values.convert(big, stored) : big;
    }
    Object converted = Values.convert(value, stored);
    if (converted == null || !isKept(value instanceof Duration ? value : converted, value)) {
      throw Values.doesNotFit(value, description());
    }
    return converted;
  }

  private boolean isKept(Object converted, Object given) {
    if (converted instanceof Long) {
      return true;
    } else if (given instanceof Period term && column.elementType().startsWith("interval")) {
      return switch (column.elementType()) {
        case "interval year" -> term.getDays() == 0 && term.getMonths() % 12 == 0;
        case "interval month" -> term.getDays() == 0;
        default -> true;
      };
    } else if (converted instanceof String text) {
      return isUnicode(text)
          && (!isName || text.getBytes(UTF_8).length <= NAME_BYTES)
          && (text.length() <= length || text.codePointCount(0, text.length()) <= length);
    } else if (converted instanceof BigDecimal exact) {
      return exact.scale() <= digits
          || exact.signum() == 0
          || exact.stripTrailingZeros().scale() <= digits;
    } else if (converted instanceof Number near) {
      return (given instanceof BigDecimal || given instanceof BigInteger)
          ? new BigDecimal(near.toString()).compareTo(new BigDecimal(given.toString())) == 0
          : !target.isTypeless() || !Double.isNaN(near.doubleValue());
    } else if (converted instanceof Duration span) {
      return switch (column.elementType()) {
        case "interval" -> keepsNanos(span.toNanosPart());
        case "interval minute" -> span.truncatedTo(ChronoUnit.MINUTES).equals(span);
        case "interval hour" -> span.truncatedTo(ChronoUnit.HOURS).equals(span);
        case "interval day", "interval month", "interval year" -> span.isZero();
        default -> true;
      };
    } else if (converted instanceof Temporal time && time.isSupported(ChronoField.NANO_OF_SECOND)) {
      return keepsNanos(time.get(ChronoField.NANO_OF_SECOND))
          || time.equals(LocalDateTime.MAX)
          || time.equals(OffsetDateTime.MAX);
    }
    return true;
  }

  private boolean keepsNanos(int nanos) {
    int unit = 1;
    for (int i = digits; i < 9; i++) {
      unit *= 10;
    }
    return nanos % unit == 0;
  }

  /** Half a surrogate pair would be sent as a question mark. */
  private static boolean isUnicode(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i)) && text.codePointAt(i++) <= Character.MAX_VALUE) {
        return false;
      }
    }
    return true;
  }

  /** The label that reads as this constant, as {@code in progress} does as {@code IN_PROGRESS}. */
  private String label(String constant) {
    if (target.labels().isEmpty() || target.labels().contains(constant)) {
      return constant;
    }
    List<String> alike =
        target.labels().stream()
            .filter(label -> label.replace(' ', '_').replace('-', '_').equalsIgnoreCase(constant))
            .toList();
    return alike.size() == 1 ? alike.get(0) : constant;
  }

  private String description() {
    if (stored.kind() == Kind.STRING && length < Integer.MAX_VALUE) {
      return column.elementType() + "(" + length + ")";
    }
    boolean rounds =
        stored.kind() != Kind.STRING && stored.kind() != Kind.DOUBLE && stored.kind() != Kind.FLOAT;
    return column.elementType()
        + (rounds ? ", which keeps " + digits + " digits after the point. Round it first." : "");
  }
}
