package dev.filbert.benchmarks;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.TreeMap;
import java.util.concurrent.Callable;

/**
 * One engine's JVM. The arguments are the engine and the master, then either a text whose words it
 * counts once, or a folder for texts, the scale, repeats, retries and any number of ROW:VARIANT.
 */
public final class Contender {
  private static final int TINY_WARM_UP_JOBS = 3_000;
  private static final int TINY_TIMED_JOBS = 1_000;

  private Contender() {}

  public static void main(String[] args) {
    // Engines leave threads behind, above all when they fail.
    try {
      Entrant entrant = Entrant.valueOf(args[0]);
      Engine engine = entrant.start(args[1]);
      try {
        if (args.length == 3) {
          var programs =
              engine.programs(Workload.COLD, new Data(Variant.STANDARD, 1), Path.of(args[2]));
          System.out.println(requireNonNull(programs.get("")).call());
        } else {
          var stopwatch = new Stopwatch(Integer.parseInt(args[4]), Integer.parseInt(args[5]));
          for (String job : Arrays.copyOfRange(args, 6, args.length)) {
            String[] parts = job.split(":");
            var data = new Data(Variant.valueOf(parts[1]), Double.parseDouble(args[3]));
            measure(entrant, engine, Row.valueOf(parts[0]), data, Path.of(args[2]), stopwatch);
          }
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

  private static void measure(
      Entrant entrant, Engine engine, Row row, Data data, Path texts, Stopwatch stopwatch)
      throws Exception {
    boolean tiny = row.workload == Workload.TINY || row.workload == Workload.TINY_REDUCE;
    Path text = row.workload == Workload.WORDCOUNT ? Text.file(texts, row.workload, data) : texts;
    for (var entry : new TreeMap<>(engine.programs(row.workload, data, text)).entrySet()) {
      Callable<Long> program = entry.getValue();
      engine.tidy();
      System.gc();
      long checksum = program.call();
      for (int job = 1; tiny && job < data.scaled(TINY_WARM_UP_JOBS); job++) {
        program.call();
      }
      Machine.forgetPeaks();
      int calls = tiny ? data.scaled(TINY_TIMED_JOBS) : 1;
      var timing = stopwatch.time(program, calls, checksum, engine::tidy);
      long peak = Machine.peakBytes(ProcessHandle.current());
      System.out.println(
          new Measurement(
                  row,
                  data.variant(),
                  entrant,
                  entry.getKey(),
                  checksum,
                  peak,
                  timing.disturbed(),
                  timing.seconds())
              .line());
    }
  }
}
