package dev.filbert.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.filbert.plan.PermanentFailure;
import dev.filbert.serial.Unchecked;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.temporal.TemporalAmount;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What PostgreSQL adds: shared snapshots, COPY, and knowledge of who is alive and what was
 * committed. Its driver may come with the run, out of this class's sight, so it is called by
 * reflection.
 */
final class Postgres extends Database {
  /** Scans that join another midway, and parallel workers, would give rows in any order. */
  private static final String READING =
      """
      set local synchronize_seqscans = off; set local max_parallel_workers_per_gather = 0;
      set local intervalstyle = iso_8601;
      """;

  /** The driver gives each session the JVM's zone. A task may take its time between two rows. */
  private static final String ALWAYS =
      "set local timezone = 'UTC'; set local idle_in_transaction_session_timeout = 0;";

  private static final String REPEATABLE =
      "set transaction isolation level repeatable read, read only;";

  /**
   * The tables of the running query, and their partitions, whose files are not those that the
   * snapshot knows. An old snapshot takes such a table for empty.
   */
  private static final String REPLACED =
      """
      with used as (
        select relation from pg_locks where pid = pg_backend_pid() and locktype = 'relation')
      select relation::regclass::text
      from (table used union select inhrelid from pg_inherits where inhparent in (table used)) r
        left join pg_class c on c.oid = relation
      where case when c.oid is null
        then pg_partition_root(relation) is null
          and pg_index_has_property(relation, 'index_scan') is null
        else relkind in ('r', 'm') and relfilenode <> 0
          and relfilenode is distinct from pg_relation_filenode(relation) end
      """;

  /** A column's type below any domains and arrays: its name, its last field, and its sizes. */
  private static final String DECLARED =
      """
      with recursive t(type, size, depth) as (
        select atttypid, atttypmod, 0 from pg_attribute where attrelid = ?::regclass and attname = ?
        union all
        select greatest(typbasetype, typelem), greatest(size, typtypmod), depth + 1
        from t join pg_type p on p.oid = type
        where typtype = 'd' or (typelem <> 0 and left(typname, 1) = '_'))
      select lower(typname) || coalesce(substring(spelt, '^interval.*( (?!second)[a-z]+)$'), ''),
        substring(spelt, '[(]([0-9]+)[-,0-9]*[)]')::int, substring(spelt, ',([-0-9]+)[)]')::int
      from t join pg_type p on p.oid = type, format_type(type, size) spelt
      order by depth desc limit 1
      """;

  private final Class<?> api;

  Postgres(Connection connection, Class<?> api) throws SQLException {
    super(connection);
    this.api = api;
  }

  /** The driver's own interface, if the connection has it. */
  static @Nullable Class<?> apiOf(Connection connection) throws SQLException {
    if (!connection.getMetaData().getDatabaseProductName().equals("PostgreSQL")) {
      return null;
    }
    try {
      return Class.forName(
          "org.postgresql.PGConnection", false, connection.getClass().getClassLoader());
    } catch (ClassNotFoundException anotherDriver) {
      return null;
    }
  }

  @Override
  void bind(PreparedStatement statement, int index, @Nullable Object value) throws SQLException {
    if (value instanceof Enum<?> constant) {
      // Without a type, it suits both text and enums.
      statement.setObject(index, constant.name(), Types.OTHER);
    } else if (value instanceof Ranges.Text bound) {
      statement.setObject(index, bound.text(), Types.OTHER);
    } else if (value instanceof List || value instanceof TemporalAmount) {
      statement.setObject(index, CopyText.literal(value), Types.OTHER);
    } else {
      super.bind(statement, index, value);
    }
  }

  @Override
  String exportSnapshot() throws SQLException {
    execute(REPEATABLE + ALWAYS);
    String snapshot = text(Query.of("select pg_export_snapshot()"));
    execute("savepoint exported");
    return snapshot;
  }

  /** Locks held for a whole run would hang a program that alters a table that it has read. */
  @Override
  void keepOnlySnapshot() throws SQLException {
    execute("rollback to exported");
  }

