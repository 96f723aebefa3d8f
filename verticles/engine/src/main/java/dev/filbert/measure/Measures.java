package dev.filbert.measure;

import dev.filbert.Aggregate;
import dev.filbert.Pair;
import dev.filbert.Stats;
import dev.filbert.column.Composed.Forked;
import dev.filbert.column.Composed.InTurn;
import dev.filbert.function.Combiner;
import dev.filbert.function.Mapper;
import dev.filbert.key.KeyOrder;
import dev.filbert.spi.Formula;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The state of each kind of measure. A null value starts the state of no elements. */
@SuppressWarnings({"unchecked", "NullAway"}) // Any element, state or result may be null.
public final class Measures {
  private Measures() {}

  /** Not a {@code Long}, whose cache of small values keeps the JIT from doing without the box. */
  private record Count(long count) {
    static Count of(@Nullable Object value) {
      return new Count(value == null ? 0 : 1);
    }

    Count plus(Count other) {
      return new Count(count + other.count);
    }
  }

  /** A sum in 128 bits, so that only the total can overflow, however the terms were grouped. */
  private record Wide(long high, long low) {
    static Wide of(@Nullable Number value) {
      if (value != null
          && !(value instanceof Long
              || value instanceof Integer
              || value instanceof Short
              || value instanceof Byte)) {
        throw new IllegalArgumentException(
            "sumLong() cannot add a "
                + value.getClass().getName()
                + ". Use sumDouble or sumDecimal.");
      }
      long number = value == null ? 0 : value.longValue();
      return new Wide(number >> 63, number);
    }

    Wide plus(Wide other) {
      long sum = low + other.low;
      long carry = ((low & other.low) | ((low | other.low) & ~sum)) >>> 63;
      return new Wide(high + other.high + carry, sum);
    }

    long exact() {
      if (high != low >> 63) {
        BigInteger total =
            BigInteger.valueOf(high + (low >>> 63)).shiftLeft(64).add(BigInteger.valueOf(low));
        throw new ArithmeticException(
            "sumLong() overflows: " + total + " does not fit a long. Use sumDecimal.");
      }
      return low;
    }
  }

  private record Mean(long count, double sum) {
    static Mean of(@Nullable Number value) {
      return new Mean(value == null ? 0 : 1, orZero(value));
    }

    Mean plus(Mean other) {
      return new Mean(count + other.count, sum + other.sum);
    }

    double mean() {
      return sum / count;
    }
  }

  /** {@code squares} are of the distances from the mean, which large numbers do not drown. */
  private record Moments(
      long count, double sum, double mean, double squares, double min, double max) {
    static Moments of(@Nullable Number value) {
      double x = orZero(value);
      double none = Double.POSITIVE_INFINITY;
      return new Moments(
          value == null ? 0 : 1, x, x, 0 * x, value == null ? none : x, value == null ? -none : x);
    }

    Moments plus(Moments other) {
      double share = (double) other.count / Math.max(1, count + other.count);
      double gap = other.mean - mean;
      return new Moments(
          count + other.count,
          sum + other.sum,
          mean + gap * share,
          squares + other.squares + (gap * share) * (gap * count),
          Math.min(min, other.min),
          Math.max(max, other.max));
    }

    Stats stats() {
      double none = Double.NaN;
      return count == 0
          ? new Stats(0, 0, none, none, none, none)
          : new Stats(count, sum, sum / count, min, max, squares / count);
    }
  }

  public static Measure of(Aggregate<?, ?> aggregate) {
    return of(((Formula.Holder) aggregate).formula());
  }

  /** The {@code limit} elements with the greatest keys, as a list. */
  public static Measure top(int limit, Mapper<?, ?> key) {
    return anyOf(
        withElement((Mapper<Object, Object>) key),
        (a, b) -> Podium.of(a, limit).plus(b),
        state -> Podium.of(state, limit).elements());
  }

  private static Measure of(Formula formula) {
    var value = (Mapper<Object, Object>) formula.function();
    List<Double> parameters = formula.parameters();
    return switch (formula.kind()) {
      case COUNT -> of(value, Count::of, Count.of(null), Count::plus, Count::count);
      case DISTINCT_COUNT ->
          new Measure(
              element -> 0L,
              (a, b) -> (Long) a + (Long) b,
              0L,
              List.of(count -> count),
              List.of(new Measure.Distinct(value, 1L)));
      case SUM_LONG -> of(value, Wide::of, Wide.of(null), Wide::plus, Wide::exact);
      case SUM_DOUBLE -> of(value, Measures::orZero, 0.0, Double::sum, sum -> sum);
      case SUM_DECIMAL ->
          of(
              value,
              (BigDecimal it) -> it == null ? BigDecimal.ZERO : it,
              BigDecimal.ZERO,
              BigDecimal::add,
              sum -> sum);
      case MEAN -> of(value, Mean::of, Mean.of(null), Mean::plus, Mean::mean);
      case STATS -> of(value, Moments::of, Moments.of(null), Moments::plus, Moments::stats);
      case MIN -> anyOf(value, (a, b) -> beats(b, a, false) ? b : a, least -> least);
      case MAX -> anyOf(value, (a, b) -> beats(b, a, true) ? b : a, greatest -> greatest);
      case MIN_BY -> extremeBy(value, false);
      case MAX_BY -> extremeBy(value, true);
      case APPROX_DISTINCT_COUNT -> {
        int limit = (int) Math.ceil(1 / (parameters.get(0) * parameters.get(0)));
        yield anyOf(
            value,
            (a, b) -> LeastHashes.of(a, limit).plus(b),
            state -> LeastHashes.of(state, limit).estimate());
      }
      case APPROX_QUANTILES ->
          anyOf(
              value,
              (a, b) -> Quantiles.of(a).plus(b),
              state -> Quantiles.of(state).at(parameters));
      case ALL ->
          Measure.all(
              formula.parts().stream().map(Measures::of).toList(),
              (Mapper<Object[], Object>) formula.function());
    };
  }

  private static <V, S> Measure of(
      Mapper<Object, Object> value,
      Mapper<V, S> start,
      S zero,
      Combiner<S, S, S> merge,
      Mapper<S, Object> result) {
    return new Measure(
        new InTurn(value, (Mapper<Object, Object>) start),
        (Combiner<Object, Object, Object>) merge,
        zero,
        List.of((Mapper<Object, Object>) result),
        List.of());
  }

  /** For states that start as the value itself, so that a key with one value needs no sketch. */
  private static Measure anyOf(
      Mapper<Object, Object> value,
      Combiner<Object, Object, Object> merge,
      Mapper<Object, Object> result) {
    return new Measure(value, merge, null, List.of(result), List.of());
  }

  private static Measure extremeBy(Mapper<Object, Object> key, boolean greatest) {
    return anyOf(
        withElement(key),
        (a, b) -> beats(keyOf(b), keyOf(a), greatest) ? b : a,
        best -> keyOf(best) == null ? null : ((Pair<?, ?>) best).value());
  }

  private static Mapper<Object, Object> withElement(Mapper<Object, Object> key) {
    return new Forked(key, element -> element);
  }

  private static @Nullable Object keyOf(@Nullable Object pair) {
    return pair == null ? null : ((Pair<?, ?>) pair).key();
  }

  private static boolean beats(@Nullable Object later, @Nullable Object best, boolean greatest) {
    if (later == null || best == null) {
      return later != null;
    }
    int order = KeyOrder.compare(later, best);
    return greatest ? order > 0 : order < 0;
  }

  private static double orZero(@Nullable Number value) {
    return value == null ? 0 : value.doubleValue();
  }
}
