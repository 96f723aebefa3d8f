package dev.filbert.optimizer;

import dev.filbert.lineage.Lineage;
import dev.filbert.plan.Samples;
import dev.filbert.plan.Transforms;
import dev.filbert.table.JoinKind;

/**
 * A guess at a dataset's size, from its lineage alone. It only says which side of a join to
 * measure.
 *
 * @param share how much of its sources is left
 */
record Estimate(double bytes, double share) {
  /** What a filter or an aggregation is taken to leave, and a flat map to start from. */
  private static final double USUAL_SHARE = 0.25;

  static Estimate of(Step step) {
    if (step.inputs.isEmpty()) {
      return new Estimate(step.source.bytes(), 1);
    }
    Estimate first = step.inputs.get(0).estimate;
    Estimate last = step.inputs.get(step.inputs.size() - 1).estimate;
    if (step.operator() instanceof Transforms.Filter) {
      return first.times(USUAL_SHARE);
    } else if (step.operator() instanceof Samples.Even sample) {
      return first.times(sample.fraction());
    } else if (step.operator() instanceof Samples.Share share) {
      return first.times(share.until() - share.from());
    } else if (step.lineage instanceof Lineage.Aggregated) {
      return new Estimate(first.bytes * USUAL_SHARE, first.share);
    } else if (step.operator() instanceof Transforms.FlatMap
        || step.operator() instanceof Transforms.MapMulti) {
      return new Estimate(first.bytes / USUAL_SHARE, first.share);
    } else if (step.lineage instanceof Lineage.Joined join && join.kind() == JoinKind.INNER) {
      // As when each row of the larger table refers to one of the smaller.
      boolean firstRefers = first.bytes / first.share >= last.bytes / last.share;
      return firstRefers ? first.times(last.share) : last.times(first.share);
    } else if (step.lineage instanceof Lineage.Cartesian) {
      return new Estimate(first.bytes * last.bytes, 1);
    }
    return step.inputs.size() == 1 ? first : new Estimate(first.bytes + last.bytes, 1);
  }

  private Estimate times(double factor) {
    return new Estimate(bytes * factor, Math.min(1, share * factor));
  }
}
