package dev.filbert.table;

import dev.filbert.Pair;
import dev.filbert.flow.Flattened;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Mapped;
import dev.filbert.flow.Workspace;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Joins by holding one side in a table and streaming the other past it. The output follows the
 * streamed side's order, however much memory there is. A full outer join groups both.
 */
public final class HashJoin {
  private static final List<@Nullable Object> ABSENT = Collections.singletonList(null);
  private static final int HELD = 0;

  private HashJoin() {}

  /** Pairs of a key and a pair of the left and right value. */
  public static Flow<Pair<Object, Object>> of(
      PairInput left, PairInput right, JoinKind kind, Workspace workspace) throws Exception {
    if (kind == JoinKind.FULL_OUTER) {
      return new Grouping(workspace, 2, PairInput.bytesOf(List.of(left, right)))
          .add(0, left)
          .add(1, right)
          .groups()
          .flatMap(
              group ->
                  combinations(group.key(), group.values().get(0), group.values().get(1), kind),
              workspace);
    }
    boolean holdLeft = kind.unmatchedRight || (!kind.unmatchedLeft && isSmaller(left, right));
    return holding(holdLeft, holdLeft ? left : right, holdLeft ? right : left, kind, workspace);
  }

  /** The rows of {@link JoinTable#join}, in its order, whether or not the held side fits. */
  public static Flow<Pair<Object, Object>> holding(
      boolean holdLeft, PairInput held, PairInput streamed, JoinKind kind, Workspace workspace)
      throws Exception {
    kind.requireHoldable(holdLeft);
    Grouping table = new Grouping(workspace, 1, held.bytes()).add(HELD, held);
    Overflow overflow = table.overflow();
    if (overflow == null) {
      var whole = new JoinTable(table.keys(), table.chains(HELD));
      workspace.noteLastingTable(whole.bytes());
      return whole.join(streamed, kind, holdLeft, workspace);
    }
    return new SpilledJoin(workspace, table, overflow).with(streamed, kind, holdLeft);
  }

  /**
   * A side that is computed within the attempt has no known size, and is taken to be the larger.
   */
  private static boolean isSmaller(PairInput a, PairInput b) {
    return a.isDecoded() && (!b.isDecoded() || a.bytes() < b.bytes());
  }

  private static Iterator<Pair<Object, Object>> combinations(
      Object key, List<Object> lefts, List<Object> rights, JoinKind kind) {
    boolean wanted =
        lefts.isEmpty()
            ? kind.unmatchedRight
            : rights.isEmpty() ? kind.unmatchedLeft : kind.matched;
    if (!wanted) {
      return Collections.emptyIterator();
    }
    List<Object> inner = rights.isEmpty() ? ABSENT : rights;
    return new Flattened<>(
        (lefts.isEmpty() ? ABSENT : lefts).iterator(),
        left -> new Mapped<>(inner.iterator(), right -> new Pair<>(key, new Pair<>(left, right))));
  }
}
