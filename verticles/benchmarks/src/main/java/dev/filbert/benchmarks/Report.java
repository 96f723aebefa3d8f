package dev.filbert.benchmarks;

import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** The table of all measurements, in Markdown. */
final class Report {
  private static final String LINE = "| %-31s | %-24s | %9s | %6s | %11s | %9s | %-12s |%n";

  private final Collection<List<Measurement>> groups;

  /** The goals are for the standard size. At any other, Filbert must be ahead. */
  private final boolean standardSize;

  Report(List<Measurement> measurements, double scale) {
    standardSize = scale == 1;
    groups =
        measurements.stream()
            .sorted(
                Comparator.comparing(Measurement::variant)
                    .thenComparing(Measurement::row)
                    .thenComparing(Measurement::entrant))
            .collect(
                Collectors.groupingBy(Measurement::title, LinkedHashMap::new, Collectors.toList()))
            .values();
  }

  /** The rows in which the engines gave different answers. */
  List<String> disagreements() {
    return groups.stream()
        .filter(group -> group.stream().map(Measurement::checksum).distinct().count() > 1)
        .map(
            group ->
                group.get(0).title()
                    + ": "
                    + group.stream().map(m -> m.engine() + " gave " + m.checksum()).toList())
        .toList();
  }

  String table() {
    var table = new StringBuilder();
    table.append(
        LINE.formatted("Row", "Engine", "Median", "Spread", "Peak memory", "÷ Filbert", "Goal"));
    table.append("|---|---|--:|--:|--:|--:|---|\n");
    for (List<Measurement> group : groups) {
      Measurement first = group.get(0);
      double goal = standardSize && first.variant() == Variant.STANDARD ? first.row().goal : 1;
      for (Measurement m : group) {
        String spread =
            String.format(Locale.ROOT, "%.0f%%%s", m.spread() * 100, m.disturbed() ? "*" : "");
        table.append(
            line(
                m.equals(first) ? m.title() : "",
                m,
                duration(m.median()),
                spread,
                first,
                Measurement::median,
                goal));
      }
      if (first.row() == Row.COLD) {
        for (Measurement m : group) {
          table.append(
              line(
                  m.equals(first) ? "cold, peak memory" : "",
                  m,
                  "",
                  "",
                  first,
                  Measurement::peakBytes,
                  Row.COLD_MEMORY_GOAL));
        }
      }
    }
    if (groups.stream().flatMap(List::stream).anyMatch(Measurement::disturbed)) {
      table.append("\n* Other processes kept using the CPU, so this time is too high.\n");
    }
    return table.toString();
  }

  static String duration(double seconds) {
    return seconds >= 0.1
        ? String.format(Locale.ROOT, "%.2f s", seconds)
        : String.format(Locale.ROOT, "%.3g ms", seconds * 1000);
  }

  private static String line(
      String title,
      Measurement m,
      String median,
      String spread,
      Measurement first,
      ToDoubleFunction<Measurement> cost,
      double sparkGoal) {
    String ratio = "";
    String verdict = "";
    if (first.entrant() == Entrant.FILBERT && !m.equals(first)) {
      double times = cost.applyAsDouble(m) / cost.applyAsDouble(first);
      double goal = m.entrant() == Entrant.SPARK && m.approach().isEmpty() ? sparkGoal : 1;
      ratio = String.format(Locale.ROOT, "%.2f×", times);
      verdict =
          m.entrant() == Entrant.PLAIN
              ? "the floor"
              : String.format(Locale.ROOT, "%.1f× %s", goal, times >= goal ? "met" : "MISSED");
    }
    return LINE.formatted(
        title, m.engine(), median, spread, (m.peakBytes() >> 20) + " MiB", ratio, verdict);
  }
}
