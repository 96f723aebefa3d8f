package dev.filbert.benchmarks;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs the engines one after another, checks that they agree, and prints the table. */
@Command(
    name = "scripts/bench",
    sortOptions = false,
    description =
        "Times Filbert beside its peers. With tables first, it times queries over files. With --jmh"
            + " first, the arguments go to JMH.")
public final class Bench implements Callable<Integer> {
  private static final Path ROOT =
      Path.of(System.getProperty("filbert.root", ".")).toAbsolutePath();

  @Parameters(
      paramLabel = "ROW",
      split = ",",
      description = "${COMPLETION-CANDIDATES}. Default: all.")
  List<Row> rows = List.of(Row.values());

  @Option(
      names = "--engines",
      paramLabel = "ENGINE",
      split = ",",
      description = "${COMPLETION-CANDIDATES}. Default: all.")
  List<Entrant> entrants = List.of(Entrant.values());

  @Option(
      names = "--data",
      paramLabel = "KIND",
      split = ",",
      description = "${COMPLETION-CANDIDATES}. Default: standard.")
  List<Variant> variants = List.of(Variant.STANDARD);

  @Option(names = "--all-data", description = "Every kind of data.")
  boolean allVariants;

  @Option(names = "--scale", description = "Multiplies the data's size. Default: 1.")
  double scale = 1;

  @Option(names = "--heap", description = "Each engine's -Xmx. Default: 4g.")
  String heap = "4g";

  @Option(names = "--repeats", description = "Timed runs after the warm-up. Default: 3.")
  int repeats = 3;

  @Option(
      names = "--retries",
      description = "Disturbed runs to repeat, for each program. Default: 5.")
  int retries = 5;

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

  private final List<Measurement> measurements = new ArrayList<>();
  private final List<String> failures = new ArrayList<>();

  public static void main(String[] args) {
    System.exit(new CommandLine(new Bench()).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    if (repeats < 1 || !(scale > 0)) {
      System.err.println("--repeats and --scale must be positive.");
      return 2;
    }
    Path texts = Files.createDirectories(ROOT.resolve("verticles/benchmarks/target/texts"));
    for (Entrant entrant : entrants) {
      for (String master : List.of(Row.LOCAL, Row.CLUSTER)) {
        try {
          compete(entrant, master, texts);
        } catch (IOException e) {
          failures.add(master + ": " + e.getMessage());
        }
      }
    }
    var report = new Report(measurements, scale);
    System.out.printf(
        "%nJava %s, %d %s cores, scale %s, heap %s, %d runs%n%n%s",
        Runtime.version(),
        Runtime.getRuntime().availableProcessors(),
        System.getProperty("os.arch"),
        scale,
        heap,
        repeats,
        report.table());
    report.disagreements().forEach(row -> failures.add("The engines disagree on " + row));
    failures.forEach(System.err::println);
    return failures.isEmpty() ? 0 : 1;
  }

  private void compete(Entrant entrant, String master, Path texts) throws Exception {
    List<String> jobs = new ArrayList<>();
    List<ColdStart> coldStarts = new ArrayList<>();
    for (Variant variant : allVariants ? List.of(Variant.values()) : variants) {
      for (Row row : rows) {
        if (!row.master.equals(master)
            || !variant.appliesTo(row.workload)
            || !entrant.competes(row, variant)) {
          continue;
        }
        if (row.workload == Workload.COLD) {
          Path text = Text.file(texts, row.workload, new Data(variant, scale));
          coldStarts.add(new ColdStart(entrant, row, ROOT, text, heap, filbertOptions));
        } else {
          jobs.add(row.name() + ":" + variant.name());
        }
      }
    }
    if (!jobs.isEmpty()) {
      jobs.addAll(0, List.of(master, texts.toString(), "" + scale, "" + repeats, "" + retries));
      follow(entrant, entrant.jvm(ROOT, heap, filbertOptions, jobs));
    }
    for (ColdStart coldStart : coldStarts) {
      add(coldStart.measure(new Stopwatch(repeats, retries)));
    }
  }

  private void follow(Entrant entrant, ProcessBuilder contender)
      throws IOException, InterruptedException {
    Process process = contender.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try (var output = process.inputReader(StandardCharsets.UTF_8)) {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        if (line.startsWith(Measurement.MARK)) {
          add(Measurement.parse(line));
        } else {
          System.err.println(line);
        }
      }
    }
    if (process.waitFor() != 0) {
      throw new IOException(entrant + " exited with status " + process.exitValue());
    }
  }

  private void add(Measurement m) {
    measurements.add(m);
    System.err.printf("%-32s %-26s %s%n", m.title(), m.engine(), Report.duration(m.median()));
  }
}
