package dev.filbert.plan;

/** A failure that another attempt would only repeat, so it ends the job at once. */
public final class PermanentFailure extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  public PermanentFailure(String message) {
    super(message);
  }
}
