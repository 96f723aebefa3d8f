package dev.filbert;

import dev.filbert.function.Combiner;
import dev.filbert.function.Condition;
import dev.filbert.function.Mapper;
import dev.filbert.function.Ordering;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A dataset of pairs. Keys are equal as {@code equals} says, except that arrays compare by value;
 * null is a key. Data that is already partitioned as an operator needs is not shuffled again.
 * Without a partition count, a shuffle keeps an input's partitioner or else the largest count.
 */
public interface PairDataset<K, V> extends Dataset<Pair<K, V>> {
  /** The key of each pair. */
  Dataset<K> keys();

  /** The value of each pair. */
  Dataset<V> values();

  /** Applies a function to each value, and keeps the partitioning. */
  <W> PairDataset<K, W> mapValues(Mapper<? super V, ? extends W> function);

  /** Replaces each value with any number of others, and keeps the partitioning. */
  <W> PairDataset<K, W> flatMapValues(Mapper<? super V, ? extends Iterable<? extends W>> function);

  /** Combines each key's values with an associative function. */
  PairDataset<K, V> reduceByKey(Combiner<V, V, V> function);

  /** {@link #reduceByKey(Combiner)} into this many partitions. */
  PairDataset<K, V> reduceByKey(Combiner<V, V, V> function, int partitions);

  /** Like {@link #reduceByKey}, starting from copies of a neutral {@code zero}. */
  PairDataset<K, V> foldByKey(V zero, Combiner<V, V, V> function);

  /** {@link #foldByKey(Object, Combiner)} into this many partitions. */
  PairDataset<K, V> foldByKey(V zero, Combiner<V, V, V> function, int partitions);

  /** Adds each key's values to copies of a neutral {@code zero}, and merges those. */
  <A> PairDataset<K, A> aggregateByKey(
      A zero, Combiner<A, ? super V, A> add, Combiner<A, A, A> merge);

  /** {@link #aggregateByKey(Object, Combiner, Combiner)} into this many partitions. */
  <A> PairDataset<K, A> aggregateByKey(
      A zero, Combiner<A, ? super V, A> add, Combiner<A, A, A> merge, int partitions);

  /** One of the {@link Aggregates}, of each key's values. */
  <R> PairDataset<K, R> aggregateByKey(Aggregate<? super V, R> measure);

  /** {@link #aggregateByKey(Aggregate)} into this many partitions. */
  <R> PairDataset<K, R> aggregateByKey(Aggregate<? super V, R> measure, int partitions);

  /**
   * Each key's {@code n} values with the greatest sort keys, greatest first. Of equal ones the
   * earlier wins, and null is the least.
   */
  <S> PairDataset<K, List<V>> topByKey(int n, Mapper<? super V, S> sortKey);

  /** {@link #topByKey(int, Mapper)} into this many partitions. */
  <S> PairDataset<K, List<V>> topByKey(int n, Mapper<? super V, S> sortKey, int partitions);

  /** Like {@code aggregateByKey}, where {@code create} starts an aggregate from a value. */
  <A> PairDataset<K, A> combineByKey(
      Mapper<? super V, A> create, Combiner<A, ? super V, A> add, Combiner<A, A, A> merge);

  /** {@link #combineByKey(Mapper, Combiner, Combiner)} into this many partitions. */
  <A> PairDataset<K, A> combineByKey(
      Mapper<? super V, A> create,
      Combiner<A, ? super V, A> add,
      Combiner<A, A, A> merge,
      int partitions);

  /** Each key's values, in input order. A group larger than memory is read from disk. */
  PairDataset<K, Iterable<V>> groupByKey();

  /** {@link #groupByKey()} into this many partitions. */
  PairDataset<K, Iterable<V>> groupByKey(int partitions);

  /**
   * Each key's values by rising sort key. Equal ones keep their order, and null is the least. A
   * group larger than memory is sorted on disk, and read from there.
   */
  <S> PairDataset<K, Iterable<V>> groupByKeySorted(Mapper<? super V, S> sortKey);

  /** {@link #groupByKeySorted(Mapper)} into this many partitions. */
  <S> PairDataset<K, Iterable<V>> groupByKeySorted(Mapper<? super V, S> sortKey, int partitions);

  /** Each key of either dataset, with its values in both. */
  <W> PairDataset<K, Pair<Iterable<V>, Iterable<W>>> cogroup(PairDataset<K, W> other);

  /** {@link #cogroup(PairDataset)} into this many partitions. */
  <W> PairDataset<K, Pair<Iterable<V>, Iterable<W>>> cogroup(
      PairDataset<K, W> other, int partitions);

  /** Each key of any of three datasets, with its values in each. */
  <W, X> PairDataset<K, Triple<Iterable<V>, Iterable<W>, Iterable<X>>> cogroup(
      PairDataset<K, W> second, PairDataset<K, X> third);

  /** {@link #cogroup(PairDataset, PairDataset)} into this many partitions. */
  <W, X> PairDataset<K, Triple<Iterable<V>, Iterable<W>, Iterable<X>>> cogroup(
      PairDataset<K, W> second, PairDataset<K, X> third, int partitions);

  /** Every combination of values that share a key. */
  <W> PairDataset<K, Pair<V, W>> join(PairDataset<K, W> other);

  /** {@link #join(PairDataset)} into this many partitions. */
  <W> PairDataset<K, Pair<V, W>> join(PairDataset<K, W> other, int partitions);

