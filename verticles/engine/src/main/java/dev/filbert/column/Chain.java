package dev.filbert.column;

import static java.util.Objects.requireNonNull;

import dev.filbert.Pair;
import dev.filbert.function.Combiner;
import dev.filbert.function.Condition;
import dev.filbert.function.Mapper;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Builds each row's element, passes it through the user's functions, and hands on what comes out.
 * Once that is hot it is one generated loop, in which the JIT can do without most of the objects. A
 * chain serves one thread.
 */
@SuppressWarnings({"unchecked", "NullAway"}) // Any element may be null.
public final class Chain {
  /** What a function does with an element. */
  public enum Role {
    FILTER,
    MAP,
    MAP_VALUES,
    /** Pairs it, as the value, with what the function gives. */
    KEY_BY,
    /** The engine's own functions that take one side of a pair, which a loop need not call. */
    KEYS,
    VALUES,
    /** Takes it, as an {@link Receiver}. */
    ACCEPT,
    /** Adds it to an aggregate, as a {@link Combiner}. */
    FOLD
  }

  public interface Receiver<T> {
    void accept(T element) throws Exception;
  }

  public record Step(Role role, Object function) {}

  /** Where a loop puts its elements. */
  enum End {
    NOWHERE,
    CHOICES,
    PAIRS,
    AGGREGATES
  }

  /** All that a loop's code depends on. Each {@link Composed} function precedes its parts. */
  record Form(
      Layout input,
      List<Role> roles,
      List<Class<?>> functions,
      End end,
      Layout first,
      Layout second) {}

  /** {@link LoopCode} implements it, and works on the chain's fields. */
  interface Loop {
    /** Returns where it stopped. */
    int run(Chain chain, int from, int until) throws Exception;
  }

  private static final Columns NONE = new Columns(Use.WHOLE);

  private final List<Step> steps;
  private @Nullable Form form;
  private @Nullable Generated<Loop> generated;

  final Object[] functions;
  final AtomicBoolean killed;
  Columns input = NONE;
  Columns first = NONE;
  Columns second = NONE;
  int[] rows = {};

  /** The rows that passed, or the aggregate of each row. */
  int[] targets = {};

  int chosen;

  public Chain(List<Step> steps, AtomicBoolean killed) {
    this.steps = steps;
    this.killed = killed;
    List<Object> all = new ArrayList<>(steps.size());
    for (Step step : steps) {
      listWithParts(step.function, all);
    }
    functions = all.toArray();
  }

  private static void listWithParts(Object function, List<Object> into) {
    into.add(function);
    if (function instanceof Composed composed) {
      listWithParts(composed.first(), into);
      listWithParts(composed.second(), into);
    }
  }

  /** For a chain whose last step accepts. */
  public void push(Batch batch) throws Exception {
    runAll(End.NOWHERE, batch);
  }

  /** For a chain of filters: drops the rows that do not pass. */
  void choose(Batch batch) throws Exception {
    targets = batch.choices();
    chosen = 0;
    runAll(End.CHOICES, batch);
    batch.keep(chosen);
  }

  /**
   * Adds the pairs that come out of the rows from {@code from} on, and returns where it stopped. It
   * stops early at the latest when the pairs are full.
   */
  public int collect(Batch batch, int from, PairBatch pairs) throws Exception {
    first = pairs.keys();
    second = pairs.values();
    first.reserve(Math.min(Batches.MAX_ROWS, first.size + batch.count - from));
    second.reserve(Math.min(Batches.MAX_ROWS, first.size + batch.count - from));
    return run(End.PAIRS, batch, from);
  }

  /**
   * For a chain whose last step folds, and aggregates that are flat: adds the element of each row
   * from {@code from} on to the aggregate that {@code ids} has for that row. It returns where it
   * stopped, which is early at the latest when the aggregates are flat no more.
   */
  public int fold(Batch batch, int from, int[] ids, Columns aggregates) throws Exception {
    first = aggregates;
    targets = ids;
    return run(End.AGGREGATES, batch, from);
  }

  int written() {
    return first == NONE ? chosen : first.size;
  }

  long weight() {
    return first.weight + second.weight;
  }

  void wrote(int count, long weight) {
    chosen = count;
    if (first != NONE) {
      first.size = count;
      second.size = count;
      first.weight = weight - second.weight;
    }
  }

  /** What a loop calls for a pair that does not fit. */
  void addPair(@Nullable Object element) {
    var pair =
        (Pair<?, ?>)
            requireNonNull(element, "A function before this shuffle gave null in place of a Pair");
    first.addWaiting(pair.key());
    second.addWaiting(pair.value());
  }

  private void runAll(End end, Batch batch) throws Exception {
    for (int at = 0; at < batch.count; ) {
      at = run(end, batch, at);
    }
  }

  private int run(End end, Batch batch, int from) throws Exception {
    input = batch.columns;
    rows = batch.rows;
    Loop loop = loopFor(end).forRows(Math.min(64, batch.count - from));
    int reached =
        loop == null
            ? interpret(end, from, Math.min(from + 64, batch.count))
            : loop.run(this, from, batch.count);
    checkNotKilled();
    return reached;
  }

  private Generated<Loop> loopFor(End end) {
    if (form == null
        || !form.input.equals(input.layout())
        || !form.first.equals(first.layout())
        || !form.second.equals(second.layout())) {
      List<Role> roles = new ArrayList<>();
      List<Class<?>> classes = new ArrayList<>();
      for (Step step : steps) {
        roles.add(step.role);
      }
      for (Object function : functions) {
        classes.add(function.getClass());
      }
      var wanted = new Form(input.layout(), roles, classes, end, first.layout(), second.layout());
      List<Class<?>> named = new ArrayList<>(classes);
      wanted.input.listClasses(named);
      wanted.first.listClasses(named);
      wanted.second.listClasses(named);
      generated = Generated.of(wanted, named, () -> LoopCode.loopOf(wanted));
      form = wanted;
    }
    return generated;
  }

  private int interpret(End end, int from, int until) throws Exception {
    for (int i = from; i < until; i++) {
      checkNotKilled();
      int row = rows[i];
      Object element = input.get(row);
      boolean passes = true;
      for (int s = 0; passes && s < steps.size(); s++) {
        Object function = steps.get(s).function;
        switch (steps.get(s).role) {
          case FILTER -> passes = ((Condition<Object>) function).test(element);
          case KEY_BY -> element = Pair.of(((Mapper<Object, ?>) function).apply(element), element);
          case MAP, KEYS, VALUES -> element = ((Mapper<Object, ?>) function).apply(element);
          case MAP_VALUES -> {
            var pair = (Pair<?, ?>) element;
            element = Pair.of(pair.key(), ((Mapper<Object, ?>) function).apply(pair.value()));
          }
          case ACCEPT -> ((Receiver<Object>) function).accept(element);
          case FOLD ->
              first.set(
                  targets[row],
                  ((Combiner<Object, Object, ?>) function).apply(first.get(targets[row]), element));
        }
      }
      if (passes && end == End.CHOICES) {
        targets[chosen++] = row;
      } else if (passes && end == End.PAIRS) {
        addPair(element);
      }
      if (end == End.PAIRS
          ? PairBatch.isFull(first, second)
          : end == End.AGGREGATES && !first.layout().isFlat) {
        return i + 1;
      }
    }
    return until;
  }

  private void checkNotKilled() {
    if (killed.getOpaque()) {
      throw new CancellationException("The attempt was killed");
    }
  }
}
