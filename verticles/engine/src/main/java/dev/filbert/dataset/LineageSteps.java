package dev.filbert.dataset;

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

  static Lineage sorted(Call call, Lineage pairs, Sorting order, int count) {
    return new Lineage.Ranged(call, pairs, order, count, true);
  }
}
