package dev.filbert.host.store;

/** The run store did not do what was asked. The message names the store and the remedy. */
public final class StoreFailure extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  private final boolean full;

  StoreFailure(String message, boolean full) {
    super(message);
    this.full = full;
  }

  /** Whether it has no room, as opposed to being away, slow or damaged. */
  public boolean isFull() {
    return full;
  }
}
