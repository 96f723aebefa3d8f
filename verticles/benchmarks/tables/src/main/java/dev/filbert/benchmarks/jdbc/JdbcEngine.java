package dev.filbert.benchmarks.jdbc;

/** One engine's programs. Its public constructor takes the database's URL. */
public interface JdbcEngine {
  /** Reads every cell of a table that has so many orders, and sums {@link Orders#DIGEST}. */
  long read(String table, long rows);

  /** Makes that many orders, and appends them to the table. */
  void write(String table, long rows);

  void close();
}
