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
 * key's values are added one by one in theirs, however much memory there is. A full table goes on
 * with the keys that it has, and sets the other pairs aside. If its aggregates keep growing they
 * follow, and each part of them is carried on from where it stood.
 */
public final class Aggregation {
  // An overflow's inputs, in the order that their keys came.
  private static final int OWN_AGGREGATES = 0;
  private static final int AGGREGATES = 1;
  private static final int VALUES = 2;

  /** Past this, the keys that are left have one hash, and no split can part them. */
  private static final int MAX_DEPTH = 6;

  private final Workspace workspace;
  private final Aggregator aggregator;
  private final long expectedBytes;
  private final @Nullable Overflow parent;
  private final CombineTable table;
  private @Nullable Overflow overflow;

  /** The sum of the tables of its parts, and theirs. */
  private long partBytes;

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

  public static Flow<Pair<Object, Object>> of(
      PairInput input, Aggregator aggregator, Workspace workspace) throws Exception {
    var all = new Aggregation(workspace, aggregator, !input.isDecoded(), input.bytes(), null);
    all.add(VALUES, input);
    Overflow parts = all.overflow;
    if (parts == null) {
      return all.table.entries();
    }
    return Flow.concat(
        2,
        turn -> {
          if (turn == 0) {
            return all.table.entries();
          }
          long held = all.table.bytes();
          Flow<Pair<Object, Object>> entries = all.finishParts(parts).rows();
          workspace.noteShortage(held + all.partBytes, 0);
          Stash stash = parts.stash;
          stash.seal();
          return stash.isEmpty()
              ? entries
              : entries.map(
                  entry -> Pair.of(stash.getOne(entry.key()), stash.getOne(entry.value())));
        });
  }

  private void add(int input, PairInput pairs) throws Exception {
    pairs
        .batches()
        .pushTo(
            batch -> {
              for (int from = 0, count; from < batch.size(); from += count) {
                // Only new keys start aggregates, and a full table takes none.
                count = overflow == null ? table.appetite() : batch.size();
                add(input, batch.slice(from, count), pairs.positions.slice(from, count));
              }
            });
  }

  private void add(int input, PairBatch batch, Columns positions) throws Exception {
    if (overflow != null) {
      int[] ids = input == VALUES && table.size() > 0 ? table.addKnown(batch) : null;
      overflow.write(
          input, overflow.positionsOf(batch, positions), batch.keys(), batch.values(), ids);
    } else {
      if (input == VALUES) {
        table.add(batch);
      } else {
        table.resume(batch);
      }
      table.keys().notePositions(positions);
    }
    // One aggregate cannot be split, however large it is.
    long excess = table.bytes() - workspace.tableMemory();
    if (excess <= 0 || table.size() == 1 || (parent != null && parent.depth == MAX_DEPTH)) {
      return;
    } else if (overflow == null) {
      overflow = new Overflow(workspace, 3, expectedBytes, parent);
    }
    if (excess > workspace.tableMemory() / 4) {
      overflow.write(
          OWN_AGGREGATES, table.keys().positions(), table.keys().keys(), table.aggregates(), null);
      table.clear();
    }
  }

  private Runs finishParts(Overflow parts) throws Exception {
    table.clear();
    return parts.work(inputs -> finishPart(parts, inputs));
  }

  private void finishPart(Overflow parts, List<PairInput> inputs) throws Exception {
    long bytes = inputs.stream().mapToLong(PairInput::bytes).sum();
    var part = new Aggregation(workspace, aggregator, false, bytes, parts);
    for (int input = 0; input < inputs.size(); input++) {
      part.add(Math.max(input, AGGREGATES), inputs.get(input));
    }
    partBytes += part.table.bytes();
    // Splitting leaves a huge aggregate alone in its part.
    workspace.noteShortage(0, part.table.bytes() / Math.max(1, part.table.size()));
    part.moveTableTo(parts);
    if (part.overflow != null) {
      parts.results.addAll(part.finishParts(part.overflow));
      partBytes += part.partBytes;
    }
  }

  private void moveTableTo(Overflow parts) {
    KeyIndex keys = table.keys();
    parts.stash.putLarge(keys.keys());
    parts.stash.putLarge(table.aggregates());
    parts.results.add(keys.positions(), Columns.pairs(keys.keys(), table.aggregates()));
  }
}
