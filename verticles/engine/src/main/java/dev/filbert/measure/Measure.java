package dev.filbert.measure;

import dev.filbert.Pair;
import dev.filbert.column.Composed.Forked;
import dev.filbert.column.Composed.InTurn;
import dev.filbert.column.Composed.Sidewise;
import dev.filbert.function.Combiner;
import dev.filbert.function.Mapper;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A measure as a reduce: each element starts a state, states merge, and the last gives the result.
 * Several measures' states are a tree of pairs, which columns hold flat if they can its leaves.
 *
 * @param zero the immutable state of no elements
 * @param results of a state: one, but for measures that are still being put together
 * @param distinct the exact distinct counts within it, which stay 0 in what {@code start} gives
 */
@SuppressWarnings("NullAway") // Any element, state or result may be null.
public record Measure(
    Mapper<Object, Object> start,
    Combiner<Object, Object, Object> merge,
    @Nullable Object zero,
    List<Mapper<Object, Object>> results,
    List<Distinct> distinct) {
  /** {@code one} is the state to merge once for each different {@code value}. */
  public record Distinct(Mapper<Object, Object> value, Object one) {}

  public Mapper<Object, Object> result() {
    return results.get(0);
  }

  /** Gives the functions' results as pairs: the first result, and then a pair of the rest. */
  public static Mapper<Object, Object> listing(List<Mapper<Object, Object>> functions) {
    Mapper<Object, Object> rest = value -> null;
    for (int i = functions.size() - 1; i >= 0; i--) {
      rest = new Forked(functions.get(i), rest);
    }
    return rest;
  }

  static Measure all(List<Measure> parts, Mapper<Object[], Object> maker) {
    Measure tree = treeOf(parts);
    int count = parts.size();
    var result = new InTurn(listing(tree.results), listed -> make(maker, listed, count));
    return new Measure(tree.start, tree.merge, tree.zero, List.of(result), tree.distinct);
  }

  /** Balanced, since columns take records apart only so deep. */
  private static Measure treeOf(List<Measure> parts) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    Measure a = treeOf(parts.subList(0, parts.size() / 2));
    Measure b = treeOf(parts.subList(parts.size() / 2, parts.size()));
    List<Mapper<Object, Object>> results = new ArrayList<>();
    a.results.forEach(it -> results.add(new InTurn(both -> ((Pair<?, ?>) both).key(), it)));
    b.results.forEach(it -> results.add(new InTurn(both -> ((Pair<?, ?>) both).value(), it)));
    List<Distinct> distinct = new ArrayList<>();
    a.distinct.forEach(it -> distinct.add(new Distinct(it.value, Pair.of(it.one, b.zero))));
    b.distinct.forEach(it -> distinct.add(new Distinct(it.value, Pair.of(a.zero, it.one))));
    return new Measure(
        new Forked(a.start, b.start),
        new Sidewise(a.merge, b.merge),
        Pair.of(a.zero, b.zero),
        results,
        distinct);
  }

  private static Object make(Mapper<Object[], Object> maker, Object listed, int count)
      throws Exception {
    Object[] results = new Object[count];
    int missing = 0;
    for (int i = 0; i < count; i++) {
      var rest = (Pair<?, ?>) listed;
      results[i] = rest.key();
      missing = missing == 0 && rest.key() == null ? i + 1 : missing;
      listed = rest.value();
    }
    try {
      return maker.apply(results);
    } catch (NullPointerException e) {
      if (missing == 0) {
        throw e;
      }
      throw new IllegalArgumentException(
          "Measure "
              + missing
              + " of all() found no value, and its result is null. Give it a component that can"
              + " be null, such as Long in place of long.",
          e);
    }
  }
}
