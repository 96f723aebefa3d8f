package dev.filbert.benchmarks.tables;

/**
 * What one engine took for one query, in seconds.
 *
 * @param disturbed whether other processes were busy during a counted run
 */
record Result(TableEntrant entrant, Query query, double first, double median, boolean disturbed) {
  /** Tells a contender's results from whatever else its JVM prints. */
  static final String MARK = "measured\t";

  static Result parse(String line) {
    String[] fields = line.substring(MARK.length()).split("\t");
    return new Result(
        TableEntrant.valueOf(fields[0]),
        Query.valueOf(fields[1]),
        Double.parseDouble(fields[2]),
        Double.parseDouble(fields[3]),
        Boolean.parseBoolean(fields[4]));
  }

  String line() {
    return MARK
        + String.join("\t", entrant.name(), query.name(), "" + first, "" + median, "" + disturbed);
  }
}
