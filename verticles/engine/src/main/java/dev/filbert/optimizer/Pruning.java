package dev.filbert.optimizer;

import static java.util.Objects.requireNonNullElse;

import dev.filbert.Triple;
import dev.filbert.column.Part;
import dev.filbert.column.Use;
import dev.filbert.lineage.Lineage;
import dev.filbert.plan.Operator;
import dev.filbert.plan.Samples;
import dev.filbert.plan.Sorts;
import dev.filbert.plan.Transforms;
import java.util.List;
import java.util.stream.Stream;

/** A step needs of its input only what it looks at itself, and what is looked at after it. */
public final class Pruning {
  private static final List<Part> THIRDS =
      Stream.of("first", "second", "third").map(name -> Part.of(Triple.class, name)).toList();

  private Pruning() {}

  /** What is used of an input's elements, if {@code use} is of the step's. */
  static Use useOf(Step step, int input, Use use) {
    Lineage lineage = step.lineage;
    Part side = input == 0 ? Part.KEY : Part.VALUE;
    if (lineage instanceof Lineage.Transformed transformed) {
      return useOf(transformed.operator(), step.facts, use);
    } else if (lineage instanceof Lineage.Union || lineage instanceof Lineage.Coalesced) {
      return use;
    } else if (lineage instanceof Lineage.Zipped
        || lineage instanceof Lineage.Cartesian
        || lineage instanceof Lineage.Indexed) {
      return part(use, side);
    } else if (lineage instanceof Lineage.Partitioned || lineage instanceof Lineage.Ranged) {
      return keyed(valueOf(use));
    } else if (lineage instanceof Lineage.Joined) {
      return keyed(part(valueOf(use), side));
    } else if (lineage instanceof Lineage.Grouped) {
      Use groups = valueOf(use);
      if (step.inputs.size() > 1) {
        groups = part(groups, step.inputs.size() == 2 ? side : THIRDS.get(input));
      }
      return keyed(part(groups, Part.ELEMENT));
    } else if (lineage instanceof Lineage.Aggregated it) {
      Use added = step.facts.useOf(0, 1, Use.WHOLE);
      if (it.functions().create() != null) {
        return keyed(added.and(step.facts.useOf(2, 0, Use.WHOLE)));
      }
      // Without a zero, the first value is the aggregate.
      return it.functions().zero() == null ? Use.WHOLE : keyed(added);
    }
    return Use.WHOLE;
  }

  /** What a table or shuffle must keep of the values of pairs that have this use. */
  public static Use valueOf(Use ofPairs) {
    return part(ofPairs, Part.VALUE);
  }

  /** What a filter looks at itself. */
  public static Use readBy(Step filter) {
    return filter.facts.useOf(0, 0, Use.WHOLE);
  }

  /** A key is compared, so all of it is used. */
  static Use keyed(Use value) {
    return value.isWhole() ? value : Use.only(Part.KEY, Use.WHOLE).and(Use.only(Part.VALUE, value));
  }

  private static Use useOf(Operator operator, Facts facts, Use use) {
    if (operator instanceof Transforms.Map || operator instanceof Transforms.MapMulti) {
      return facts.useOf(0, 0, use);
    } else if (operator instanceof Transforms.KeyBy) {
      return facts.useOf(0, 0, part(use, Part.KEY)).and(valueOf(use));
    } else if (operator instanceof Transforms.FlatMap) {
      return facts.useOf(0, 0, Use.only(Part.ELEMENT, use));
    } else if (operator instanceof Transforms.MapValues) {
      return Use.only(Part.KEY, use.of(Part.KEY))
          .and(Use.only(Part.VALUE, facts.useOf(0, 0, valueOf(use))));
    } else if (operator instanceof Transforms.Filter) {
      return use.and(facts.useOf(0, 0, Use.WHOLE));
    } else if (operator instanceof Transforms.Deal) {
      return valueOf(use);
    } else if (operator instanceof Transforms.ZipWithUniqueId) {
      return part(use, Part.KEY);
    } else if (operator instanceof Sorts.Groups) {
      return use.and(Use.at(List.of(Part.VALUE, Part.ELEMENT), facts.useOf(0, 0, Use.WHOLE)));
    } else if (operator instanceof Sorts.Pairs || operator instanceof Samples.ByKey) {
      return keyed(valueOf(use));
    }
    return operator instanceof Samples.Drawing ? use : Use.WHOLE;
  }

  private static Use part(Use use, Part part) {
    return requireNonNullElse(use.of(part), Use.SHELL);
  }
}
