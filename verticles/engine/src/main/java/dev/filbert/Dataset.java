package dev.filbert;

import dev.filbert.function.Action;
import dev.filbert.function.Combiner;
import dev.filbert.function.Condition;
import dev.filbert.function.Mapper;
import dev.filbert.function.MultiMapper;
import dev.filbert.function.Ordering;
import io.vertx.core.Future;
import io.vertx.core.streams.ReadStream;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * A lazy, partitioned collection. Transformations do no I/O. Actions start a job and return at
 * once; their futures complete on the caller's Vert.x context, or on Filbert's when it has none,
 * and fail with {@link JobFailedException} or {@link java.util.concurrent.CancellationException}.
 *
 * <p>A function is serialised by the call that receives it, and must not change its input.
 */
public interface Dataset<T> {
  /** Applies a function to each element. */
  <R> Dataset<R> map(Mapper<? super T, ? extends R> function);

  /** Keeps the elements that meet a condition. */
  Dataset<T> filter(Condition<? super T> condition);

  /** Replaces each element with any number of others. */
  <R> Dataset<R> flatMap(Mapper<? super T, ? extends Iterable<? extends R>> function);

  /** Like {@link #flatMap}, without a collection for each element. */
  <R> Dataset<R> mapMulti(MultiMapper<? super T, R> function);

  /** Transforms each partition as a whole. */
  <R> Dataset<R> mapPartitions(Mapper<Iterator<T>, Iterator<R>> function);

  /** Transforms each partition as a whole, given its index. */
  <R> Dataset<R> mapPartitionsWithIndex(Combiner<Integer, Iterator<T>, Iterator<R>> function);

  /** Transforms each partition as a whole, into pairs. */
  <K, V> PairDataset<K, V> mapPartitionsToPair(Mapper<Iterator<T>, Iterator<Pair<K, V>>> function);

  /** Transforms each partition together with the other's, which must have as many. */
  <U, R> Dataset<R> zipPartitions(
      Dataset<U> other, Combiner<Iterator<T>, Iterator<U>, Iterator<R>> function);

  /**
   * The lines that a process writes for each partition, when it reads a line for each element. The
   * command is a program and its arguments, which no shell sees. An exit status other than 0 fails
   * the task, and a task that ends first ends the process and its children.
   */
  Dataset<String> pipe(List<String> command);

  /**
   * The result of a call for each element, in order. A task starts its calls on its own thread, and
   * has at most {@code concurrency} of them in flight. One that fails fails the attempt.
   */
  <R> Dataset<R> mapAsync(int concurrency, Mapper<? super T, Future<R>> function);

  /** Like {@link #mapAsync(int, Mapper)}, but a call that takes longer than this fails. */
  <R> Dataset<R> mapAsync(int concurrency, Duration timeout, Mapper<? super T, Future<R>> function);

  /** Each partition as one list. */
  Dataset<List<T>> glom();

  /** Turns each element into a pair. */
  <K, V> PairDataset<K, V> mapToPair(Mapper<? super T, Pair<K, V>> function);

  /** Replaces each element with any number of pairs. */
  <K, V> PairDataset<K, V> flatMapToPair(
      Mapper<? super T, ? extends Iterable<Pair<K, V>>> function);

  /** Pairs each element with a key. */
  <K> PairDataset<K, T> keyBy(Mapper<? super T, ? extends K> key);

  /** Groups the elements by a key. */
  <K> PairDataset<K, Iterable<T>> groupBy(Mapper<? super T, ? extends K> key);

  /** Groups the elements by a key, into this many partitions. */
  <K> PairDataset<K, Iterable<T>> groupBy(Mapper<? super T, ? extends K> key, int partitions);

  /** Each element once. */
  Dataset<T> distinct();

  /** Each element once, in this many partitions. */
  Dataset<T> distinct(int partitions);

  /** This dataset's partitions followed by the other's. */
  Dataset<T> union(Dataset<T> other);

  /** The elements that both hold, each once. */
  Dataset<T> intersection(Dataset<T> other);

  /** The elements that both hold, each once, in this many partitions. */
  Dataset<T> intersection(Dataset<T> other, int partitions);

  /** The elements that the other lacks, repeats included. */
  Dataset<T> subtract(Dataset<T> other);

  /** The elements that the other lacks, repeats included, in this many partitions. */
  Dataset<T> subtract(Dataset<T> other, int partitions);

  /** Every element paired with every element of the other. */
  <U> PairDataset<T, U> cartesian(Dataset<U> other);

  /** Pairs elements by position. Both need the same partitions, of the same lengths. */
  <U> PairDataset<T, U> zip(Dataset<U> other);

  /** Pairs each element with its position. The first action counts the partitions beforehand. */
  PairDataset<T, Long> zipWithIndex();

  /** Pairs element k of partition i of n with {@code k * n + i}. It needs no job of its own. */
  PairDataset<T, Long> zipWithUniqueId();

  /** A sample in which each element appears {@code fraction} times on average. */
  Dataset<T> sample(boolean withReplacement, double fraction, long seed);

  /** A dataset for each weight, with about that share of the elements. Each is in exactly one. */
  List<Dataset<T>> randomSplit(long seed, double... weights);

  /** Sorts by a comparable key. Equal keys keep their order, and null is the least. */
  <K> Dataset<T> sortBy(Mapper<? super T, K> key, boolean ascending);

  /** Sorts by a comparable key, into this many partitions. */
  <K> Dataset<T> sortBy(Mapper<? super T, K> key, boolean ascending, int partitions);

