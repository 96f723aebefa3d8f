package dev.filbert.flow;

/** Carries a function's checked exception through an iterator, so that it stays the job's cause. */
public final class Unchecked {
  private Unchecked() {}

  @SuppressWarnings("unchecked")
  public static <E extends Exception> RuntimeException rethrow(Exception e) throws E {
    throw (E) e;
  }
}
