package dev.filbert.generator;

import dev.filbert.Dataset;
import dev.filbert.StorageLevel;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * Jobs that read persisted random numbers at once. The numbers differ from run to run, so the jobs
 * are compared with each other, and the program does not go on from them.
 */
final class RandomNumbers {
  private static final String RIGHT = "one value";

  private RandomNumbers() {}

  static void persistAndRead(Scope s, Dialect d) throws IOException {
    StorageLevel level = s.pick(StorageLevel.values());
    boolean mayBeDropped = level == StorageLevel.MEMORY_ONLY && s.trial.mayEvict();
    Path passes = Files.createDirectory(s.newPath());
    // With one partition, a second job has a core on which to want it at the same time.
    int partitions = s.flip() ? s.partitions.size() : Math.min(1, s.partitions.size());
    Dataset<Long> drawn =
        s.in
            .coalesce(Math.max(1, partitions))
            .mapPartitions(pairs -> draw(pairs, passes))
            .persist(level);
    List<Future<List<Long>>> jobs = new ArrayList<>();
    for (int i = 0; i <= s.n; i++) {
      jobs.add(
          switch (s.choose(4)) {
            case 0 -> drawn.collect();
            case 1 -> drawn.take(1);
            case 2 -> drawn.zip(drawn).values().collect();
            default -> drawn.repartition(1).collect();
          });
    }
    Future<String> verdict =
        Future.join(jobs)
            .compose(done -> Transcript.unrecorded(drawn).collect())
            .map(all -> all.size() == s.rows.size() && allBegin(all, jobs) ? RIGHT : "several")
            .recover(
                e ->
                    mayBeDropped && e.toString().contains("checkpoint")
                        ? Future.succeededFuture(RIGHT)
                        : Future.failedFuture(e));
    s.expect(verdict, text -> text, RIGHT);
    if (!mayBeDropped) {
      s.trial.atEnd(
          () ->
              Trial.same(
                  "how many partitions of random numbers were computed",
                  passes.toFile().list().length,
                  partitions));
    }
  }

  /** Each whole pass leaves a file, which counts it in whichever JVM it ran. */
  private static Iterator<Long> draw(Iterator<?> pairs, Path passes) throws IOException {
    List<Long> numbers = new ArrayList<>();
    pairs.forEachRemaining(pair -> numbers.add(ThreadLocalRandom.current().nextLong()));
    // Being slow lets passes overlap. Nothing waits for this time to be enough.
    LockSupport.parkNanos(2_000_000);
    Files.createTempFile(passes, "pass", "");
    return numbers.iterator();
  }

  private static boolean allBegin(List<Long> all, List<Future<List<Long>>> jobs) {
    return jobs.stream()
        .map(Future::result)
        .allMatch(seen -> seen.equals(all.stream().limit(seen.size()).toList()));
  }
}
