package dev.filbert.flow;

import dev.filbert.function.Mapper;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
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

  /** This flow with a step fused to its end. */
  default <R> Flow<R> through(Step<T, R> step) {
    Flow<T> input = this;
    return new Flow<>() {
      @Override
      public void pushTo(Downstream<R> downstream) throws Exception {
        input.pushTo(step.before(downstream));
      }

      @Override
      public Iterator<R> iterator() {
        return new Pulled<>(input.iterator(), step);
      }
    };
  }

  /** This flow, with an action that runs if its last record is reached. */
  default Flow<T> onEnd(Runnable action) {
    Flow<T> input = this;
    return new Flow<>() {
      @Override
      public void pushTo(Downstream<T> downstream) throws Exception {
        input.pushTo(downstream);
        action.run();
      }

      @Override
      public Iterator<T> iterator() {
        Iterator<Supplier<Iterator<T>>> parts =
            List.<Supplier<Iterator<T>>>of(
                    input::iterator,
                    () -> {
                      action.run();
                      return Collections.emptyIterator();
                    })
                .iterator();
        return new Flattened<>(parts, Supplier::get);
      }
    };
  }

  /** The flows of {@code count} parts in turn, each opened when its turn comes. */
  static <T> Flow<T> concat(int count, Mapper<Integer, Flow<T>> part) {
    return new Flow<>() {
      @Override
      public void pushTo(Downstream<T> downstream) throws Exception {
        for (int i = 0; i < count; i++) {
          part.apply(i).pushTo(downstream);
        }
      }

      @Override
      public Iterator<T> iterator() {
        return new Flattened<>(IntStream.range(0, count).iterator(), i -> part.apply(i).iterator());
      }
    };
  }
}
