package dev.filbert.cli;

import dev.filbert.FilbertOptions;
import dev.filbert.master.Node;
import dev.filbert.web.WebVerticle;
import io.vertx.core.DeploymentOptions;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;

/**
 * Does what commands usually do, so that the launcher can record the classes and put them into an
 * archive. The arguments are {@code local}, {@code source} or {@code cluster}, each of which
 * includes the one before, and an empty folder to work in.
 */
public final class Rehearsal {
  private static final String SOURCE =
      """
      import dev.filbert.*;

      public class Remainders implements Program {
        public io.vertx.core.Future<?> execute(Run run, io.vertx.core.json.JsonObject args) {
          var pairs = run.range(0, 100).mapToPair(n -> Pair.of(n % 3, "n" + n));
          return pairs.join(pairs.groupByKey()).keys().distinct().sortBy(n -> n, true).collect();
        }
      }
      """;

  private final Console console = new Console(OutputStream.nullOutputStream(), System.err, true);
  private final Interruption interruption = Interruption.install();

  private Rehearsal() {}

  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[1]);
    String input =
        "input=" + Files.writeString(folder.resolve("text.txt"), "A line, and é.\n".repeat(100));
    String source = Files.writeString(folder.resolve("Remainders.java"), SOURCE).toString();
    var rehearsal = new Rehearsal();
    try {
      rehearsal.perform("run", "wordcount", input, "--master", "local[2]");
      rehearsal.perform("run", "wordcount", input, "top=3", "--json");
      if (!args[0].equals("local")) {
        rehearsal.perform("run", source);
      }
      if (args[0].equals("cluster")) {
        rehearsal.serve(input, source);
      }
    } finally {
      rehearsal.interruption.finished();
    }
    System.exit(0);
  }

  /** A node by itself, on free ports of the loopback interface. */
  private void serve(String input, String source) {
    var options =
        new FilbertOptions()
            .set("cluster.port", 0)
            .set("web.port", 0)
            .set("runs.store", "embedded");
    Node node = Node.start(options, EnumSet.allOf(Node.Role.class)).await();
    try {
      var web = new WebVerticle();
      node.vertx().deployVerticle(web, new DeploymentOptions().setConfig(options.toJson())).await();
      perform("submit", "wordcount", input, "--url", "127.0.0.1:" + web.port());
      perform("submit", source, "--url", "127.0.0.1:" + web.port());
      perform("status", "--url", "127.0.0.1:" + web.port());
      perform("run", "wordcount", input, "--master", "filbert://127.0.0.1:" + node.port());
    } finally {
      node.shutdown().await();
    }
  }

  /** A failure, such as a runtime without a compiler, only makes the archive smaller. */
  private void perform(String... args) {
    Main.execute(List.of(args), console, interruption);
  }
}
