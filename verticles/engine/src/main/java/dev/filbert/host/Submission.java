package dev.filbert.host;

import dev.filbert.Program;
import dev.filbert.RunOptions;
import dev.filbert.host.program.Arguments;
import dev.filbert.host.program.ExactArguments;
import dev.filbert.host.program.ResultJson;
import io.vertx.core.json.JsonObject;

/**
 * A program to execute, with arguments that have been checked.
 *
 * @param needsJson whether the run fails if its result has no JSON form within the size limit
 */
public record Submission(
    String name, Program program, JsonObject args, RunOptions options, boolean needsJson) {
  public Submission {
    if (needsJson && program.resumable()) {
      // As a later try reads them from the store, or a function that captures them would differ.
      args = new JsonObject(ResultJson.encode(args));
    }
    args = ExactArguments.of(args);
  }

  /** A program that was asked for by name. */
  public static Submission named(
      String name, Program program, JsonObject args, RunOptions options) {
    return new Submission(
        name, program, Arguments.check(program, args), options.setName(name), true);
  }
}
