package dev.filbert.submitter;

import static java.util.Objects.requireNonNull;

import dev.filbert.JobFailedException;
import dev.filbert.Source;
import dev.filbert.column.Guard;
import dev.filbert.column.Use;
import dev.filbert.lineage.Definition;
import dev.filbert.lineage.Lineage;
import dev.filbert.optimizer.Step;
import dev.filbert.plan.Aggregating;
import dev.filbert.plan.Keyed;
import dev.filbert.plan.KeyedInput;
import dev.filbert.plan.Operator;
import dev.filbert.plan.Routing;
import dev.filbert.plan.Sources;
import dev.filbert.plan.Transforms;
import dev.filbert.protocol.NarrowInput;
import dev.filbert.serial.Frozen;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns lineage into planned datasets: it finds their partitions, and where shuffles are needed. It
 * runs no job and sends nothing. Each definition is planned once, on the run's context.
 */
final class Planner {
  /** A source's partitions, and the files that they read. */
  record Splits(
      List<Frozen<Source.Split<?>>> splits,
      List<Path> files,
      Step.Input input,
      boolean isTable,
      @Nullable InputVersion version) {}

  /** What a source is taken to hold if it does not say. */
  static final long UNKNOWN_BYTES = 64 << 20;

  /** On either side of a shuffle. Each takes the scheduler memory, even if it is empty. */
  private static final int MAX_SHUFFLED_PARTITIONS = 500_000;

  private final AtomicInteger datasets = new AtomicInteger();
  private final IntSupplier stages;
  private final boolean optimises;
  private final Function<Lineage.Read, Future<Splits>> splitter;

  /** {@code splitter} is all the I/O that planning takes. */
  Planner(IntSupplier stages, boolean optimises, Function<Lineage.Read, Future<Splits>> splitter) {
    this.stages = stages;
    this.optimises = optimises;
    this.splitter = splitter;
  }

  /** An id that no dataset, broadcast or accumulator of the run has. For any thread. */
  int nextId() {
    return datasets.getAndIncrement();
  }

  Future<PlannedDataset> plan(Definition definition) {
    Memo<PlannedDataset> wanted = memoOf(definition);
    return wanted.isDone()
        ? wanted.get()
        : Memo.getAll(List.of(definition), this::memoOf, Definition::inputs)
            .map(done -> wanted.value());
  }

  /** The definition's plan, if it has one already. */
  Optional<PlannedDataset> planOf(Definition definition) {
    return Optional.of(memoOf(definition)).filter(Memo::isDone).map(Memo::value);
  }

  /**
   * Plans a keyed operator again, for the hash, if its ranges have turned out to part equal keys.
   */
  void reconsider(PlannedDataset dataset) {
    if (dataset.work instanceof PlannedDataset.Wired wired
        && !requireNonNull(dataset.partitioning).joinsEqualKeys) {
      dataset.inputs.clear();
      dataset.shuffles.clear();
      dataset.tables = 0;
      var hash = new Partitioning(dataset.call, dataset.partitions, new Routing.ByHash());
      wire(dataset, wired.lineage(), wired.pairs(), wired.uses(), hash);
    }
  }

  /** A dataset like this one, with no input or work yet. */
  PlannedDataset variantOf(PlannedDataset written) {
    PlannedDataset variant = create(written.lineage, written.partitions);
    variant.writtenId = written.writtenId;
    return variant;
  }

  /** The same step over other inputs, of whose values it keeps only {@code uses}. */
  PlannedDataset planAgain(
      PlannedDataset written, Lineage step, List<PlannedDataset> inputs, List<Use> uses) {
    if (step instanceof Lineage.ByKey keyed) {
      return wire(variantOf(written), keyed, inputs, uses, requireNonNull(written.partitioning));
    } else if (step instanceof Lineage.Partitioned || step instanceof Lineage.Ranged) {
      return spread(
          variantOf(written), inputs.get(0), requireNonNull(written.partitioning), uses.get(0));
    }
    return step instanceof Lineage.Unary unary
        ? plan(unary, inputs.get(0))
        : plan((Lineage.Binary) step, inputs.get(0), inputs.get(1));
  }

  /** One side of a join, gathered through a shuffle. */
  PlannedDataset shuffled(PlannedDataset join, PlannedDataset pairs, Use use) {
    PlannedDataset side = variantOf(join);
    return side.computedBy(
        new Keyed.Gather(shuffle(side, pairs, requireNonNull(join.partitioning), null, use), true));
  }

  @SuppressWarnings("unchecked")
  private Memo<PlannedDataset> memoOf(Definition definition) {
    if (definition.plan() == null) {
      Lineage lineage = definition.lineage();
      definition.plan(
          new Memo<>(
              () ->
                  plan(lineage)
                      .map(
                          planned -> {
                            planned.level = definition.level();
                            if (lineage instanceof Lineage.Checkpointed checkpoint) {
                              definition.forget(checkpoint);
                            }
                            return planned;
                          })));
    }
    return (Memo<PlannedDataset>) requireNonNull(definition.plan());
  }

