package dev.filbert.plan;

import dev.filbert.column.Use;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Workspace;
import dev.filbert.table.HashJoin;
import dev.filbert.table.JoinKind;
import dev.filbert.table.JoinTable;
import dev.filbert.table.PairInput;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Joins a partition of the second input, where it is, to all of the first one's shuffle.
 *
 * @param use what is kept of the second input's values
 * @param column of the table beneath the second input, if that is its key
 */
public record BroadcastJoin(
    JoinKind kind, boolean holdsLeft, Use use, @Nullable String column, String callSite)
    implements Operator {
  @Override
  public Flow<?> open(Site site) throws Exception {
    Workspace workspace = site.workspace();
    JoinTable table = site.sharedTable(0);
    workspace
        .costs()
        .joined(callSite + ": broadcast the " + (holdsLeft ? "left" : "right") + " side");
    if (table == null) {
      // This gives the same order, so that the answer does not depend on an executor's memory.
      List<PairInput> parts = site.wholeShuffleOfInput(0);
      var held =
          PairInput.computed(
              Flow.concat(parts.size(), i -> parts.get(i).pairs()).settled(), Use.WHOLE);
      return HashJoin.holding(
          holdsLeft, held, PairInput.computed(site.input(1), use), kind, workspace);
    }
    Sieve sieve = column == null ? null : new Sieve(column, table);
    return table.join(PairInput.computed(site.input(1, sieve), use), kind, holdsLeft, workspace);
  }
}
