package dev.filbert.master.chaos;

import dev.filbert.Dataset;
import dev.filbert.DoubleAccumulator;
import dev.filbert.LongAccumulator;
import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.Run;
import io.vertx.core.Future;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Two jobs over three shuffles, whose answer changes if any record is lost, doubled or moved. */
final class Workload {
  static final int PARTITIONS = 6;

  /** The first job's stages: two inputs, a join, and the output. */
  static final int TASKS = 4 * PARTITIONS;

  /** With the second job, which reads a shuffle of the first again. */
  static final int ALL_TASKS = TASKS + PARTITIONS;

  private static final int RECORDS = 120_000;
  private static final int KEYS = 20_000;

  /** Sums of doubles and the order within groups are part of it. */
  record Answer(
      Map<String, String> files, List<Pair<Long, Double>> sums, long inputs, double total) {}

  private Workload() {}

  /** The second job is repeated for as long as it is told to {@code goOn}. */
  static Future<Answer> run(Run run, Path output, BooleanSupplier goOn) {
    LongAccumulator inputs = run.longAccumulator("inputs");
    DoubleAccumulator total = run.doubleAccumulator("total");
    PairDataset<Long, Double> sums =
        slowed(run.range(0, RECORDS, PARTITIONS))
            .mapToPair(
                n -> {
                  inputs.add(1);
                  return Pair.of(n * 7919 % KEYS, 1.0 / (n + 1));
                })
            .reduceByKey(Double::sum, PARTITIONS);
    PairDataset<Long, Long> labels =
        slowed(run.range(0, KEYS, PARTITIONS)).mapToPair(n -> Pair.of(n, n % 97));
    PairDataset<Long, Iterable<Double>> groups =
        slowed(sums.join(labels, PARTITIONS))
            .mapToPair(
                joined -> {
                  total.add(joined.value().key());
                  return Pair.of(joined.value().value(), joined.value().key());
                })
            .groupByKey(PARTITIONS);
    return slowed(groups)
        .map(Workload::line)
        .saveAsTextFile(output.toString())
        .compose(saved -> collectWhile(goOn, slowed(sums)))
        .map(collected -> new Answer(read(output), collected, inputs.value(), total.value()));
  }

  private static <T> Future<List<T>> collectWhile(BooleanSupplier goOn, Dataset<T> dataset) {
    return dataset
        .collect()
        .compose(
            first ->
                goOn.getAsBoolean()
                    ? collectWhile(goOn, dataset).expecting(first::equals)
                    : Future.succeededFuture(first));
  }

  /** Each task takes a moment, so that a fault finds some of them running. */
  private static <T> Dataset<T> slowed(Dataset<T> dataset) {
    return dataset.mapPartitions(
        records -> {
          Thread.sleep(40);
          return records;
        });
  }

  private static String line(Pair<Long, Iterable<Double>> group) {
    StringJoiner line = new StringJoiner(" ").add(group.key().toString());
    group.value().forEach(value -> line.add(value.toString()));
    return line.toString();
  }

  private static Map<String, String> read(Path folder) {
    Map<String, String> files = new TreeMap<>();
    try (Stream<Path> listed = Files.list(folder)) {
      for (Path file : listed.toList()) {
        files.put(file.getFileName().toString(), Files.readString(file));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return files;
  }
}
