package dev.filbert.jdbc;

import dev.filbert.WriteId;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A resumable write's row in a small table beside its target. The row names the one try that may
 * commit, and the transaction that publishes the records marks it.
 */
final class WriteRow {
  /** A run notes a commit at once, so only one that has been stopped this long would miss it. */
  private static final Duration KEPT = Duration.ofDays(366);

  private final String table;
  private final WriteId id;

  /** Makes the table if it is missing. */
  WriteRow(Database db, Target target, WriteId id) throws SQLException {
    this.id = id;
    table = target.prefix() + "filbert_writes_v1";
    Query any = Query.of("select * from " + table);
    try {
      db.describe(any);
    } catch (SQLException missing) {
      db.connection.rollback();
      try {
        db.execute(
            ("create table %s (id varchar(32) not null primary key, try_number integer,"
                    + " staging varchar(63), is_committed integer, epoch_day integer)")
                .formatted(table));
        db.connection.commit();
      } catch (SQLException refused) {
        db.connection.rollback();
        requireMadeMeanwhile(db, any, refused);
      }
    }
  }

  private void requireMadeMeanwhile(Database db, Query any, SQLException why) throws SQLException {
    try {
      db.describe(any);
    } catch (SQLException e) {
      throw new SQLException(
          "A resumable run must be able to make or use the table %s: %s (%s)"
              .formatted(table, why.getMessage(), e.getMessage()),
          why);
    }
  }

  void begin(Database db, Staging staging) throws SQLException {
    int today = (int) Duration.ofMillis(System.currentTimeMillis()).toDays();
    change(db, "delete from %s where epoch_day < ?", today - KEPT.toDays());
    String claim = "update %s set try_number = ?, staging = ? where id = ? and try_number <= ?";
    if (change(db, claim, id.tryNumber(), staging.name(), id.name(), id.tryNumber()) == 0) {
      // The key refuses this if a later try has the row.
      String insert = "insert into %s values (?, ?, ?, 0, ?)";
      change(db, insert, id.name(), id.tryNumber(), staging.name(), today);
    }
    db.connection.commit();
  }

  /** Within the transaction that publishes. */
  void markCommitted(Database db) throws SQLException {
    String mark =
        "update %s set is_committed = 1 where id = ? and try_number = ? and is_committed = 0";
    if (change(db, mark, id.name(), id.tryNumber()) != 1) {
      throw new SQLException("Another try of the run has taken over this write.");
    }
  }

  boolean takeOver(Database db) throws SQLException {
    String earlier = "select staging from " + table + " where id = ? and try_number < ?";
    for (List<@Nullable Object> row : db.rows(Query.of(earlier, id.name(), id.tryNumber()))) {
      // One that is paused within its transaction would keep its locks.
      db.endWriters("" + row.get(0));
    }
    // Unlike a query, this waits for a commit that is under way.
    String fence = "update %s set try_number = ? where id = ? and try_number <= ?";
    change(db, fence, id.tryNumber(), id.name(), id.tryNumber());
    db.connection.commit();
    String committed = "select id from " + table + " where id = ? and is_committed = 1";
    return !db.rows(Query.of(committed, id.name())).isEmpty();
  }

  private int change(Database db, String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = db.prepare(Query.of(sql.formatted(table), values))) {
      return statement.executeUpdate();
    }
  }
}
