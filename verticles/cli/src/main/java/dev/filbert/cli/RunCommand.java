package dev.filbert.cli;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Program;
import dev.filbert.Run;
import dev.filbert.RunOptions;
import dev.filbert.config.Settings;
import dev.filbert.host.journal.ErrorReport;
import dev.filbert.host.program.Arguments;
import dev.filbert.host.program.ProgramShelf;
import dev.filbert.host.program.ResultJson;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** {@code filbert run}: starts the engine, runs one program and prints its result. */
final class RunCommand {
  /** How long a program may take to stop after Ctrl-C. */
  private static final long STOP_SECONDS = 3;

  private final CommandLine line;
  private final Console console;

  RunCommand(CommandLine line, Console console) {
    this.line = line;
    this.console = console;
  }

  void execute() throws Exception {
    ProgramChoice choice = ProgramChoice.of(line);
    FilbertOptions options = Configuration.of(line, System.getenv());
    if (line.has(Option.JSON)) {
      console.reserveOutput();
    }
    try (var loaded = new LoadedProgram(Settings.of(options.toJson()))) {
      Program program = loaded.load(choice);
      if (line.has(Option.HELP)) {
        console.print(Help.of(Command.RUN, ProgramShelf.describe(program.name(), program)));
        return;
      }
      JsonObject args =
          Arguments.check(program, Arguments.fromText(program.parameters(), choice.arguments()));
      RunOptions runOptions =
          loaded.runOptions().setName(program.name()).setPool(line.value(Option.POOL).orElse(null));
      Future<Filbert> starting = Filbert.start(options.set("runs.take-over", false));
      try {
        Filbert filbert = starting.await();
        if (line.has(Option.UI)) {
          RunDashboard dashboard = RunDashboard.start(filbert, options);
          followWithDashboard(filbert.submit(program, args, runOptions).await(), dashboard);
        } else {
          follow(filbert.submit(program, args, runOptions).await());
        }
      } finally {
        // A cluster that is still starting ends with this process.
        if (starting.succeeded()) {
          starting.result().close().await();
        }
      }
    }
  }

  private void followWithDashboard(Run run, RunDashboard dashboard) throws Exception {
    dashboard.open(run, console);
    try {
      follow(run);
    } catch (CommandException failure) {
      console.say("filbert: " + failure.getMessage());
    }
    console.say("The dashboard stays up until you press Ctrl-C.");
    Interruption.await();
  }

  private void follow(Run run) throws Exception {
    var ended = new CountDownLatch(1);
    Future<Object> result = run.result();
    result.onComplete(outcome -> ended.countDown());
    try (var bar = new ProgressBar(console)) {
      if (console.isTerminal()) {
        run.events().handler(bar::accept);
      }
      ended.await();
    } catch (InterruptedException e) {
      run.cancel("The command was interrupted.");
      ended.await(STOP_SECONDS, TimeUnit.SECONDS);
      console.say("Cancelled.");
      throw e;
    }
    if (result.failed()) {
      String message = FailureText.of(new ErrorReport(result.cause()).full());
      throw new CommandException(CommandException.FAILED, message, result.cause());
    }
    console.print(ResultText.of(json(result.result()), line.has(Option.JSON)));
  }

  private static String json(Object result) {
    try {
      return ResultJson.encode(result);
    } catch (IllegalArgumentException e) {
      throw new CommandException(CommandException.FAILED, CommandException.messageOf(e), e);
    }
  }
}
