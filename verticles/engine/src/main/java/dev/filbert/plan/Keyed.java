package dev.filbert.plan;

import dev.filbert.Pair;
import dev.filbert.Triple;
import dev.filbert.flow.Flow;
import dev.filbert.sort.ExternalSort;
import dev.filbert.table.Aggregation;
import dev.filbert.table.Aggregator;
import dev.filbert.table.Grouping;
import dev.filbert.table.HashJoin;
import dev.filbert.table.JoinKind;
import dev.filbert.table.PairInput;
import java.util.ArrayList;
import java.util.List;

/** The operators that need all of a key's pairs in one partition. */
public final class Keyed {
  private Keyed() {}

  /** The pairs as they arrive. Those of a repartition have no keys of their own, only numbers. */
  public record Gather(KeyedInput input, boolean hasOwnKeys) implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      return input.open(site, hasOwnKeys).pairs();
    }
  }

  public record Aggregate(KeyedInput input, Aggregating functions) implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      // What a shuffle brings was aggregated on the map side, and needs only merging.
      Aggregator aggregator =
          input.way() == KeyedInput.Way.SHUFFLE
              ? Aggregator.reducing(site.thaw(functions.merge()))
              : functions.thaw(site);
      return Aggregation.of(input.open(site, false), aggregator, site.workspace()).settled();
    }
  }

  /** Each key with its values or, for several inputs, with a pair or triple of their values. */
  public record Group(List<KeyedInput> inputs) implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      List<PairInput> opened = new ArrayList<>(inputs.size());
      for (KeyedInput input : inputs) {
        opened.add(input.open(site, true));
      }
      var grouping = new Grouping(site.workspace(), opened.size(), PairInput.bytesOf(opened));
      for (int i = 0; i < opened.size(); i++) {
        grouping.add(i, opened.get(i));
      }
      return grouping.groups().map(it -> new Pair<>(it.key(), together(it.values()))).settled();
    }

    private static Object together(List<List<Object>> values) {
      return switch (values.size()) {
        case 1 -> values.get(0);
        case 2 -> new Pair<>(values.get(0), values.get(1));
        default -> new Triple<>(values.get(0), values.get(1), values.get(2));
      };
    }
  }

  public record Join(KeyedInput left, KeyedInput right, JoinKind kind, String callSite)
      implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      site.workspace().costs().joined(callSite + ": by key");
      return HashJoin.of(left.open(site, true), right.open(site, true), kind, site.workspace());
    }
  }

  public record Sort(Sorting order) implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      return ExternalSort.of(site.shuffle(0), order.thaw(site), site.workspace()).settled();
    }
  }
}
