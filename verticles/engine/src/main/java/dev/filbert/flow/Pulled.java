package dev.filbert.flow;

import dev.filbert.serial.Unchecked;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;

/** Pulls through a step that pushes: it feeds one record, and buffers what comes out. */
final class Pulled<T, R> implements Iterator<R> {
  private final Iterator<T> input;
  private final Downstream<T> step;
  private final List<R> buffer = new ArrayList<>();
  private int taken;

  Pulled(Iterator<T> input, Flow.Step<T, R> step) {
    this.input = input;
    this.step = step.before(buffer::add);
  }

  @Override
  public boolean hasNext() {
    while (taken == buffer.size()) {
      buffer.clear();
      taken = 0;
      if (!input.hasNext()) {
        return false;
      }
      try {
        step.accept(input.next());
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
    return buffer.get(taken++);
  }
}
