package dev.filbert.cli;

import dev.filbert.Parameter;
import dev.filbert.code.ClassPath;
import dev.filbert.host.program.Arguments;
import dev.filbert.host.program.ProgramShelf;
import dev.filbert.text.Printable;
import io.vertx.core.Future;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Supplier;

/** {@code filbert submit}: has a node run a program, and follows the run to its result. */
final class SubmitCommand {
  /** How long a node that was reached once may stay away. */
  private static final Duration RECONNECT = Duration.ofMinutes(2);

  private static final long RETRY_MILLIS = 250;

  private final CommandLine line;
  private final Console console;
  private final NodeClient client;

  SubmitCommand(CommandLine line, Console console, NodeClient client) {
    this.line = line;
    this.console = console;
    this.client = client;
  }

  void execute() throws Exception {
    ProgramChoice choice = ProgramChoice.of(line);
    Path file = choice.file();
    JsonObject offer = (file == null ? client.get("/programs") : upload(file)).json();
    JsonObject program = choose(choice, Documents.objects(offer, "programs"));
    if (line.has(Option.HELP)) {
      console.print(Help.of(Command.SUBMIT, program));
      return;
    }
    // With the key, a request whose answer was lost can be sent again without starting two runs.
    JsonObject request =
        new JsonObject()
            .put("program", program.getString("name"))
            .put("args", Arguments.fromText(parameters(program), choice.arguments()))
            .put("idempotencyKey", UUID.randomUUID().toString());
    line.value(Option.POOL).ifPresent(pool -> request.put("pool", pool));
    line.value(Option.RETRIES).ifPresent(retries -> request.put("retries", retries));
    line.value(Option.TIMEOUT).ifPresent(timeout -> request.put("timeout", timeout));
    if (file != null) {
      request.put("upload", offer.getString("upload"));
    }
    report(persist(() -> client.post("/runs", request)).json().getString("id"));
  }

  /** {@code filbert retry}, which then follows the run in the same way. */
  void retry() throws Exception {
    if (line.operands().isEmpty()) {
      throw CommandException.usage("Name the run to retry; filbert status lists them.");
    }
    String path = NodeClient.runPath(line.operands().get(0)) + "/retry";
    report(client.post(path, new JsonObject()).json().getString("id"));
  }

  private void report(String id) throws Exception {
    if (line.has(Option.DETACH)) {
      console.print(
          line.has(Option.JSON)
              ? new JsonObject().put("id", id) + "\n"
              : Printable.line(id) + "\n");
      return;
    }
    console.print(ResultText.of(Documents.field(follow(id), "result"), line.has(Option.JSON)));
  }

  /** An upload is one file, and the node would fill in for its libraries with whatever it has. */
  private NodeClient.Reply upload(Path file) {
    List<Path> jars = ClassPath.withLibraries(List.of(file), getClass().getClassLoader());
    if (jars.size() > 1) {
      throw CommandException.usage(
          "%s needs %s, which would not be uploaded. Pack its libraries into it, or use run --master filbert://host:port, which ships them."
              .formatted(file, jars.get(1)));
    }
    return client.upload(file);
  }

  /** The socket only feeds the progress bar; the result is asked for until it is there. */
  private String follow(String id) throws Exception {
    String path = NodeClient.runPath(id);
    try (var bar = new ProgressBar(console)) {
      Future<Void> watching = Future.succeededFuture();
      while (true) {
        if (watching.isComplete()) {
          watching = client.watch(id, event -> show(event, bar));
        }
        NodeClient.Reply reply = persist(() -> client.get(path + "/result?wait=2s"));
        if (reply.status() == 200) {
          return reply.body();
        }
      }
    } catch (InterruptedException e) {
      try {
        client.post(
            path + "/cancel", new JsonObject().put("reason", "The command was interrupted."));
        console.say("Cancelled.");
      } catch (NodeClient.Unavailable | CommandException failure) {
        console.say("Run " + id + " could not be cancelled. " + failure.getMessage());
      }
      throw e;
    } catch (NodeClient.Unavailable e) {
      throw CommandException.failed(
          e.getMessage() + "\nThe run may still be going: filbert status " + id);
    }
  }

  private void show(JsonObject event, ProgressBar bar) {
    bar.accept(event);
    if (event.getString("type").equals("run-queued")) {
      console.say("The run waits. " + event.getString("reason"));
    }
    if (event.getString("type").equals("job-waiting") && event.getString("reason") != null) {
      console.say("Job " + event.getString("job") + " waits: " + event.getString("reason") + ".");
    }
  }

  private NodeClient.Reply persist(Supplier<NodeClient.Reply> request) throws InterruptedException {
    long since = System.nanoTime();
    for (boolean first = true; ; first = false) {
      try {
        return request.get();
      } catch (NodeClient.Unavailable e) {
        if (System.nanoTime() - since > RECONNECT.toNanos()) {
          throw e;
        } else if (first) {
          console.say(
              e.getMessage() + "\nTrying again for up to " + RECONNECT.toMinutes() + " minutes.");
        }
        Thread.sleep(RETRY_MILLIS);
      }
    }
  }

  private static JsonObject choose(ProgramChoice choice, List<JsonObject> programs) {
    String name = choice.name();
    List<String> names = programs.stream().map(program -> program.getString("name")).toList();
    if (name == null && names.size() != 1) {
      throw CommandException.usage(
          "Name one of the file's programs: " + String.join(", ", names) + ".");
    } else if (name == null || names.contains(name)) {
      return programs.get(name == null ? 0 : names.indexOf(name));
    } else if (choice.file() == null) {
      throw CommandException.usage(ProgramShelf.unknown(name, names));
    }
    // It may be the name of a class, which only the node can tell.
    String simpleName = name.substring(name.lastIndexOf('.') + 1);
    int described = names.size() == 1 ? 0 : names.indexOf(simpleName);
    JsonObject program =
        described >= 0
            ? programs.get(described).copy()
            : new JsonObject().put("description", "").put("parameters", new JsonArray());
    return program.put("name", name);
  }

  private static List<Parameter> parameters(JsonObject program) {
    return Documents.objects(program, "parameters").stream()
        .map(
            p ->
                Parameter.required(
                    p.getString("name"),
                    Parameter.Type.valueOf(p.getString("type").toUpperCase(Locale.ROOT)),
                    ""))
        .toList();
  }
}
