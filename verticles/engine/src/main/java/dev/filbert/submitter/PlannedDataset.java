package dev.filbert.submitter;

import dev.filbert.StorageLevel;
import dev.filbert.column.Use;
import dev.filbert.concurrent.BlockingPool;
import dev.filbert.lineage.Call;
import dev.filbert.lineage.Fingerprint;
import dev.filbert.lineage.Graphs;
import dev.filbert.lineage.Lineage;
import dev.filbert.optimizer.Broadcasting;
import dev.filbert.optimizer.Step;
import dev.filbert.plan.Aggregating;
import dev.filbert.plan.Operator;
import dev.filbert.protocol.NarrowInput;
import dev.filbert.storage.Blob;
import dev.filbert.table.JoinKind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * A dataset, or a broadcast, whose partitions and inputs are known. It stays in the cluster's plan
 * for as long as it can be reached. It is confined to the run's context.
 */
public final class PlannedDataset {
  /** An attempt's memory is divided among its tables, but not into useless crumbs. */
  private static final int MAX_TABLES = 8;

  record Input(PlannedDataset dataset, NarrowInput.Mapping mapping, int argument) {}

  record Shuffle(
      int stage,
      PlannedDataset mapped,
      Partitioning partitioning,
      @Nullable Aggregating combining,
      Use use) {}

  /** What computes it, or what must be done to find that out. */
  sealed interface Work {}

  record Ready(Operator operator) implements Work {}

  /** A keyed operator, with what it takes to plan it again for another partitioning. */
  record Wired(Operator operator, Lineage.ByKey lineage, List<PlannedDataset> pairs, List<Use> uses)
      implements Work {}

  record UploadSlices(List<List<byte[]>> slices) implements Work {}

  record UploadBroadcast(List<byte[]> frames) implements Work {}

  record CountFirst(PlannedDataset input) implements Work {}

  record SaveFirst(PlannedDataset input, @Nullable String folder) implements Work {}

  record FindShared(PlannedDataset input) implements Work {}

  /** A join whose method follows from the size of one side. */
  record MeasureFirst(JoinKind kind, List<JoinPlans.Side> sides, Broadcasting rule)
      implements Work {}

  final Lineage lineage;
  final Call call;
  final int id;
  final int partitions;
  final List<Input> inputs = new ArrayList<>(1);
  final List<Shuffle> shuffles = new ArrayList<>(0);

  /** The files that it reads, which its jobs must not overwrite. */
  final List<Path> files = new ArrayList<>(0);

  final List<BlockingPool.Chore> cleanup = new CopyOnWriteArrayList<>();
  @Nullable Partitioning partitioning;
  @Nullable StorageLevel level;

  /** Null once it is published, since it may hold much that is then no longer needed. */
  @Nullable Work work;

  @Nullable Memo<Void> published;

  /** How many tables and sorters an attempt holds while it computes this. */
  int tables;

  /** What its lineage's inputs were planned as. */
  List<PlannedDataset> sources = List.of();

  /** Where the input of a shared dataset, which is not among its sources, adds to accumulators. */
  List<Additions.Place> placesBeneath = List.of();

  Step.Input source = Step.Input.NONE;

  /**
   * Whether jobs run {@link Variants} of it, and never itself: it comes from a table, a join or a
   * shared dataset.
   */
  boolean isOptimised;

  @Nullable Step step;

  /** By what they were made of, the least recently used first. */
  final Map<Object, PlannedDataset> variants = new LinkedHashMap<>();

  /** The id of the dataset that it is a variant of, or else its own. */
  int writtenId;

  /** The variant that all jobs use while it is persisted, or always. */
  @Nullable PlannedDataset fixed;

  /** A join's sides that must not be computed twice. */
  final Map<Integer, PlannedDataset> shuffledOnce = new HashMap<>();

  /** Null until {@link Fingerprints} is asked. Any thread may read this and the next two. */
  volatile @Nullable Fingerprint fingerprint;

  /** Null unless it is an input that can tell. */
  volatile @Nullable InputVersion version;

  /** A parallelized list's slices, wherever they are now. */
  volatile List<Blob> contents = List.of();

  /** For {@code explain()}. */
  String note = "";

  @Nullable PlanNote shown;

  PlannedDataset(Lineage lineage, int id, long partitions) {
    this.lineage = lineage;
    call = lineage.call();
    if (partitions > Call.MAX_PARTITIONS) {
      throw call.invalid(
          "would have " + partitions + " partitions, and the limit is " + Call.MAX_PARTITIONS);
    }
    this.id = id;
    writtenId = id;
    this.partitions = (int) partitions;
  }

  public int partitions() {
    return partitions;
  }

  PlannedDataset reads(PlannedDataset input, NarrowInput.Mapping mapping, int argument) {
    inputs.add(new Input(input, mapping, argument));
    tables =
        Math.min(
            MAX_TABLES, argument == 0 ? tables + input.tables : Math.max(tables, input.tables));
    return this;
  }

  /** Reads the partition that has the same number. */
  PlannedDataset reads(PlannedDataset input) {
    return reads(input, NarrowInput.Mapping.SHIFTED, 0);
  }

  PlannedDataset withTable() {
    tables = Math.min(MAX_TABLES, tables + 1);
    return this;
  }

  PlannedDataset partitionedBy(@Nullable Partitioning known) {
    partitioning = known;
    return this;
  }

  PlannedDataset noting(String what) {
    note = ", " + what;
    return this;
  }

  PlannedDataset showing(@Nullable String text, boolean gaveUp) {
    shown = text == null ? null : new PlanNote(call.site, text, gaveUp);
    return this;
  }

  PlannedDataset needs(Work first) {
    work = first;
    return this;
  }

  PlannedDataset holding(List<List<byte[]>> slices) {
    List<Blob> inline = new ArrayList<>(slices.size());
    for (List<byte[]> frames : slices) {
      inline.add(new Blob.Inline(frames));
    }
    contents = inline;
    return needs(new UploadSlices(slices));
  }

  PlannedDataset computedBy(Operator operator) {
    return needs(new Ready(operator));
  }

  /** The datasets whose records it reads. */
  List<PlannedDataset> parents() {
    List<PlannedDataset> parents = new ArrayList<>(inputs.size() + shuffles.size());
    inputs.forEach(input -> parents.add(input.dataset));
    shuffles.forEach(shuffle -> parents.add(shuffle.mapped));
    return parents;
  }

  /** The files that it and all before it read. */
  List<Path> allFiles() {
    List<Path> all = new ArrayList<>();
    Graphs.dependenciesFirst(List.of(this), PlannedDataset::parents)
        .forEach(ancestor -> all.addAll(ancestor.files));
    return all;
  }
}
