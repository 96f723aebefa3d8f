package dev.filbert.generator;

import dev.filbert.JobFailedException;
import dev.filbert.LongAccumulator;
import dev.filbert.StorageLevel;
import dev.filbert.TaskContext;
import java.util.List;
import java.util.regex.Pattern;

/** The operators that change how a dataset is computed, and must not change what it holds. */
final class Hazards {
  static final List<Operator> ALL =
      List.of(
          new Operator("cache", (s, d) -> s.in.cache()),
          new Operator("persist", (s, d) -> s.in.persist(s.pick(StorageLevel.values()))),
          new Operator("unpersist or checkpoint", Hazards::unpersistOrCheckpoint),
          new Operator("shared", Hazards::share),
          new Operator("first attempts fail midway", Hazards::fail),
          new Operator("a job is cancelled midway", Hazards::cancel),
          new Operator("shuffle and cache files are lost", Hazards::loseFiles),
          new Operator("count in an accumulator", Hazards::count));

  private static final Pattern RANGES = Pattern.compile("ByRange|sort");

  private Hazards() {}

  private static void unpersistOrCheckpoint(Scope s, Dialect d) {
    switch (s.choose(3)) {
      case 0 -> s.in.unpersist();
      case 1 -> s.in.checkpoint();
      default -> s.in.checkpoint(s.newPath().toString());
    }
  }

  private static void share(Scope s, Dialect d) {
    var copy = s.in.filter(pair -> true).shared("generated-" + s.choose(2));
    try {
      Trial.same("the count", copy.count().await(), (long) s.rows.size());
    } catch (JobFailedException e) {
      if (e.getMessage().contains("cannot tell whether a later run")) {
        return;
      }
      throw e;
    }
    // It forgets the bounds of ranges, so a later join or aggregate would have another order.
    if (!RANGES.matcher(s.in.explain().await()).find()) {
      s.givesAgain(copy);
    }
  }

  private static void fail(Scope s, Dialect d) {
    int[] rowsLeft = {s.choose(s.rows.size() / Math.max(1, s.partitions.size()) + 1)};
    s.givesAgain(
        s.in.filter(
            pair -> {
              if (rowsLeft[0]-- == 0 && TaskContext.get().attemptNumber() == 0) {
                throw new IllegalStateException("A first attempt fails");
              }
              return true;
            }));
  }

  private static void cancel(Scope s, Dialect d) {
    var stream = s.in.stream();
    stream.exceptionHandler(unwanted -> {}).handler(first -> stream.handler(null));
  }

  private static void loseFiles(Scope s, Dialect d) {
    s.expect(s.in.count(), Long::intValue, s.rows.size());
    s.trial.awaitJobs();
    s.trial.scratch.loseBlocks();
  }

  private static void count(Scope s, Dialect d) {
    LongAccumulator rows = s.run.longAccumulator("rows");
    s.givesAgain(
        s.in.filter(
            pair -> {
              rows.add(1L);
              return true;
            }));
    s.trial.atEnd(() -> Trial.same("the accumulator", rows.value(), (long) s.rows.size()));
  }
}
