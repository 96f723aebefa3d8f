package dev.filbert.table;

import static java.util.Objects.requireNonNull;

import dev.filbert.column.Columns;
import dev.filbert.flow.Specializer;
import dev.filbert.flow.Workspace;
import dev.filbert.function.Combiner;
import dev.filbert.function.Mapper;
import dev.filbert.serial.FoldGuard;
import java.lang.invoke.MethodHandles;

/** The hot loop of a {@link CombineTable}, specialised for each function. */
final class FoldLoop implements CombineTable.Fold {
  private static final Class<Combiner<Object, Object, Object>> ADD =
      Specializer.classOfArgument(MethodHandles.lookup(), 0);

  private final Combiner<Object, Object, Object> add;
  private final Mapper<Object, Object> create;
  private final Workspace workspace;
  private final boolean shared;
  private final boolean reduction;
  private final boolean fromZero;
  private final FoldGuard guard;

  FoldLoop(
      Combiner<Object, Object, Object> add,
      Mapper<Object, Object> create,
      Workspace workspace,
      boolean shared,
      Aggregator.Start start) {
    reduction = start == Aggregator.Start.VALUE;
    fromZero = start == Aggregator.Start.ZERO;
    this.add = add;
    this.create = create;
    this.workspace = workspace;
    this.shared = shared;
    guard = new FoldGuard(workspace.snapshots(), shared);
  }

  @Override
  public void into(Columns aggregates, int[] ids, Columns values) throws Exception {
    var add = ADD.cast(requireNonNull(this.add));
    for (int i = 0; i < values.size(); i++) {
      workspace.checkNotKilled();
      int id = ids[i];
      // A call for each kind, so that the JIT can do without the boxes.
      if (id == aggregates.size() && reduction && values.layout().isFlat) {
        aggregates.addFrom(values, i);
      } else if (id == aggregates.size()) {
        aggregates.add(start(values, i));
      } else if (aggregates.holdsLongs() && values.holdsLongs()) {
        long aggregate = aggregates.longAt(id);
        long value = values.longAt(i);
        aggregates.set(id, add.apply(aggregate, value));
      } else {
        Object aggregate = aggregates.get(id);
        Object value = guard.argument(aggregate, values.get(i));
        aggregates.set(id, guard.total(add.apply(aggregate, value), aggregate, value));
      }
    }
  }

  @Override
  public void startEach(Columns values) throws Exception {
    for (int i = 0; !reduction && i < values.size(); i++) {
      values.set(i, start(values, i));
    }
  }

  private Object start(Columns values, int i) throws Exception {
    Object value = values.get(i);
    Object own = shared && values.holdsObjects() ? workspace.snapshots().of(value) : value;
    if (reduction) {
      return own;
    }
    // What it makes may be a broadcast's, or an object that it returns every time.
    Object made = create.apply(own);
    return made == own || fromZero ? made : workspace.snapshots().of(made);
  }
}
