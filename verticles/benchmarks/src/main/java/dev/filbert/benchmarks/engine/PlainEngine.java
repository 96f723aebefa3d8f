package dev.filbert.benchmarks.engine;

import static dev.filbert.benchmarks.Engine.ordinary;

import dev.filbert.benchmarks.Data;
import dev.filbert.benchmarks.Engine;
import dev.filbert.benchmarks.Hashes;
import dev.filbert.benchmarks.SortDigest;
import dev.filbert.benchmarks.Workload;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The floor: programs written for exactly this data, on two threads, that serialise nothing. */
public final class PlainEngine implements Engine {
  private static final int THREADS = 2;
  private static final int INDEX_BITS = 28;

  private final ExecutorService pool = Executors.newFixedThreadPool(THREADS);

  public PlainEngine(String master) {}

  @Override
  public Map<String, Callable<Long>> programs(Workload workload, Data data, Path text) {
    return switch (workload) {
      case TINY, TINY_REDUCE -> Map.of();
      case TASKS -> ordinary(() -> tasks(data));
      case COLD, WORDCOUNT ->
          Map.of("", () -> countBytes(text), "parallel streams", () -> countStream(text));
      case REDUCE -> ordinary(() -> reduce(data));
      case SORT -> ordinary(() -> sort(data));
      case JOIN -> ordinary(() -> join(data));
      case PAGERANK -> ordinary(() -> pageRank(data));
      case COLLECT -> ordinary(() -> collect(data));
    };
  }

  private long tasks(Data data) throws InterruptedException, ExecutionException {
    long count = 0;
    for (var task : pool.invokeAll(Collections.<Callable<Long>>nCopies(data.tasks(), () -> 1L))) {
      count += task.get();
    }
    return count;
  }

  private static long countStream(Path text) throws IOException {
    try (Stream<String> lines = Files.lines(text)) {
      return topTen(
          lines
              .parallel()
              .flatMap(line -> Arrays.stream(line.split(" ")))
              .collect(Collectors.groupingBy(word -> word, Collectors.counting())));
    }
  }

  /** A word has at most nine letters, so it fits into a long as a number in base 36. */
  private static long countBytes(Path text) throws IOException {
    Map<String, Long> counts = new ConcurrentHashMap<>();
    try (FileChannel file = FileChannel.open(text)) {
      ByteBuffer bytes = file.map(FileChannel.MapMode.READ_ONLY, 0, file.size());
      int middle = bytes.limit() / 2;
      while (bytes.get(middle - 1) >= 'a') {
        middle++;
      }
      Stream.of(bytes.slice(0, middle), bytes.slice(middle, bytes.limit() - middle))
          .parallel()
          .forEach(
              half ->
                  words(half)
                      .forEach((word, n) -> counts.merge(Long.toString(word, 36), n, Long::sum)));
    }
    return topTen(counts);
  }

  private static LongSums words(ByteBuffer text) {
    var counts = new LongSums(50_000);
    long word = 0;
    for (int at = 0; at < text.limit(); at++) {
      byte letter = text.get(at);
      if (letter >= 'a') {
        word = word * 36 + (letter - 'a' + 10);
      } else {
        counts.add(word, 1);
        word = 0;
      }
    }
    return counts;
  }

  private static long topTen(Map<String, Long> counts) {
    var top =
        counts.entrySet().stream()
            .sorted(
                (a, b) -> Engine.compareCounts(b.getKey(), b.getValue(), a.getKey(), a.getValue()))
            .limit(10)
            .toList();
    return Hashes.inOrder(top, entry -> Hashes.entry(entry.getKey(), entry.getValue()));
  }

  private static long reduce(Data data) {
    int records = data.reduceRecords();
    int keys = data.reduceKeys();
    List<LongSums> halves =
        IntStream.range(0, THREADS)
            .parallel()
            .mapToObj(
                thread -> {
                  var sums = new LongSums(keys);
                  for (int i = thread; i < records; i += THREADS) {
                    sums.add(data.keyNumber(i, keys), Data.value(i));
                  }
                  return sums;
                })
            .toList();
    halves.get(1).forEach(halves.get(0)::add);
    long[] checksum = {0};
    halves.get(0).forEach((key, sum) -> checksum[0] += Hashes.pair(key, sum));
    return checksum[0];
  }