  private Future<PlannedDataset> plan(Lineage lineage) {
    if (lineage instanceof Lineage.Reference reference) {
      return plan(reference.dataset());
    } else if (lineage instanceof Lineage.Read read) {
      return splitter
          .apply(read)
          .map(
              found -> {
                PlannedDataset source = create(read, found.splits.size());
                source.files.addAll(found.files);
                source.source = found.input;
                source.version = found.version;
                source.isOptimised = optimises && found.input.table() != null;
                if (optimises && found.isTable && !found.input.isPure()) {
                  String why =
                      "reads everything, for collectBadRows or a record's own constructor or"
                          + " equals";
                  source.noting(why).showing(why, true);
                }
                return source.computedBy(new Sources.Splits(found.splits, Use.WHOLE, Guard.OPEN));
              });
    }
    List<Future<PlannedDataset>> inputs = new ArrayList<>(2);
    lineage.inputs().forEach(input -> inputs.add(plan(input)));
    return Memo.all(inputs).map(planned -> plan(lineage, planned));
  }

  private PlannedDataset plan(Lineage lineage, List<PlannedDataset> inputs) {
    if (lineage instanceof Lineage.Range range) {
      PlannedDataset numbers = create(range, range.partitions());
      numbers.source =
          new Step.Input((long) Math.max(0, 8.0 * range.until() - 8.0 * range.from()), true, null);
      return numbers.computedBy(new Sources.Range(range.from(), range.until(), range.partitions()));
    } else if (lineage instanceof Lineage.Parallelized list) {
      List<List<byte[]>> slices = list.slices().take();
      PlannedDataset listed = create(list, slices.size());
      long bytes = 0;
      for (List<byte[]> frames : slices) {
        for (byte[] frame : frames) {
          bytes += frame.length;
        }
      }
      listed.source = new Step.Input(bytes, true, null);
      return listed.holding(slices);
    } else if (lineage instanceof Lineage.ByKey keyed) {
      Partitioning chosen = Partitioning.choose(keyed.call(), inputs, keyed.partitions());
      return wire(
          create(keyed, chosen.partitions, inputs),
          keyed,
          inputs,
          Collections.nCopies(inputs.size(), Use.WHOLE),
          chosen);
    }
    return lineage instanceof Lineage.Unary unary
        ? plan(unary, inputs.get(0))
        : plan((Lineage.Binary) lineage, inputs.get(0), inputs.get(1));
  }

  private PlannedDataset plan(Lineage.Unary lineage, PlannedDataset input) {
    if (lineage instanceof Lineage.Transformed transformed) {
      PlannedDataset step = create(lineage, input.partitions, List.of(input)).reads(input);
      return (transformed.operator().holdsTable() ? step.withTable() : step)
          .partitionedBy(transformed.keepsKeys() ? input.partitioning : null)
          .computedBy(transformed.operator());
    } else if (lineage instanceof Lineage.Indexed) {
      return create(lineage, input.partitions, List.of(input))
          .reads(input)
          .needs(new PlannedDataset.CountFirst(input));
    } else if (lineage instanceof Lineage.Coalesced coalesced) {
      int count = Math.min(coalesced.partitions(), input.partitions);
      return create(lineage, count, List.of(input))
          .reads(input, NarrowInput.Mapping.COALESCED, count)
          .computedBy(new Transforms.Concat(1));
    } else if (lineage instanceof Lineage.Partitioned by) {
      var wanted = new Partitioning(by.call(), by.partitions(), by.routing());
      return spread(create(lineage, by.partitions(), List.of(input)), input, wanted, Use.WHOLE);
    } else if (lineage instanceof Lineage.Ranged by) {
      int count = by.partitions() > 0 ? by.partitions() : Math.max(1, input.partitions);
      var ranges = new Partitioning(by.call(), count, new Partitioning.Ranges(input, by.order()));
      return spread(create(lineage, count, List.of(input)), input, ranges, Use.WHOLE);
    }
    if (lineage instanceof Lineage.Shared it) {
      // The bounds of ranges would take a job over the input to find.
      Partitioning known = input.partitioning;
      boolean ranged =
          known == null || known.routing == null || known.routing instanceof Routing.ByRange;
      PlannedDataset shared =
          create(lineage, input.partitions).partitionedBy(ranged ? null : known);
      shared.source = new Step.Input(UNKNOWN_BYTES, true, null);
      shared.files.addAll(input.allFiles());
      shared.isOptimised = optimises;
      shared.placesBeneath = Additions.placesOf(input);
      return shared.noting("as '" + it.name() + "'").needs(new PlannedDataset.FindShared(input));
    }
    PlannedDataset saved =
        create(new Lineage.Saved(lineage.call()), input.partitions)
            .partitionedBy(input.partitioning);
    saved.source = new Step.Input(UNKNOWN_BYTES, true, null);
    // What it was read from must still not be overwritten before it has been saved.
    saved.files.addAll(input.allFiles());
    return saved.needs(
        new PlannedDataset.SaveFirst(input, ((Lineage.Checkpointed) lineage).folder()));
  }

