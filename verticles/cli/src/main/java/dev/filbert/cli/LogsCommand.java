package dev.filbert.cli;

import dev.filbert.text.Printable;
import io.vertx.core.json.JsonObject;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.Set;

/** {@code filbert logs}: prints a run's log, as text or as a JSON document for each page. */
record LogsCommand(CommandLine line, Console console, NodeClient client) {
  private static final long POLL_MILLIS = 500;
  private static final Set<String> GOING = Set.of("queued", "running");
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

  void execute() throws InterruptedException {
    if (line.operands().isEmpty()) {
      throw CommandException.usage("Name the run whose log to show; filbert status lists them.");
    }
    String path = NodeClient.runPath(line.operands().get(0)) + "/logs?after=";
    for (long seq = 0; ; ) {
      NodeClient.Reply reply = client.get(path + seq);
      JsonObject page = reply.json();
      boolean waits = line.has(Option.FOLLOW) && GOING.contains(page.getString("state"));
      if (!waits || page.getLong("seq") > seq) {
        console.print(
            Printable.lines(line.has(Option.JSON) ? reply.body() + "\n" : text(page, seq)));
      }
      seq = page.getLong("seq");
      if (page.getBoolean("more")) {
        continue;
      } else if (!waits) {
        return;
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  private static String text(JsonObject page, long seen) {
    var text = new StringBuilder();
    for (JsonObject entry : Documents.objects(page, "lines")) {
      long missing = entry.getLong("seq") - seen - 1;
      if (missing > 0) {
        text.append("[")
            .append(missing)
            .append(missing == 1 ? " line" : " lines")
            .append(" left out]\n");
      }
      seen = entry.getLong("seq");
      text.append(
          "%s %-5s [%s] %s\n"
              .formatted(
                  TIME.format(Instant.ofEpochMilli(entry.getLong("time"))),
                  entry.getString("stream"),
                  entry.getString("source"),
                  entry.getString("text")));
    }
    return text.toString();
  }
}
