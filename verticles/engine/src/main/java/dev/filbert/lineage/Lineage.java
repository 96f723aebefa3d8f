package dev.filbert.lineage;

import dev.filbert.Source;
import dev.filbert.plan.Aggregating;
import dev.filbert.plan.Operator;
import dev.filbert.plan.Routing;
import dev.filbert.plan.Sorting;
import dev.filbert.serial.Frozen;
import dev.filbert.table.JoinKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a dataset is made, as data. One call to the API gives a small tree of these, whose leaves are
 * sources or {@link Reference}s to earlier datasets. Where a partition count is 0, none was asked
 * for.
 */
public sealed interface Lineage {
  /** The call that made it. */
  Call call();

  default List<Lineage> inputs() {
    return List.of();
  }

  /** What is made from one input. */
  sealed interface Unary extends Lineage {
    Lineage input();

    @Override
    default List<Lineage> inputs() {
      return List.of(input());
    }
  }

  /** What is made from two. */
  sealed interface Binary extends Lineage {
    Lineage left();

    Lineage right();

    @Override
    default List<Lineage> inputs() {
      return List.of(left(), right());
    }
  }

  /** What needs all of a key's pairs in one partition, wherever that is. */
  sealed interface ByKey extends Lineage {
    int partitions();
  }

  /** Another dataset of the program, which others may use too. A tree ends here. */
  record Reference(Definition dataset) implements Lineage {
    @Override
    public Call call() {
      return dataset.lineage().call();
    }
  }

  record Range(Call call, long from, long until, int partitions) implements Lineage {}

  record Parallelized(Call call, Slices slices) implements Lineage {}

  record Read(Call call, Frozen<Source<?>> source, int partitions) implements Lineage {}

  /** An operator on each partition by itself. It {@code keepsKeys} if none leaves its partition. */
  record Transformed(Call call, Lineage input, Operator operator, boolean keepsKeys)
      implements Unary {
    public Transformed with(Operator other) {
      return new Transformed(call, input, other, keepsKeys);
    }
  }

  record Indexed(Call call, Lineage input) implements Unary {}

  record Coalesced(Call call, Lineage input, int partitions) implements Unary {}

  record Union(Call call, Lineage left, Lineage right) implements Binary {}

  /** An operator on the partitions of both that have the same number. */
  record Zipped(Call call, Lineage left, Lineage right, Operator operator) implements Binary {}

  record Cartesian(Call call, Lineage left, Lineage right) implements Binary {}

  record Partitioned(Call call, Lineage input, Routing routing, int partitions) implements Unary {}

  /** Partitioned into ranges of keys, within which they are {@code sorted} or not. */
  record Ranged(Call call, Lineage input, Sorting order, int partitions, boolean sorted)
      implements Unary {}

  record Aggregated(Call call, Lineage input, Aggregating functions, int partitions)
      implements Unary, ByKey {}

  record Grouped(Call call, List<Lineage> inputs, int partitions) implements ByKey {}

  /** Pairs of a key and both sides' values, where a side without one has null. */
  record Joined(Call call, Lineage left, Lineage right, JoinKind kind, int partitions)
      implements Binary, ByKey {}

  /** To be saved in {@code folder} or, without one, in the submitter's own. */
  record Checkpointed(Call call, Lineage input, @Nullable String folder) implements Unary {}

  /** To be found by name among what the cluster keeps for all runs, or else added to that. */
  record Shared(Call call, Lineage input, String name) implements Unary {}

  /** What is left of a {@link Checkpointed} once it has been planned. */
  record Saved(Call call) implements Lineage {}
}
