package dev.filbert.flow;

import dev.filbert.column.Chain;
import dev.filbert.column.Use;
import dev.filbert.function.Mapper;
import java.util.Collections;
import java.util.Iterator;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A partition's records, to be consumed once: pushed, which is faster, or pulled. */
public interface Flow<T> {
  void pushTo(Downstream<T> downstream) throws Exception;

  /** Computes no more than is asked for. What functions throw passes through it unwrapped. */
  Iterator<T> iterator();

  /** A step that can stand before any other. */
  @FunctionalInterface
  interface Step<T, R> {
    Downstream<T> before(Downstream<R> downstream);
  }

  /** A flow that is given as its two ways. */
  record Ways<T>(Downstream<Downstream<T>> push, Supplier<Iterator<T>> pull, boolean isSettled)
      implements Flow<T> {
    @Override
    public void pushTo(Downstream<T> downstream) throws Exception {
      push.accept(downstream);
    }

    @Override
    public Iterator<T> iterator() {
      return pull.get();
    }
  }

  static <T> Flow<T> of(Downstream<Downstream<T>> push, Supplier<Iterator<T>> pull) {
    return new Ways<>(push, pull, false);
  }

  /** Records that come one way when they are pushed, and another when they are pulled. */
  static <T> Flow<T> either(Flow<T> pushed, Flow<T> pulled) {
    return of(pushed::pushTo, pulled::iterator);
  }

  /** The flows of {@code count} parts in turn, each opened when its turn comes. */
  static <T> Flow<T> concat(int count, Mapper<Integer, Flow<T>> part) {
    return of(
        next -> {
          for (int i = 0; i < count; i++) {
            part.apply(i).pushTo(next);
          }
        },
        () -> new Flattened<>(IntStream.range(0, count).iterator(), i -> part.apply(i).iterator()));
  }

  /** Whether its records stay as they are, which a function's output need not. */
  default boolean isSettled() {
    return false;
  }

  /** This flow, whose records nothing will change. */
  default Flow<T> settled() {
    return new Ways<>(this::pushTo, this::iterator, true);
  }

  /** This flow with a step fused to its end. */
  default <R> Flow<R> through(Step<T, R> step) {
    return of(next -> pushTo(step.before(next)), () -> new Pulled<>(iterator(), step));
  }

  /** The same for a step that only calls a function, which a flow of columns does in its loop. */
  default <R> Flow<R> then(Chain.Step step, Step<T, R> otherwise) {
    return through(otherwise);
  }

  /** The same for a filter that may run ahead of later steps, and looks only at {@code reads}. */
  default Flow<T> choosing(Chain.Step filter, Use reads, Step<T, T> otherwise) {
    return through(otherwise);
  }

  default <R> Flow<R> map(Function<T, R> function) {
    return through(next -> record -> next.accept(function.apply(record)));
  }

  /** What each record expands to. It is never buffered, since it may have no end. */
  default <R> Flow<R> flatMap(Mapper<T, Iterator<R>> expand, Workspace workspace) {
    return of(
        next ->
            pushTo(
                record -> {
                  for (Iterator<R> each = expand.apply(record); each.hasNext(); ) {
                    workspace.checkNotKilled();
                    next.accept(each.next());
                  }
                }),
        () -> workspace.flow(new Flattened<>(iterator(), expand)).iterator());
  }

  /** This flow, with an action that runs if its last record is reached. */
  default Flow<T> onEnd(Runnable action) {
    return concat(
        2,
        part -> {
          if (part == 0) {
            return this;
          }
          action.run();
          return of(next -> {}, Collections::emptyIterator);
        });
  }
}
