package dev.filbert.master;

import dev.filbert.Filbert;
import dev.filbert.Pair;

/** A process that runs one job on the master that it is given, and waits for nothing. */
final class CountMain {
  private CountMain() {}

  public static void main(String[] args) {
    Filbert.start(args[0])
        .onSuccess(
            filbert ->
                filbert
                    .newRun("count")
                    .range(0, 1000, 4)
                    .mapToPair(n -> Pair.of(n % 7, n))
                    .reduceByKey(Long::sum)
                    .count()
                    .eventually(filbert::close)
                    .onComplete(System.out::println, Throwable::printStackTrace))
        .onFailure(Throwable::printStackTrace);
  }
}
