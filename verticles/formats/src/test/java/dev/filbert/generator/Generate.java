package dev.filbert.generator;

import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;

/** The program behind {@code scripts/generate}. */
public final class Generate {
  private static final int MAX_FAILURES = 5;

  private Generate() {}

  public static void main(String[] all) throws IOException {
    boolean tables = all.length > 0 && all[0].equals("--tables");
    String[] args = Arrays.copyOfRange(all, tables ? 1 : 0, all.length);
    if (!String.join(" ", args).matches("(\\d{1,9}( \\d{1,18})?)?")) {
      System.err.println(
          "Usage: scripts/generate [--tables] [COUNT [FIRST]]   COUNT seeds (2000) from FIRST (0)");
      System.exit(2);
    }
    int count = args.length > 0 ? Integer.parseInt(args[0]) : 2000;
    long first = args.length > 1 ? Long.parseLong(args[1]) : 0;
    long start = System.nanoTime();
    int tried = 0;
    int failed = 0;
    try (Seeds generator = tables ? new Queries() : new Generator()) {
      for (; tried < count && failed < MAX_FAILURES; tried++) {
        Optional<String> failure = generator.check(first + tried);
        failure.ifPresent(System.out::println);
        failed += failure.isPresent() ? 1 : 0;
        if ((tried + 1) % 1000 == 0) {
          System.err.printf("%,d seeds tried.%n", tried + 1);
        }
      }
      generator.tally().forEach((what, times) -> System.out.printf("%,12d  %s%n", times, what));
    }
    System.out.printf(
        "%,d of %,d seeds passed in %.1f s.%n",
        tried - failed, tried, (System.nanoTime() - start) / 1e9);
    System.exit(failed == 0 ? 0 : 1);
  }
}
