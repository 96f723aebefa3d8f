package dev.filbert.web.dashboard;

import static dev.filbert.Parameter.Type.ARRAY;
import static dev.filbert.Parameter.Type.BOOLEAN;
import static dev.filbert.Parameter.Type.INTEGER;
import static dev.filbert.Parameter.Type.STRING;

import dev.filbert.Filbert;
import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.Parameter;
import dev.filbert.Program;
import dev.filbert.Run;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What the dashboard is given to show. Tasks wait at gates, files that the test creates. */
final class Programs {
  static final String HTML = "<img src=x onerror=\"document.title='ran'\"><b>bold</b>";

  private Programs() {}

  static void register(Filbert filbert) {
    filbert
        .register("gated", Programs::gated)
        .register("powers", new Powers())
        .register("skewed", Programs::skewed)
        .register("recomputing", Programs::recomputing)
        .register("looping", Programs::looping)
        .register("many", (run, args) -> run.range(0, 100_000, 100_000).count())
        .register(HTML, (run, args) -> run.range(0, 4, 2).map(Programs::refuse).count());
  }

  /** The JVM in which tasks run. */
  static ProcessHandle executorProcess(Filbert filbert) {
    Run run = filbert.newRun("which process");
    long pid = run.range(0, 1, 1).map(n -> ProcessHandle.current().pid()).first().await();
    run.close().await();
    return ProcessHandle.current()
        .children()
        .filter(child -> child.pid() == pid)
        .findAny()
        .orElseThrow();
  }

  private static Future<?> gated(Run run, JsonObject args) {
    String gates = args.getString("gates");
    return run.range(0, 4, 4).map(n -> pass(gates, n)).count();
  }

  private static Future<?> looping(Run run, JsonObject args) {
    for (int job = 0; job < 120; job++) {
      run.range(0, 1, 1).count().await();
    }
    return Future.succeededFuture();
  }

  static long pass(String gates, long gate) throws InterruptedException {
    while (!Files.exists(Path.of(gates, Long.toString(gate)))) {
      Thread.sleep(10);
    }
    return gate;
  }

  private static long refuse(long n) {
    return List.of(n).stream()
        .mapToLong(
            each -> {
              throw new IllegalStateException(HTML);
            })
        .sum();
  }

  /** Nine records in ten have one key, and a second job finds the shuffle already written. */
  private static Future<?> skewed(Run run, JsonObject args) {
    long start = System.currentTimeMillis();
    PairDataset<Long, Iterable<Long>> groups =
        run.range(0, 200_000, 2).groupBy(n -> n % 10 == 0 ? n : 1L, 4);
    groups
        .foreach(
            group -> {
              if (group.key() == 1) {
                // Half of the run so far, however slow the machine.
                Thread.sleep(200 + System.currentTimeMillis() - start);
              }
            })
        .await();
    return groups.count();
  }

  /** Writes a shuffle on every executor, and waits at gate 0 while reading it. */
  private static Future<?> recomputing(Run run, JsonObject args) {
    String gates = args.getString("gates");
    return run.range(0, 100, 4)
        .mapToPair(n -> Pair.of(n % 10, n))
        .reduceByKey(Long::sum, 4)
        .map(sum -> pass(gates, 0))
        .count();
  }

  private static final class Powers implements Program {
    @Override
    public List<Parameter> parameters() {
      return List.of(
          Parameter.required("base", INTEGER, "what to raise"),
          Parameter.optional("exponents", ARRAY, "what to raise it to", List.of(1)),
          Parameter.optional("negate", BOOLEAN, "whether to change the sign", false),
          Parameter.optional("label", STRING, "what to call each power", "power"));
    }

    @Override
    public Future<?> execute(Run run, JsonObject args) {
      long base = args.getLong("base");
      long sign = args.getBoolean("negate") ? -1 : 1;
      String label = args.getString("label");
      List<Integer> exponents =
          args.getJsonArray("exponents").stream().map(n -> ((Number) n).intValue()).toList();
      return run.parallelize(exponents)
          .map(n -> Pair.of(label + n, sign * BigInteger.valueOf(base).pow(n).longValueExact()))
          .collect();
    }
  }
}
