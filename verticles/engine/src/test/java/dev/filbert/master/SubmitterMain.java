package dev.filbert.master;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Pair;
import dev.filbert.TaskContext;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;

/** A process that starts the master in its settings, and a job whose tasks never end. */
final class SubmitterMain {
  private SubmitterMain() {}

  /** Its arguments are its settings as JSON, and a folder in which each task leaves a file. */
  public static void main(String[] args) throws IOException {
    Filbert filbert = Filbert.start(new FilbertOptions(new JsonObject(args[0]))).await();
    String folder = args[1];
    filbert
        .newRun("endless")
        .range(0, 200_000, 2)
        .mapToPair(n -> Pair.of(n, n))
        .reduceByKey(Long::sum, 2)
        .foreachPartition(
            pairs -> {
              Files.createFile(Path.of(folder, TaskContext.get().attemptId()));
              new CountDownLatch(1).await();
            });
    Jvm.liveAsLongAsParent();
  }
}
