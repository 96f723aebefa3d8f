package dev.filbert.benchmarks;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What one program achieved.
 *
 * @param approach empty for the ordinary program
 * @param seconds the time of each counted run, sorted
 * @param disturbed whether other processes were busy during a counted run
 */
record Measurement(
    Row row,
    Variant variant,
    Entrant entrant,
    String approach,
    long checksum,
    long peakBytes,
    boolean disturbed,
    List<Double> seconds) {
  /** Tells a contender's measurements from whatever else its JVM prints. */
  static final String MARK = "measured\t";

  static Measurement parse(String line) {
    String[] fields = line.substring(MARK.length()).split("\t");
    return new Measurement(
        Row.valueOf(fields[0]),
        Variant.valueOf(fields[1]),
        Entrant.valueOf(fields[2]),
        fields[3],
        Long.parseLong(fields[4]),
        Long.parseLong(fields[5]),
        Boolean.parseBoolean(fields[6]),
        Arrays.stream(fields).skip(7).map(Double::valueOf).toList());
  }

  String line() {
    return Stream.concat(
            Stream.of(
                row.name(),
                variant.name(),
                entrant.name(),
                approach,
                checksum,
                peakBytes,
                disturbed),
            seconds.stream())
        .map(String::valueOf)
        .collect(Collectors.joining("\t", MARK, ""));
  }

  double median() {
    return new Stopwatch.Timing(seconds, disturbed).median();
  }

  /** The slowest run less the fastest, as a share of the median. */
  double spread() {
    return (seconds.get(seconds.size() - 1) - seconds.get(0)) / median();
  }

  String title() {
    return variant == Variant.STANDARD ? row.toString() : row + ", " + variant;
  }

  String engine() {
    return approach.isEmpty() ? entrant.toString() : entrant + ", " + approach;
  }
}
