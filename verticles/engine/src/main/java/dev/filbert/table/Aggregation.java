package dev.filbert.table;

import dev.filbert.Pair;
import dev.filbert.column.Columns;
import dev.filbert.column.PairBatch;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Workspace;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates a whole partition by key. Keys come out in the order that they first came, and each
 * key's values are added one by one in theirs, however much memory there is: a full table sets its
 * aggregates and all later values aside, and each part of them is carried on from where it stood.
 */
public final class Aggregation {
  private static final int AGGREGATES = 0;
  private static final int VALUES = 1;

  /** Past this, the keys that are left have one hash, and no split can part them. */
  private static final int MAX_DEPTH = 6;

  private final Workspace workspace;
  private final Aggregator aggregator;
  private final long expectedBytes;
  private final @Nullable Overflow parent;
  private final CombineTable table;
  private @Nullable Overflow overflow;

  private Aggregation(
      Workspace workspace,
      Aggregator aggregator,
      boolean shared,
      long expectedBytes,
      @Nullable Overflow parent) {
    this.workspace = workspace;
    this.aggregator = aggregator;
    this.expectedBytes = expectedBytes;
    this.parent = parent;
    table = new CombineTable(workspace, aggregator, shared);
  }

  @SuppressWarnings("unchecked")
  public static Flow<Pair<Object, Object>> of(
      PairInput input, Aggregator aggregator, Workspace workspace) throws Exception {
    var all = new Aggregation(workspace, aggregator, !input.isDecoded(), input.bytes(), null);
    all.add(VALUES, input);
    if (all.overflow == null) {
      return workspace.flow(all.table.entries());
    }
    Flow<Pair<Object, Object>> results = all.finishParts(all.overflow);
    Stash stash = all.overflow.stash();
    stash.seal();
    return results.map(placed -> (Pair<Object, Object>) stash.getOne(placed.value()));
  }

  private void add(int input, PairInput pairs) throws Exception {
    pairs.batches().pushTo(batch -> add(input, batch, pairs.positions));
  }

  private void add(int input, PairBatch batch, Columns positions) throws Exception {
    if (overflow != null) {
      for (int i = 0; i < batch.size(); i++) {
        overflow.write(input, batch, positions, i);
      }
      return;
    }
    if (input == AGGREGATES) {
      table.resume(batch, positions);
    } else {
      table.add(batch, positions);
    }
    // One aggregate cannot be split, however large it is.
    if (table.bytes() > workspace.tableMemory()
        && table.size() > 1
        && (parent == null || parent.depth() < MAX_DEPTH)) {
      overflow = new Overflow(workspace, 2, expectedBytes, parent);
      for (int id = 0; id < table.size(); id++) {
        overflow.write(AGGREGATES, table.keys(), id, table.aggregates(), id);
      }
      table.clear();
    }
  }

  /** Pairs of a position, and of the ticket for a key and its aggregate. */
  private Flow<Pair<Object, Object>> finishParts(Overflow parts) throws Exception {
    return parts.workInOrder(
        (inputs, results) -> {
          long bytes = inputs.get(AGGREGATES).bytesWith(inputs.get(VALUES));
          var part = new Aggregation(workspace, aggregator, false, bytes, parts);
          part.add(AGGREGATES, inputs.get(AGGREGATES));
          part.add(VALUES, inputs.get(VALUES));
          if (part.overflow != null) {
            part.finishParts(part.overflow).pushTo(results::accept);
          }
          KeyIndex keys = part.table.keys();
          for (int id = 0; id < keys.size(); id++) {
            var entry = Pair.of(keys.keys().get(id), part.table.aggregates().get(id));
            results.accept(Pair.of(keys.positionOf(id), parts.stash().putOne(entry)));
          }
        },
        List.of());
  }
}
