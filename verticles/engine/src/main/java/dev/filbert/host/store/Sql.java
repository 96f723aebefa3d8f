package dev.filbert.host.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Statements that SQLite and PostgreSQL both take. Each commits by itself, so a paused node holds
 * no lock in PostgreSQL. Every call blocks, for a bounded time, and fails with {@link
 * StoreFailure}. Thread-safe.
 */
final class Sql {
  static final String SQLITE = "jdbc:sqlite:";
  static final int PATIENCE_SECONDS = 10;

  private static final String POSTGRES = "jdbc:postgresql:";
  private static final Duration OUTAGE = Duration.ofSeconds(20);
  private static final int MAX_IDLE = 4;
  private static final int SQLITE_CORRUPT = 11;
  private static final int SQLITE_FULL = 13;
  private static final int SQLITE_NOT_A_DATABASE = 26;

  interface Reader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private interface Work<T> {
    T with(PreparedStatement statement) throws SQLException;
  }

  /** Without its parameters, which drivers would log and quote, passwords and all. */
  private final String url;

  private final Properties properties = new Properties();
  private final Driver driver;
  private final Deque<Connection> idle = new ConcurrentLinkedDeque<>();

  /** SQLite has one writer, and would have the others poll. */
  private final Semaphore writers;

  private volatile boolean closed;

  Sql(String given) {
    url = given.split("\\?", 2)[0];
    if (!url.startsWith(SQLITE) && (!url.startsWith(POSTGRES) || url.matches("(?s).*[@;&=].*"))) {
      throw new IllegalArgumentException(
          "The setting 'runs.store' must be embedded, none, jdbc:sqlite:FILE, or"
              + " jdbc:postgresql://host/database?user=me&password=secret.");
    }
    String seconds = Integer.toString(PATIENCE_SECONDS);
    properties.putAll(
        isSqlite()
            ? Map.of("busy_timeout", seconds + "000", "synchronous", "FULL", "foreign_keys", "true")
            : Map.of(
                "ApplicationName", "Filbert", "loginTimeout", seconds, "socketTimeout", seconds));
    for (String parameter : given.substring(url.length()).split("[?&]", -1)) {
      String[] pair = parameter.split("=", 2);
      if (pair.length == 2) {
        String escaped = pair[1].replaceAll("%(?!\\p{XDigit}{2})", "%25");
        properties.setProperty(pair[0], URLDecoder.decode(escaped, UTF_8));
      }
    }
    writers = new Semaphore(isSqlite() ? 1 : Integer.MAX_VALUE, true);
    driver = driver();
  }

  boolean isSqlite() {
    return url.startsWith(SQLITE);
  }

  /** Repeats work that is safe to repeat, while the store is away for a short time. */
  <T> T patiently(Supplier<T> work) {
    long deadline = System.nanoTime() + OUTAGE.toNanos();
    while (true) {
      try {
        return work.get();
      } catch (StoreFailure e) {
        if (e.isFull()
            || closed
            || Thread.currentThread().isInterrupted()
            || System.nanoTime() - deadline > 0) {
          throw e;
        }
        LockSupport.parkNanos(OUTAGE.toNanos() / 100);
      }
    }
  }

  <T> List<T> all(String query, Reader<T> reader, @Nullable Object... values) {
    return execute(
        query,
        values,
        statement -> {
          List<T> found = new ArrayList<>();
          try (ResultSet rows = statement.executeQuery()) {
            while (rows.next()) {
              found.add(reader.read(rows));
            }
          }
          return found;
        });
  }

  <T> Optional<T> first(String query, Reader<T> reader, @Nullable Object... values) {
    return all(query, reader, values).stream().findFirst();
  }

  /** Tells whether any row changed. The change is on disk by then. */
  boolean change(String update, @Nullable Object... values) {
    try {
      if (!writers.tryAcquire(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
        throw tooSlow();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failure("was not written, because the thread was interrupted.");
    }
    try {
      return execute(update, values, statement -> statement.executeUpdate() > 0);
    } finally {
      writers.release();
    }
  }

  void close() {
    closed = true;
    closeIdle(0);
  }

  StoreFailure failure(String what) {
    return new StoreFailure(this + " " + what, false);
  }

  StoreFailure tooSlow() {
    return failure("does not keep up. Try again.");
  }

  StoreFailure damaged(String why) {
    return failure(
        "is damaged (%s). Restore it from a backup, or move it away to start with no history."
            .formatted(why));
  }

  @Override
  public String toString() {
    return "The run store " + (isSqlite() ? url.substring(SQLITE.length()) : url);
  }

  private <T> T execute(String text, @Nullable Object[] values, Work<T> work) {
    if (closed) {
      throw failure("has been closed.");
    }
    try {
      Connection found = idle.poll();
      Connection connection = found != null ? found : driver.connect(url, properties);
      try (PreparedStatement statement = connection.prepareStatement(text)) {
        for (int i = 0; i < values.length; i++) {
          statement.setObject(i + 1, values[i]);
        }
        return work.with(statement);
      } finally {
        idle.push(connection);
        closeIdle(closed ? 0 : MAX_IDLE);
      }
    } catch (SQLException e) {
      // After a restart of the server, the other connections are broken too.
      closeIdle(0);
      throw explained(e);
    }
  }

  private StoreFailure explained(SQLException e) {
    int code = isSqlite() ? e.getErrorCode() : 0;
    if (code == SQLITE_FULL || "53100".equals(e.getSQLState())) {
      return new StoreFailure(
          this + " is full. Free some space on its disk, or lower runs.store-size.", true);
    }
    return code == SQLITE_CORRUPT || code == SQLITE_NOT_A_DATABASE
        ? damaged(String.valueOf(e.getMessage()))
        : failure("cannot be used: " + e.getMessage());
  }

  private void closeIdle(int keep) {
    while (idle.size() > keep) {
      try {
        Connection last = idle.pollLast();
        if (last != null) {
          last.close();
        }
      } catch (SQLException alreadyBroken) {
        // Everything on it has been committed.
      }
    }
  }

  private Driver driver() {
    try {
      for (Driver candidate : ServiceLoader.load(Driver.class)) {
        if (candidate.acceptsURL(url)) {
          return candidate;
        }
      }
    } catch (SQLException e) {
      throw explained(e);
    }
    throw failure(
        "has no driver. Check the setting 'runs.store', and add %s to the class path."
            .formatted(isSqlite() ? "org.xerial:sqlite-jdbc" : "org.postgresql:postgresql"));
  }
}
