package dev.filbert.benchmarks.tables;

import java.nio.file.Path;
import java.util.List;

/** The folder that holds the tables of one scale. */
public record Tables(Path folder, double scale) {
  /** The tables that are kept as Parquet. Orders are there as CSV and JSON Lines too. */
  public static final List<String> NAMES =
      List.of(
          "lineitem orders customer part partsupp supplier nation region payments merchants"
              .split(" "));

  /** The columns of orders, for the peers to read them from text. */
  public static final String ORDERS =
      "orderkey bigint, custkey bigint, orderstatus string, totalprice double, orderdate date,"
          + " orderpriority string, clerk string, shippriority int, comment string";

  public String file(String name) {
    return folder.resolve(name).toString();
  }
}
