package dev.filbert.jdbc;

import dev.filbert.formats.row.BadValue;
import dev.filbert.plan.PermanentFailure;
import java.sql.SQLException;

/** What a task throws. A fault in the data or the SQL ends the job, and any other is retried. */
final class Failures {
  private Failures() {}

  static RuntimeException inTask(String what, SQLException cause) {
    String message = what + ": " + cause.getMessage();
    // The standard's classes for bad data, a broken constraint, and bad SQL or a missing right.
    RuntimeException failure =
        String.valueOf(cause.getSQLState()).matches("(22|23|42)...")
            ? new PermanentFailure(message)
            : new IllegalStateException(message);
    failure.initCause(cause);
    return failure;
  }

  static RuntimeException inTask(String what, BadValue value) {
    return new PermanentFailure(what + ": " + value.describe());
  }
}
