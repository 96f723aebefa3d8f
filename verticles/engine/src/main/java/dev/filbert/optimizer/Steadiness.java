package dev.filbert.optimizer;

import dev.filbert.column.Use;
import dev.filbert.lineage.Lineage;
import dev.filbert.plan.Samples;
import dev.filbert.plan.Transforms;
import org.jspecify.annotations.Nullable;

/**
 * A join's order follows from its sides' sizes, and those from what is pruned. So beneath a step
 * that depends on order, a join is pruned for that step alone, whatever follows it in this job.
 *
 * @param owner that step, if there is one
 * @param use what it would use of these elements if all of its own were used
 * @param seesPartitions whether keys must lie where the plan without the optimiser has them
 * @param countsPositions whether elements must line up with those of other datasets over the join
 */
public record Steadiness(
    @Nullable Step owner, @Nullable Use use, boolean seesPartitions, boolean countsPositions) {
  static final Steadiness FREE = new Steadiness(null, null, false, false);
  static final Steadiness SEEN = new Steadiness(null, null, true, false);
  static final Steadiness AS_WRITTEN = new Steadiness(null, Use.WHOLE, true, true);

  /**
   * Whether a step is read as a cache holds it. A cached join lies by key, so an owner that has
   * once run over one in either order keeps to that, whatever is persisted later.
   */
  public boolean readsAsCached(Step step, boolean willRun) {
    if (owner == null || !step.followsJoin) {
      return step.isPersisted();
    } else if (willRun) {
      owner.readAsCached.putIfAbsent(step, step.isPersisted());
    }
    return owner.readAsCached.getOrDefault(step, step.isPersisted());
  }

  /** What an input must keep to. */
  Steadiness of(Step step, int input) {
    Lineage lineage = step.lineage;
    if (lineage instanceof Lineage.Joined) {
      return use == null
          ? FREE
          : new Steadiness(
              countsPositions ? step : owner, Pruning.useOf(step, input, use), false, false);
    } else if (Demand.movesKeys(step)) {
      // The order of a group, of a stable sort and of a sum all show.
      return new Steadiness(step, Pruning.useOf(step, input, Use.WHOLE), false, false);
    } else if (countsPositions
        || lineage instanceof Lineage.Indexed
        || lineage instanceof Lineage.Zipped
        || step.operator() instanceof Transforms.ZipWithUniqueId
        || step.operator() instanceof Samples.Drawing) {
      return AS_WRITTEN;
    } else if (!step.facts.isPure()) {
      // It may count its calls, or ask for its partition.
      return new Steadiness(step, Pruning.useOf(step, input, Use.WHOLE), true, false);
    }
    return use == null
        ? this
        : new Steadiness(owner, Pruning.useOf(step, input, use), seesPartitions, false);
  }
}
