package dev.filbert.benchmarks.spark;

import dev.filbert.benchmarks.jdbc.JdbcEngine;
import java.util.Properties;
import org.apache.spark.sql.SparkSession;

/** Spark's JDBC source and sink, with known bounds, large batches and rewritten inserts. */
public final class SparkJdbc implements JdbcEngine {
  private final SparkSession spark =
      SparkSession.builder()
          .config(RddEngine.settings("local[2]").set("spark.sql.session.timeZone", "UTC"))
          .getOrCreate();
  private final Properties options = new Properties();
  private final String url;

  public SparkJdbc(String url) {
    this.url = url;
    options.setProperty("fetchsize", "10000");
    options.setProperty("batchsize", "10000");
    options.setProperty("reWriteBatchedInserts", "true");
    options.setProperty("prepareThreshold", "-1");
  }

  @Override
  public long read(String table, long rows) {
    return spark
        .read()
        .jdbc(url, table, "id", 0, rows, 2, options)
        .selectExpr(
            "sum(id + customer + bigint(amount * 100) + bigint(rint(score * 100)) + unix_date(day)"
                + " + unix_seconds(created) + length(status) + length(note))")
        .first()
        .getLong(0);
  }

  @Override
  public void write(String table, long rows) {
    var writing = (Properties) options.clone();
    writing.remove("prepareThreshold");
    spark
        .range(0, rows, 1, 2)
        .selectExpr(
            "id",
            "int(id * 7919 % 1000003) as customer",
            "cast(id * 31 % 10000000 * 0.01 as decimal(12, 2)) as amount",
            "id * 13 % 100000 / 100d as score",
            "date_from_unix_date(int(19000 + id % 1500)) as day",
            "timestamp_seconds(1700000000 + id * 3) as created",
            "concat('status-', id % 5) as status",
            "concat('a note on the order ', id * 17) as note")
        .write()
        .mode("append")
        .jdbc(url, table, writing);
  }

  @Override
  public void close() {
    spark.stop();
  }
}
