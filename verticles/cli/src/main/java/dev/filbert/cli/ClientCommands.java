package dev.filbert.cli;

import dev.filbert.cluster.OwnVertx;
import dev.filbert.config.Settings;
import dev.filbert.text.Printable;
import dev.filbert.text.TextTable;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.Function;

/** The commands that ask a node over HTTP. */
final class ClientCommands {
  private final CommandLine line;
  private final Console console;
  private final NodeClient client;

  private ClientCommands(CommandLine line, Console console, NodeClient client) {
    this.line = line;
    this.console = console;
    this.client = client;
  }

  static void execute(CommandLine line, Console console) throws Exception {
    Settings settings = Settings.of(Configuration.of(line, System.getenv()).toJson());
    Endpoint endpoint = Endpoint.of(line, settings, System.getenv());
    String token = endpoint.token(settings, System.getenv());
    Vertx vertx = OwnVertx.local();
    try {
      var client = new NodeClient(vertx, endpoint, token);
      var commands = new ClientCommands(line, console, client);
      switch (line.command()) {
        case SUBMIT -> new SubmitCommand(line, console, client).execute();
        case RETRY -> new SubmitCommand(line, console, client).retry();
        case PROGRAMS -> commands.show(client.get("/programs"), ClientCommands::programs);
        case LOGS -> new LogsCommand(line, console, client).execute();
        case STATUS -> commands.status();
        default -> commands.cancel();
      }
    } finally {
      vertx.close().await();
    }
  }

  private void status() {
    if (line.operands().isEmpty()) {
      show(client.get("/runs"), ClientCommands::runs);
    } else {
      show(client.get(NodeClient.runPath(line.operands().get(0))), ClientCommands::run);
    }
  }

  private void cancel() {
    if (line.operands().isEmpty()) {
      throw CommandException.usage("Name the run to cancel; filbert status lists them.");
    }
    String reason = line.value(Option.REASON).orElse("Cancelled from the command line.");
    show(
        client.post(
            NodeClient.runPath(line.operands().get(0)) + "/cancel",
            new JsonObject().put("reason", reason)),
        reply ->
            "Run "
                + reply.getString("id")
                + (reply.getBoolean("found")
                    ? " is being cancelled.\n"
                    : " had already ended: " + reply.getString("state") + ".\n"));
  }

  private void show(NodeClient.Reply reply, Function<JsonObject, String> readable) {
    console.print(
        Printable.lines(
            line.has(Option.JSON) ? reply.body() + "\n" : readable.apply(reply.json())));
  }

  private static String programs(JsonObject reply) {
    var text = new StringBuilder();
    for (JsonObject program : Documents.objects(reply, "programs")) {
      String description = Printable.line(program.getString("description"));
      text.append(Printable.line(Help.synopsis(program)))
          .append(description.isEmpty() ? "" : "\n    " + description)
          .append('\n');
    }
    return text.toString();
  }

  private static String runs(JsonObject reply) {
    var table = new TextTable("");
    table.add("RUN", "NAME", "STATE", "TASKS", "SUBMITTED");
    for (JsonObject run : Documents.objects(reply, "runs")) {
      table.add(
          run.getString("id"),
          run.getString("name"),
          run.getString("state"),
          tasks(run),
          time(run, "submitted"));
    }
    return table.toString();
  }

  private static String run(JsonObject run) {
    var facts = new TextTable("");
    facts.add("Run", run.getString("id"));
    facts.add("Name", run.getString("name"));
    facts.add("State", run.getString("state"));
    if (run.getValue("waiting") != null) {
      facts.add("Waiting", run.getString("waiting"));
    }
    if (run.getInteger("try", 1) > 1) {
      facts.add("Try", run.getInteger("try").toString());
    }
    facts.add("Tasks", tasks(run));
    facts.add("Submitted", time(run, "submitted"));
    if (run.getValue("ended") != null) {
      facts.add("Ended", time(run, "ended"));
    }
    var jobs = new TextTable("");
    jobs.add("JOB", "STATE", "TASKS", "ACTION");
    for (JsonObject job : Documents.objects(run, "jobs")) {
      jobs.add(
          job.getString("id"),
          job.getString("state"),
          tasks(job),
          job.getString("callSite"),
          job.getString("waiting", ""));
    }
    return facts
        + (Documents.objects(run, "jobs").isEmpty() ? "" : "\n" + jobs)
        + (run.getValue("error") instanceof JsonObject error
            ? "\n" + FailureText.of(error) + "\n"
            : "");
  }

  private static String tasks(JsonObject runOrJob) {
    JsonObject progress = runOrJob.getJsonObject("progress");
    return progress.getLong("done") + "/" + progress.getLong("total");
  }

  private static String time(JsonObject run, String field) {
    return Instant.ofEpochMilli(run.getLong(field)).truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