  /** Sorts longs that hold seven letters above a record's index, then settles the rare ties. */
  private static long sort(Data data) {
    String[] keys = new String[data.sortRecords()];
    byte[][] values = new byte[keys.length][];
    long[] order = new long[keys.length];
    Arrays.parallelSetAll(
        order,
        i -> {
          keys[i] = (String) data.sortKey(i);
          values[i] = Hashes.bytes(i, Data.SORT_VALUE_BYTES);
          long prefix = 0;
          for (int letter = 0; letter < 7; letter++) {
            prefix = prefix * 26 + (keys[i].charAt(letter) - 'a');
          }
          return prefix << INDEX_BITS | i;
        });
    Arrays.parallelSort(order);
    for (int i = 1; i < order.length; i++) {
      long moved = order[i];
      int at = i;
      while (at > 0
          && (order[at - 1] ^ moved) >>> INDEX_BITS == 0
          && keys[index(order[at - 1])].compareTo(keys[index(moved)]) > 0) {
        order[at] = order[at - 1];
        at--;
      }
      order[at] = moved;
    }
    return SortDigest.of(
        IntStream.range(0, THREADS)
            .parallel()
            .mapToObj(
                thread -> {
                  var digest = new SortDigest();
                  int end = order.length * (thread + 1) / THREADS;
                  for (int i = order.length * thread / THREADS; i < end; i++) {
                    digest.add(keys[index(order[i])].hashCode(), values[index(order[i])]);
                  }
                  return digest;
                })
            .toList());
  }

  private static int index(long sorted) {
    return (int) sorted & ((1 << INDEX_BITS) - 1);
  }

  private static long join(Data data) {
    int keys = data.joinKeys();
    var small = new LongSums(keys);
    for (int key = 0; key < keys; key++) {
      small.add(key, Data.value(key));
    }
    return LongStream.range(0, data.joinFacts())
        .parallel()
        .map(
            i -> {
              long key = data.keyNumber(i, keys);
              return Hashes.pair(key, Data.value(i) * Hashes.GOLDEN + small.get(key));
            })
        .sum();
  }

  /** As in a join, a vertex that nothing reached has no rank, here 0, and passes nothing on. */
  private static long pageRank(Data data) {
    int[] sources = new int[data.edges()];
    int[] targets = new int[sources.length];
    Arrays.parallelSetAll(sources, i -> (int) data.source(i));
    Arrays.parallelSetAll(targets, i -> (int) data.target(i));
    int[] degrees = new int[data.vertices()];
    for (int source : sources) {
      degrees[source]++;
    }
    double[] ranks = new double[degrees.length];
    Arrays.fill(ranks, 1);
    for (int round = 0; round < Data.PAGERANK_ROUNDS; round++) {
      Arrays.setAll(ranks, vertex -> ranks[vertex] / degrees[vertex]);
      double[][] sums = new double[THREADS][ranks.length];
      IntStream.range(0, THREADS)
          .parallel()
          .forEach(
              thread -> {
                for (int i = thread; i < sources.length; i += THREADS) {
                  sums[thread][targets[i]] += ranks[sources[i]];
                }
              });
      Arrays.setAll(ranks, vertex -> sums[0][vertex] + sums[1][vertex]);
      Arrays.setAll(ranks, vertex -> ranks[vertex] == 0 ? 0 : Data.damped(ranks[vertex]));
    }
    return IntStream.range(0, ranks.length)
        .filter(vertex -> ranks[vertex] > 0)
        .mapToLong(vertex -> Hashes.rank(vertex, ranks[vertex]))
        .sum();
  }

  private static long collect(Data data) {
    byte[][] arrays = new byte[data.collectedArrays()][];
    Arrays.parallelSetAll(arrays, i -> Hashes.bytes(i, Data.COLLECTED_BYTES));
    return Hashes.inOrder(Arrays.asList(arrays), Hashes::ofBytes);
  }

  @Override
  public void close() {
    pool.shutdown();
  }
}