  @Override
  ResultSet read(Query query, @Nullable String snapshot, int fetchSize) throws SQLException {
    execute(REPEATABLE);
    try {
      execute("set transaction snapshot '" + requireNonNull(snapshot).replace("'", "''") + "'");
    } catch (SQLException e) {
      boolean isGone = List.of("22023", "42704", "55000").contains("" + e.getSQLState());
      if (isGone) {
        throw new PermanentFailure(
            "The snapshot that this dataset reads is gone, since the submitter's connection to the"
                + " database was closed. Read the query again.");
      }
      throw e;
    }
    execute(ALWAYS + READING);
    ResultSet result = super.read(query, snapshot, fetchSize);
    List<?> replaced = column(Query.of(REPLACED));
    if (!replaced.isEmpty()) {
      throw new PermanentFailure(
          ("The table %s was truncated, rewritten or replaced after this dataset's snapshot was"
                  + " taken. Read the query again.")
              .formatted(replaced.get(0)));
    }
    return result;
  }

  @Override
  SqlColumn declared(String table, SqlColumn column) throws SQLException {
    List<@Nullable Object> row = rows(Query.of(DECLARED, table, column.name())).get(0);
    String type = String.valueOf(row.get(0));
    int usual = type.matches("time(stamp)?(tz)?|interval") ? 6 : type.equals("char") ? 1 : 0;
    int size = row.get(1) instanceof Integer given ? given : usual;
    // A number's type is always spelt with its scale, and a time's size is that of its seconds.
    int scale = row.get(2) instanceof Integer given ? given : size;
    return new SqlColumn(
        column.name(), column.code(), (column.isArray() ? "_" : "") + type, size, scale);
  }

  @Override
  List<String> labels(String table, String column) throws SQLException {
    String sql =
        """
        select enumlabel::text from pg_attribute join pg_type t on t.oid = atttypid
          join pg_enum on enumtypid in (t.oid, typelem, typbasetype)
        where attrelid = ?::regclass and attname = ?
        """;
    return column(Query.of(sql, table, column));
  }

  @Override
  void create(Staging staging, Target target) throws SQLException {
    // From before the table shows until this connection ends, somebody holds the lock.
    execute("select pg_advisory_lock(" + staging.id() + ")");
    execute("create unlogged table " + staging.definition(target));
    execute("alter table " + staging + " set (autovacuum_enabled = false)");
    // This finds a generated column, a missing right, and keys that are not unique.
    List<String> statements = publication(staging, target, "0");
    execute("explain " + statements.get(statements.size() - 1));
    connection.commit();
    execute(
        "select set_config(name, '0', false) from pg_settings where name = 'idle_session_timeout'");
    connection.commit();
  }

  @Override
  boolean isAbandoned(Staging staging) throws SQLException {
    return text(Query.of("select pg_try_advisory_xact_lock(?)::text", staging.id())).equals("true");
  }

  @Override
  void drop(Staging staging) throws SQLException {
    endWriters(staging.name());
    execute("set local lock_timeout = '10s'; drop table if exists " + staging);
    connection.commit();
  }

  /** An attempt on a paused executor, or a commit that was cut off, would keep its locks. */
  @Override
  void endWriters(String staging) throws SQLException {
    String sql =
        """
        select pg_terminate_backend(pid) from pg_stat_activity
        where application_name = ? and usename = session_user and pid <> pg_backend_pid()
        """;
    rows(Query.of(sql, staging));
  }

  private static String asWriter(Staging staging) {
    return ALWAYS + "set local application_name = '" + staging.name() + "'";
  }

