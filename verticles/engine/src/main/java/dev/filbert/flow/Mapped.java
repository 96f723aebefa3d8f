package dev.filbert.flow;

import java.util.Iterator;
import java.util.function.Function;

/** An iterator's elements, each passed through a function when it is taken. */
public final class Mapped<T, R> implements Iterator<R> {
  private final Iterator<T> input;
  private final Function<T, R> function;

  public Mapped(Iterator<T> input, Function<T, R> function) {
    this.input = input;
    this.function = function;
  }

  @Override
  public boolean hasNext() {
    return input.hasNext();
  }

  @Override
  public R next() {
    return function.apply(input.next());
  }
}
