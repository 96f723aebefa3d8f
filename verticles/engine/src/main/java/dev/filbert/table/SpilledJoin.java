package dev.filbert.table;

import dev.filbert.Pair;
import dev.filbert.column.Batch;
import dev.filbert.column.Batches;
import dev.filbert.column.Columns;
import dev.filbert.column.Layout;
import dev.filbert.column.PairBatch;
import dev.filbert.flow.ColumnFlow;
import dev.filbert.flow.Downstream;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Mapped;
import dev.filbert.flow.Workspace;
import dev.filbert.storage.Block;
import dev.filbert.storage.ColumnReader;
import dev.filbert.storage.ColumnWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A join whose held side has overflowed. The streamed pairs wait on disk, in their order, while
 * each part answers their keys with its held values, or with the ticket of a large group of them.
 */
final class SpilledJoin {
  private static final int HELD = 0;
  private static final int SOUGHT = 1;

  private final Workspace workspace;
  private final Grouping table;
  private final Overflow parts;

  SpilledJoin(Workspace workspace, Grouping table, Overflow parts) {
    this.workspace = workspace;
    this.table = table;
    this.parts = parts;
  }

  Flow<Pair<Object, Object>> with(PairInput streamed, JoinKind kind, boolean holdsLeft)
      throws Exception {
    Block waiting = workspace.newSpill();
    ColumnWriter writer = workspace.spillColumnsTo(waiting, 1, ColumnWriter.MAX_FRAME_SIZE);
    int[] zeroes = new int[Batches.MAX_ROWS];
    long[] position = {parts.nextPosition()};
    Runs answers =
        answers(
            streamed, batch -> writer.write(batch.keys(), batch.values(), 0, batch.size(), zeroes));
    writer.flush();
    parts.stash.seal();
    var probe = new Probe(kind, holdsLeft);
    int[] matches = new int[Batches.MAX_ROWS];
    Flow<Batch> batches =
        workspace
            .flow(new ColumnReader(waiting.seal().read(0), workspace.codec()))
            .flatMap(
                rows -> {
                  ValueChains found = answers.take(position[0], rows.size());
                  position[0] += rows.size();
                  for (int i = 0; i < rows.size(); i++) {
                    matches[i] = found.first(i);
                  }
                  return probe.start(new PairBatch(rows.part(0), rows.part(1)), found, matches);
                },
                workspace)
            .onEnd(
                () -> {
                  waiting.free();
                  answers.free();
                });
    Flow<Pair<Object, Object>> joined = ColumnFlow.of(batches, workspace);
    if (parts.stash.isEmpty()) {
      return joined;
    }
    return joined.flatMap(
        row -> {
          var sides = (Pair<?, ?>) row.value();
          Object held = holdsLeft ? sides.key() : sides.value();
          return Stash.isOnDisk(held)
              ? new Mapped<>(
                  parts.stash.get(held).iterator(),
                  each ->
                      Pair.of(
                          row.key(),
                          holdsLeft ? Pair.of(each, sides.value()) : Pair.of(sides.key(), each)))
              : List.of(row).iterator();
        },
        workspace);
  }

  /** What the keys match, at their positions. */
  private Runs answers(PairInput sought, Downstream<PairBatch> alsoTo) throws Exception {
    Object ticket = table.hotTicket(HELD);
    List<?> hotAnswers = Stash.isOnDisk(ticket) ? List.of(ticket) : (List<?>) ticket;
    var nothing = new Columns(Layout.NULL, 0);
    sought
        .batches()
        .pushTo(
            batch -> {
              Columns positions = parts.positionsOf(batch, sought.positions);
              int[] hot = table.keys().findAll(batch.keys());
              parts.write(SOUGHT, positions, batch.keys(), nothing, hot);
              for (int i = 0; i < batch.size(); i++) {
                for (int n = 0; hot[i] != KeyIndex.ABSENT && n < hotAnswers.size(); n++) {
                  parts.results.add(positions.longAt(i), hotAnswers.get(n));
                }
              }
              alsoTo.accept(batch);
            });
    return parts.work(inputs -> answerPart(inputs.get(HELD), inputs.get(SOUGHT)));
  }

  private void answerPart(PairInput held, PairInput sought) throws Exception {
    Grouping part = new Grouping(workspace, 1, held.bytes(), parts).add(HELD, held);
    Overflow further = part.overflow();
    if (further != null) {
      parts.results.addAll(new SpilledJoin(workspace, part, further).answers(sought, batch -> {}));
      return;
    }
    ValueChains values = part.chains(HELD);
    Map<Integer, Object> tickets = new HashMap<>();
    for (int id = 0; id < part.keys().size(); id++) {
      if (values.exceeds(id, Stash.SMALL)) {
        tickets.put(id, parts.stash.putOnDisk(values.group(id)));
      }
    }
    var table = new JoinTable(part.keys(), values).finder();
    var probe = new Probe(JoinKind.INNER, false);
    sought
        .batches()
        .pushTo(
            batch -> {
              int[] ids = table.apply(batch.keys());
              if (tickets.isEmpty()) {
                values.toFirsts(ids, batch.size());
                probe.start(new PairBatch(sought.positions, batch.values()), values, ids);
                probe.forEachRemaining(
                    rows ->
                        parts.results.add(rows.columns().part(0), rows.columns().part(1).part(1)));
                return;
              }
              for (int i = 0; i < batch.size(); i++) {
                Object ticket = tickets.get(ids[i]);
                for (Object answer :
                    ticket != null
                        ? List.of(ticket)
                        : ids[i] < 0 ? List.of() : values.group(ids[i])) {
                  parts.results.add(sought.positions.longAt(i), answer);
                }
              }
            });
  }
}
