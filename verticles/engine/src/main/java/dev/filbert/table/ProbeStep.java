package dev.filbert.table;

import dev.filbert.Pair;
import dev.filbert.column.Columns;
import dev.filbert.column.PairBatch;
import dev.filbert.flow.Downstream;
import dev.filbert.flow.Workspace;
import org.jspecify.annotations.Nullable;

/** The hot loop of a {@link HashJoin}, specialised for what follows it. */
final class ProbeStep implements Downstream<PairBatch> {
  private final Downstream<Pair<Object, Object>> next;
  private final KeyIndex keys;
  private final ValueChains held;
  private final Workspace workspace;
  private final boolean emitsMatched;
  private final boolean emitsUnmatched;
  private final boolean tableIsLeft;

  ProbeStep(
      Downstream<Pair<Object, Object>> next,
      KeyIndex keys,
      ValueChains held,
      Workspace workspace,
      JoinKind kind,
      boolean tableIsLeft) {
    this.next = next;
    this.keys = keys;
    this.held = held;
    this.workspace = workspace;
    this.tableIsLeft = tableIsLeft;
    emitsMatched = kind.matched;
    emitsUnmatched = kind != JoinKind.INNER;
  }

  @Override
  public void accept(PairBatch batch) throws Exception {
    int[] matches = keys.findAll(batch.keys());
    held.toFirsts(matches, batch.size());
    Columns firsts = held.values();
    boolean longs = batch.keys().holdsLongs() && batch.values().holdsLongs() && firsts.holdsLongs();
    for (int i = 0; i < batch.size(); i++) {
      if (matches[i] < 0) {
        if (emitsUnmatched) {
          emit(batch, i, null);
        }
      } else if (emitsMatched) {
        if (longs) {
          emitLongs(batch.keys().longAt(i), batch.values().longAt(i), firsts.longAt(matches[i]));
        } else {
          emit(batch, i, firsts.get(matches[i]));
        }
        for (int at = held.next(matches[i]); at != ValueChains.END; at = held.next(at)) {
          emit(batch, i, held.values().get(at));
        }
      }
    }
  }

  /**
   * Java 17's JIT can do without a box from {@code new}, but not without one from {@code valueOf}.
   * Small numbers keep the shared boxes, on which {@code ==} works.
   */
  @SuppressWarnings({"removal", "deprecation", "BoxedPrimitiveConstructor"})
  private void emitLongs(long key, long streamed, long match) throws Exception {
    workspace.checkNotKilled();
    long left = tableIsLeft ? match : streamed;
    long right = tableIsLeft ? streamed : match;
    if (key == (byte) key || left == (byte) left || right == (byte) right) {
      next.accept(Pair.of(key, Pair.of(left, right)));
    } else {
      next.accept(Pair.of(new Long(key), Pair.of(new Long(left), new Long(right))));
    }
  }

  @SuppressWarnings("NullAway") // A pair may hold null.
  private void emit(PairBatch batch, int i, @Nullable Object match) throws Exception {
    workspace.checkNotKilled();
    Object streamed = batch.values().get(i);
    // The inner pair comes first, so that the JIT can do without both.
    var values = Pair.of(tableIsLeft ? match : streamed, tableIsLeft ? streamed : match);
    next.accept(Pair.of(batch.keys().get(i), values));
  }
}
