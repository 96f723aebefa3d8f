package dev.filbert.bytecode;

import dev.filbert.column.Extent;
import dev.filbert.column.Guard;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Holds where some value of a column may stand in a relation to a constant. NaN is in none. */
record Check(String column, String relation, @Nullable Object constant) implements Guard {
  static final String IS_NULL = "is null";
  static final String IS_NOT_NULL = "is not null";
  static final String STARTS_WITH = "starts with";

  /** As {@link #IS_NULL}, but false for a column of which nothing at all is known. */
  static final String IS_SEEN_NULL = "is seen to be null";

  /** A comparison by the constant's natural order, or an open guard if bounds cannot answer it. */
  static Guard bound(String column, String relation, Object constant) {
    return isOrdered(constant) ? new Check(column, relation, constant) : OPEN;
  }

  /** Whether its natural order puts every other value on the side of it that bounds do. */
  static boolean isOrdered(@Nullable Object value) {
    if (value instanceof String text) {
      // The orders of UTF-16 and of code points part only at and above the surrogates.
      return text.chars().allMatch(unit -> unit < Character.MIN_SURROGATE);
    } else if (value instanceof Number number && isFloating(number)) {
      return !Double.isNaN(number.doubleValue());
    }
    return isIntegral(value) || isComparable(value);
  }

  @Override
  public boolean mayHold(Function<String, Extent> extents) {
    Extent extent = extents.apply(column);
    if (relation.equals(IS_NULL)) {
      return extent.mayHaveNull();
    } else if (relation.equals(IS_SEEN_NULL)) {
      return extent.mayHaveNull()
          && (extent.least() != null || extent.greatest() != null || !extent.mayHaveValue());
    } else if (constant == null || !extent.mayHaveValue()) {
      return extent.mayHaveValue();
    }
    Object least = extent.least();
    if (constant instanceof Enum<?>) {
      // Its bounds may follow names or ordinals, so only a single value proves anything.
      return !(least instanceof Enum<?>)
          || !least.equals(extent.greatest())
          || constant.equals(least) == relation.equals("=");
    }
    int low = compare(least, constant, -1);
    int high = compare(extent.greatest(), constant, 1);
    return switch (relation) {
      case "<" -> low < 0;
      case "<=" -> low <= 0;
      case ">" -> high > 0;
      case ">=" -> high >= 0;
      case "=" -> low <= 0 && high >= 0;
      case "!=" -> low != 0 || high != 0;
      default -> high >= 0 && (low <= 0 || String.valueOf(least).startsWith((String) constant));
    };
  }

  private static int compare(@Nullable Object bound, Object constant, int ifUnknown) {
    if (bound == null) {
      return ifUnknown;
    } else if (bound instanceof String text && constant instanceof String other) {
      return Arrays.compare(text.codePoints().toArray(), other.codePoints().toArray());
    } else if (isIntegral(bound) && isIntegral(constant)) {
      return Long.compare(((Number) bound).longValue(), ((Number) constant).longValue());
    } else if ((isIntegral(bound) || isFloating(bound)) && isFloating(constant)) {
      // Widening keeps order, so the widened bounds hold for the widened values.
      double value = ((Number) bound).doubleValue();
      double other = ((Number) constant).doubleValue();
      return value < other ? -1 : value > other ? 1 : value == other ? 0 : ifUnknown;
    } else if (isComparable(constant) && constant.getClass().isInstance(bound)) {
      @SuppressWarnings("unchecked")
      var comparable = (Comparable<Object>) bound;
      return comparable.compareTo(constant);
    }
    return ifUnknown;
  }

  private static boolean isFloating(@Nullable Object value) {
    return value instanceof Double || value instanceof Float;
  }

  private static boolean isIntegral(@Nullable Object value) {
    return value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte;
  }

  private static boolean isComparable(@Nullable Object value) {
    return value instanceof LocalDate
        || value instanceof Boolean
        || value instanceof Instant
        || value instanceof LocalDateTime
        || value instanceof LocalTime
        || value instanceof Duration
        || (value != null
            && (value.getClass() == BigDecimal.class || value.getClass() == BigInteger.class));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Check check
        && column.equals(check.column)
        && relation.equals(check.relation)
        && Objects.equals(constant, check.constant);
  }

  @Override
  public int hashCode() {
    return column.hashCode();
  }

  @Override
  public String toString() {
    Object shown = constant instanceof Enum<?> named ? named.name() : constant;
    shown = constant instanceof String text ? "'" + text.replace("'", "''") + "'" : shown;
    return column + " " + relation + (shown == null ? "" : " " + shown);
  }
}
