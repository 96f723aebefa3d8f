package dev.filbert.benchmarks.tables;

import static dev.filbert.benchmarks.tables.Query.Q1;
import static dev.filbert.benchmarks.tables.Query.Q12;
import static dev.filbert.benchmarks.tables.Query.Q3;
import static dev.filbert.benchmarks.tables.Query.Q6;

import java.util.EnumSet;
import java.util.Set;

/** Queries that share their goals, which hold for scale 1 on a local master. */
enum Group {
  TEN(3.5, 2, 2),
  PAYMENTS(3.5, 2, 2),
  TPCH(3, 1, 2.5);

  /** Spark SQL's time over Filbert's: the least geometric mean, and the least for any query. */
  final double meanOverSpark;

  final double eachOverSpark;

  /** Filbert's time over DuckDB's: the greatest geometric mean. */
  final double meanOverDuckDb;

  Group(double meanOverSpark, double eachOverSpark, double meanOverDuckDb) {
    this.meanOverSpark = meanOverSpark;
    this.eachOverSpark = eachOverSpark;
    this.meanOverDuckDb = meanOverDuckDb;
  }

  Set<Query> queries() {
    return switch (this) {
      case TEN -> {
        Set<Query> ten = EnumSet.of(Q1, Q3, Q6, Q12);
        ten.addAll(EnumSet.range(Query.Q18_ORDERS, Query.REWRITE));
        yield ten;
      }
      case PAYMENTS -> EnumSet.range(Query.COUNTRIES, Query.CATEGORIES);
      case TPCH -> EnumSet.range(Q1, Query.Q22);
    };
  }
}
