package dev.filbert.optimizer;

import dev.filbert.column.Guard;
import dev.filbert.column.Use;
import dev.filbert.lineage.Call;
import dev.filbert.lineage.Lineage;
import dev.filbert.plan.Terminal;
import dev.filbert.plan.Terminals;
import java.util.List;

/**
 * What a job wants of a dataset. It starts at the action, and each step turns it into a demand on
 * its inputs. Jobs whose demands on a step are equal share what it computes.
 *
 * @param guards what a table's rows must all meet to matter
 */
public record Demand(Use use, List<Guard> guards, Steadiness steadiness) {
  /** All of every element, in any order. */
  public static final Demand ELEMENTS = new Demand(Use.WHOLE, List.of(), Steadiness.FREE);

  /** The dataset just as it is without the optimiser. */
  public static final Demand AS_WRITTEN = new Demand(Use.WHOLE, List.of(), Steadiness.AS_WRITTEN);

  /** What an action wants. It reads class files, and may block. */
  public static Demand of(Call call, Terminal action) {
    if (action instanceof Terminals.Count) {
      return new Demand(Use.SHELL, List.of(), Steadiness.FREE);
    } else if (action instanceof Terminals.SampleKeys) {
      // As steady as the sort's own, so that both use the same joins.
      return new Demand(
          Pruning.keyed(Use.SHELL), List.of(), new Steadiness(null, Use.WHOLE, false, false));
    } else if (action instanceof Terminals.Fold fold) {
      Facts facts = Facts.of(call, fold.function());
      return of(fold.zero() == null ? Use.WHOLE : facts.useOf(0, 1, Use.WHOLE), facts.isPure());
    } else if (action instanceof Terminals.Foreach each) {
      return of(Facts.of(call, each.action()).useOf(0, 0, Use.WHOLE), false);
    } else if (action instanceof Terminals.Least least) {
      return of(Use.WHOLE, Facts.of(call, least.key(), least.order().custom()).isPure());
    }
    return action instanceof Terminals.Collect
            || action instanceof Terminals.Take
            || (action instanceof Terminals.Write write && write.toFiles())
        ? ELEMENTS
        : AS_WRITTEN;
  }

  /**
   * Whether a step is computed one way for all jobs, as a cache is. An aggregate needs all its
   * parts, and what feeds a shuffle is run again for a job that needs more only if it is pure.
   */
  public static boolean isFixed(Step step) {
    if (step.lineage instanceof Lineage.Aggregated) {
      return true;
    }
    return movesKeys(step)
        && !(step.lineage instanceof Lineage.Joined)
        && !(step.facts.isPure() && step.inputs.stream().allMatch(input -> input.isRepeatable));
  }

  /** The demand on one of a step's inputs. */
  public Demand on(Step step, int input) {
    if (step.lineage instanceof Lineage.Joined) {
      // A side that may be computed only once must serve every job.
      Steadiness steady =
          (step.inputs.get(input).isRepeatable ? steadiness : Steadiness.AS_WRITTEN)
              .of(step, input);
      return new Demand(
          steady.use() != null ? steady.use() : Pruning.useOf(step, input, use), List.of(), steady);
    }
    return new Demand(
        Pruning.useOf(step, input, use),
        Skipping.guardsOf(step, guards),
        steadiness.of(step, input));
  }

  public static boolean movesKeys(Step step) {
    return step.lineage instanceof Lineage.ByKey
        || step.lineage instanceof Lineage.Partitioned
        || step.lineage instanceof Lineage.Ranged;
  }

  private static Demand of(Use use, boolean isPure) {
    return new Demand(use, List.of(), isPure ? Steadiness.FREE : Steadiness.SEEN);
  }
}
