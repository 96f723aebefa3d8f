package dev.filbert.cli;

import dev.filbert.cli.inspect.Inspection;
import java.util.List;

/** Runs one command, and exits with its status whatever threads are left. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    Console console = Console.install();
    Interruption interruption = Interruption.install();
    int status = execute(List.of(args), console, interruption);
    interruption.finished();
    System.exit(status);
  }

  static int execute(List<String> args, Console console, Interruption interruption) {
    try {
      dispatch(args, console, interruption);
      return 0;
    } catch (Throwable failure) {
      if (interruption.happened()) {
        return CommandException.INTERRUPTED;
      }
      CommandException reported = CommandException.of(failure);
      console.say("filbert: " + reported.getMessage());
      if (Log.isVerbose() && reported.getCause() != null) {
        console.say(Log.stackTrace(reported.getCause()));
      }
      return reported.status;
    }
  }

  private static void dispatch(List<String> args, Console console, Interruption interruption)
      throws Exception {
    if (args.isEmpty()) {
      throw CommandException.usage("Name a command.\n\n" + Help.overview().stripTrailing());
    }
    switch (args.get(0)) {
      case "help", "--help", "-h" ->
          console.print(args.size() == 1 ? Help.overview() : Help.of(Command.named(args.get(1))));
      case "--version" ->
          console.print("filbert " + Main.class.getPackage().getImplementationVersion() + "\n");
      default -> dispatch(CommandLine.parse(args), console, interruption);
    }
  }

  private static void dispatch(CommandLine line, Console console, Interruption interruption)
      throws Exception {
    if (line.has(Option.HELP) && !(line.command().takesProgram() && ProgramChoice.isGiven(line))) {
      console.print(Help.of(line.command()));
      return;
    }
    Log.configure(line);
    switch (line.command()) {
      case RUN -> new RunCommand(line, console).execute();
      case NODE -> new NodeCommand(line, console, interruption).execute();
      case INSPECT -> console.print(Inspection.of(line.operands()));
      case CLASSPATH -> console.print(System.getProperty("java.class.path") + "\n");
      case SUBMIT, PROGRAMS, STATUS, LOGS, CANCEL, RETRY -> ClientCommands.execute(line, console);
    }
  }
}
