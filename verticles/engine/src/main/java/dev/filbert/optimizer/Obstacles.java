package dev.filbert.optimizer;

import dev.filbert.column.Use;
import dev.filbert.lineage.Lineage;
import dev.filbert.plan.Transforms;
import org.jspecify.annotations.Nullable;

/** Most functions that the analysis gives up on cost nothing. These are the ones that do. */
public final class Obstacles {
  private Obstacles() {}

  /** What is read only because this step's function was not understood, and why; or null. */
  public static @Nullable String costOf(Step step, Demand demand) {
    if (step.facts.obstacle() == null
        || !(step.lineage instanceof Lineage.Transformed)
        || !hasRowsOfTable(step.inputs.get(0))) {
      return null;
    }
    boolean filters = step.operator() instanceof Transforms.Filter;
    boolean widens =
        Pruning.useOf(step, 0, Use.SHELL).isWhole() && !(filters && demand.use().isWhole());
    if (widens) {
      return "needs every column: " + step.facts.obstacle();
    }
    return filters && !step.facts.isPure()
        ? "cannot skip files or row groups: " + step.facts.obstacle()
        : null;
  }

  /** The function that keeps a join from broadcasting a side that looks small enough; or null. */
  public static @Nullable String toBroadcast(Step join, Demand demand, long limit) {
    int held = Broadcasting.heldSide(join, demand);
    if (held < 0 || join.inputs.get(held).estimate.bytes() > limit) {
      return null;
    }
    Step step = join.inputs.get(1 - held);
    while (!step.isRepeatable && step.facts.isPure() && step.inputs.size() == 1) {
      step = step.inputs.get(0);
    }
    return step.isRepeatable || step.facts.isPure()
        ? null
        : "cannot broadcast a side, because of %s: %s"
            .formatted(step.lineage.call().site, step.facts.obstacle());
  }

  private static boolean hasRowsOfTable(Step step) {
    while (!step.isPersisted() && step.operator() instanceof Transforms.Filter) {
      step = step.inputs.get(0);
    }
    return !step.isPersisted() && step.table() != null;
  }
}
