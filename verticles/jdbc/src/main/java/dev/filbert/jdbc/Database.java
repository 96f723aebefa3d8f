package dev.filbert.jdbc;

import static java.util.stream.Collectors.joining;

import dev.filbert.TaskContext;
import dev.filbert.concurrent.BlockingPool;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.Spelling;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * An open connection, with autocommit off, and each step of reading and writing in terms that most
 * databases understand. {@link Postgres} replaces those that it can do better.
 */
class Database implements AutoCloseable {
  /** Tells, on any connection, whether a transaction was committed. */
  interface Proof {
    boolean holdsIn(Database db) throws SQLException;
  }

  private static final int BATCH_ROWS = 2000;
  private static final long BATCH_BYTES = 4 << 20;
  private static final long WATCH_MILLIS = 100;

  /** Nothing here tells whether a job still runs, so its staging table is given this long. */
  private static final Duration LONGEST_JOB = Duration.ofDays(7);

  final Connection connection;

  /** SQLite enforces no column's type, and has none for times or decimals. */
  final boolean isTypeless;

  final boolean isDuckDb;

  private final String quote;
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile @Nullable Statement latest;

  Database(Connection connection) throws SQLException {
    this.connection = connection;
    connection.setAutoCommit(false);
    quote = connection.getMetaData().getIdentifierQuoteString();
    String product = connection.getMetaData().getDatabaseProductName();
    isDuckDb = product.equals("DuckDB");
    isTypeless = product.equals("SQLite");
  }

