package dev.filbert.dataset;

import dev.filbert.Pair;
import dev.filbert.function.Mapper;
import dev.filbert.function.MultiMapper;
import dev.filbert.lineage.Call;
import dev.filbert.lineage.Lineage;
import dev.filbert.measure.Measure;
import dev.filbert.plan.Transforms;
import java.util.ArrayList;
import java.util.List;

/** A measure of each key's values, as maps and reduces. */
@SuppressWarnings("NullAway") // Any key, value or state may be null.
final class MeasureSteps {
  /** The slot of an element's own state. Each distinct count has one after it. */
  private static final int OWN = 0;

  private MeasureSteps() {}

  static Lineage byKey(Call call, Lineage pairs, Measure measure, int count) {
    return LineageSteps.mappedValues(call, states(call, pairs, measure, count), measure.result());
  }

  /** One pair with the state of all elements, or none if there is no element. */
  static Lineage whole(Call call, Lineage elements, Measure measure) {
    Lineage pairs = LineageSteps.keyedBy(call, elements, element -> 0);
    return states(call, pairs, measure, measure.distinct().isEmpty() ? 1 : 0);
  }

  private static Lineage states(Call call, Lineage pairs, Measure measure, int count) {
    Lineage started =
        measure.distinct().isEmpty()
            ? LineageSteps.mappedValues(call, pairs, measure.start())
            : withDistinct(call, pairs, measure, count);
    return LineageSteps.reduced(call, started, measure.merge(), count);
  }

  /**
   * Each value that is to be counted becomes part of a key, so that a reduce leaves it once, in any
   * partition and with any memory. The elements' own states go through the same shuffle.
   */
  private static Lineage withDistinct(Call call, Lineage pairs, Measure measure, int count) {
    List<Mapper<Object, Object>> functions = new ArrayList<>(List.of(measure.start()));
    Object[] ones = new Object[1 + measure.distinct().size()];
    for (Measure.Distinct distinct : measure.distinct()) {
      ones[functions.size()] = distinct.one();
      functions.add(distinct.value());
    }
    Object zero = measure.zero();
    // A distinct count by itself needs an element's own state only to keep a key without values.
    boolean isAlone = !(zero instanceof Pair);
    MultiMapper<Pair<Object, Pair<?, ?>>, Object> toSlots =
        (pair, out) -> {
          Pair<?, ?> rest = pair.value();
          if (!isAlone || ((Pair<?, ?>) rest.value()).key() == null) {
            out.accept(Pair.of(Pair.of(pair.key(), Pair.of(OWN, null)), rest.key()));
          }
          for (int slot = OWN + 1; rest.value() != null; slot++) {
            rest = (Pair<?, ?>) rest.value();
            if (rest.key() != null) {
              out.accept(Pair.of(Pair.of(pair.key(), Pair.of(slot, rest.key())), zero));
            }
          }
        };
    Mapper<Pair<Pair<Object, Pair<Integer, ?>>, Object>, Object> toStates =
        pair -> {
          int slot = pair.key().value().key();
          return Pair.of(pair.key().key(), slot == OWN ? pair.value() : ones[slot]);
        };
    Lineage listed = LineageSteps.mappedValues(call, pairs, Measure.listing(functions));
    Lineage slots =
        LineageSteps.narrow(call, listed, new Transforms.MapMulti(call.freeze(toSlots)));
    return LineageSteps.mapped(
        call, LineageSteps.reduced(call, slots, measure.merge(), count), toStates);
  }
}
