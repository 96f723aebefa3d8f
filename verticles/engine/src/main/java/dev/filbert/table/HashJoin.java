package dev.filbert.table;

import dev.filbert.Pair;
import dev.filbert.flow.Downstream;
import dev.filbert.flow.Flattened;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Mapped;
import dev.filbert.flow.Workspace;
import dev.filbert.storage.Block;
import dev.filbert.storage.ValueWriter;
import dev.filbert.storage.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Joins by holding one side in a table and streaming the other past it. The output follows the
 * streamed side's order, however much memory there is: if the held side does not fit, the streamed
 * pairs wait on disk while their keys are looked up part by part. A full outer join groups both.
 */
public final class HashJoin {
  private static final List<@Nullable Object> ABSENT = Collections.singletonList(null);
  private static final int HELD = 0;
  private static final int SOUGHT = 1;

  private HashJoin() {}

  /** Pairs of a key and a pair of the left and right value. */
  public static Flow<Pair<Object, Object>> of(
      PairInput left, PairInput right, JoinKind kind, Workspace workspace) throws Exception {
    if (kind == JoinKind.FULL_OUTER) {
      return new Grouping(workspace, 2, left.bytesWith(right))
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
    Flow<Match> matches = matchByParts(table, overflow, streamed, workspace);
    overflow.stash().seal();
    return matches.flatMap(
        match -> {
          List<Object> own = Collections.singletonList(match.value);
          List<Object> found = overflow.stash().get(match.ticket);
          return combinations(match.key, holdLeft ? found : own, holdLeft ? own : found, kind);
        },
        workspace);
  }

  /** A streamed pair, with the ticket of the held values that have its key. */
  private record Match(Object key, Object value, Object ticket) {}

  /** Each part answers its keys in the order asked, so the answers need no sorting. */
  private static Flow<Match> matchByParts(
      Grouping table, Overflow parts, PairInput streamed, Workspace workspace) throws Exception {
    Block waiting = workspace.newSpill(1);
    var writer = new ValueWriter(workspace.spillTo(waiting, 0));
    streamed
        .batches()
        .pushTo(
            batch -> {
              for (int i = 0; i < batch.size(); i++) {
                int part = table.isHot(batch.keys(), i) ? -1 : parts.writeKey(SOUGHT, batch, i);
                writer.encoder().writeLong(part);
                writer.encoder().write(batch.keys().get(i));
                writer.encoder().write(batch.values().get(i));
                writer.endRecord();
              }
            });
    writer.flush();
    List<Iterator<Object>> answers =
        parts.work((inputs, results) -> answer(parts, inputs, results, workspace));
    var rows = new Values<>(waiting.seal().read(0), workspace.codec());
    return workspace
        .flow(
            new Mapped<>(
                rows,
                part ->
                    new Match(
                        rows.next(),
                        rows.next(),
                        (Long) part < 0
                            ? table.hotTicket(HELD)
                            : answers.get(((Long) part).intValue()).next())))
        .onEnd(
            () -> {
              waiting.free();
              parts.free();
            });
  }

  /** Gives the ticket for each sought key of one part. */
  private static void answer(
      Overflow parts, List<PairInput> inputs, Downstream<Object> tickets, Workspace workspace)
      throws Exception {
    PairInput held = inputs.get(HELD);
    Grouping table = new Grouping(workspace, 1, held.bytes(), parts).add(HELD, held);
    Overflow overflow = table.overflow();
    if (overflow != null) {
      matchByParts(table, overflow, inputs.get(SOUGHT), workspace)
          .pushTo(match -> tickets.accept(match.ticket));
      return;
    }
    Map<Integer, Object> stashed = new HashMap<>();
    inputs
        .get(SOUGHT)
        .batches()
        .pushTo(
            batch -> {
              int[] ids = table.keys().findAll(batch.keys());
              for (int i = 0; i < batch.size(); i++) {
                Object ticket =
                    ids[i] == KeyIndex.ABSENT ? new ArrayList<>(0) : stashed.get(ids[i]);
                if (ticket == null) {
                  ticket = parts.stash().put(table.chains(HELD).group(ids[i]));
                  if (Stash.isOnDisk(ticket)) {
                    stashed.put(ids[i], ticket);
                  }
                }
                tickets.accept(ticket);
              }
            });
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
