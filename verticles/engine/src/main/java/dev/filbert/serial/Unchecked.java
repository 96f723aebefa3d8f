package dev.filbert.serial;

/**
 * Carries a checked exception through an iterator or out of a method handle unwrapped, so that it
 * stays the job's cause.
 */
public final class Unchecked {
  private Unchecked() {}

  @SuppressWarnings("unchecked")
  public static <E extends Throwable> RuntimeException rethrow(Throwable e) throws E {
    throw (E) e;
  }
}
