package dev.filbert.benchmarks.spark;

import static dev.filbert.benchmarks.Engine.ordinary;
import static org.apache.spark.sql.functions.bitwise_not;
import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.pmod;
import static org.apache.spark.sql.functions.shiftrightunsigned;
import static org.apache.spark.sql.functions.split;
import static org.apache.spark.sql.functions.sum;

import dev.filbert.benchmarks.Data;
import dev.filbert.benchmarks.Engine;
import dev.filbert.benchmarks.Hashes;
import dev.filbert.benchmarks.Workload;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The workloads that suit Spark SQL. Data and checksums are expressions, so all is compiled. */
public final class SqlEngine implements Engine {
  private final SparkSession spark;

  public SqlEngine(String master) {
    spark =
        SparkSession.builder()
            .config(RddEngine.settings(master))
            .config("spark.sql.shuffle.partitions", 8)
            // Hashes rely on arithmetic that wraps around.
            .config("spark.sql.ansi.enabled", false)
            .getOrCreate();
  }

  @Override
  public Map<String, Callable<Long>> programs(Workload workload, Data data, Path text) {
    return switch (workload) {
      case COLD, WORDCOUNT -> ordinary(() -> wordCount(text));
      case REDUCE -> ordinary(() -> reduce(data));
      case JOIN -> Map.of("broadcast", () -> join(data));
      default -> Map.of();
    };
  }

  private long wordCount(Path text) {
    List<Row> top =
        spark
            .read()
            .text(text.toString())
            .select(explode(split(col("value"), " ")).as("word"))
            .groupBy("word")
            .count()
            .orderBy(col("count").desc(), col("word"))
            .takeAsList(10);
    return Hashes.inOrder(top, row -> Hashes.entry(row.getString(0), row.getLong(1)));
  }

  private long reduce(Data data) {
    return checksum(
        pairs(data, data.reduceRecords(), data.reduceKeys())
            .groupBy("key")
            .agg(sum("value").as("value")),
        col("value"));
  }

  private long join(Data data) {
    Dataset<Row> small =
        spark
            .range(0, data.joinKeys(), 1, data.partitions())
            .select(col("id").as("key"), value().as("other"));
    return checksum(
        pairs(data, data.joinFacts(), data.joinKeys()).join(broadcast(small), "key"),
        col("value").multiply(Hashes.GOLDEN).plus(col("other")));
  }

  private Dataset<Row> pairs(Data data, int count, int keys) {
    return spark
        .range(0, count, 1, data.partitions())
        .select(pmod(mix(col("id")), lit((long) keys)).as("key"), value().as("value"));
  }

  private static long checksum(Dataset<Row> rows, Column value) {
    return rows.select(sum(mix(col("key").multiply(Hashes.GOLDEN).plus(value)))).first().getLong(0);
  }

  private static Column value() {
    return shiftrightunsigned(mix(bitwise_not(col("id"))), 44);
  }

  private static Column mix(Column index) {
    Column z = index.plus(1L).multiply(Hashes.GOLDEN);
    z = z.bitwiseXOR(shiftrightunsigned(z, 30)).multiply(Hashes.FIRST_MULTIPLIER);
    z = z.bitwiseXOR(shiftrightunsigned(z, 27)).multiply(Hashes.SECOND_MULTIPLIER);
    return z.bitwiseXOR(shiftrightunsigned(z, 31));
  }

  @Override
  public void close() {
    spark.stop();
  }
}
