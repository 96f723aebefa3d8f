package dev.filbert.table;

import static java.util.Objects.requireNonNull;

import dev.filbert.column.Columns;
import dev.filbert.flow.Specializer;
import dev.filbert.flow.Workspace;
import dev.filbert.function.Combiner;
import dev.filbert.function.Mapper;
import dev.filbert.serial.FoldGuard;
import java.lang.invoke.MethodHandles;

/** Calls a {@link CombineTable}'s functions where objects may be mutable. Each has its own copy. */
final class FoldLoop implements CombineTable.Fold {
  private static final Class<Combiner<Object, Object, Object>> ADD =
      Specializer.classOfArgument(MethodHandles.lookup(), 0);

  private final Combiner<Object, Object, Object> add;
  private final Mapper<Object, Object> create;
  private final Workspace workspace;
  private final FoldGuard guard;
  private final boolean shared;
  private final Aggregator.Start start;

  private Object[] totals = {};
  private int[] ids = {};
  private int[] rows = {};
  private int at;

  FoldLoop(
      Combiner<Object, Object, Object> add,
      Mapper<Object, Object> create,
      Workspace workspace,
      FoldGuard guard,
      boolean shared,
      Aggregator.Start start) {
    this.add = add;
    this.create = create;
    this.workspace = workspace;
    this.guard = guard;
    this.shared = shared;
    this.start = start;
  }

  @Override
  public void start(Columns aggregates, Columns values, int[] rows, int count) throws Exception {
    for (int i = 0; i < count; i++) {
      workspace.checkNotKilled();
      Object value = values.get(rows[i]);
      Object own = shared && values.holdsObjects() ? workspace.snapshots().of(value) : value;
      Object made = start == Aggregator.Start.VALUE ? own : create.apply(own);
      // What it makes may be a broadcast's, or an object that it returns every time.
      aggregates.add(
          made == own || start == Aggregator.Start.ZERO ? made : workspace.snapshots().of(made));
    }
  }

  @Override
  public void add(Columns aggregates, int[] ids, Columns values, int[] rows, int from, int until)
      throws Exception {
    var add = ADD.cast(requireNonNull(this.add));
    for (int i = from; i < until; i++) {
      workspace.checkNotKilled();
      int id = ids[rows[i]];
      Object aggregate = aggregates.get(id);
      Object value = guard.argument(aggregate, values.get(rows[i]));
      Object total = guard.total(add.apply(aggregate, value), aggregate, value);
      if (total != aggregate) {
        aggregates.set(id, total);
      }
    }
  }

  @Override
  public void aimAt(Object[] totals, int[] ids, int[] rows) {
    this.totals = totals;
    this.ids = ids;
    this.rows = rows;
    at = 0;
  }

  @Override
  public void accept(Object flat) throws Exception {
    int id = ids[rows[at++]];
    Object aggregate = totals[id];
    Object total = ADD.cast(requireNonNull(add)).apply(aggregate, flat);
    if (total != aggregate) {
      totals[id] = guard.total(total, aggregate, flat);
    }
  }
}
