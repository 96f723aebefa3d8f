package dev.filbert.plan;

import dev.filbert.id.RunId;
import java.io.Serializable;

/**
 * Something of a run that a function may capture. Each decoded copy is connected where it lands.
 */
public abstract sealed class Handle implements Serializable
    permits BroadcastHandle, AccumulatorHandle {
  private static final long serialVersionUID = 1L;

  private final String run;
  private final int id;

  Handle(RunId run, int id) {
    this.run = run.value();
    this.id = id;
  }

  public final boolean belongsTo(RunId other) {
    return run.equals(other.value());
  }

  public final int id() {
    return id;
  }

  static IllegalStateException unconnected(String kind) {
    return new IllegalStateException(
        kind
            + " reaches a task only as a variable that its function captures, not inside data or"
            + " through a static field.");
  }
}
