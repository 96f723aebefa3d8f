package dev.filbert.shuffle;

import dev.filbert.Pair;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Workspace;

/**
 * Aggregates a whole partition by key. What does not fit is split by hash, and done part by part.
 */
public final class Aggregation {
  /** Past this, the keys that are left have one hash, and no split can part them. */
  private static final int MAX_DEPTH = 6;

  private Aggregation() {}

  public static Flow<Pair<Object, Object>> of(
      PairInput input, Aggregator aggregator, Workspace workspace) throws Exception {
    return of(input, aggregator, workspace, 0);
  }

  private static Flow<Pair<Object, Object>> of(
      PairInput input, Aggregator aggregator, Workspace workspace, int depth) throws Exception {
    var spill = new HashSpill(workspace, input.bytes(), depth);
    long limit = depth < MAX_DEPTH ? workspace.tableMemory() : Long.MAX_VALUE;
    var table = new CombineTable(workspace, aggregator, limit, !input.isDecoded(), false, spill);
    input.batches().pushTo(table);
    if (!table.hasOverflowed()) {
      return workspace.flow(table.entries());
    }
    table.flush();
    spill.seal();
    Aggregator merging = Aggregator.reducing(aggregator.merge());
    return Flow.concat(spill.parts(), part -> of(spill.read(part), merging, workspace, depth + 1))
        .onEnd(spill::free);
  }
}
