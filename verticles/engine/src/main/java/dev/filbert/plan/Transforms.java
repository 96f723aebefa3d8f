package dev.filbert.plan;

import dev.filbert.Pair;
import dev.filbert.column.Chain;
import dev.filbert.column.Use;
import dev.filbert.flow.Flattened;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Mapped;
import dev.filbert.flow.Specializer;
import dev.filbert.flow.Workspace;
import dev.filbert.function.Combiner;
import dev.filbert.function.Mapper;
import dev.filbert.key.Keys;
import dev.filbert.serial.Frozen;
import dev.filbert.table.Stash;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The operators that compute a partition from narrow inputs, within the same attempt. */
public final class Transforms {
  private Transforms() {}

  /** Its inputs in turn: a union, a coalesce, or a dataset that needs no change. */
  public record Concat(int inputs) implements Operator {
    @Override
    public Flow<?> open(Site site) {
      return Flow.concat(inputs, site::input);
    }
  }

  /** Reads of a shared dataset only what a job looks at. */
  public record Project(Use use) implements Operator {
    @Override
    public Flow<?> open(Site site) {
      return site.sharedInput(use);
    }
  }

  /** One of several plans for a dataset, whose accumulators count once among them all. */
  public record CountedAs(int origin, Operator operator) implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      return operator.open(site);
    }

    @Override
    public boolean holdsTable() {
      return operator.holdsTable();
    }
  }

  public record KeyBy(Frozen<?> key) implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      return fuse(site, Chain.Role.KEY_BY, KeyByStep.class, key);
    }
  }

  public record Map(Frozen<?> function, Chain.Role role) implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      return fuse(site, role, MapStep.class, function);
    }
  }

  public record MapValues(Frozen<?> function) implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      return fuse(site, Chain.Role.MAP_VALUES, MapValuesStep.class, function);
    }
  }

  /** {@code reads} is what the condition looks at, if it is known to be pure. */
  public record Filter(Frozen<?> condition, @Nullable Use reads) implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      if (reads == null) {
        return fuse(site, Chain.Role.FILTER, FilterStep.class, condition);
      }
      Object thawed = site.thaw(condition);
      return site.input(0)
          .choosing(
              new Chain.Step(Chain.Role.FILTER, thawed),
              reads,
              next -> Specializer.create(FilterStep.class, thawed, next));
    }
  }

  public record MapMulti(Frozen<?> function) implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      Object thawed = site.thaw(function);
      Workspace workspace = site.workspace();
      Flow.Step<Object, Object> step =
          next ->
              Specializer.create(
                  MapMultiStep.class,
                  thawed,
                  Specializer.<Object>create(Emitter.class, next, workspace));
      Flow<Object> input = site.input(0);
      // When pulled, all that one call emits waits in a buffer.
      return Flow.either(
          input.through(step),
          input.through(
              buffer -> step.before(element -> buffer.accept(workspace.snapshots().of(element)))));
    }
  }

  public record FlatMap(Frozen<Mapper<Object, Iterable<Object>>> function) implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      Mapper<Object, Iterable<Object>> expand = site.thaw(function);
      Flow<Object> input = site.input(0);
      return Flow.either(
          input.through(
              next -> Specializer.create(FlatMapStep.class, expand, next, site.workspace())),
          input.flatMap(record -> expand.apply(record).iterator(), site.workspace()));
    }
  }

  public record MapPartitions(
      Frozen<Combiner<Integer, Iterator<Object>, Iterator<Object>>> function) implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      Workspace workspace = site.workspace();
      return workspace.flow(
          site.thaw(function).apply(site.partition(), workspace.toKeep(site.input(0))));
    }
  }

  /** Keys each record with a number that deals the records out evenly. */
  public record Deal(int partitions) implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      int[] turn = {Keys.partition(Keys.hash(site.partition()), partitions)};
      return site.input(0)
          .through(
              next ->
                  record -> {
                    turn[0] = (turn[0] + 1) % partitions;
                    next.accept(new Pair<>(turn[0], record));
                  });
    }
  }

  public record Zip() implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      Iterator<Object> lefts = site.input(0).iterator();
      Iterator<Object> rights = site.input(1).iterator();
      return site.workspace()
          .flow(
              new Iterator<Pair<Object, Object>>() {
                @Override
                public boolean hasNext() {
                  boolean more = lefts.hasNext();
                  if (more != rights.hasNext()) {
                    throw new PermanentFailure(
                        "zip() needs partitions of equal length, but partition "
                            + site.partition()
                            + " differs.");
                  }
                  return more;
                }

                @Override
                public Pair<Object, Object> next() {
                  return new Pair<>(lefts.next(), rights.next());
                }
              });
    }
  }

  /** One record for each partition: a pair of the iterators of both inputs. */
  public record ZipPartitions() implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      Workspace workspace = site.workspace();
      var both = Pair.of(workspace.toKeep(site.input(0)), workspace.toKeep(site.input(1)));
      return workspace.flow(List.of(both).iterator()).settled();
    }
  }

  public record ZipWithUniqueId() implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      int step = site.partitions();
      long[] last = {(long) site.partition() - step};
      return site.input(0).map(record -> new Pair<>(record, last[0] += step));
    }
  }

  /** Numbers the records of partition i from {@code starts[i]}, up to {@code starts[i + 1]}. */
  public record ZipWithIndex(long[] starts) implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      long[] index = {starts[site.partition()]};
      return site.input(0)
          .<Object>through(next -> record -> next.accept(new Pair<>(record, index[0]++)))
          .onEnd(
              () -> {
                if (index[0] != starts[site.partition() + 1]) {
                  throw new PermanentFailure(
                      "zipWithIndex() found another number of elements than it had counted. Its"
                          + " input is not repeatable: checkpoint it first.");
                }
              });
    }
  }

  public record Cartesian() implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      Workspace workspace = site.workspace();
      var stash = new Stash(workspace);
      Stash.Writer buffer = stash.begin(workspace.tableMemory());
      workspace.toKeep(site.input(1)).forEachRemaining(buffer::accept);
      Object ticket = buffer.finish();
      stash.seal();
      List<Object> rights = stash.get(ticket);
      return workspace.flow(
          new Flattened<>(
              site.input(0).iterator(),
              left -> new Mapped<>(rights.iterator(), right -> new Pair<>(left, right))));
    }
  }

  private static Flow<?> fuse(Site site, Chain.Role role, Class<?> step, Frozen<?> function)
      throws Exception {
    Object thawed = site.thaw(function);
    return site.input(0)
        .then(new Chain.Step(role, thawed), next -> Specializer.create(step, thawed, next));
  }
}
