package dev.filbert.plan;

import dev.filbert.flow.Downstream;
import dev.filbert.function.Condition;

/** A fused {@code filter}; a template for the {@link Specializer}. */
final class FilterStep<T> implements Downstream<T> {
  private final Condition<T> condition;
  private final Downstream<T> next;

  FilterStep(Condition<T> condition, Downstream<T> next) {
    this.condition = condition;
    this.next = next;
  }

  @Override
  public void accept(T record) throws Exception {
    if (condition.test(record)) {
      next.accept(record);
    }
  }
}
