package dev.filbert.optimizer;

import dev.filbert.lineage.Lineage;
import dev.filbert.plan.Operator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One step of lineage, with what the rules need to know of it and of all that feeds it. */
public final class Step {
  /**
   * What planning has found out about a source.
   *
   * @param table its record, if it can be pruned and skipped
   */
  public record Input(long bytes, boolean isPure, @Nullable Class<?> table) {
    public static final Input NONE = new Input(0, true, null);
  }

  public final Lineage lineage;
  public final List<Step> inputs;
  public final Facts facts;

  /** Whether its tasks may be run again for each job: nothing that they call could tell. */
  public final boolean isRepeatable;

  /** Whether its elements come in an order that a join gave them. */
  final boolean followsJoin;

  /** See {@link Steadiness#readsAsCached}. The keys all feed this step. */
  final Map<Step, Boolean> readAsCached = new HashMap<>();

  final Input source;
  final Estimate estimate;
  private final BooleanSupplier persisted;

  /** {@code narrow} are the inputs that it reads without a shuffle. */
  public Step(
      Lineage lineage,
      List<Step> inputs,
      List<Step> narrow,
      Input source,
      Facts facts,
      BooleanSupplier persisted) {
    this.lineage = lineage;
    this.inputs = inputs;
    this.source = source;
    this.facts = facts;
    this.persisted = persisted;
    isRepeatable =
        isPersisted()
            || (source.isPure && facts.isPure() && narrow.stream().allMatch(it -> it.isRepeatable));
    followsJoin =
        lineage instanceof Lineage.Joined
            || (!Demand.movesKeys(this) && inputs.stream().anyMatch(it -> it.followsJoin));
    estimate = Estimate.of(this);
  }

  public boolean isPersisted() {
    return persisted.getAsBoolean();
  }

  public @Nullable Class<?> table() {
    return source.table;
  }

  @Nullable Operator operator() {
    return lineage instanceof Lineage.Transformed step ? step.operator() : null;
  }
}
