package dev.filbert.scheduler;

import java.util.Map;
import java.util.TreeMap;

/** The program behind {@code scripts/simulate}. */
public final class Simulate {
  private static final String USAGE =
      """
      Usage: scripts/simulate [COUNT [FIRST]]   run COUNT seeds (2000) from FIRST (0)
             scripts/simulate --replay SEED     print one seed's events and effects
             scripts/simulate --scale           time the core at 10 and 1,000 executors\
      """;

  private Simulate() {}

  public static void main(String[] args) {
    String line = String.join(" ", args);
    try {
      if (line.equals("--scale")) {
        Load.compareClusterSizes();
      } else if (line.matches("--replay \\d{1,18}")) {
        Simulation.run(Long.parseLong(args[1]), true);
        System.out.println("Seed " + args[1] + " passed.");
      } else if (line.matches("(\\d{1,9}( \\d{1,18})?)?")) {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 2000;
        long first = args.length > 1 ? Long.parseLong(args[1]) : 0;
        long start = System.nanoTime();
        seeds(first, count).forEach((what, times) -> System.out.printf("%,12d  %s%n", times, what));
        System.out.printf(
            "%,d seeds passed in %.1f s.%n", count, (System.nanoTime() - start) / 1e9);
      } else {
        System.err.println(USAGE);
        System.exit(2);
      }
    } catch (AssertionError failure) {
      if (line.startsWith("--replay")) {
        throw failure;
      }
      System.err.println(failure.getMessage());
      System.exit(1);
    }
  }

  /** Runs seeds, and returns how often each noteworthy thing happened. */
  static Map<String, Integer> seeds(long first, int count) {
    Map<String, Integer> total = new TreeMap<>();
    for (long seed = first; seed < first + count; seed++) {
      Simulation.run(seed, false).forEach((what, times) -> total.merge(what, times, Integer::sum));
    }
    return total;
  }
}
