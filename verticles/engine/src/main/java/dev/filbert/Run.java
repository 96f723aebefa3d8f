package dev.filbert;

import dev.filbert.function.Combiner;
import dev.filbert.function.Mapper;
import dev.filbert.function.Opener;
import dev.filbert.function.PartitionHandler;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import io.vertx.core.streams.ReadStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.List;

/** One application's work. Runs are cheap, and closing one frees all it holds. Thread-safe. */
public interface Run {
  /** The id that names this run throughout the cluster. */
  String id();

  /** The number of partitions where none is given. It is fixed when the run opens. */
  int defaultParallelism();

  /** A dataset of the list's elements as they are now. */
  default <T> Dataset<T> parallelize(List<T> elements) {
    return parallelize(elements, defaultParallelism());
  }

  /** A dataset of the list's elements as they are now, cut into even slices. */
  <T> Dataset<T> parallelize(List<T> elements, int partitions);

  /** The numbers from {@code from} up to but not including {@code until}. */
  default Dataset<Long> range(long from, long until) {
    return range(from, until, defaultParallelism());
  }

  /** The numbers from {@code from} up to but not including {@code until}, in even slices. */
  Dataset<Long> range(long from, long until, int partitions);

  /** The lines of a UTF-8 file, of a folder's files, or of a glob's matches. */
  default Dataset<String> textFile(String path) {
    return textFile(path, defaultParallelism());
  }

  /** Lines, in at least this many partitions where the files can be split. */
  default Dataset<String> textFile(String path, int partitions) {
    return textFile(path, StandardCharsets.UTF_8, partitions);
  }

  /** Lines in another charset. */
  default Dataset<String> textFile(String path, Charset charset) {
    return textFile(path, charset, defaultParallelism());
  }

  /** Lines in another charset, in at least this many partitions where the files can be split. */
  Dataset<String> textFile(String path, Charset charset, int partitions);

  /** Each UTF-8 file as its path and its whole text. */
  default PairDataset<String, String> wholeTextFiles(String path) {
    return wholeTextFiles(path, defaultParallelism());
  }

  /** Each UTF-8 file as its path and its whole text, in about this many partitions. */
  PairDataset<String, String> wholeTextFiles(String path, int partitions);

  /** Each file as its path and its bytes, which are not decompressed. */
  default PairDataset<String, byte[]> binaryFiles(String path) {
    return binaryFiles(path, defaultParallelism());
  }

  /** Each file as its path and its bytes, in about this many partitions. */
  PairDataset<String, byte[]> binaryFiles(String path, int partitions);

  /** The records of a source. */
  default <T> Dataset<T> read(Source<T> source) {
    return read(source, defaultParallelism());
  }

  /** The records of a source, which is asked for this many partitions. */
  <T> Dataset<T> read(Source<T> source, int partitions);

  /** The partitions of each dataset in turn. An empty list gives an empty dataset. */
  <T> Dataset<T> union(List<? extends Dataset<T>> datasets);

  /** Sends a value, as it is now, once to each executor, whose tasks share it. */
  <T> Broadcast<T> broadcast(T value);

  /**
   * A client or pool that is opened once on each executor that uses it. When the run ends, its
   * {@code close()} is called, if it has one, and so is that of every client which {@code open} has
   * made with {@link TaskContext#vertx}.
   */
  <R> Resource<R> resource(Opener<R> open);

  /** A sum of longs that tasks add to. */
  LongAccumulator longAccumulator(String name);

  /** A sum of doubles that tasks add to. */
  DoubleAccumulator doubleAccumulator(String name);

  /** A list that tasks add to. */
  <T> Accumulator<T, List<T>> collectionAccumulator(String name);

  /** A custom accumulator. Each partition adds to its own copy of {@code zero}. */
  <T, R> Accumulator<T, R> accumulator(
      String name, R zero, Combiner<R, T, R> add, Combiner<R, R, R> merge);

  /** Runs {@code function} on each of the given partitions, and hands over each value once. */
  <T, R> Future<Void> runJob(
      Dataset<T> dataset,
      List<Integer> partitions,
      Mapper<Iterator<T>, R> function,
      PartitionHandler<R> handler);

  /** This run's events, up to {@code run-ended}. For a slow reader, progress is coalesced. */
  default ReadStream<JsonObject> events() {
    return events(false);
  }

  /** This run's events, with those of single tasks if {@code tasks} is set. */
  ReadStream<JsonObject> events(boolean tasks);

  /**
   * What the run's program returned. A run without a program gives null when it is closed, or fails
   * as its first failed or cancelled job did.
   */
  Future<Object> result();

  /** Cancels every job, present and future, and interrupts their attempts and the program. */
  default void cancel(String reason) {
    cancel(reason, true);
  }

  /** Cancels the run; {@code interrupt} says whether the attempts' threads are interrupted. */
  void cancel(String reason, boolean interrupt);

  /** Cancels one job, by the id in its events. Tells whether it was running. */
  Future<Boolean> cancelJob(String job, String reason, boolean interrupt);

  /** Cancels every job that needs the stage. Tells whether there was one. */
  Future<Boolean> cancelStage(String stage, String reason, boolean interrupt);

  /** Kills one attempt, whose task is then retried. Tells whether it was running. */
  Future<Boolean> killAttempt(String attempt, String reason, boolean interrupt);

  /** Kills a stage's running attempts; the stage goes on. Tells whether it was running. */
  Future<Boolean> killStageAttempts(String stage, String reason, boolean interrupt);

  /** Cancels unfinished jobs and frees the run's shuffles, caches, broadcasts and files. */
  Future<Void> close();
}
