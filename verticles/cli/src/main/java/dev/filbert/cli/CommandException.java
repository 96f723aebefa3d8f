package dev.filbert.cli;

import java.nio.file.FileSystemException;
import org.jspecify.annotations.Nullable;

/** Ends the command with one message and an exit status. */
final class CommandException extends RuntimeException {
  static final int FAILED = 1;
  static final int USAGE = 2;
  static final int INTERRUPTED = 130;

  private static final long serialVersionUID = 1L;

  final int status;

  CommandException(int status, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.status = status;
  }

  static CommandException usage(String message) {
    return new CommandException(USAGE, message, null);
  }

  static CommandException failed(String message) {
    return new CommandException(FAILED, message, null);
  }

  /** The engine reports a bad setting, master, file or argument as an illegal argument. */
  static CommandException of(Throwable failure) {
    if (failure instanceof CommandException reported) {
      return reported;
    }
    return new CommandException(
        failure instanceof IllegalArgumentException ? USAGE : FAILED, messageOf(failure), failure);
  }

  /** The message of a file's exception is often only its path, so the class has to say the rest. */
  static String messageOf(Throwable failure) {
    String message = failure.getMessage();
    return message == null || failure instanceof Error || failure instanceof FileSystemException
        ? failure.toString()
        : message;
  }
}
