package dev.filbert.plan;

import dev.filbert.flow.Downstream;
import dev.filbert.flow.Workspace;
import dev.filbert.serial.Unchecked;
import java.util.function.Consumer;

/** What a {@code mapMulti} function emits into; a template for the {@link Specializer}. */
final class Emitter<R> implements Consumer<R> {
  private final Downstream<R> next;
  private final Workspace workspace;

  Emitter(Downstream<R> next, Workspace workspace) {
    this.next = next;
    this.workspace = workspace;
  }

  @Override
  public void accept(R element) {
    workspace.checkNotKilled();
    try {
      next.accept(element);
    } catch (Exception e) {
      throw Unchecked.rethrow(e);
    }
  }
}
