package dev.filbert.generator;

import dev.filbert.Run;
import dev.filbert.Sink;
import dev.filbert.Source;
import dev.filbert.formats.Csv;
import dev.filbert.formats.JsonLines;
import dev.filbert.formats.Parquet;
import dev.filbert.formats.parquet.ParquetFormat;
import dev.filbert.io.FileSink;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The tables that queries read: each format in three sizes, flat and in a folder for each year. */
final class Tables {
  private static final int ROW_GROUP_BYTES = 1500;

  record Table(String name, Source<Sale> source, int rows) {}

  record Yearless(
      long id,
      int shop,
      Long buyer,
      double price,
      String town,
      LocalDate day,
      BigDecimal tax,
      boolean paid,
      Optional<String> note) {
    static Yearless of(Sale s) {
      return new Yearless(
          s.id(), s.shop(), s.buyer(), s.price(), s.town(), s.day(), s.tax(), s.paid(), s.note());
    }
  }

  private Tables() {}

  static List<Table> write(Run run, Path folder) {
    List<Table> tables = new ArrayList<>();
    var random = new Random(0);
    for (String format : List.of("parquet", "parquet", "csv", "jsonl")) {
      for (int gap : new int[] {1, 1, 7, 7, 60, 60}) {
        List<Sale> rows =
            IntStream.range(0, Sale.MOST / gap)
                .mapToObj(n -> Sale.numbered(n * gap, random))
                .toList();
        boolean flat = tables.size() % 2 == 0;
        String name = "%d-%s.%s".formatted(tables.size(), flat ? "flat" : "years", format);
        String path = folder.resolve(name).toString();
        if (flat) {
          Trial.await(run.parallelize(rows, 2).write(sink(format, path, Sale.class)));
        } else {
          rows.stream()
              .collect(Collectors.groupingBy(Sale::year))
              .forEach(
                  (year, part) ->
                      Trial.await(
                          run.parallelize(part, 1)
                              .map(Yearless::of)
                              .write(sink(format, path + "/year=" + year, Yearless.class))));
        }
        tables.add(new Table(name, source(format, path), rows.size()));
      }
    }
    return tables;
  }

  private static <T> Sink<T> sink(String format, String path, Class<T> record) {
    return switch (format) {
      case "csv" -> Csv.sink(path, record);
      case "jsonl" -> JsonLines.sink(path, record);
      default -> FileSink.binary(path, ".parquet", new ParquetFormat<>(record, ROW_GROUP_BYTES));
    };
  }

  private static Source<Sale> source(String format, String path) {
    return switch (format) {
      case "csv" -> Csv.source(path, Sale.class);
      case "jsonl" -> JsonLines.source(path, Sale.class);
      default -> Parquet.source(path, Sale.class);
    };
  }
}
