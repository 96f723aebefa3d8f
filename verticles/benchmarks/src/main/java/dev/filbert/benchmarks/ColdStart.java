package dev.filbert.benchmarks;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Times whole processes that start an engine, count the words of a small text and exit. */
final class ColdStart {
  private static final long MEMORY_POLL_MILLIS = 3;

  private final Entrant entrant;
  private final Row row;
  private final ProcessBuilder command;

  ColdStart(
      Entrant entrant, Row row, Path root, Path text, String heap, List<String> filbertOptions) {
    this.entrant = entrant;
    this.row = row;
    if (entrant == Entrant.FILBERT) {
      String launcher = root.resolve("scripts/filbert").toString();
      command =
          new ProcessBuilder(
              launcher,
              "run",
              "wordcount",
              "input=" + text,
              "top=10",
              "--json",
              "--master",
              row.master);
      command.environment().put("FILBERT_JAVA_OPTS", String.join(" ", filbertOptions));
    } else {
      command = entrant.jvm(root, heap, List.of(), List.of(row.master, text.toString()));
    }
    command.redirectError(ProcessBuilder.Redirect.INHERIT);
  }

  Measurement measure(Stopwatch stopwatch) throws Exception {
    long checksum = checksum(command.start());
    var timing = stopwatch.time(() -> checksum(command.start()), 1, checksum, () -> {});
    return new Measurement(
        row,
        Variant.STANDARD,
        entrant,
        "",
        checksum,
        peakBytes(),
        timing.disturbed(),
        timing.seconds());
  }

  /** Watching a process slows it, so memory has a run of its own. */
  private long peakBytes() throws IOException, InterruptedException {
    Process process = command.start();
    long peak = 0;
    while (!process.waitFor(MEMORY_POLL_MILLIS, TimeUnit.MILLISECONDS)) {
      peak = Math.max(peak, Machine.peakBytes(process.toHandle()));
    }
    checksum(process);
    return peak;
  }

  private long checksum(Process process) throws IOException, InterruptedException {
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(entrant + " exited with status " + process.exitValue());
    }
    if (entrant != Entrant.FILBERT) {
      return Long.parseLong(output.strip());
    }
    return Hashes.inOrder(
        new JsonArray(output).stream().map(JsonObject.class::cast).toList(),
        pair -> Hashes.entry(pair.getString("key"), pair.getLong("value")));
  }
}
