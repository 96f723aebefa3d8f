package dev.filbert.serial;

import org.jspecify.annotations.Nullable;

/** A value cannot be encoded or decoded. Trying again would not help. */
public final class CodecException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public CodecException(String message, @Nullable Throwable cause) {
    super(cause == null ? message : message + ": " + cause, cause);
  }
}
