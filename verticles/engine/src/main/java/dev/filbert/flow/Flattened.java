package dev.filbert.flow;

import dev.filbert.function.Mapper;
import dev.filbert.serial.Unchecked;
import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;

/** The elements of the iterator that each input expands to, made only when they are reached. */
public final class Flattened<T, R> implements Iterator<R> {
  private final Iterator<T> input;
  private final Mapper<T, Iterator<R>> expand;
  private Iterator<R> current = Collections.emptyIterator();

  public Flattened(Iterator<T> input, Mapper<T, Iterator<R>> expand) {
    this.input = input;
    this.expand = expand;
  }

  @Override
  public boolean hasNext() {
    while (!current.hasNext()) {
      // Let go of the last one first: it may be a whole table.
      current = Collections.emptyIterator();
      if (!input.hasNext()) {
        return false;
      }
      try {
        current = expand.apply(input.next());
      } catch (Exception e) {
        throw Unchecked.rethrow(e);
      }
    }
    return true;
  }

  @Override
  public R next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return current.next();
  }
}
