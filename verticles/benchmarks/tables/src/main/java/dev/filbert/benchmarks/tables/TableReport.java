package dev.filbert.benchmarks.tables;

import static dev.filbert.benchmarks.tables.TableEntrant.DUCKDB;
import static dev.filbert.benchmarks.tables.TableEntrant.FILBERT;
import static dev.filbert.benchmarks.tables.TableEntrant.SPARK_SQL;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** A table in Markdown for each group of queries. A figure that was not measured is NaN. */
record TableReport(List<Result> results, boolean standardSize, boolean local) {
  private static final double NONE = Double.NaN;
  private static final double TEN_OVER_SPARK_ON_A_CLUSTER = 2;

  String tables() {
    var text = new StringBuilder();
    List<Query> shown = new ArrayList<>();
    for (Group group : Group.values()) {
      List<Query> queries =
          group.queries().stream()
              .filter(query -> results.stream().anyMatch(r -> r.query() == query))
              .toList();
      if (!shown.containsAll(queries)) {
        text.append(table(group, queries)).append('\n');
        shown.addAll(queries);
      }
    }
    text.append("In brackets is the query's first run, in a JVM that has run those before it.\n");
    if (results.stream().anyMatch(Result::disturbed)) {
      text.append("* Other processes kept using the CPU, so this time is too high.\n");
    }
    return text.toString();
  }

  private String table(Group group, List<Query> queries) {
    boolean goals = standardSize && local;
    var table =
        new StringBuilder(
            line(
                group.name().toLowerCase(Locale.ROOT),
                "Filbert",
                "DuckDB",
                "Spark SQL",
                "Spark SQL ÷ Filbert",
                "Filbert ÷ DuckDB"));
    table.append("|---|--:|--:|--:|---|---|\n");
    for (Query query : queries) {
      table.append(
          line(
              query.toString(),
              time(FILBERT, query),
              time(DUCKDB, query),
              time(SPARK_SQL, query),
              ratio(overSpark(query), goals ? group.eachOverSpark : NONE, true),
              ratio(overDuckDb(query), NONE, false)));
    }
    if (queries.size() == group.queries().size()) {
      double clusterGoal = standardSize && group == Group.TEN ? TEN_OVER_SPARK_ON_A_CLUSTER : NONE;
      table.append(
          line(
              "geometric mean",
              meanTime(FILBERT, queries),
              meanTime(DUCKDB, queries),
              meanTime(SPARK_SQL, queries),
              ratio(
                  mean(queries, this::overSpark), goals ? group.meanOverSpark : clusterGoal, true),
              ratio(mean(queries, this::overDuckDb), goals ? group.meanOverDuckDb : NONE, false)));
    }
    return table.toString();
  }

  private Optional<Result> result(TableEntrant entrant, Query query) {
    return results.stream().filter(r -> r.entrant() == entrant && r.query() == query).findAny();
  }

  private double median(TableEntrant entrant, Query query) {
    return result(entrant, query).map(Result::median).orElse(NONE);
  }

  private double overSpark(Query query) {
    return median(SPARK_SQL, query) / median(FILBERT, query);
  }

  private double overDuckDb(Query query) {
    return median(FILBERT, query) / median(DUCKDB, query);
  }

  private String time(TableEntrant entrant, Query query) {
    return result(entrant, query)
        .map(r -> millis(r.median()) + (r.disturbed() ? "*" : "") + " (" + millis(r.first()) + ")")
        .orElse("");
  }

  private String meanTime(TableEntrant entrant, List<Query> queries) {
    return millis(mean(queries, query -> median(entrant, query)));
  }

  private static double mean(List<Query> queries, ToDoubleFunction<Query> figure) {
    return Math.exp(queries.stream().mapToDouble(figure).map(Math::log).sum() / queries.size());
  }

  private static String millis(double seconds) {
    return Double.isNaN(seconds) ? "" : String.format(Locale.ROOT, "%,.0f", seconds * 1000);
  }

  private static String ratio(double ratio, double goal, boolean moreIsBetter) {
    if (Double.isNaN(ratio)) {
      return "";
    }
    boolean met = moreIsBetter ? ratio >= goal : ratio <= goal;
    String format = Double.isNaN(goal) ? "%.2f×" : "%.2f× (%.1f× %s)";
    return String.format(Locale.ROOT, format, ratio, goal, met ? "met" : "MISSED");
  }

  private static String line(Object... cells) {
    return String.format("| %-14s | %16s | %16s | %16s | %-20s | %-20s |%n", cells);
  }
}