  @Override
  void load(Staging staging, Target target, Iterator<@Nullable Object[]> rows) throws SQLException {
    execute(asWriter(staging));
    List<SqlColumn> columns = target.columns().stream().map(TargetColumn::column).toList();
    CopyStream data =
        CopyBinary.suits(columns) ? new CopyBinary(rows, columns) : new CopyText(rows);
    try {
      Method getCopyApi = api.getMethod("getCopyAPI");
      // This call cancels the copy if the stream throws.
      getCopyApi
          .getReturnType()
          .getMethod("copyIn", String.class, InputStream.class)
          .invoke(
              getCopyApi.invoke(connection.unwrap(api)),
              "copy " + staging + " from stdin (format " + data.format() + ")",
              data);
    } catch (ReflectiveOperationException e) {
      throw unwrapped(e);
    }
    connection.commit();
  }

  @Override
  List<String> publication(Staging staging, Target target, String attempts) throws SQLException {
    String table = target.table();
    String keys = String.join(", ", target.keys());
    String rows =
        "%s from %s s where filbert_attempt in (%s)".formatted(target.names(), staging, attempts);
    String insert = "insert into %s (%s) overriding system value ".formatted(table, target.names());
    List<String> statements = new ArrayList<>(List.of(asWriter(staging)));
    if (target.overwrites()) {
      // Two overwrites at once would keep the rows of both. TRUNCATE would lock readers out.
      statements.add("lock table " + table + " in share row exclusive mode");
      statements.add("delete from " + table);
    }
    if (keys.isEmpty()) {
      statements.add(insert + "select " + rows);
      return statements;
    }
    String latest =
        "select distinct on (%s) %s order by %s, filbert_row desc".formatted(keys, rows, keys);
    String changes =
        target.others().stream().map(name -> name + " = excluded." + name).collect(joining(", "));
    if (lacksRequiredColumn(target)) {
      // ON CONFLICT would refuse the missing value even for a row that is there already.
      String source = "(" + latest + ") excluded";
      String same = sameKeys(target, "excluded");
      if (!changes.isEmpty()) {
        statements.add(
            "update %s s set %s from %s where %s".formatted(table, changes, source, same));
      }
      latest =
          "select * from %s where not exists (select from %s s where %s)"
              .formatted(source, table, same);
    }
    statements.add(
        "%s%s on conflict (%s) do %s"
            .formatted(
                insert, latest, keys, changes.isEmpty() ? "nothing" : "update set " + changes));
    return statements;
  }

  private boolean lacksRequiredColumn(Target target) throws SQLException {
    String sql =
        """
        select attname::text from pg_attribute where attrelid = ?::regclass
          and attnum > 0 and attnotnull and not atthasdef and attidentity = '' and attname <> all(?)
        """;
    var given = target.columns().stream().map(it -> it.column().name()).toList();
    return !column(Query.of(sql, target.table(), given)).isEmpty();
  }

  /** A crash empties the staging table, so a mark in it would prove nothing. */
  @Override
  Proof mark(Staging staging, long attempt) throws SQLException {
    String transaction = text(Query.of("select txid_current()"));
    return db -> ((Postgres) db).wasCommitted(staging, transaction);
  }

  private boolean wasCommitted(Staging staging, String transaction) throws SQLException {
    for (int tries = 0; tries < 300; tries++) {
      String status = text(Query.of("select txid_status(?::bigint)", transaction));
      if (!status.equals("in progress")) {
        return status.equals("committed");
      }
      endWriters(staging.name());
      execute("select pg_sleep(0.1)");
    }
    throw new SQLException("The transaction " + transaction + " is still in progress.");
  }

  /** A statement's own method does nothing while rows are fetched or copied. */
  @Override
  void cancel() throws SQLException {
    try {
      api.getMethod("cancelQuery").invoke(connection.unwrap(api));
    } catch (ReflectiveOperationException e) {
      throw unwrapped(e);
    }
  }

  private static RuntimeException unwrapped(ReflectiveOperationException e) {
    return Unchecked.rethrow(
        e instanceof InvocationTargetException ? requireNonNull(e.getCause()) : e);
  }

  private List<String> column(Query query) throws SQLException {
    return rows(query).stream().map(row -> String.valueOf(row.get(0))).toList();
  }

  private String text(Query query) throws SQLException {
    return column(query).get(0);
  }
}
