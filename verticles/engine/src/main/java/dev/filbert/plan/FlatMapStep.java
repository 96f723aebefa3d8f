package dev.filbert.plan;

import dev.filbert.flow.Downstream;
import dev.filbert.flow.Workspace;
import dev.filbert.function.Mapper;

/** A fused {@code flatMap}; a template for the {@link Specializer}. */
final class FlatMapStep<T, R> implements Downstream<T> {
  private final Mapper<T, Iterable<R>> function;
  private final Downstream<R> next;
  private final Workspace workspace;

  FlatMapStep(Mapper<T, Iterable<R>> function, Downstream<R> next, Workspace workspace) {
    this.function = function;
    this.next = next;
    this.workspace = workspace;
  }

  @Override
  public void accept(T record) throws Exception {
    for (R element : function.apply(record)) {
      workspace.checkNotKilled();
      next.accept(element);
    }
  }
}
