package dev.filbert.submitter;

import static java.util.Objects.requireNonNull;

import dev.filbert.bytecode.Guards;
import dev.filbert.column.Guard;
import dev.filbert.column.Use;
import dev.filbert.lineage.Call;
import dev.filbert.lineage.Graphs;
import dev.filbert.lineage.Lineage;
import dev.filbert.optimizer.Broadcasting;
import dev.filbert.optimizer.Demand;
import dev.filbert.optimizer.Facts;
import dev.filbert.optimizer.Obstacles;
import dev.filbert.optimizer.Pruning;
import dev.filbert.optimizer.Step;
import dev.filbert.plan.Routing;
import dev.filbert.plan.Sources;
import dev.filbert.plan.Transforms;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

/**
 * Plans a dataset again for what one job demands of it. The plan as written fixes partition counts
 * and where keys belong; a variant has the same elements in every part that the job looks at. It
 * serves one job, on the run's context.
 */
final class Variants {
  /** How many demands on one dataset a job tells apart. */
  private static final int MAX_DEMANDS = 256;

  /** How many variants of one are kept for later jobs. */
  private static final int MAX_VARIANTS = 32;

  /**
   * After this many tables in a stage, a join lies by key. That also ends a loop's growing stage.
   */
  private static final int MAX_TABLES = 6;

  private record Wanted(PlannedDataset dataset, Demand demand, boolean isFixed) {}

  private final RunJobs run;
  private final Planner planner;
  private final boolean willRun;
  private final Map<Wanted, List<Wanted>> needs = new HashMap<>();
  private final Map<PlannedDataset, Integer> demands = new HashMap<>();
  private final Map<Wanted, PlannedDataset> made = new HashMap<>();

  private Variants(RunJobs run, Planner planner, boolean willRun) {
    this.willRun = willRun;
    this.run = run;
    this.planner = planner;
  }

  /** {@code demand} is worked out off the event loop, with the functions that are new. */
  static Future<PlannedDataset> of(
      PlannedDataset last,
      Call call,
      Callable<Demand> demand,
      boolean willRun,
      RunJobs run,
      Planner planner) {
    List<PlannedDataset> unread =
        Graphs.dependenciesFirst(List.of(last), it -> it.step == null ? it.sources : List.of());
    unread.removeIf(it -> it.step != null);
    List<Facts> facts = new ArrayList<>();
    return run.offLoop(
            call,
            () -> {
              unread.forEach(it -> facts.add(Facts.of(it.lineage)));
              return demand.call();
            })
        .map(
            found -> {
              for (int i = 0; i < unread.size(); i++) {
                describe(unread.get(i), facts.get(i));
              }
              return new Variants(run, planner, willRun).plan(last, found);
            });
  }

  private static void describe(PlannedDataset dataset, Facts facts) {
    if (dataset.step == null) {
      dataset.step =
          new Step(
              dataset.lineage,
              dataset.sources.stream().map(it -> requireNonNull(it.step)).toList(),
              dataset.inputs.stream().map(it -> requireNonNull(it.dataset().step)).toList(),
              dataset.source,
              facts,
              () -> dataset.level != null);
    }
  }

  private PlannedDataset plan(PlannedDataset last, Demand demand) {
    Wanted root = wanted(last, demand);
    for (Wanted each : Graphs.dependenciesFirst(List.of(root), this::needsOf)) {
      PlannedDataset dataset = each.dataset;
      PlannedDataset variant =
          isSettled(each) ? Objects.requireNonNullElse(dataset.fixed, dataset) : variantOf(each);
      if (each.isFixed) {
        dataset.fixed = variant;
        run.persist(variant, dataset.level);
      }
      made.put(each, variant);
    }
    return requireNonNull(made.get(root));
  }

  private Wanted wanted(PlannedDataset dataset, Demand demand) {
    Step step = requireNonNull(dataset.step);
    var own = new Wanted(dataset, demand, false);
    if (!dataset.isOptimised) {
      return new Wanted(dataset, Demand.AS_WRITTEN, false);
    } else if (Demand.isFixed(step)
        || (dataset.lineage instanceof Lineage.Joined && !liesByHash(dataset))
        || demand.steadiness().readsAsCached(step, willRun)
        || (!needs.containsKey(own) && demands.getOrDefault(dataset, 0) >= MAX_DEMANDS)) {
      return new Wanted(dataset, Demand.AS_WRITTEN, true);
    }
    return own;
  }

  private List<Wanted> needsOf(Wanted wanted) {
    PlannedDataset dataset = wanted.dataset;
    List<Wanted> inputs = new ArrayList<>();
    for (int i = 0; !isSettled(wanted) && i < dataset.sources.size(); i++) {
      inputs.add(wanted(dataset.sources.get(i), wanted.demand.on(requireNonNull(dataset.step), i)));
    }
    demands.merge(dataset, 1, Integer::sum);
    needs.put(wanted, inputs);
    return inputs;
  }

  /** Whether it has one way of being computed, which can no longer change. */
  private static boolean isSettled(Wanted wanted) {
    PlannedDataset fixed = wanted.dataset.fixed;
    return !wanted.dataset.isOptimised
        || (wanted.isFixed && fixed != null && fixed.published != null);
  }

