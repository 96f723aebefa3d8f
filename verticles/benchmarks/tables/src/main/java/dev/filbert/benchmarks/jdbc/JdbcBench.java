package dev.filbert.benchmarks.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.filbert.benchmarks.Entrant;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Starts a PostgreSQL, fills a table, runs the engines in turn, and prints their times. */
@Command(
    name = "scripts/bench jdbc",
    mixinStandardHelpOptions = true,
    description = "Times Filbert and Spark on a PostgreSQL table, and checks every answer.")
public final class JdbcBench implements Callable<Integer> {
  enum Task {
    READ,
    WRITE,
    WRITE_KEYED
  }

  private static final Path ROOT = Path.of(System.getProperty("filbert.root", "."));
  private static final String SERVER =
      "verticles/jdbc/src/test/resources/dev/filbert/jdbc/testing/postgres.sh";
  private static final String SETTINGS =
      "-c shared_buffers=1GB -c max_wal_size=8GB -c autovacuum=off";

  @Parameters(paramLabel = "TASK", description = "${COMPLETION-CANDIDATES}. Default: all.")
  List<Task> tasks = List.of(Task.values());

  @Option(names = "--rows", description = "Default: ${DEFAULT-VALUE}.")
  long rows = 5_000_000;

  @Option(names = "--repeats", description = "Default: ${DEFAULT-VALUE}.")
  int repeats = 3;

  @Option(names = "--postgres", description = "Its programs. Default: ${DEFAULT-VALUE}.")
  String programs = "/usr/lib/postgresql/15/bin";

  public static void main(String[] args) {
    var command = new CommandLine(new JdbcBench()).setCaseInsensitiveEnumValuesAllowed(true);
    System.exit(command.execute(args));
  }

  @Override
  public Integer call() throws Exception {
    String password = UUID.randomUUID().toString();
    int port;
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Process server =
        new ProcessBuilder("sh", "" + ROOT.resolve(SERVER), programs, "" + port, password, SETTINGS)
            .redirectErrorStream(true)
            .start();
    try {
      String said = server.inputReader(UTF_8).readLine();
      if (!"ready".equals(said)) {
        throw new IOException("PostgreSQL did not start: " + said);
      }
      compare(
          "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=filbert&password=" + password);
    } finally {
      server.getOutputStream().close();
      server.waitFor();
    }
    return 0;
  }

  private void compare(String url) throws Exception {
    long digest;
    try (Connection db = DriverManager.getConnection(url);
        Statement sql = db.createStatement()) {
      sql.execute(
          "create table orders as "
              + Orders.SELECT
              + "from generate_series(0::bigint, "
              + (rows - 1)
              + ") id");
      sql.execute("alter table orders add primary key (id)");
      sql.execute("vacuum analyze orders");
      sql.execute("checkpoint");
      digest = JdbcContender.digest(sql, "orders");
    }
    List<Double> filbert = compete(Entrant.FILBERT, FilbertJdbc.class.getName(), url, digest);
    List<Double> spark =
        compete(Entrant.SPARK_SQL, "dev.filbert.benchmarks.spark.SparkJdbc", url, digest);
    System.out.printf("%n%,d rows, the median of %d%n%n", rows, repeats);
    System.out.println("| Task | Filbert | Spark | Spark / Filbert |\n|---|---|---|---|");
    for (int i = 0; i < tasks.size(); i++) {
      System.out.printf(
          "| %s | %.2f s | %.2f s | %.2f |%n",
          tasks.get(i), filbert.get(i), spark.get(i), spark.get(i) / filbert.get(i));
    }
  }

  private List<Double> compete(Entrant entrant, String engine, String url, long digest)
      throws IOException, InterruptedException {
    List<String> arguments = new ArrayList<>(List.of(JdbcContender.class.getName(), engine, url));
    arguments.addAll(List.of("" + rows, "" + digest, "" + repeats));
    tasks.forEach(task -> arguments.add(task.name()));
    Process process =
        entrant
            .jvm(ROOT, "tables", "4g", List.of(), arguments)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    List<Double> seconds =
        process
            .inputReader(UTF_8)
            .lines()
            .filter(line -> line.startsWith(JdbcContender.MARK))
            .map(line -> Double.valueOf(line.substring(JdbcContender.MARK.length())))
            .toList();
    if (process.waitFor() != 0) {
      throw new IllegalStateException(entrant + " failed; its error is above.");
    }
    return seconds;
  }
}
