package dev.filbert.benchmarks.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import org.apache.spark.sql.SparkSession;

/**
 * Runs each line of its input as SQL. It answers with a line for each row, or one for an error, and
 * then an empty line.
 */
public final class SqlShell {
  private SqlShell() {}

  public static void main(String[] arguments) throws IOException {
    var out = new PrintStream(System.out, true, UTF_8);
    System.setOut(System.err);
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.log.level", "ERROR")
            .config("spark.sql.session.timeZone", "UTC")
            .config("spark.sql.shuffle.partitions", 1)
            .config("spark.databricks.delta.snapshotPartitions", 1)
            .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
            .config(
                "spark.sql.catalog.spark_catalog",
                "org.apache.spark.sql.delta.catalog.DeltaCatalog")
            .getOrCreate()) {
      var in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String sql = in.readLine(); sql != null; sql = in.readLine()) {
        try {
          spark.sql(sql).collectAsList().forEach(row -> out.println("=" + row.mkString("|")));
        } catch (Exception e) {
          out.println("!" + e.toString().replace('\n', ' '));
        }
        out.println();
      }
    }
  }
}
