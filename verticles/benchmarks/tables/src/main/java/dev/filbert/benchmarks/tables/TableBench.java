package dev.filbert.benchmarks.tables;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Makes the tables and DuckDB's answers, runs the engines in turn, and prints their times. */
@Command(
    name = "scripts/bench tables",
    sortOptions = false,
    description = "Times queries over files on Filbert and its peers, and checks every answer.")
public final class TableBench implements Callable<Integer> {
  private static final Path ROOT =
      Path.of(System.getProperty("filbert.root", ".")).toAbsolutePath();
  private static final String LOCAL = "local[2]";

  @Parameters(
      paramLabel = "ROW",
      split = ",",
      description =
          "The groups ten, payments and tpch, or q1 to q22, q18-orders, brands, pairs, csv, json,"
              + " rewrite, countries, march, pages, categories. Default: all.")
  List<String> rows = List.of("ten", "payments", "tpch");

  @Option(
      names = "--engines",
      paramLabel = "ENGINE",
      split = ",",
      description = "${COMPLETION-CANDIDATES}. Default: all.")
  List<TableEntrant> entrants = List.of(TableEntrant.values());

  @Option(names = "--scale", description = "TPC-H's scale factor, from 0.01. Default: 1.")
  double scale = 1;

  @Option(
      names = "--tables",
      paramLabel = "DIR",
      description =
          "Keeps the tables, in a folder for each scale. Default:"
              + " verticles/benchmarks/target/tables.")
  Path cache = ROOT.resolve("verticles/benchmarks/target/tables");

  @Option(
      names = "--master",
      description = "For Filbert and Spark, such as local-cluster[2,1,1024]. Default: local[2].")
  String master = LOCAL;

  @Option(names = "--heap", description = "Each engine's -Xmx. Default: 4g.")
  String heap = "4g";

  @Option(names = "--repeats", description = "Timed runs after the first. Default: 3.")
  int repeats = 3;

  @Option(
      names = "--retries",
      description = "Disturbed runs to repeat, for each query. Default: 5.")
  int retries = 5;

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A setting for Filbert.")
  Map<String, String> filbertSettings = new LinkedHashMap<>();

  @Option(names = "--spark", paramLabel = "KEY=VALUE", description = "A setting for Spark.")
  Map<String, String> sparkSettings = new LinkedHashMap<>();

  @Option(
      names = "--jvm",
      paramLabel = "OPTION",
      description = "An option for Filbert's JVM, as in --jvm=-Xlog:gc.")
  List<String> filbertOptions = List.of();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this help.")
  boolean help;

  private final List<Result> results = new ArrayList<>();

  public static void main(String[] args) {
    System.exit(new CommandLine(new TableBench()).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    if (repeats < 1 || !(scale >= 0.01)) {
      System.err.println("--repeats must be at least 1, and --scale at least 0.01.");
      return 2;
    }
    List<Query> queries;
    try {
      queries = rows.stream().flatMap(row -> Query.named(row).stream()).distinct().toList();
    } catch (IllegalArgumentException unknown) {
      System.err.println(unknown.getMessage());
      return 2;
    }
    String size = BigDecimal.valueOf(scale).stripTrailingZeros().toPlainString();
    var tables = new Tables(cache.toAbsolutePath().resolve(size), scale);
    Generator.complete(tables);
    keepAnswers(tables, queries);
    List<TableEntrant> failed = new ArrayList<>();
    for (TableEntrant entrant : entrants) {
      if (!compete(entrant, tables, queries)) {
        failed.add(entrant);
      }
    }
    System.out.printf(
        "%nJava %s, %d %s cores, %s, scale %s, heap %s, %d runs, times in ms%s%n%n%s",
        Runtime.version(),
        Runtime.getRuntime().availableProcessors(),
        System.getProperty("os.arch"),
        master,
        size,
        heap,
        repeats,
        filbertSettings.isEmpty() ? "" : ", " + filbertSettings,
        new TableReport(results, scale == 1, master.equals(LOCAL)).tables());
    failed.forEach(entrant -> System.err.println(entrant + " FAILED; its error is above."));
    return failed.isEmpty() ? 0 : 1;
  }

  private static void keepAnswers(Tables tables, List<Query> queries) throws Exception {
    var duckDb = new DuckDbTables(tables, LOCAL, Map.of());
    try {
      for (Query query : queries) {
        Path file = Trial.expected(query, tables);
        if (!Files.exists(file)) {
          var trial = new Trial(duckDb, query, tables);
          trial.answer(trial.call()).write(file);
        }
      }
    } finally {
      duckDb.close();
    }
  }

  private boolean compete(TableEntrant entrant, Tables tables, List<Query> queries)
      throws IOException, InterruptedException {
    boolean spark = entrant == TableEntrant.SPARK_SQL;
    List<String> arguments =
        new ArrayList<>(List.of(TableContender.class.getName(), entrant.name(), master));
    arguments.addAll(List.of("" + tables.folder(), "" + scale, "" + repeats, "" + retries));
    queries.forEach(query -> arguments.add(query.toString()));
    (spark ? sparkSettings : filbertSettings)
        .forEach((key, value) -> arguments.add(key + "=" + value));
    Process process =
        entrant
            .kin
            .jvm(ROOT, "tables", heap, filbertOptions, arguments)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try (var output = process.inputReader(StandardCharsets.UTF_8)) {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        if (line.startsWith(Result.MARK)) {
          results.add(Result.parse(line));
        } else {
          System.err.println(line);
        }
      }
    }
    return process.waitFor() == 0;
  }
}
