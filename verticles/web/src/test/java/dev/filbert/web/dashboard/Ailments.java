package dev.filbert.web.dashboard;

import static dev.filbert.web.dashboard.Programs.HTML;
import static dev.filbert.web.dashboard.Programs.pass;

import dev.filbert.Dataset;
import dev.filbert.Filbert;
import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.Run;
import dev.filbert.TaskContext;
import dev.filbert.formats.Parquet;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.assertj.core.util.Preconditions;

/** Programs that each have one thing wrong with them. Their gates are files in {@code folder}. */
final class Ailments {
  record Sale(long id, long shop, String note) {}

  record Shop(long id, String name) {}

  private Ailments() {}

  static void register(Filbert filbert) {
    filbert
        .register("keyed", Ailments::keyed)
        .register("skewed", Ailments::skewed)
        .register("held", Ailments::held)
        .register("deaf", Ailments::deaf)
        .register("failing", Ailments::failing)
        .register("collecting", (run, args) -> run.range(0, 1, 1).map(Ailments::collect).count())
        .register("tiny", (run, args) -> run.range(0, 5000, 5000).count())
        .register("dawdling", Ailments::dawdling)
        .register("tables", Ailments::tables)
        .register("query", Ailments::query)
        .register("fetching", Ailments::fetching);
  }

  /** Every key is different or, if {@code hot}, nine in ten are the same. */
  private static Future<?> keyed(Run run, JsonObject args) {
    boolean hot = args.getBoolean("hot", false);
    int partitions = args.getInteger("partitions", 2);
    PairDataset<Long, Long> pairs =
        run.range(0, args.getInteger("records", 300_000), 2)
            .mapToPair(n -> Pair.of(hot && n % 10 > 0 ? -1 : n * 0x9E3779B97F4A7C15L, n));
    PairDataset<Long, ?> moved =
        switch (args.getString("operator")) {
          case "reduce" -> pairs.reduceByKey(Long::sum, partitions);
          case "concat" ->
              pairs.aggregateByKey(
                  new StringBuilder(),
                  (text, n) -> text.append(n),
                  StringBuilder::append,
                  partitions);
          case "group" -> pairs.groupByKey(partitions);
          case "sort" -> pairs.sortByKey(partitions);
          default -> pairs.join(pairs.mapValues(n -> -n), partitions);
        };
    // An impure function, lest the optimiser leave out the values.
    return moved.filter(pair -> Objects.hashCode(pair) != System.nanoTime()).count();
  }

  /** Six records in ten have one long key. */
  private static Future<?> skewed(Run run, JsonObject args) {
    String hot = HTML.repeat(5);
    return run.range(0, 100_000, 2)
        .groupBy(n -> n % 10 < 6 ? hot : "key " + n, args.getInteger("partitions"))
        .count();
  }

  /** Of two tasks, those from the {@code first} wait at gate 0. */
  private static Future<?> held(Run run, JsonObject args) {
    String gates = args.getString("folder");
    int first = args.getInteger("first");
    return run.range(0, 2, 2).map(n -> n < first ? n : pass(gates, 0)).count();
  }

  private static Future<?> deaf(Run run, JsonObject args) {
    String gates = args.getString("folder");
    return run.range(0, 1, 1).map(n -> passInSpiteOfInterrupts(gates)).count();
  }

  private static long passInSpiteOfInterrupts(String gates) {
    try {
      return pass(gates, 0);
    } catch (InterruptedException ignored) {
      return passInSpiteOfInterrupts(gates);
    }
  }

  private static Future<?> failing(Run run, JsonObject args) {
    int failures = args.getInteger("failures");
    return run.range(0, 2, 2).map(n -> check(n, failures)).count();
  }

  private static long check(long n, int failures) {
    Preconditions.checkState(n == 0 || TaskContext.get().attemptNumber() >= failures, "too early");
    return n;
  }

  private static long collect(long n) {
    for (long end = System.nanoTime() + 300_000_000; System.nanoTime() < end; ) {
      System.gc();
    }
    return n;
  }

  private static Future<?> dawdling(Run run, JsonObject args) throws InterruptedException {
    run.range(0, 1, 1).count().await();
    return Future.succeededFuture(pass(args.getString("folder"), 0));
  }

  /** Four files of sales, in the order of their ids, and far fewer shops. */
  private static Future<?> tables(Run run, JsonObject args) {
    String folder = args.getString("folder");
    run.range(0, 8000, 4)
        .map(n -> new Sale(n, n % 100, Long.toHexString(n * 0x9E3779B97F4A7C15L).repeat(9)))
        .write(Parquet.sink(folder + "/sales", Sale.class))
        .await();
    return run.range(0, 3000, 1)
        .map(n -> new Shop(n, "shop"))
        .write(Parquet.sink(folder + "/shops", Shop.class));
  }

  private static Future<?> query(Run run, JsonObject args) {
    String folder = args.getString("folder");
    Dataset<Sale> all = run.read(Parquet.source(folder + "/sales", Sale.class), 4);
    Dataset<Sale> sales =
        switch (args.getString("fault")) {
          case "hash" -> all.filter(sale -> sale.hashCode() != 0);
          case "clock" -> all.filter(sale -> sale.id() < System.nanoTime());
          default -> all.filter(sale -> sale.id() >= 4000);
        };
    Dataset<Shop> shops = run.read(Parquet.source(folder + "/shops", Shop.class), 1);
    return sales.keyBy(Sale::shop).join(shops.keyBy(Shop::id)).count();
  }

  /**
   * Writes a shuffle on two executors, and has one task read it twice, after gates 0 and 1. The
   * first time, the file {@code marks} names the process and executor that the task is not on.
   */
  private static Future<?> fetching(Run run, JsonObject args) throws InterruptedException {
    String folder = args.getString("folder");
    PairDataset<Long, Iterable<Long>> groups =
        run.range(0, 1000, 2).mapToPair(n -> Pair.of(meet(folder, n), n)).groupByKey(1);
    groups.cartesian(run.range(0, 1, 1).map(n -> markTheOther(folder))).count().await();
    pass(folder, 1);
    return groups.count();
  }

  /** Each of the two tasks waits for the other, so they are on different executors. */
  private static long meet(String folder, long n) throws Exception {
    if (n % 500 == 0) {
      String self = ProcessHandle.current().pid() + " " + TaskContext.get().executorId();
      Files.writeString(Path.of(folder, Long.toString(1000 + n)), self);
      pass(folder, 1500 - n);
    }
    return n;
  }

  private static long markTheOther(String folder) throws Exception {
    boolean isFirst =
        Files.readString(Path.of(folder, "1000")).endsWith(TaskContext.get().executorId());
    Files.createLink(Path.of(folder, "marks"), Path.of(folder, isFirst ? "1500" : "1000"));
    return pass(folder, 0);
  }
}
