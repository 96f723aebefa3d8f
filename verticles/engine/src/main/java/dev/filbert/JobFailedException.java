package dev.filbert;

import org.jspecify.annotations.Nullable;

/** How a job fails. If a function threw, that exception is the cause. */
public final class JobFailedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public JobFailedException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
