package dev.filbert.jobs;

import dev.filbert.Dataset;
import dev.filbert.Filbert;
import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.Run;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/**
 * Sorts, reduces, groups and joins more data than the heap holds, with no settings, and checks each
 * answer. Its argument is the size of the data in MB; it prints the seconds that each took.
 */
public final class LargerThanMemory {
  private static final int RECORD_BYTES = 100;
  private static final int PARTITIONS = 8;

  private LargerThanMemory() {}

  public static void main(String[] args) {
    Filbert filbert = Filbert.start("local[2]").await();
    try {
      for (String megabytes : args) {
        for (boolean skewed : new boolean[] {false, true}) {
          long records = Long.parseLong(megabytes) * 1_000_000 / RECORD_BYTES;
          for (String operator : List.of("sortByKey", "reduceByKey", "groupByKey", "join")) {
            Run run = filbert.newRun(operator);
            long start = System.nanoTime();
            long found = idSum(operator, run, records, skewed);
            run.close().await();
            if (found != records * (records - 1) / 2) {
              throw new AssertionError(operator + " gave a wrong answer: " + found);
            }
            System.out.printf(
                Locale.ROOT,
                "%s %s %s %.2f%n",
                operator,
                skewed ? "one-key-has-half" : "even",
                megabytes,
                (System.nanoTime() - start) / 1e9);
          }
        }
      }
      sortHugeKeys(filbert.newRun("huge keys"));
      shuffleWidely(filbert.newRun("wide"));
    } finally {
      filbert.close().await();
    }
  }

  /** A byte for each of its buckets would be more than the heap. */
  private static void shuffleWidely(Run run) {
    long sum =
        run.range(0, 12_000, 4000)
            .mapToPair(n -> Pair.of(n % 1000, n))
            .reduceByKey(Long::sum, 20_000)
            .values()
            .fold(0L, Long::sum)
            .await();
    if (sum != 12_000 * 11_999 / 2) {
      throw new AssertionError("A wide shuffle gave a wrong answer: " + sum);
    }
  }

  private static void sortHugeKeys(Run run) {
    List<Long> sorted =
        run.range(0, 200, PARTITIONS)
            .sortBy(i -> (999 - i) + "x".repeat(256 << 10), true)
            .collect()
            .await();
    if (!sorted.equals(LongStream.range(0, 200).map(i -> 199 - i).boxed().toList())) {
      throw new AssertionError("Huge keys are out of order: " + sorted);
    }
  }

  /**
   * Every record carries its index, so the sum of the indexes in the output shows any that is lost
   * or doubled.
   */
  private static long idSum(String operator, Run run, long records, boolean skewed) {
    long keys = records / 2;
    PairDataset<Long, byte[]> pairs =
        run.range(0, records, PARTITIONS)
            .mapToPair(
                i ->
                    Pair.of(
                        skewed && i % 2 == 0 ? 0 : Math.floorMod(scramble(i), keys), payload(i)));
    Dataset<Long> ids =
        switch (operator) {
          case "sortByKey" -> pairs.sortByKey().mapPartitions(LargerThanMemory::checkedIdSum);
          case "reduceByKey" ->
              pairs
                  .reduceByKey((a, b) -> ByteBuffer.wrap(a).putLong(0, idOf(a) + idOf(b)).array())
                  .map(pair -> idOf(pair.value()));
          case "groupByKey" -> pairs.groupByKey().flatMap(Pair::value).map(LargerThanMemory::idOf);
          default ->
              pairs
                  .join(run.range(0, keys, PARTITIONS).keyBy(key -> key))
                  .map(row -> idOf(row.value().key()) + row.key() - row.value().value());
        };
    return ids.fold(0L, Long::sum).await();
  }

  private static Iterator<Long> checkedIdSum(Iterator<Pair<Long, byte[]>> sorted) {
    long sum = 0;
    for (long previous = Long.MIN_VALUE; sorted.hasNext(); ) {
      Pair<Long, byte[]> pair = sorted.next();
      if (pair.key() < previous) {
        throw new AssertionError("Out of order at " + pair.key());
      }
      previous = pair.key();
      sum += idOf(pair.value());
    }
    return List.of(sum).iterator();
  }

  private static byte[] payload(long id) {
    ByteBuffer bytes = ByteBuffer.allocate(RECORD_BYTES - Long.BYTES).putLong(id);
    for (long noise = id; bytes.remaining() >= Long.BYTES; ) {
      noise = scramble(noise);
      bytes.putLong(noise);
    }
    return bytes.array();
  }

  private static long idOf(byte[] payload) {
    return ByteBuffer.wrap(payload).getLong();
  }

  private static long scramble(long seed) {
    return new SplittableRandom(seed).nextLong();
  }
}
