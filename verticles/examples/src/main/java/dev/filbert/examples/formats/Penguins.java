package dev.filbert.examples.formats;

import dev.filbert.Accumulator;
import dev.filbert.Dataset;
import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.Run;
import dev.filbert.formats.BadRow;
import dev.filbert.formats.Column;
import dev.filbert.formats.Csv;
import dev.filbert.formats.CsvSource;
import dev.filbert.formats.DateOrder;
import dev.filbert.formats.JsonLines;
import dev.filbert.formats.Parquet;
import io.vertx.core.Future;
import java.time.LocalDate;
import java.util.List;

/** Reading, converting and writing files of records. */
final class Penguins {
  record Penguin(String species, Integer bodyMassG, @Column("Date Egg") LocalDate laid) {}

  static Future<Void> convert(Run run, String input, String output) {
    return run.read(Csv.source(input, Penguin.class))
        .filter(penguin -> penguin.bodyMassG() != null)
        .write(Parquet.sink(output, Penguin.class));
  }

  static List<BadRow> clean(Run run, String input, String output) {
    Accumulator<BadRow, List<BadRow>> bad = run.collectionAccumulator("bad rows");
    CsvSource<Penguin> source =
        Csv.source(input, Penguin.class).dateOrder(DateOrder.DAY_FIRST).collectBadRows(bad);
    run.read(source).write(JsonLines.sink(output, Penguin.class).overwrite()).await();
    return bad.value();
  }

  static Future<Void> bySpecies(Dataset<Penguin> penguins, String output) {
    return penguins.write(Parquet.sink(output, Penguin.class).partitionBy("species").overwrite());
  }

  static Future<Void> inOneFile(Dataset<Penguin> penguins, String folder) {
    return penguins.write(Csv.sink(folder + "/penguins.csv.gz", Penguin.class).singleFile());
  }

  static Future<Void> report(PairDataset<String, Long> counts, String output) {
    return counts.write(Csv.sink(output, Pair.class).singleFile());
  }

  private Penguins() {}
}