  /** Joins neighbouring partitions, without a shuffle, until at most this many remain. */
  Dataset<T> coalesce(int partitions);

  /** Shuffles the elements evenly into this many partitions. */
  Dataset<T> repartition(int partitions);

  /** Keeps partitions, once computed, at {@link StorageLevel#MEMORY_AND_DISK}. Returns this. */
  Dataset<T> cache();

  /** Keeps partitions, once computed, at the given level. Returns this. */
  Dataset<T> persist(StorageLevel level);

  /**
   * Like {@link #cache}, but the partitions outlive the run: a later run that makes the same
   * dataset under this name, with the same code and over unchanged input, reads them. Any other
   * builds it anew, and takes over the name. The next action builds all of it, and fails if a
   * source has no {@link Source#version}. Returns this.
   *
   * @param name 1 to 100 letters, digits, dots, dashes and underscores, from a letter or digit on
   */
  Dataset<T> shared(String name);

  /** Drops the kept partitions. Returns this. */
  Dataset<T> unpersist();

  /**
   * Cuts the lineage here: the next action writes the partitions under {@code folder}, which every
   * executor must see, and later jobs read them back. Closing the run deletes them. Returns this.
   */
  Dataset<T> checkpoint(String folder);

  /** Like {@link #checkpoint(String)}, under the submitter's work folder. */
  Dataset<T> checkpoint();

  /** All elements, in partition order. */
  Future<List<T>> collect();

  /** The number of elements. */
  Future<Long> count();

  /** The first element. Fails with {@link java.util.NoSuchElementException} if there is none. */
  Future<T> first();

  /** The first {@code n} elements. Reads only what it needs. */
  Future<List<T>> take(int n);

  /**
   * A sample of {@code n} elements in random order, or of all if there are fewer and none may
   * repeat. It counts the elements beforehand.
   */
  Future<List<T>> takeSample(boolean withReplacement, int n, long seed);

  /** The first 20 elements as a text table. */
  default Future<String> show() {
    return show(20);
  }

  /** The first {@code n} elements as a text table. Reads only what it needs. */
  Future<String> show(int n);

  /** The {@code n} greatest elements, greatest first. */
  Future<List<T>> top(int n);

  /** The {@code n} greatest elements by an ordering. Of equal ones, the earlier wins. */
  Future<List<T>> top(int n, Ordering<? super T> ordering);

  /** The {@code n} elements with the greatest keys. */
  <K> Future<List<T>> topBy(int n, Mapper<? super T, K> key);

  /** The {@code n} least elements, least first. */
  Future<List<T>> takeOrdered(int n);

  /** The {@code n} least elements by an ordering. */
  Future<List<T>> takeOrdered(int n, Ordering<? super T> ordering);

  /** The least element. Fails like {@link #first} if there is none. */
  Future<T> min();

  /** The least element by an ordering. */
  Future<T> min(Ordering<? super T> ordering);

  /** The greatest element. Fails like {@link #first} if there is none. */
  Future<T> max();

  /** The greatest element by an ordering. */
  Future<T> max(Ordering<? super T> ordering);

  /** The element with the least key. */
  <K> Future<T> minBy(Mapper<? super T, K> key);

  /** The element with the greatest key. */
  <K> Future<T> maxBy(Mapper<? super T, K> key);

  /** Combines all elements, in order. Fails like {@link #first} if there is none. */
  Future<T> reduce(Combiner<T, T, T> function);

  /**
   * Like {@link #reduce}, starting each partition, and their merge, from a copy of {@code zero}.
   */
  Future<T> fold(T zero, Combiner<T, T, T> function);

  /** Adds each partition's elements to a copy of {@code zero}, then merges those in order. */
  <A> Future<A> aggregate(A zero, Combiner<A, ? super T, A> add, Combiner<A, A, A> merge);

  /** One of the {@link Aggregates}, of all elements. */
  <R> Future<R> aggregate(Aggregate<? super T, R> measure);

  /**
   * How many elements, which must be numbers, lie between each two rising edges. A bucket holds its
   * lower edge, and the last one its upper edge too. Null and NaN are in none.
   */
  Future<long[]> histogram(double[] edges);

  /**
   * The edges and counts of even buckets from the least number to the greatest, which a job finds
   * beforehand. Equal numbers get one bucket. It fails if there is none, or one is not finite.
   */
  Future<Pair<double[], long[]>> histogram(int buckets);

  /** How often each element occurs. */
  Future<Map<T, Long>> countByValue();

  /** Whether there is no element. Reads only what it needs. */
  Future<Boolean> isEmpty();

  /** Runs an action on each element, on the executors. */
  Future<Void> foreach(Action<? super T> action);

  /** Runs an action on each partition, on the executors. */
  Future<Void> foreachPartition(Action<Iterator<T>> action);

  /** Writes a line for each element into a new folder, which appears whole or not at all. */
  Future<Void> saveAsTextFile(String path);

  /** Writes the elements to a sink, which commits exactly one attempt of each partition. */
  Future<Void> write(Sink<? super T> sink);

  /** The number of partitions. It lists input files, but runs no job. */
  Future<Integer> partitionCount();

  /**
   * Its lineage, and the stages that an action would run, with each call's line. It runs no job.
   */
  Future<String> explain();

  /**
   * The elements in partition order, computed at most one partition per core ahead of the reader.
   * Setting a handler starts the job; setting it to null cancels it.
   */
  ReadStream<T> stream();
}
