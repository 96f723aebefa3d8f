package dev.filbert.generator;

import dev.filbert.Dataset;
import dev.filbert.PairDataset;
import dev.filbert.Run;
import dev.filbert.StorageLevel;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** What an operator works with in one step: its inputs, its choices, and ways to expect. */
final class Scope {
  /** A step that would give more is left out, which keeps programs quick. */
  static final int MAX_ROWS = 1500;

  final Run run;
  final int n;
  final int size;
  final PairDataset<Object, Object> in;
  final PairDataset<Object, Object> other;

  /** What {@link #in} holds, by partition and as a whole, in the order that was observed. */
  final List<List<Row>> partitions;

  final List<Row> rows;
  final List<List<Row>> otherPartitions;
  final List<Row> otherRows;
  final Trial trial;

  private long choices;
  private int partitionsAskedFor;

  Scope(Trial trial, Run run, Recipe.Step step, Trial.Node input, Trial.Node otherInput) {
    this.trial = trial;
    this.run = run;
    n = step.n();
    size = step.size();
    choices = step.choices();
    in = input.dataset();
    partitions = input.partitions();
    rows = flat(partitions);
    other = otherInput.dataset();
    otherPartitions = otherInput.partitions();
    otherRows = flat(otherPartitions);
  }

  int choose(int bound) {
    int digit = (int) (choices % bound);
    choices /= bound;
    return digit;
  }

  boolean flip() {
    return choose(2) == 1;
  }

  <T> T pick(T[] options) {
    return options[choose(options.length)];
  }

  /** For a choice that the printed calls would not show. */
  <T> T pickAndNote(T[] options) {
    T picked = pick(options);
    trial.transcript.note("  with " + picked);
    return picked;
  }

  /** A partition count, which this step's dataset must then have. */
  int count() {
    partitionsAskedFor = n;
    return n;
  }

  /** A path that does not exist yet. */
  Path newPath() {
    return trial.scratch.newPath();
  }

  /** Persists, now and then, a dataset that only this step sees, such as one of groups. */
  <D extends Dataset<?>> D perhapsPersisted(D dataset) {
    StorageLevel level = pick(StorageLevel.values());
    if (choose(4) == 3 && trial.isDisturbed()) {
      dataset.persist(level);
    }
    return dataset;
  }

  /** This step gives a dataset whose partitions pass the check. */
  void gives(PairDataset<Object, Object> dataset, Consumer<List<List<Row>>> check) {
    trial.give(
        dataset,
        seen -> {
          if (partitionsAskedFor > 0) {
            Trial.same("the partition count", seen.size(), partitionsAskedFor);
          }
          check.accept(seen);
        });
  }

  /** It gives a dataset with the value of its input. */
  void givesAgain(PairDataset<Object, Object> dataset) {
    trial.giveAgain(dataset);
  }

  void givesPartitions(PairDataset<Object, Object> dataset, List<List<Row>> expected) {
    if (flat(expected).size() <= MAX_ROWS) {
      gives(dataset, seen -> Trial.same("the partitions", seen, expected));
    }
  }

  /** It gives, for each partition of its input, what {@code model} makes of it. */
  void givesEach(PairDataset<Object, Object> dataset, UnaryOperator<Stream<Row>> model) {
    givesPartitions(
        dataset, partitions.stream().map(p -> model.apply(p.stream()).toList()).toList());
  }

  void givesInOrder(PairDataset<Object, Object> dataset, Stream<Row> model) {
    List<Row> expected = model.toList();
    gives(dataset, seen -> Trial.same("the rows", flat(seen), expected));
  }

  void givesInAnyOrder(PairDataset<Object, Object> dataset, Stream<Row> model) {
    List<Row> expected = model.limit(MAX_ROWS + 1).toList();
    if (expected.size() <= MAX_ROWS) {
      gives(dataset, seen -> Trial.same("the rows, sorted", sorted(flat(seen)), sorted(expected)));
    }
  }

  /** A job's result, as {@code reader} sees it, must be this. The job may run beside later ones. */
  <T> void expect(Future<T> job, Function<T, ?> reader, Object expected) {
    trial.expect(job, reader, expected);
    if (choose(3) == 0) {
      trial.awaitJobs();
    }
  }

  static <T> List<T> flat(List<List<T>> lists) {
    return lists.stream().flatMap(List::stream).toList();
  }

  private static List<Row> sorted(List<Row> rows) {
    return rows.stream()
        .sorted(Comparator.comparingLong(Row::key).thenComparingLong(Row::value))
        .toList();
  }
}
