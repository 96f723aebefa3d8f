package dev.filbert.jdbc;

import dev.filbert.Sink;
import dev.filbert.WriteId;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes to a table; see {@link Jdbc#sink}. An option gives a changed copy. */
public final class JdbcSink<T> implements Sink.Resumable<T> {
  private static final long serialVersionUID = 1;

  private final Url url;
  private final String table;
  private final Class<T> record;
  private final List<String> keys;
  private final boolean overwrites;

  JdbcSink(Url url, String table, Class<T> record, List<String> keys, boolean overwrites) {
    if (overwrites && !keys.isEmpty()) {
      throw new IllegalArgumentException("Choose upsert or overwrite, not both.");
    }
    this.url = url;
    this.table = table;
    this.record = record;
    this.keys = keys;
    this.overwrites = overwrites;
  }

  /**
   * Updates the rows that have these keys already, and inserts the others. Of several records with
   * one key, the last in the dataset's order counts. A null in a key is an error.
   */
  public JdbcSink<T> upsert(String... keyColumns) {
    if (keyColumns.length == 0) {
      throw new IllegalArgumentException("upsert needs at least one key column.");
    }
    return new JdbcSink<>(url, table, record, List.of(keyColumns), overwrites);
  }

  /** Deletes the table's rows, in the transaction that inserts the new ones. */
  public JdbcSink<T> overwrite() {
    return new JdbcSink<>(url, table, record, keys, true);
  }

  @Override
  public String destination() {
    return toString();
  }

  @Override
  public boolean takeOver(WriteId id) throws SQLException {
    try (Database db = Database.open(url)) {
      return new WriteRow(db, Target.find(db, table, record, keys, overwrites), id).takeOver(db);
    }
  }

  @Override
  public Output<T, ?> open(List<Path> inputs) throws SQLException {
    return open(inputs, null);
  }

  @Override
  public Output<T, ?> open(List<Path> inputs, @Nullable WriteId id) throws SQLException {
    Database db = Database.open(url);
    try {
      return new StagedOutput<>(url, db, Target.find(db, table, record, keys, overwrites), id);
    } catch (SQLException | RuntimeException e) {
      db.close();
      throw e;
    }
  }

  @Override
  public String toString() {
    return "the table " + table + " of " + url;
  }
}