  private static boolean liesByHash(PlannedDataset dataset) {
    return dataset.partitioning != null && dataset.partitioning.routing instanceof Routing.ByHash;
  }

  private PlannedDataset variantOf(Wanted wanted) {
    PlannedDataset dataset = wanted.dataset;
    Demand demand = wanted.demand;
    Step step = requireNonNull(dataset.step);
    if (dataset.work instanceof PlannedDataset.Ready ready
        && ready.operator() instanceof Sources.Splits table) {
      return kept(
          dataset,
          List.of(demand.use(), demand.guards()),
          () -> {
            Guard guard = Guards.all(demand.guards());
            String columns = StageText.ofColumns(requireNonNull(step.table()), demand.use());
            return planner
                .variantOf(dataset)
                .computedBy(new Sources.Splits(table.splits(), demand.use(), guard))
                .noting(
                    columns + (guard.equals(Guard.OPEN) ? "" : ", skips what cannot have " + guard))
                .showing(columns, false);
          });
    }
    if (dataset.lineage instanceof Lineage.Shared) {
      return kept(
          dataset,
          demand.use(),
          () ->
              planner
                  .variantOf(dataset)
                  .reads(dataset)
                  .partitionedBy(dataset.partitioning)
                  .computedBy(new Transforms.Project(demand.use())));
    }
    List<PlannedDataset> inputs = new ArrayList<>();
    List<Use> uses = new ArrayList<>();
    for (Wanted input : requireNonNull(needs.get(wanted))) {
      // What is kept of the values is this step's demand, even if its input gives more.
      uses.add(
          Demand.movesKeys(step)
              ? Pruning.valueOf(demand.on(step, inputs.size()).use())
              : Use.WHOLE);
      inputs.add(made.get(input));
    }
    if (dataset.lineage instanceof Lineage.Joined join && liesByHash(dataset)) {
      return joinOf(dataset, join, demand, inputs, uses);
    }
    return kept(
        dataset,
        List.of(inputs, uses),
        () -> {
          String obstacle = step.facts.obstacle();
          PlannedDataset variant =
              planner
                  .planAgain(dataset, rewritten(dataset, step), inputs, uses)
                  .showing(Obstacles.costOf(step, demand), true);
          return obstacle == null ? variant : variant.noting("not fully understood: " + obstacle);
        });
  }

  private static Lineage rewritten(PlannedDataset dataset, Step step) {
    if (!(dataset.lineage instanceof Lineage.Transformed it)) {
      return dataset.lineage;
    } else if (!step.facts.isPure()) {
      return it.with(new Transforms.CountedAs(dataset.id, it.operator()));
    }
    return it.operator() instanceof Transforms.Filter filter
        ? it.with(new Transforms.Filter(filter.condition(), Pruning.readBy(step)))
        : it;
  }

  /** Each side that is shuffled is a dataset of its own, which the join's variants can share. */
  private PlannedDataset joinOf(
      PlannedDataset dataset,
      Lineage.Joined join,
      Demand demand,
      List<PlannedDataset> inputs,
      List<Use> uses) {
    Partitioning byKey = requireNonNull(dataset.partitioning);
    Step step = requireNonNull(dataset.step);
    Broadcasting rule = Broadcasting.of(step, demand);
    PlannedDataset streamed = rule == null ? null : inputs.get(1 - rule.held());
    boolean mayBroadcast =
        streamed != null
            && !byKey.matches(streamed.partitioning)
            && streamed.tables < MAX_TABLES
            && 2L * streamed.partitions >= dataset.partitions
            && run.broadcastSize() > 0;
    List<JoinPlans.Side> sides = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      PlannedDataset input = inputs.get(i);
      Use use = uses.get(i);
      Supplier<PlannedDataset> shuffle = () -> planner.shuffled(dataset, input, use);
      PlannedDataset shuffled;
      if (byKey.matches(input.partitioning) && !(mayBroadcast && input != streamed)) {
        shuffled = null;
      } else if (requireNonNull(dataset.sources.get(i).step).isRepeatable) {
        shuffled = kept(dataset, List.of(i, input, use), shuffle);
      } else {
        shuffled = dataset.shuffledOnce.computeIfAbsent(i, side -> shuffle.get());
      }
      sides.add(new JoinPlans.Side(input, use, shuffled));
    }
    return kept(
        dataset,
        List.of(sides, mayBroadcast),
        () -> {
          PlannedDataset variant = planner.variantOf(dataset);
          return mayBroadcast
              ? JoinPlans.undecided(
                  variant, join.kind(), sides, requireNonNull(rule), run.broadcastSize())
              : JoinPlans.byKey(variant, join.kind(), sides)
                  .partitionedBy(byKey)
                  .showing(Obstacles.toBroadcast(step, demand, run.broadcastSize()), true);
        });
  }

  private static PlannedDataset kept(
      PlannedDataset dataset, Object key, Supplier<PlannedDataset> make) {
    Map<Object, PlannedDataset> variants = dataset.variants;
    PlannedDataset variant = variants.remove(key);
    variant = variant == null ? make.get() : variant;
    variants.put(key, variant);
    if (variants.size() > MAX_VARIANTS) {
      variants.remove(variants.keySet().iterator().next());
    }
    return variant;
  }
}
