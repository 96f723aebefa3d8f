package dev.filbert.benchmarks.spark;

import static dev.filbert.benchmarks.Engine.ordinary;

import dev.filbert.benchmarks.Data;
import dev.filbert.benchmarks.Engine;
import dev.filbert.benchmarks.Hashes;
import dev.filbert.benchmarks.SortDigest;
import dev.filbert.benchmarks.Variant;
import dev.filbert.benchmarks.Workload;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function2;
import scala.Tuple2;

/** The workloads on Spark's Java RDD API. */
public final class RddEngine implements Engine {
  private final JavaSparkContext spark;

  public RddEngine(String master) {
    spark = new JavaSparkContext(settings(master));
  }

  static SparkConf settings(String master) {
    return new SparkConf()
        .setMaster(master)
        .setAppName("benchmark")
        .set("spark.ui.enabled", "false")
        .set("spark.master.rest.enabled", "false")
        .set("spark.driver.host", "127.0.0.1")
        .set("spark.driver.bindAddress", "127.0.0.1")
        .set("spark.driver.maxResultSize", "0")
        .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
        .set("spark.kryo.registrator", RecordSerializers.class.getName());
  }

  @Override
  public Map<String, Callable<Long>> programs(Workload workload, Data data, Path text) {
    return switch (workload) {
      case TINY -> ordinary(() -> spark.parallelize(List.of(1L, 2L), 2).count());
      case TINY_REDUCE -> ordinary(this::tinyReduce);
      case TASKS -> ordinary(() -> spark.sc().range(0, data.tasks(), 1, data.tasks()).count());
      case COLD, WORDCOUNT -> ordinary(() -> wordCount(data, text));
      case REDUCE ->
          Map.of("", () -> reduce(data, false), "partitionBy first", () -> reduce(data, true));
      case SORT -> ordinary(() -> sort(data));
      case JOIN -> ordinary(() -> join(data));
      case PAGERANK -> ordinary(() -> pageRank(data));
      case COLLECT -> ordinary(() -> collect(data));
    };
  }

  private long tinyReduce() {
    return spark
        .parallelize(List.of(1L, 2L), 2)
        .mapToPair(n -> new Tuple2<>(n, n))
        .reduceByKey(Long::sum)
        .count();
  }

  private long wordCount(Data data, Path text) {
    List<Tuple2<String, Long>> top =
        spark
            .textFile(text.toString(), data.partitions())
            .flatMap(line -> Arrays.asList(line.split(" ")).iterator())
            .mapToPair(word -> new Tuple2<>(word, 1L))
            .reduceByKey(Long::sum)
            .top(
                10,
                (Comparator<Tuple2<String, Long>> & Serializable)
                    (a, b) -> Engine.compareCounts(a._1(), a._2(), b._1(), b._2()));
    return Hashes.inOrder(top, pair -> Hashes.entry(pair._1(), pair._2()));
  }

  private long reduce(Data data, boolean partitionFirst) {
    int keys = data.reduceKeys();
    JavaRDD<Long> indexes = range(data.reduceRecords(), data);
    return data.variant() == Variant.RECORDS
        ? reduce(
            indexes.mapToPair(i -> new Tuple2<>(data.key(data.keyNumber(i, keys)), Data.sale(i))),
            Data.Sale::plus,
            partitionFirst)
        : reduce(
            indexes.mapToPair(i -> new Tuple2<>(data.key(data.keyNumber(i, keys)), Data.value(i))),
            Long::sum,
            partitionFirst);
  }

  /** Partitioning first skips the combining on the map side, which is slow with many keys. */
  private static <V> long reduce(
      JavaPairRDD<Object, V> pairs, Function2<V, V, V> sum, boolean partitionFirst) {
    return (partitionFirst
            ? pairs.partitionBy(new HashPartitioner(pairs.getNumPartitions()))
            : pairs)
        .reduceByKey(sum)
        .map(pair -> Hashes.entry(pair._1(), pair._2()))
        .reduce(Long::sum);
  }

  private long sort(Data data) {
    return SortDigest.of(
        range(data.sortRecords(), data)
            .mapToPair(i -> new Tuple2<>(data.sortKey(i), Hashes.bytes(i, Data.SORT_VALUE_BYTES)))
            .sortByKey()
            .mapPartitions(
                pairs -> {
                  var digest = new SortDigest();
                  pairs.forEachRemaining(pair -> digest.add(pair._1().hashCode(), pair._2()));
                  return List.of(digest).iterator();
                })
            .collect());
  }

  private long join(Data data) {
    int keys = data.joinKeys();
    boolean records = data.variant() == Variant.RECORDS;
    JavaPairRDD<Object, Object> facts =
        range(data.joinFacts(), data)
            .mapToPair(
                i ->
                    new Tuple2<>(
                        data.key(data.keyNumber(i, keys)), records ? Data.sale(i) : Data.value(i)));
    return facts
        .join(range(keys, data).mapToPair(i -> new Tuple2<>(data.key(i), Data.value(i))))
        .map(pair -> Hashes.joined(pair._1(), pair._2()._1(), pair._2()._2()))
        .reduce(Long::sum);
  }

  private long pageRank(Data data) {
    JavaPairRDD<Long, Iterable<Long>> links =
        range(data.edges(), data)
            .mapToPair(i -> new Tuple2<>(data.source(i), data.target(i)))
            .groupByKey()
            .cache();
    JavaPairRDD<Long, Double> ranks = links.mapValues(targets -> 1.0);
    for (int round = 0; round < Data.PAGERANK_ROUNDS; round++) {
      ranks =
          links
              .join(ranks)
              .values()
              .flatMapToPair(
                  page ->
                      Data.<Tuple2<Long, Double>>shares(page._1(), page._2(), Tuple2::new)
                          .iterator())
              .reduceByKey(Double::sum)
              .mapValues(Data::damped);
    }
    return ranks.map(pair -> Hashes.rank(pair._1(), pair._2())).reduce(Long::sum);
  }

  private long collect(Data data) {
    List<byte[]> arrays =
        range(data.collectedArrays(), data)
            .map(i -> Hashes.bytes(i, Data.COLLECTED_BYTES))
            .collect();
    return Hashes.inOrder(arrays, Hashes::ofBytes);
  }

  @SuppressWarnings("unchecked") // Java sees Scala's RDD[Long] as an RDD<Object>.
  private JavaRDD<Long> range(int count, Data data) {
    return (JavaRDD<Long>)
        (JavaRDD<?>) spark.sc().range(0, count, 1, data.partitions()).toJavaRDD();
  }

  @Override
  public void tidy() {
    spark.getPersistentRDDs().values().forEach(rdd -> rdd.unpersist(true));
  }

  @Override
  public void close() {
    spark.close();
  }
}