  private PlannedDataset plan(Lineage.Binary lineage, PlannedDataset left, PlannedDataset right) {
    if (lineage instanceof Lineage.Union) {
      return create(lineage, (long) left.partitions + right.partitions, List.of(left, right))
          .reads(left)
          .reads(right, NarrowInput.Mapping.SHIFTED, left.partitions)
          .computedBy(new Transforms.Concat(2));
    } else if (lineage instanceof Lineage.Cartesian) {
      return create(lineage, (long) left.partitions * right.partitions, List.of(left, right))
          .reads(left, NarrowInput.Mapping.QUOTIENT, right.partitions)
          .reads(right, NarrowInput.Mapping.REMAINDER, right.partitions)
          .withTable()
          .computedBy(new Transforms.Cartesian());
    }
    var zipped = (Lineage.Zipped) lineage;
    if (left.partitions != right.partitions) {
      throw new JobFailedException(
          "%s needs the same number of partitions on both sides, but has %s and %s."
              .formatted(zipped.call().site, left.partitions, right.partitions),
          null);
    }
    return create(zipped, left.partitions, List.of(left, right))
        .reads(left)
        .reads(right)
        .computedBy(zipped.operator());
  }

  private PlannedDataset wire(
      PlannedDataset dataset,
      Lineage.ByKey lineage,
      List<PlannedDataset> pairs,
      List<Use> uses,
      Partitioning by) {
    Aggregating combining = lineage instanceof Lineage.Aggregated it ? it.functions() : null;
    List<KeyedInput> inputs = new ArrayList<>(2);
    pairs.forEach(
        input -> inputs.add(readKeyed(dataset, input, by, combining, uses.get(inputs.size()))));
    Operator operator;
    if (combining != null) {
      operator = new Keyed.Aggregate(inputs.get(0), combining);
    } else if (lineage instanceof Lineage.Joined join) {
      operator = new Keyed.Join(inputs.get(0), inputs.get(1), join.kind(), join.call().site);
    } else {
      operator = new Keyed.Group(inputs);
    }
    return dataset.withTable().needs(new PlannedDataset.Wired(operator, lineage, pairs, uses));
  }

  private PlannedDataset spread(
      PlannedDataset dataset, PlannedDataset input, Partitioning wanted, Use use) {
    KeyedInput pairs = readKeyed(dataset, input, wanted, null, use);
    return dataset.lineage instanceof Lineage.Ranged by && by.sorted()
        ? dataset.withTable().computedBy(new Keyed.Sort(by.order()))
        : dataset.computedBy(
            new Keyed.Gather(pairs, !(wanted.routing instanceof Routing.ByNumber)));
  }

  /** Reads pairs as {@code wanted} partitions them: through a shuffle, unless they already are. */
  private KeyedInput readKeyed(
      PlannedDataset reader,
      PlannedDataset input,
      Partitioning wanted,
      @Nullable Aggregating combining,
      Use use) {
    reader.partitioning = wanted;
    return wanted.matches(input.partitioning)
        ? new KeyedInput(KeyedInput.Way.NARROW, reader.reads(input).inputs.size() - 1, use)
        : shuffle(reader, input, wanted, combining, use);
  }

  private KeyedInput shuffle(
      PlannedDataset reader,
      PlannedDataset input,
      Partitioning by,
      @Nullable Aggregating combining,
      Use use) {
    if (Math.max(input.partitions, by.partitions) > MAX_SHUFFLED_PARTITIONS) {
      throw reader.call.invalid(
          "would shuffle %s partitions into %s, and the limit on either side is %s"
              .formatted(input.partitions, by.partitions, MAX_SHUFFLED_PARTITIONS));
    }
    // Only what can run takes a stage's number.
    int stage = reader.isOptimised ? -1 : stages.getAsInt();
    reader.shuffles.add(new PlannedDataset.Shuffle(stage, input, by, combining, use));
    return new KeyedInput(KeyedInput.Way.SHUFFLE, reader.shuffles.size() - 1, use);
  }

  private PlannedDataset create(Lineage lineage, long partitions, List<PlannedDataset> sources) {
    PlannedDataset dataset = create(lineage, partitions);
    dataset.sources = sources;
    dataset.isOptimised = optimises && lineage instanceof Lineage.Joined;
    for (PlannedDataset source : sources) {
      dataset.isOptimised |= source.isOptimised;
    }
    return dataset;
  }

  private PlannedDataset create(Lineage lineage, long partitions) {
    return new PlannedDataset(lineage, nextId(), partitions);
  }
}
