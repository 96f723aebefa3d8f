package dev.filbert.benchmarks.tables;

import com.sun.management.OperatingSystemMXBean;
import dev.filbert.benchmarks.Stopwatch;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One engine's JVM. The arguments are the engine, the master, the folder of tables, their scale,
 * repeats and retries, and then any number of rows and of settings as KEY=VALUE.
 */
public final class TableContender {
  private record Lap(List<?> rows, double seconds, double cpuSeconds) {}

  private static final OperatingSystemMXBean SYSTEM =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

  private TableContender() {}

  public static void main(String[] args) {
    // Engines leave threads behind, above all when they fail.
    try {
      var entrant = TableEntrant.valueOf(args[0]);
      var tables = new Tables(Path.of(args[2]), Double.parseDouble(args[3]));
      var stopwatch = new Stopwatch(Integer.parseInt(args[4]), Integer.parseInt(args[5]));
      List<String> rest = Arrays.asList(args).subList(6, args.length);
      Map<String, String> settings = new LinkedHashMap<>();
      rest.stream()
          .map(arg -> arg.split("=", 2))
          .filter(parts -> parts.length == 2)
          .forEach(parts -> settings.put(parts[0], parts[1]));
      List<Query> queries =
          rest.stream()
              .filter(arg -> !arg.contains("="))
              .flatMap(name -> Query.named(name).stream())
              .toList();
      TableEngine engine = entrant.start(tables, args[1], settings);
      try {
        for (Query query : queries) {
          System.out.println(measure(entrant, new Trial(engine, query, tables), stopwatch).line());
        }
      } finally {
        engine.close();
      }
      System.exit(0);
    } catch (Throwable failure) {
      failure.printStackTrace();
      System.exit(1);
    }
  }

  private static Result measure(TableEntrant entrant, Trial trial, Stopwatch stopwatch)
      throws Exception {
    Answer expected = Answer.read(Trial.expected(trial.query(), trial.tables()));
    String subject = entrant + " " + trial.query();
    Stopwatch.Sequel<Lap> check =
        lap -> {
          trial.answer(lap.rows()).check(expected, subject);
          System.err.printf(
              "%-20s %6.0f ms, CPU %6.0f ms%n",
              subject, lap.seconds() * 1000, lap.cpuSeconds() * 1000);
        };
    System.gc();
    Lap first = lap(trial);
    check.accept(first);
    var timing = stopwatch.time(() -> lap(trial), check);
    return new Result(entrant, trial.query(), first.seconds(), timing.median(), timing.disturbed());
  }

  private static Lap lap(Trial trial) throws Exception {
    long cpu = SYSTEM.getProcessCpuTime();
    long start = System.nanoTime();
    List<?> rows = trial.call();
    return new Lap(
        rows, (System.nanoTime() - start) / 1e9, (SYSTEM.getProcessCpuTime() - cpu) / 1e9);
  }
}
