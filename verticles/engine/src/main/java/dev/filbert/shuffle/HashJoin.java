package dev.filbert.shuffle;

import dev.filbert.Pair;
import dev.filbert.flow.Flattened;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Mapped;
import dev.filbert.flow.Specializer;
import dev.filbert.flow.Workspace;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Joins by holding one side in a table and streaming the other past it. If that side does not fit,
 * or its unmatched pairs are wanted too, both are grouped instead.
 */
public final class HashJoin {
  private static final List<@Nullable Object> ABSENT = Collections.singletonList(null);

  private HashJoin() {}

  /** Pairs of a key and a pair of the left and right value. */
  public static Flow<Pair<Object, Object>> of(
      PairInput left, PairInput right, JoinKind kind, Workspace workspace) throws Exception {
    boolean holdLeft = kind.unmatchedRight || (!kind.unmatchedLeft && isSmaller(left, right));
    PairInput held = holdLeft ? left : right;
    PairInput streamed = holdLeft ? right : left;
    Grouping table = new Grouping(workspace, 2, left.bytesWith(right)).add(holdLeft ? 0 : 1, held);
    if (table.isInMemory() && kind != JoinKind.FULL_OUTER) {
      workspace.noteLastingTable(table.bytes());
      ValueChains values = table.chains(holdLeft ? 0 : 1);
      return streamed
          .batches()
          .through(
              next ->
                  Specializer.create(
                      ProbeStep.class, next, table.keys(), values, workspace, kind, holdLeft));
    }
    Iterator<Grouping.Group> groups = table.add(holdLeft ? 1 : 0, streamed).groups().iterator();
    return workspace.flow(new Flattened<>(groups, group -> combinations(group, kind)));
  }

  /**
   * A side that is computed within the attempt has no known size, and is taken to be the larger.
   */
  private static boolean isSmaller(PairInput a, PairInput b) {
    return a.isDecoded() && (!b.isDecoded() || a.bytes() < b.bytes());
  }

  private static Iterator<Pair<Object, Object>> combinations(Grouping.Group group, JoinKind kind) {
    Collection<Object> lefts = group.values().get(0);
    Collection<Object> rights = group.values().get(1);
    boolean wanted =
        lefts.isEmpty()
            ? kind.unmatchedRight
            : rights.isEmpty() ? kind.unmatchedLeft : kind.matched;
    if (!wanted) {
      return Collections.emptyIterator();
    }
    Collection<Object> inner = rights.isEmpty() ? ABSENT : rights;
    return new Flattened<>(
        (lefts.isEmpty() ? ABSENT : lefts).iterator(),
        left ->
            new Mapped<>(
                inner.iterator(), right -> new Pair<>(group.key(), new Pair<>(left, right))));
  }
}