  static Database open(Url url) throws SQLException {
    Connection connection = url.connect();
    try {
      Class<?> api = Postgres.apiOf(connection);
      return api == null ? new Database(connection) : new Postgres(connection, api);
    } catch (SQLException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  /** For the attempt on this thread. It is closed with the attempt, and cancelled by its kill. */
  static Database openForTask(Url url) throws SQLException {
    TaskContext task = TaskContext.get();
    Database db = open(url);
    task.addCompletionListener(db);
    BlockingPool.daemon("filbert-jdbc-watch", () -> db.watch(task)).start();
    return db;
  }

  /** An interrupt does not stop a driver, and a cancellation between two statements is lost. */
  private void watch(TaskContext task) {
    try {
      while (!closed.await(WATCH_MILLIS, TimeUnit.MILLISECONDS)) {
        if (task.isKilled()) {
          quietly(this::cancel);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  final String quote(String identifier) {
    return quote + identifier.replace(quote, quote + quote) + quote;
  }

  final PreparedStatement prepare(Query query) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(query.sql());
    latest = statement;
    for (int i = 0; i < query.parameters().size(); i++) {
      bind(statement, i + 1, query.parameters().get(i));
    }
    return statement;
  }

  void bind(PreparedStatement statement, int index, @Nullable Object value) throws SQLException {
    if (value instanceof Instant || value instanceof ZonedDateTime) {
      bind(statement, index, Values.withOffset(value));
    } else if (value instanceof Ranges.Text bound) {
      statement.setString(index, bound.text());
    } else if (value instanceof Enum || (isTypeless && value instanceof Temporal)) {
      statement.setString(index, Spelling.format(value));
    } else {
      statement.setObject(index, value);
    }
  }

  /** Gives the number of rows that it changed, or -1. */
  final int execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      latest = statement;
      statement.execute(sql);
      return statement.getUpdateCount();
    }
  }

  /** The rows of a query that has few. */
  final List<List<@Nullable Object>> rows(Query query) throws SQLException {
    try (PreparedStatement statement = prepare(query);
        ResultSet result = statement.executeQuery()) {
      List<Cell> cells = Cell.all(this, result.getMetaData());
      List<List<@Nullable Object>> rows = new ArrayList<>();
      while (result.next()) {
        List<@Nullable Object> row = new ArrayList<>();
        for (Cell cell : cells) {
          row.add(cell.read(result));
        }
        rows.add(row);
      }
      return rows;
    }
  }

  /** The columns of a query, which is not run. */
  final List<SqlColumn> describe(Query query) throws SQLException {
    try (PreparedStatement statement = prepare(query.select("*", "where 1 = 0"));
        ResultSet result = statement.executeQuery()) {
      return SqlColumn.all(result.getMetaData());
    }
  }

  /** The name under which other connections can see what this one does, if they can. */
  @Nullable String exportSnapshot() throws SQLException {
    return null;
  }

  /** Lets go of everything that the snapshot does not need. */
  void keepOnlySnapshot() throws SQLException {
    close();
  }

  /** Starts a query, within a snapshot if there is one. */
  ResultSet read(Query query, @Nullable String snapshot, int fetchSize) throws SQLException {
    PreparedStatement statement = prepare(query);
    statement.setFetchSize(fetchSize);
    return statement.executeQuery();
  }

  /** A column of a table, with those of its limits that the driver does not tell. */
  SqlColumn declared(String table, SqlColumn column) throws SQLException {
    return column;
  }

  /** The digits after the point that a column keeps, of a number or of seconds. */
  final int digits(SqlColumn column) {
    String type = column.elementType();
    boolean isFree = column.kind() == Kind.DECIMAL && column.precision() == 0;
    if (type.equals("money") && column.scale() == 0) {
      return 2;
    } else if (isTypeless || isFree || type.equals("decfloat")) {
      return Integer.MAX_VALUE;
    } else if (isDuckDb && type.matches("time.*|interval")) {
      // Its driver gives no scale for these.
      return type.endsWith("_s") ? 0 : type.endsWith("_ms") ? 3 : type.endsWith("_ns") ? 9 : 6;
    }
    return column.scale();
  }

  /** The labels of a column whose type is an enum, or an array of one. */
  List<String> labels(String table, String column) throws SQLException {
    return List.of();
  }

  /** Creates a staging table, which counts as in use while this connection is open. */
  void create(Staging staging, Target target) throws SQLException {
    execute("create table " + staging.definition(target));
    if (!target.keys().isEmpty()) {
      execute(
          "create index %s on %s (%s)"
              .formatted(
                  quote(staging.name() + "_keys"), staging, String.join(", ", target.keys())));
    }
    connection.commit();
  }

  boolean isAbandoned(Staging staging) throws SQLException {
    return staging.created().plus(LONGEST_JOB).isBefore(Instant.now());
  }

  /** Ends the transactions that write to or from a staging table, if the database can. */
  void endWriters(String staging) throws SQLException {}

  void drop(Staging staging) throws SQLException {
    execute("drop table " + staging);
    connection.commit();
  }

  /** Stores rows that have a value for each of the staging table's columns. */
  void load(Staging staging, Target target, Iterator<@Nullable Object[]> rows) throws SQLException {
    String marks = String.join(", ", Collections.nCopies(target.columns().size() + 2, "?"));
    try (PreparedStatement insert =
        prepare(Query.of("insert into " + staging + " values (" + marks + ")"))) {
      while (rows.hasNext()) {
        long bytes = 0;
        for (int n = 0; n < BATCH_ROWS && bytes < BATCH_BYTES && rows.hasNext(); n++) {
          @Nullable Object[] row = rows.next();
          for (int i = 0; i < row.length; i++) {
            bytes += Values.size(row[i]);
            if (row[i] instanceof List<?> list) {
              String element = target.columns().get(i).column().elementType();
              insert.setArray(i + 1, connection.createArrayOf(element, list.toArray()));
            } else {
              bind(insert, i + 1, row[i]);
            }
          }
          insert.addBatch();
        }
        insert.executeBatch();
        // Some databases take one writer at a time, or keep a transaction in memory.
        connection.commit();
      }
    }
  }

  /** The statements that move the rows of these attempts, a list in SQL, to the target. */
  List<String> publication(Staging staging, Target target, String attempts) throws SQLException {
    String table = target.table();
    String names = target.names();
    String rows = "from %s s where s.filbert_attempt in (%s)".formatted(staging, attempts);
    List<String> statements = new ArrayList<>();
    if (target.overwrites()) {
      statements.add("delete from " + table);
    } else if (!target.keys().isEmpty()) {
      rows +=
          (" and not exists (select 1 from %s later where %s and later.filbert_row > s.filbert_row"
                  + " and later.filbert_attempt in (%s))")
              .formatted(staging, sameKeys(target, "later"), attempts);
      String match = rows + " and " + sameKeys(target, table);
      String changes =
          target.others().stream()
              .map(column -> "%s = (select s.%s %s)".formatted(column, column, match))
              .collect(joining(", "));
      if (!changes.isEmpty()) {
        statements.add(
            "update %s set %s where exists (select 1 %s)".formatted(table, changes, match));
      }
      rows +=
          " and not exists (select 1 from %s t where %s)".formatted(table, sameKeys(target, "t"));
    }
    statements.add("insert into %s (%s) select %s %s".formatted(table, names, names, rows));
    return statements;
  }

  static String sameKeys(Target target, String other) {
    return target.keys().stream()
        .map(key -> other + "." + key + " = s." + key)
        .collect(joining(" and "));
  }

  /** The last step of the transaction that publishes. The attempt is one that staged rows. */
  Proof mark(Staging staging, long attempt) throws SQLException {
    String removal = "delete from " + staging + " where filbert_attempt = " + attempt;
    execute(removal);
    return db -> {
      // Unlike a query, this waits for a commit that is still under way.
      return db.execute(removal) == 0;
    };
  }

  /** Stops what the connection is doing, from another thread. */
  void cancel() throws SQLException {
    Statement running = latest;
    if (running != null) {
      running.cancel();
    }
  }

  /** Closes it from another thread, whatever it is doing. */
  final void abandon() {
    if (closed.getCount() > 0) {
      quietly(this::cancel);
      close();
    }
  }

  /** Never fails, since whatever was not committed is undone anyway. */
  @Override
  public final void close() {
    // Some drivers commit as they close.
    quietly(connection::rollback);
    quietly(connection::close);
    closed.countDown();
  }

  static void quietly(BlockingPool.Chore step) {
    try {
      step.run();
    } catch (Exception e) {
      LoggerFactory.getLogger(Database.class).debug("Could not tidy up", e);
    }
  }
}
