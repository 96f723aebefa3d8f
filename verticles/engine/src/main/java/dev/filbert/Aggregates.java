package dev.filbert;

import static java.util.Objects.requireNonNull;

import dev.filbert.function.Combiner;
import dev.filbert.function.Mapper;
import dev.filbert.spi.Formula;
import dev.filbert.spi.Formula.Kind;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The measures that {@code aggregate} and {@code aggregateByKey} take. Each leaves out the elements
 * for which its function gives null. Order and equality are those of keys.
 */
@SuppressWarnings("unchecked")
public final class Aggregates {
  record Described<T, R>(Formula formula) implements Aggregate<T, R>, Formula.Holder {}

  /** Makes a result of three measures. */
  @FunctionalInterface
  public interface Maker3<A, B, C, R> extends Serializable {
    R apply(A a, B b, C c) throws Exception;
  }

  /** Makes a result of four measures. */
  @FunctionalInterface
  public interface Maker4<A, B, C, D, R> extends Serializable {
    R apply(A a, B b, C c, D d) throws Exception;
  }

  /** Makes a result of five measures. */
  @FunctionalInterface
  public interface Maker5<A, B, C, D, E, R> extends Serializable {
    R apply(A a, B b, C c, D d, E e) throws Exception;
  }

  /** Makes a result of six measures. */
  @FunctionalInterface
  public interface Maker6<A, B, C, D, E, F, R> extends Serializable {
    R apply(A a, B b, C c, D d, E e, F f) throws Exception;
  }

  /** Makes a result of seven measures. */
  @FunctionalInterface
  public interface Maker7<A, B, C, D, E, F, G, R> extends Serializable {
    R apply(A a, B b, C c, D d, E e, F f, G g) throws Exception;
  }

  /** Makes a result of eight measures. */
  @FunctionalInterface
  public interface Maker8<A, B, C, D, E, F, G, H, R> extends Serializable {
    R apply(A a, B b, C c, D d, E e, F f, G g, H h) throws Exception;
  }

  private Aggregates() {}

  /** The number of elements, null ones included. */
  public static <T> Aggregate<T, Long> count() {
    return count(element -> true);
  }

  /** The number of values that are not null. */
  public static <T> Aggregate<T, Long> count(Mapper<? super T, ?> value) {
    return of(Kind.COUNT, value);
  }

  /** The sum of longs, ints, shorts or bytes, or 0. The job fails if it does not fit a long. */
  public static <T> Aggregate<T, Long> sumLong(Mapper<? super T, ? extends Number> value) {
    return of(Kind.SUM_LONG, value);
  }

  /** The sum of numbers as doubles, or 0. */
  public static <T> Aggregate<T, Double> sumDouble(Mapper<? super T, ? extends Number> value) {
    return of(Kind.SUM_DOUBLE, value);
  }

  /** The exact sum of decimals, or 0. */
  public static <T> Aggregate<T, BigDecimal> sumDecimal(Mapper<? super T, BigDecimal> value) {
    return of(Kind.SUM_DECIMAL, value);
  }

  /** The mean of numbers as doubles, or NaN if there are none. */
  public static <T> Aggregate<T, Double> mean(Mapper<? super T, ? extends Number> value) {
    return of(Kind.MEAN, value);
  }

  /** The count, sum, mean, extremes and variance of numbers as doubles. */
  public static <T> Aggregate<T, Stats> stats(Mapper<? super T, ? extends Number> value) {
    return of(Kind.STATS, value);
  }

  /** The least value, or null if there is none. */
  public static <T, V> Aggregate<T, V> min(Mapper<? super T, ? extends V> value) {
    return of(Kind.MIN, value);
  }

  /** The greatest value, or null if there is none. */
  public static <T, V> Aggregate<T, V> max(Mapper<? super T, ? extends V> value) {
    return of(Kind.MAX, value);
  }

  /** The first element with the least key, or null if there is none. */
  public static <T> Aggregate<T, T> minBy(Mapper<? super T, ?> key) {
    return of(Kind.MIN_BY, key);
  }

  /** The first element with the greatest key, or null if there is none. */
  public static <T> Aggregate<T, T> maxBy(Mapper<? super T, ?> key) {
    return of(Kind.MAX_BY, key);
  }

  /** The exact number of different values, however many there are. It takes one more shuffle. */
  public static <T> Aggregate<T, Long> distinctCount(Mapper<? super T, ?> value) {
    return of(Kind.DISTINCT_COUNT, value);
  }

  /** About the number of different values, with a standard error of 1.6%. */
  public static <T> Aggregate<T, Long> approxDistinctCount(Mapper<? super T, ?> value) {
    return approxDistinctCount(value, 1.0 / 64);
  }

  /** The same with a standard error from 0.001 to 0.5. A key takes up to 16 / error² bytes. */
  public static <T> Aggregate<T, Long> approxDistinctCount(
      Mapper<? super T, ?> value, double error) {
    if (!(error >= 0.001 && error <= 0.5)) {
      throw new IllegalArgumentException(
          "approxDistinctCount() needs an error from 0.001 to 0.5, not " + error + ".");
    }
    return of(Kind.APPROX_DISTINCT_COUNT, value, error);
  }

