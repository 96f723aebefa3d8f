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
 * both are split by hash and joined part by part. A full outer join groups both sides.
 */
public final class HashJoin {
  private static final List<@Nullable Object> ABSENT = Collections.singletonList(null);

  private HashJoin() {}

  /** Pairs of a key and a pair of the left and right value. */
  public static Flow<Pair<Object, Object>> of(
      PairInput left, PairInput right, JoinKind kind, Workspace workspace) throws Exception {
    return of(left, right, kind, workspace, 0);
  }

  private static Flow<Pair<Object, Object>> of(
      PairInput left, PairInput right, JoinKind kind, Workspace workspace, int depth)
      throws Exception {
    boolean holdLeft = kind.unmatchedRight || (!kind.unmatchedLeft && isSmaller(left, right));
    PairInput held = holdLeft ? left : right;
    PairInput streamed = holdLeft ? right : left;
    long bytes = kind == JoinKind.FULL_OUTER ? left.bytesWith(right) : held.bytes();
    Grouping table = new Grouping(workspace, 2, bytes, depth).add(holdLeft ? 0 : 1, held);
    if (table.isInMemory() && kind != JoinKind.FULL_OUTER) {
      if (depth == 0) {
        workspace.noteLastingTable(table.bytes());
      }
      ValueChains values = table.chains(holdLeft ? 0 : 1);
      return streamed
          .batches()
          .through(
              next ->
                  Specializer.create(
                      ProbeStep.class, next, table.keys(), values, workspace, kind, holdLeft));
    }
    table.add(holdLeft ? 1 : 0, streamed);
    if (table.isInMemory()) {
      return workspace.flow(
          new Flattened<>(table.groups().iterator(), group -> combinations(group, kind)));
    }
    return table.overflowed(
        hot -> workspace.flow(combinations(hot, kind)),
        (part, partDepth) -> of(part.get(0), part.get(1), kind, workspace, partDepth));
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
