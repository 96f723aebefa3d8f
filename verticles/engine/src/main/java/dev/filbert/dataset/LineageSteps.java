package dev.filbert.dataset;

import static java.util.Objects.requireNonNull;

import dev.filbert.Pair;
import dev.filbert.column.Chain;
import dev.filbert.function.Combiner;
import dev.filbert.function.Mapper;
import dev.filbert.lineage.Call;
import dev.filbert.lineage.Lineage;
import dev.filbert.plan.Aggregating;
import dev.filbert.plan.Operator;
import dev.filbert.plan.Sorting;
import dev.filbert.plan.Transforms;
import dev.filbert.serial.Frozen;
import java.util.Iterator;
import java.util.List;

/** The steps that several transformations are composed of. */
final class LineageSteps {
  private LineageSteps() {}

  /** An operator on each partition, after which keys may be anywhere. */
  static Lineage narrow(Call call, Lineage input, Operator operator) {
    return new Lineage.Transformed(call, input, operator, false);
  }

  /** The same, for an operator that leaves every key where it is. */
  static Lineage keepingKeys(Call call, Lineage input, Operator operator) {
    return new Lineage.Transformed(call, input, operator, true);
  }

  static Lineage mapped(Call call, Lineage input, Mapper<?, ?> function) {
    return mapped(call, input, function, Chain.Role.MAP);
  }

  static Lineage mappedValues(Call call, Lineage pairs, Mapper<?, ?> function) {
    return keepingKeys(call, pairs, new Transforms.MapValues(call.freeze(function)));
  }

  static <T, R> Lineage wholePartitions(
      Call call, Lineage input, Mapper<Iterator<T>, Iterator<R>> function) {
    requireNonNull(function);
    Combiner<Integer, Iterator<T>, Iterator<R>> anyIndex = (index, all) -> function.apply(all);
    return narrow(call, input, new Transforms.MapPartitions(call.freeze(anyIndex)));
  }

  static Lineage keys(Call call, Lineage pairs) {
    return mapped(call, pairs, (Mapper<Pair<?, ?>, ?>) pair -> pair.key(), Chain.Role.KEYS);
  }

  static Lineage values(Call call, Lineage pairs) {
    return mapped(call, pairs, (Mapper<Pair<?, ?>, ?>) pair -> pair.value(), Chain.Role.VALUES);
  }

  static Lineage keyedBy(Call call, Lineage input, Mapper<?, ?> key) {
    return narrow(call, input, new Transforms.KeyBy(call.freeze(key)));
  }

  private static Lineage mapped(Call call, Lineage input, Mapper<?, ?> function, Chain.Role role) {
    return narrow(call, input, new Transforms.Map(call.freeze(function), role));
  }

  /** Each element as a key, for the operators that treat datasets as sets. */
  static Lineage asKeys(Call call, Lineage input) {
    return mapped(call, input, (Mapper<?, ?>) value -> new Pair<>(value, 0L));
  }

  static Lineage distinctKeys(Call call, Lineage input, int count) {
    return reduced(call, asKeys(call, input), (Combiner<?, ?, ?>) (first, second) -> first, count);
  }

  static Lineage reduced(Call call, Lineage pairs, Combiner<?, ?, ?> function, int count) {
    Frozen<Combiner<Object, Object, Object>> frozen = call.freeze(function);
    return new Lineage.Aggregated(call, pairs, new Aggregating(null, null, frozen, frozen), count);
  }

  /** Balanced, so that a union of thousands is only a few steps deep. */
  static Lineage union(Call call, List<Lineage> inputs) {
    int half = inputs.size() / 2;
    return half == 0
        ? inputs.get(0)
        : new Lineage.Union(
            call,
            union(call, inputs.subList(0, half)),
            union(call, inputs.subList(half, inputs.size())));
  }

  static Lineage sorted(Call call, Lineage pairs, Sorting order, int count) {
    return new Lineage.Ranged(call, pairs, order, count, true);
  }
}