  /**
   * For each rank from 0 to 1, a number that about that share of all is at most: 0.5 gives the
   * median. Ranks 0 and 1 are exact, as are all for fewer than 1,024 numbers. No numbers give NaN.
   */
  public static <T> Aggregate<T, List<Double>> approxQuantiles(
      Mapper<? super T, ? extends Number> value, double... ranks) {
    if (ranks.length == 0 || !Arrays.stream(ranks).allMatch(rank -> rank >= 0 && rank <= 1)) {
      throw new IllegalArgumentException(
          "approxQuantiles() needs ranks from 0 to 1, not " + Arrays.toString(ranks) + ".");
    }
    return of(Kind.APPROX_QUANTILES, value, ranks);
  }

  /**
   * Two measures in one pass. {@code maker}, such as a record's constructor, gets their results.
   */
  public static <T, A, B, R> Aggregate<T, R> all(
      Combiner<A, B, R> maker, Aggregate<? super T, A> a, Aggregate<? super T, B> b) {
    return allOf(maker, r -> maker.apply((A) r[0], (B) r[1]), a, b);
  }

  /** Three measures in one pass. */
  public static <T, A, B, C, R> Aggregate<T, R> all(
      Maker3<A, B, C, R> maker,
      Aggregate<? super T, A> a,
      Aggregate<? super T, B> b,
      Aggregate<? super T, C> c) {
    return allOf(maker, r -> maker.apply((A) r[0], (B) r[1], (C) r[2]), a, b, c);
  }

  /** Four measures in one pass. */
  public static <T, A, B, C, D, R> Aggregate<T, R> all(
      Maker4<A, B, C, D, R> maker,
      Aggregate<? super T, A> a,
      Aggregate<? super T, B> b,
      Aggregate<? super T, C> c,
      Aggregate<? super T, D> d) {
    return allOf(maker, r -> maker.apply((A) r[0], (B) r[1], (C) r[2], (D) r[3]), a, b, c, d);
  }

  /** Five measures in one pass. */
  public static <T, A, B, C, D, E, R> Aggregate<T, R> all(
      Maker5<A, B, C, D, E, R> maker,
      Aggregate<? super T, A> a,
      Aggregate<? super T, B> b,
      Aggregate<? super T, C> c,
      Aggregate<? super T, D> d,
      Aggregate<? super T, E> e) {
    return allOf(
        maker, r -> maker.apply((A) r[0], (B) r[1], (C) r[2], (D) r[3], (E) r[4]), a, b, c, d, e);
  }

  /** Six measures in one pass. */
  public static <T, A, B, C, D, E, F, R> Aggregate<T, R> all(
      Maker6<A, B, C, D, E, F, R> maker,
      Aggregate<? super T, A> a,
      Aggregate<? super T, B> b,
      Aggregate<? super T, C> c,
      Aggregate<? super T, D> d,
      Aggregate<? super T, E> e,
      Aggregate<? super T, F> f) {
    return allOf(
        maker,
        r -> maker.apply((A) r[0], (B) r[1], (C) r[2], (D) r[3], (E) r[4], (F) r[5]),
        a,
        b,
        c,
        d,
        e,
        f);
  }

  /** Seven measures in one pass. */
  public static <T, A, B, C, D, E, F, G, R> Aggregate<T, R> all(
      Maker7<A, B, C, D, E, F, G, R> maker,
      Aggregate<? super T, A> a,
      Aggregate<? super T, B> b,
      Aggregate<? super T, C> c,
      Aggregate<? super T, D> d,
      Aggregate<? super T, E> e,
      Aggregate<? super T, F> f,
      Aggregate<? super T, G> g) {
    return allOf(
        maker,
        r -> maker.apply((A) r[0], (B) r[1], (C) r[2], (D) r[3], (E) r[4], (F) r[5], (G) r[6]),
        a,
        b,
        c,
        d,
        e,
        f,
        g);
  }

  /** Eight measures in one pass. */
  public static <T, A, B, C, D, E, F, G, H, R> Aggregate<T, R> all(
      Maker8<A, B, C, D, E, F, G, H, R> maker,
      Aggregate<? super T, A> a,
      Aggregate<? super T, B> b,
      Aggregate<? super T, C> c,
      Aggregate<? super T, D> d,
      Aggregate<? super T, E> e,
      Aggregate<? super T, F> f,
      Aggregate<? super T, G> g,
      Aggregate<? super T, H> h) {
    return allOf(
        maker,
        r ->
            maker.apply(
                (A) r[0], (B) r[1], (C) r[2], (D) r[3], (E) r[4], (F) r[5], (G) r[6], (H) r[7]),
        a,
        b,
        c,
        d,
        e,
        f,
        g,
        h);
  }

  private static <T, R> Aggregate<T, R> of(Kind kind, Mapper<?, ?> function, double... parameters) {
    requireNonNull(function, "A measure was given null for its function");
    return new Described<>(
        new Formula(kind, function, Arrays.stream(parameters).boxed().toList(), List.of()));
  }

  private static <T, R> Aggregate<T, R> allOf(
      Object maker, Mapper<Object[], R> making, Aggregate<?, ?>... measures) {
    requireNonNull(maker, "all() was given null");
    List<Formula> parts = new ArrayList<>();
    for (Aggregate<?, ?> measure : measures) {
      parts.add(((Formula.Holder) requireNonNull(measure, "all() was given null")).formula());
    }
    return new Described<>(new Formula(Kind.ALL, making, List.of(), List.copyOf(parts)));
  }
}
