package dev.filbert.benchmarks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * Times a program several times.
 *
 * @param retries how many disturbed runs may be repeated
 */
public record Stopwatch(int repeats, int retries) {
  /** The share of one core that other processes may use during a run. */
  private static final double TOLERATED_LOAD = 0.15;

  /** The kernel counts CPU time in hundredths of a second. */
  private static final double TOLERATED_SECONDS = 0.03;

  /** The time of each counted run, sorted. */
  public record Timing(List<Double> seconds, boolean disturbed) {
    public double median() {
      return (seconds.get((seconds.size() - 1) / 2) + seconds.get(seconds.size() / 2)) / 2;
    }
  }

  /** What follows each run, and is not timed. */
  public interface Sequel<T> {
    void accept(T result) throws Exception;
  }

  /** Each run calls the program {@code calls} times, and gives the time of one call. */
  Timing time(Callable<Long> program, int calls, long checksum, Runnable tidy) throws Exception {
    Callable<Long> run =
        () -> {
          for (int call = 0; call < calls; call++) {
            if (program.call() != checksum) {
              throw new IllegalStateException("The checksum changed from one run to the next.");
            }
          }
          return checksum;
        };
    tidy.run();
    Timing timing = time(run, result -> tidy.run());
    return new Timing(
        timing.seconds().stream().map(all -> all / calls).toList(), timing.disturbed());
  }

  public <T> Timing time(Callable<T> run, Sequel<T> sequel) throws Exception {
    List<Double> counted = new ArrayList<>();
    boolean anyDisturbed = false;
    int retriesLeft = retries;
    while (counted.size() < repeats) {
      double othersBefore = Machine.cpuSecondsOfOthers();
      long start = System.nanoTime();
      T result = run.call();
      double seconds = (System.nanoTime() - start) / 1e9;
      double others = Machine.cpuSecondsOfOthers() - othersBefore;
      sequel.accept(result);
      boolean disturbed = others > seconds * TOLERATED_LOAD + TOLERATED_SECONDS;
      if (disturbed && retriesLeft > 0) {
        retriesLeft--;
      } else {
        anyDisturbed |= disturbed;
        counted.add(seconds);
      }
    }
    Collections.sort(counted);
    return new Timing(counted, anyDisturbed);
  }
}
