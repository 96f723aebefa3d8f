package dev.filbert.column;

import dev.filbert.Pair;
import dev.filbert.function.Combiner;
import dev.filbert.function.Mapper;

/**
 * A function that is made of two others. A generated loop calls those itself, so that each has a
 * call site of its own and the pairs between them are never built.
 */
public sealed interface Composed {
  Object first();

  Object second();

  /** Gives the result of one function to the next. */
  record InTurn(Mapper<Object, Object> first, Mapper<Object, Object> second)
      implements Composed, Mapper<Object, Object> {
    @Override
    public Object apply(Object value) throws Exception {
      return second.apply(first.apply(value));
    }
  }

  /** Pairs the results of two functions of one value. */
  record Forked(Mapper<Object, Object> first, Mapper<Object, Object> second)
      implements Composed, Mapper<Object, Object> {
    @Override
    public Object apply(Object value) throws Exception {
      return new Pair<>(first.apply(value), second.apply(value));
    }
  }

  /** Combines the keys of two pairs with one function, and their values with the other. */
  record Sidewise(Combiner<Object, Object, Object> first, Combiner<Object, Object, Object> second)
      implements Composed, Combiner<Object, Object, Object> {
    @Override
    public Object apply(Object total, Object more) throws Exception {
      var a = (Pair<?, ?>) total;
      var b = (Pair<?, ?>) more;
      return new Pair<>(first.apply(a.key(), b.key()), second.apply(a.value(), b.value()));
    }
  }
}
