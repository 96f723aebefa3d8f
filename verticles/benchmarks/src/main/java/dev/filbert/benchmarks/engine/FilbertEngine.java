package dev.filbert.benchmarks.engine;

import static dev.filbert.benchmarks.Engine.ordinary;

import dev.filbert.Dataset;
import dev.filbert.Filbert;
import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.Run;
import dev.filbert.benchmarks.Data;
import dev.filbert.benchmarks.Engine;
import dev.filbert.benchmarks.Hashes;
import dev.filbert.benchmarks.SortDigest;
import dev.filbert.benchmarks.Variant;
import dev.filbert.benchmarks.Workload;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** The workloads as a user would write them for Filbert, in the same shape as those for Spark. */
public final class FilbertEngine implements Engine {
  private final Filbert filbert;
  private Run run;

  public FilbertEngine(String master) {
    filbert = Filbert.start(master).await();
    run = filbert.newRun("benchmark");
  }

  @Override
  public Map<String, Callable<Long>> programs(Workload workload, Data data, Path text) {
    boolean records = data.variant() == Variant.RECORDS;
    return ordinary(
        switch (workload) {
          case TINY -> () -> run.parallelize(List.of(1L, 2L), 2).count().await();
          case TINY_REDUCE -> this::tinyReduce;
          case TASKS -> () -> run.range(0, data.tasks(), data.tasks()).count().await();
          case COLD, WORDCOUNT -> () -> wordCount(data, text);
          case REDUCE -> () -> records ? reduceRecords(data) : reduce(data);
          case SORT -> () -> sort(data);
          case JOIN -> () -> join(data, records);
          case PAGERANK -> () -> pageRank(data);
          case COLLECT -> () -> collect(data);
        });
  }

  private long tinyReduce() {
    return run.parallelize(List.of(1L, 2L), 2)
        .mapToPair(n -> Pair.of(n, n))
        .reduceByKey(Long::sum)
        .count()
        .await();
  }

  private long wordCount(Data data, Path text) {
    List<Pair<String, Long>> top =
        run.textFile(text.toString(), data.partitions())
            .flatMap(line -> Arrays.asList(line.split(" ")))
            .mapToPair(word -> Pair.of(word, 1L))
            .reduceByKey(Long::sum)
            .top(10, (a, b) -> Engine.compareCounts(a.key(), a.value(), b.key(), b.value()))
            .await();
    return Hashes.inOrder(top, pair -> Hashes.entry(pair.key(), pair.value()));
  }

  private long reduce(Data data) {
    int keys = data.reduceKeys();
    return checksum(
        range(data.reduceRecords(), data)
            .mapToPair(i -> Pair.of(data.key(data.keyNumber(i, keys)), Data.value(i)))
            .reduceByKey(Long::sum));
  }

  private long reduceRecords(Data data) {
    int keys = data.reduceKeys();
    return checksum(
        range(data.reduceRecords(), data)
            .mapToPair(i -> Pair.of(data.key(data.keyNumber(i, keys)), Data.sale(i)))
            .reduceByKey(Data.Sale::plus));
  }

  private long sort(Data data) {
    return SortDigest.of(
        range(data.sortRecords(), data)
            .mapToPair(i -> Pair.of(data.sortKey(i), Hashes.bytes(i, Data.SORT_VALUE_BYTES)))
            .sortByKey()
            .mapPartitions(
                pairs -> {
                  var digest = new SortDigest();
                  pairs.forEachRemaining(pair -> digest.add(pair.key().hashCode(), pair.value()));
                  return List.of(digest).iterator();
                })
            .collect()
            .await());
  }

  private long join(Data data, boolean records) {
    int keys = data.joinKeys();
    PairDataset<Object, Object> facts =
        range(data.joinFacts(), data)
            .mapToPair(
                i ->
                    Pair.of(
                        data.key(data.keyNumber(i, keys)), records ? Data.sale(i) : Data.value(i)));
    return facts
        .join(range(keys, data).mapToPair(i -> Pair.of(data.key(i), Data.value(i))))
        .map(pair -> Hashes.joined(pair.key(), pair.value().key(), pair.value().value()))
        .reduce(Long::sum)
        .await();
  }

  private long pageRank(Data data) {
    PairDataset<Long, Iterable<Long>> links =
        range(data.edges(), data)
            .mapToPair(i -> Pair.of(data.source(i), data.target(i)))
            .groupByKey()
            .cache();
    PairDataset<Long, Double> ranks = links.mapValues(targets -> 1.0);
    for (int round = 0; round < Data.PAGERANK_ROUNDS; round++) {
      ranks =
          links
              .join(ranks)
              .values()
              .flatMapToPair(
                  page -> Data.<Pair<Long, Double>>shares(page.key(), page.value(), Pair::of))
              .reduceByKey(Double::sum)
              .mapValues(Data::damped);
    }
    return ranks.map(pair -> Hashes.rank(pair.key(), pair.value())).reduce(Long::sum).await();
  }

  private long collect(Data data) {
    List<byte[]> arrays =
        range(data.collectedArrays(), data)
            .map(i -> Hashes.bytes(i, Data.COLLECTED_BYTES))
            .collect()
            .await();
    return Hashes.inOrder(arrays, Hashes::ofBytes);
  }

  private Dataset<Long> range(int count, Data data) {
    return run.range(0, count, data.partitions());
  }

  private static long checksum(PairDataset<Object, ?> pairs) {
    return pairs.map(pair -> Hashes.entry(pair.key(), pair.value())).reduce(Long::sum).await();
  }

  @Override
  public void tidy() {
    run.close().await();
    run = filbert.newRun("benchmark");
  }

  @Override
  public void close() {
    filbert.close().await();
  }
}
