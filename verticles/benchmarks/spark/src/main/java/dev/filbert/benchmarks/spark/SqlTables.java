package dev.filbert.benchmarks.spark;

import dev.filbert.benchmarks.tables.Query;
import dev.filbert.benchmarks.tables.TableEngine;
import dev.filbert.benchmarks.tables.Tables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;

/** Runs the SQL on Spark, over views of the files. It is told the columns of text files. */
public final class SqlTables implements TableEngine {
  private final SparkSession spark;
  private final Tables tables;

  public SqlTables(Tables tables, String master, Map<String, String> settings) {
    this.tables = tables;
    SparkConf conf =
        RddEngine.settings(master)
            .set("spark.sql.shuffle.partitions", "4")
            .set("spark.sql.session.timeZone", "UTC")
            .set("spark.sql.datetime.java8API.enabled", "true");
    settings.forEach(conf::set);
    spark = SparkSession.builder().config(conf).getOrCreate();
    for (String table : Tables.NAMES) {
      spark.read().parquet(tables.file(table + ".parquet")).createOrReplaceTempView(table);
    }
    spark
        .read()
        .schema(Tables.ORDERS)
        .option("header", true)
        .csv(tables.file("orders.csv"))
        .createOrReplaceTempView("orders_csv");
    spark
        .read()
        .schema(Tables.ORDERS)
        .json(tables.file("orders.jsonl"))
        .createOrReplaceTempView("orders_json");
  }

  @Override
  public List<?> answer(Query query) throws IOException {
    return spark.sql(query.sql(tables)).collectAsList().stream()
        .map(row -> IntStream.range(0, row.size()).mapToObj(row::get).toList())
        .toList();
  }

  @Override
  public void rewrite(Path output) throws IOException {
    spark.sql(Query.REWRITE.sql(tables)).write().parquet(output.toString());
  }

  @Override
  public void close() {
    spark.stop();
  }
}
