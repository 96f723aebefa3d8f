package dev.filbert.benchmarks.tables;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** One query on one engine: a run that is timed, and then its answer, which is not. */
record Trial(TableEngine engine, Query query, Tables tables) implements Callable<List<?>> {
  /** How many rows were written, a sum over all their cells, and how many are out of order. */
  private static final String DIGEST =
      """
      select count(*),
        sum(hash(orderkey, custkey, orderstatus, totalprice, orderdate, orderpriority, clerk,
          shippriority, comment)),
        count(*) filter (custkey < previous)
      from (
        select *, lag(custkey) over (order by filename, file_row_number) as previous
        from read_parquet(%s, filename = true, file_row_number = true))
      """;

  @Override
  public List<?> call() throws Exception {
    if (query != Query.REWRITE) {
      return engine.answer(query);
    }
    engine.rewrite(output());
    return List.of();
  }

  /** The answer of the call that gave these rows. Files that it wrote are read back and deleted. */
  Answer answer(List<?> rows) throws Exception {
    engine.tidy();
    if (query != Query.REWRITE) {
      return Answer.of(rows);
    }
    try (var db = new DuckDb("")) {
      return Answer.of(db.query(DIGEST.formatted(DuckDb.literal(output().resolve("part-*")))));
    } finally {
      try (Stream<Path> files = Files.walk(output())) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }

  /** Where DuckDB's answer is kept. A change to the query's text changes the name. */
  static Path expected(Query query, Tables tables) throws IOException {
    return tables
        .folder()
        .resolve("answers/%s-%08x.tsv".formatted(query, query.sql(tables).hashCode()));
  }

  private Path output() {
    return tables.folder().resolve("rewritten-" + ProcessHandle.current().pid());
  }
}