  /** A join that keeps this dataset's unmatched pairs. A null value reads as empty. */
  <W> PairDataset<K, Pair<V, Optional<W>>> leftOuterJoin(PairDataset<K, W> other);

  /** {@link #leftOuterJoin(PairDataset)} into this many partitions. */
  <W> PairDataset<K, Pair<V, Optional<W>>> leftOuterJoin(PairDataset<K, W> other, int partitions);

  /** A join that keeps the other dataset's unmatched pairs. */
  <W> PairDataset<K, Pair<Optional<V>, W>> rightOuterJoin(PairDataset<K, W> other);

  /** {@link #rightOuterJoin(PairDataset)} into this many partitions. */
  <W> PairDataset<K, Pair<Optional<V>, W>> rightOuterJoin(PairDataset<K, W> other, int partitions);

  /** A join that keeps the unmatched pairs of both. */
  <W> PairDataset<K, Pair<Optional<V>, Optional<W>>> fullOuterJoin(PairDataset<K, W> other);

  /** {@link #fullOuterJoin(PairDataset)} into this many partitions. */
  <W> PairDataset<K, Pair<Optional<V>, Optional<W>>> fullOuterJoin(
      PairDataset<K, W> other, int partitions);

  /** The pairs whose key the other dataset lacks. */
  <W> PairDataset<K, V> subtractByKey(PairDataset<K, W> other);

  /** {@link #subtractByKey(PairDataset)} into this many partitions. */
  <W> PairDataset<K, V> subtractByKey(PairDataset<K, W> other, int partitions);

  /** Sorts by rising key, as {@code compareTo} says. Equal keys keep their order. */
  default PairDataset<K, V> sortByKey() {
    return sortByKey(true);
  }

  /** Sorts by rising key, into this many partitions. */
  default PairDataset<K, V> sortByKey(int partitions) {
    return sortByKey(true, partitions);
  }

  /** Sorts by key. The first action samples the keys beforehand, to find range bounds. */
  PairDataset<K, V> sortByKey(boolean ascending);

  /** {@link #sortByKey(boolean)} into this many partitions. */
  PairDataset<K, V> sortByKey(boolean ascending, int partitions);

  /** Sorts by key with an ordering of your own. */
  PairDataset<K, V> sortByKey(Ordering<? super K> ordering);

  /** {@link #sortByKey(Ordering)} into this many partitions. */
  PairDataset<K, V> sortByKey(Ordering<? super K> ordering, int partitions);

  /** Partitions by the hash of the key. */
  PairDataset<K, V> partitionBy(int partitions);

  /** Partitions as a custom partitioner says. */
  PairDataset<K, V> partitionBy(Partitioner<? super K> partitioner);

  /** Partitions into rising key ranges of about equal size, without sorting them. */
  PairDataset<K, V> partitionByRange(int partitions);

  /** Partitions by the hash of the key, and sorts each partition stably by rising key. */
  PairDataset<K, V> repartitionAndSortWithinPartitions(int partitions);

  /** The same as a custom partitioner says. */
  PairDataset<K, V> repartitionAndSortWithinPartitions(Partitioner<? super K> partitioner);

  /** The same with an ordering of your own. */
  PairDataset<K, V> repartitionAndSortWithinPartitions(
      Partitioner<? super K> partitioner, Ordering<? super K> ordering);

  /** Like {@link #sample}, with a fraction for each key. A key that has none fails the job. */
  PairDataset<K, V> sampleByKey(boolean withReplacement, Map<K, Double> fractions, long seed);

  /** How many pairs each key has. */
  Future<Map<K, Long>> countByKey();

  /** All pairs as a map. Of a key's several values, the last wins. */
  Future<Map<K, V>> collectAsMap();

  /** One key's values. Reads one partition if the partitioning is known. */
  Future<List<V>> lookup(K key);

  @Override
  PairDataset<K, V> filter(Condition<? super Pair<K, V>> condition);

  @Override
  PairDataset<K, V> distinct();

  @Override
  PairDataset<K, V> distinct(int partitions);

  @Override
  PairDataset<K, V> union(Dataset<Pair<K, V>> other);

  @Override
  PairDataset<K, V> intersection(Dataset<Pair<K, V>> other);

  @Override
  PairDataset<K, V> intersection(Dataset<Pair<K, V>> other, int partitions);

  @Override
  PairDataset<K, V> subtract(Dataset<Pair<K, V>> other);

  @Override
  PairDataset<K, V> subtract(Dataset<Pair<K, V>> other, int partitions);

  @Override
  PairDataset<K, V> sample(boolean withReplacement, double fraction, long seed);

  @Override
  <S> PairDataset<K, V> sortBy(Mapper<? super Pair<K, V>, S> key, boolean ascending);

  @Override
  <S> PairDataset<K, V> sortBy(
      Mapper<? super Pair<K, V>, S> key, boolean ascending, int partitions);

  @Override
  PairDataset<K, V> coalesce(int partitions);

  @Override
  PairDataset<K, V> repartition(int partitions);

  @Override
  PairDataset<K, V> cache();

  @Override
  PairDataset<K, V> persist(StorageLevel level);

  @Override
  PairDataset<K, V> shared(String name);

  @Override
  PairDataset<K, V> unpersist();

  @Override
  PairDataset<K, V> checkpoint(String folder);

  @Override
  PairDataset<K, V> checkpoint();
}
