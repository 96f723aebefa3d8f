package dev.filbert.plan;

import dev.filbert.Pair;
import dev.filbert.column.Use;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Workspace;
import dev.filbert.function.Mapper;
import dev.filbert.serial.Footprint;
import dev.filbert.serial.Frozen;
import dev.filbert.serial.Sequence;
import dev.filbert.sort.ExternalSort;
import dev.filbert.sort.SortOrder;
import dev.filbert.table.PairInput;
import dev.filbert.table.Stash;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The stable sorts of what is in a partition already. */
public final class Sorts {
  private static final SortOrder RISING = new SortOrder(null, true);

  private Sorts() {}

  /** Sorts a partition's pairs by key. */
  public record Pairs(Sorting order) implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      return sorted(site.input(0), order.thaw(site), site.workspace());
    }

    @Override
    public boolean holdsTable() {
      return true;
    }
  }

  /** Sorts each group's values. One that is on disk has left its table's memory for this. */
  public record Groups(Frozen<Mapper<Object, Object>> key) implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      Mapper<Object, Object> keyOf = site.thaw(key);
      Workspace workspace = site.workspace();
      return site.<Pair<Object, List<Object>>>input(0)
          .<Object>through(
              next ->
                  group ->
                      next.accept(Pair.of(group.key(), sorted(group.value(), keyOf, workspace))))
          .settled();
    }
  }

  private static List<Object> sorted(
      List<Object> values, Mapper<Object, Object> keyOf, Workspace workspace) throws Exception {
    Flow<Pair<Object, Object>> keyed =
        workspace
            .flow(values.iterator())
            .through(next -> value -> next.accept(Pair.of(keyOf.apply(value), value)));
    if (values instanceof Sequence<?> group && group.footprint() >= Footprint.UNKEEPABLE) {
      var stash = new Stash(workspace);
      Stash.Writer writer = stash.begin(0);
      sorted(keyed, RISING, workspace).pushTo(pair -> writer.accept(pair.value()));
      Object ticket = writer.finish();
      stash.seal();
      return stash.get(ticket);
    }
    List<Pair<Object, Object>> pairs = new ArrayList<>(values.size());
    for (Object value : values) {
      workspace.checkNotKilled();
      pairs.add(Pair.of(workspace.snapshots().of(keyOf.apply(value)), value));
    }
    pairs.sort((a, b) -> RISING.compare(a.key(), b.key()));
    Object[] inOrder = new Object[pairs.size()];
    Arrays.setAll(inOrder, i -> pairs.get(i).value());
    return Arrays.asList(inOrder);
  }

  private static Flow<Pair<Object, Object>> sorted(
      Flow<Pair<Object, Object>> pairs, SortOrder order, Workspace workspace) throws Exception {
    return ExternalSort.of(PairInput.computed(pairs, Use.WHOLE).batches(), order, workspace);
  }
}
