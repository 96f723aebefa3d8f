package dev.filbert.jdbc;

import dev.filbert.Source;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows of a query; see {@link Jdbc#source}. An option gives a changed copy. */
public final class JdbcSource<T> implements Source<T> {
  private static final long serialVersionUID = 1;

  private final Url url;
  private final Query query;
  private final Class<T> record;
  private final @Nullable String splitColumn;
  private final @Nullable String version;

  JdbcSource(
      Url url,
      Query query,
      Class<T> record,
      @Nullable String splitColumn,
      @Nullable String version) {
    this.version = version;
    this.url = url;
    this.query = query;
    this.record = record;
    this.splitColumn = splitColumn;
  }

  /**
   * Reads ranges of one of the query's columns in parallel. The rows come in the order of that
   * column, with its nulls in the first partition.
   */
  public JdbcSource<T> splitBy(String column) {
    return new JdbcSource<>(url, query, record, column, version);
  }

  /**
   * Declares text that changes whenever the query's rows do, such as the number of the last import.
   * Only with it is what the rows gave shared, or reused by a resumed run.
   */
  public JdbcSource<T> version(String version) {
    return new JdbcSource<>(url, query, record, splitColumn, Objects.requireNonNull(version));
  }

  @Override
  public Optional<String> version() {
    return Optional.ofNullable(version);
  }

  /** Always fails, since nothing would release the snapshot. */
  @Override
  public List<? extends Split<T>> split(int partitions) {
    throw new UnsupportedOperationException("Call split(partitions, closeWithRun) on " + this);
  }

  @Override
  public List<? extends Split<T>> split(int partitions, Consumer<AutoCloseable> closeWithRun)
      throws SQLException {
    Database db = Database.open(url);
    try {
      // Before the first query, so that the run's end also stops one that takes long.
      closeWithRun.accept(db::abandon);
      String snapshot = db.exportSnapshot();
      List<Ranges.Range> ranges =
          splitColumn == null
              ? List.of(new Ranges.Range(query, null))
              : new Ranges(db, query, record, splitColumn).cut(partitions, snapshot == null);
      db.keepOnlySnapshot();
      return ranges.stream().map(range -> new QuerySplit<>(url, snapshot, range, record)).toList();
    } catch (SQLException | RuntimeException e) {
      db.close();
      throw e;
    }
  }

  @Override
  public String toString() {
    return "a query of " + url;
  }
}
