package dev.filbert.generator;

import dev.filbert.function.Combiner;
import java.util.List;

/** Associative functions whose neutral element is 0. */
enum Reducer {
  SUM,
  /** Starts anew at each odd number, so the order matters, and either argument may be returned. */
  SUM_FROM_LAST_ODD;

  long of(List<Long> numbers) {
    return numbers.stream().reduce(0L, (a, b) -> restartsAt(b) ? b : a + b);
  }

  /** The same on a program's values. It changes its first argument where it can. */
  Combiner<Object, Object, Object> in(Dialect d) {
    return (a, b) -> {
      if (restartsAt(d.ofValue(b)) || d.ofValue(a) == 0) {
        return b;
      } else if (a instanceof Double x && b instanceof Double y) {
        return x + y;
      }
      return d.valueIn(a, d.ofValue(a) + d.ofValue(b));
    };
  }

  private boolean restartsAt(long number) {
    return this == SUM_FROM_LAST_ODD && number % 2 == 1;
  }
}
