package dev.filbert.examples;

import static dev.filbert.Parameter.Type.STRING;

import dev.filbert.Parameter;
import dev.filbert.Program;
import dev.filbert.Run;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.List;

/** Sorts lines, however many there are, into a folder whose files are in order too. */
public final class Sort implements Program {
  @Override
  public String name() {
    return "sort";
  }

  @Override
  public String description() {
    return "Sorts lines into a new folder.";
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        Parameter.required("input", STRING, "a text file, a folder or a glob"),
        Parameter.required("output", STRING, "a folder that does not exist yet"),
        Parameter.optional("charset", STRING, "the charset of the input", "UTF-8"));
  }

  @Override
  public Future<String> execute(Run run, JsonObject args) {
    String output = args.getString("output");
    return run.textFile(args.getString("input"), WordCount.charset(args.getString("charset")))
        .sortBy(line -> line, true)
        .saveAsTextFile(output)
        .map(output);
  }
}
