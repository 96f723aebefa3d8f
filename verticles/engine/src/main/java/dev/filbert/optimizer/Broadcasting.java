package dev.filbert.optimizer;

import dev.filbert.column.Part;
import dev.filbert.lineage.Lineage;
import dev.filbert.table.JoinKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A join need not move its large side if every task can hold all of the other. That side is
 * shuffled first, and measured; this rule says which it is.
 *
 * @param held the input that may be broadcast: 0 for the left one, or 1
 * @param column of the other side's table, if its rows can be dropped by the held keys as they are
 *     read
 */
public record Broadcasting(int held, @Nullable String column) {
  /** Null if the join must lie by key. */
  public static @Nullable Broadcasting of(Step join, Demand demand) {
    int held = heldSide(join, demand);
    // No shuffle keeps the other side, so each job computes it again.
    if (held < 0 || !join.inputs.get(1 - held).isRepeatable) {
      return null;
    }
    boolean isInner = ((Lineage.Joined) join.lineage).kind() == JoinKind.INNER;
    return new Broadcasting(
        held, isInner ? Skipping.columnOf(join.inputs.get(1 - held), List.of(Part.KEY)) : null);
  }

  /** -1 if the kind of join, or what follows it, allows neither. */
  static int heldSide(Step join, Demand demand) {
    var lineage = (Lineage.Joined) join.lineage;
    JoinKind kind = lineage.kind();
    if (lineage.partitions() > 0
        || demand.steadiness().seesPartitions()
        || kind == JoinKind.FULL_OUTER) {
      return -1;
    }
    // No task could tell that a held row has no match anywhere, so those must not be wanted.
    boolean leftIsSmaller =
        join.inputs.get(0).estimate.bytes() < join.inputs.get(1).estimate.bytes();
    return kind == JoinKind.RIGHT_OUTER || (kind == JoinKind.INNER && leftIsSmaller) ? 0 : 1;
  }
}
