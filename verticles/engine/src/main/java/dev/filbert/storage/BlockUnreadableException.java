package dev.filbert.storage;

import org.jspecify.annotations.Nullable;

/** A block is gone, damaged or out of reach. Computing it again would help. */
public final class BlockUnreadableException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public BlockUnreadableException(String message, @Nullable Throwable cause) {
    super(cause == null ? message : message + ": " + cause.getMessage(), cause);
  }
}
