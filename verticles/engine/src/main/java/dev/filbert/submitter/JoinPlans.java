package dev.filbert.submitter;

import static java.util.Objects.requireNonNull;

import dev.filbert.column.Use;
import dev.filbert.optimizer.Broadcasting;
import dev.filbert.plan.BroadcastJoin;
import dev.filbert.plan.Keyed;
import dev.filbert.plan.KeyedInput;
import dev.filbert.protocol.NarrowInput;
import dev.filbert.table.JoinKind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The two methods of an optimised join. Both give it the partition count that it was planned with.
 */
final class JoinPlans {
  /** {@code shuffled} has the pairs by key, unless they lie that way already. */
  record Side(PlannedDataset pairs, Use use, @Nullable PlannedDataset shuffled) {}

  private JoinPlans() {}

  static PlannedDataset byKey(PlannedDataset join, JoinKind kind, List<Side> sides) {
    List<KeyedInput> inputs = new ArrayList<>();
    for (Side side : sides) {
      join.reads(side.shuffled == null ? side.pairs : side.shuffled);
      inputs.add(
          new KeyedInput(
              side.shuffled == null ? KeyedInput.Way.NARROW : KeyedInput.Way.INPUTS_SHUFFLE,
              inputs.size(),
              side.use));
    }
    return join.withTable()
        .noting("joins by key")
        .computedBy(new Keyed.Join(inputs.get(0), inputs.get(1), kind, join.call.site));
  }

  /** It claims no partitioning, since what follows is planned before the held side is measured. */
  static PlannedDataset undecided(
      PlannedDataset join, JoinKind kind, List<Side> sides, Broadcasting rule, long limit) {
    PlannedDataset streamed = sides.get(1 - rule.held()).pairs;
    join.reads(requireNonNull(sides.get(rule.held()).shuffled));
    if (streamed.partitions > join.partitions) {
      join.reads(streamed, NarrowInput.Mapping.COALESCED, join.partitions);
    } else {
      join.reads(streamed);
    }
    return join.withTable()
        .noting(
            "broadcasts the %s side%s if it measures at most %s, or else joins by key"
                .formatted(
                    rule.held() == 0 ? "left" : "right",
                    rule.column() == null ? "" : " and reads only its keys in " + rule.column(),
                    limit % (1 << 20) == 0 ? (limit >> 20) + " MiB" : limit + " bytes"))
        .needs(new PlannedDataset.MeasureFirst(kind, sides, rule));
  }

  /** Settles an undecided join, whose held side takes so many bytes in memory. */
  static void decide(
      PlannedDataset join, PlannedDataset.MeasureFirst work, long bytes, long limit) {
    int held = work.rule().held();
    if (bytes <= limit) {
      join.computedBy(
          new BroadcastJoin(
              work.kind(),
              held == 0,
              work.sides().get(1 - held).use,
              work.rule().column(),
              join.call.site));
    } else {
      join.inputs.clear();
      join.tables = 0;
      byKey(join, work.kind(), work.sides());
    }
  }
}
