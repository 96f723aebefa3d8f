package dev.filbert.benchmarks.tables;

import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** A connection to DuckDB with two threads, which never downloads anything. */
final class DuckDb implements AutoCloseable {
  private final DuckDBConnection connection;

  /** The database is in memory if its file has no name. */
  DuckDb(String file) throws SQLException {
    var settings = new Properties();
    settings.setProperty("threads", "2");
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("autoload_known_extensions", "false");
    connection = (DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:" + file, settings);
    execute("set TimeZone = 'UTC'");
  }

  static String literal(Object text) {
    return "'" + text.toString().replace("'", "''") + "'";
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  List<List<Object>> query(String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<List<Object>> rows = new ArrayList<>();
      int width = result.getMetaData().getColumnCount();
      while (result.next()) {
        List<Object> row = new ArrayList<>();
        for (int column = 1; column <= width; column++) {
          row.add(result.getObject(column));
        }
        rows.add(row);
      }
      return rows;
    }
  }

  DuckDBAppender appender(String table) throws SQLException {
    return connection.createAppender(table);
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
