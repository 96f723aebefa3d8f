package dev.filbert.cli;

import dev.filbert.text.Printable;
import dev.filbert.text.TextTable;
import io.vertx.core.json.JsonObject;
import java.util.Locale;
import java.util.StringJoiner;

/** The help texts. */
final class Help {
  private Help() {}

  static String overview() {
    var commands = new TextTable("  ");
    for (Command command : Command.values()) {
      commands.add(command.toString(), command.summary);
    }
    return "Usage: filbert COMMAND [OPTIONS]\n\n"
        + commands
        + "\n"
        + "filbert COMMAND --help shows a command's options, and filbert --version the version.\n";
  }

  static String of(Command command) {
    var options = new TextTable("  ");
    for (Option option : command.options) {
      options.add(option + " " + option.placeholder, option.help);
    }
    String usage = ("Usage: filbert " + command + " [OPTIONS] " + command.operands).strip();
    String help = usage + "\n\n" + command.summary + ".\n\n" + options;
    if (command == Command.RUN) {
      var programs = new TextTable("  ");
      LoadedProgram.builtIn().forEach((name, program) -> programs.add(name, program.description()));
      help += "\nBuilt-in programs:\n" + programs;
    }
    if (command.takesProgram()) {
      help += "\nfilbert " + command + " NAME --help shows a program's parameters.\n";
    }
    return help;
  }

  /** The help for a program, as the HTTP API describes it. */
  static String of(Command command, JsonObject program) {
    var parameters = new TextTable("  ");
    for (JsonObject parameter : Documents.objects(program, "parameters")) {
      String note =
          parameter.getBoolean("required")
              ? " (required)"
              : !defaultOf(parameter).isEmpty()
                  ? " (the default is " + defaultOf(parameter) + ")"
                  : "";
      parameters.add(
          parameter.getString("name") + "=" + parameter.getString("type").toUpperCase(Locale.ROOT),
          parameter.getString("description") + note);
    }
    String description = program.getString("description");
    return Printable.lines(
        "Usage: filbert "
            + command
            + " [OPTIONS] "
            + synopsis(program)
            + "\n"
            + (description.isEmpty() ? "" : "\n" + description + "\n")
            + (program.getJsonArray("parameters").isEmpty() ? "" : "\n" + parameters));
  }

  /** Such as {@code wordcount input=STRING [top=20]}. */
  static String synopsis(JsonObject program) {
    var words = new StringJoiner(" ").add(program.getString("name"));
    for (JsonObject parameter : Documents.objects(program, "parameters")) {
      String type = parameter.getString("type").toUpperCase(Locale.ROOT);
      String word =
          parameter.getString("name")
              + "="
              + (defaultOf(parameter).isEmpty() ? type : defaultOf(parameter));
      words.add(parameter.getBoolean("required") ? word : "[" + word + "]");
    }
    return words.toString();
  }

  private static String defaultOf(JsonObject parameter) {
    return String.valueOf(parameter.getValue("default", ""));
  }
}
