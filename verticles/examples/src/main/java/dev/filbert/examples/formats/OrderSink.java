package dev.filbert.examples.formats;

import dev.filbert.Sink;
import dev.filbert.TaskContext;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;

/** Adds orders to the table {@code archive}: each once, and all or none. */
record OrderSink(String url) implements Sink<Order> {
  @Override
  public Output<Order, String> open(List<Path> inputs) throws SQLException {
    var staged = new Staged(url, "staged_" + UUID.randomUUID().toString().replace('-', '_'));
    staged.execute("create table %s (attempt varchar(200), id bigint, amount numeric(18, 2))");
    return staged;
  }

  record Staged(String url, String table) implements Output<Order, String> {
    @Override
    public String write(Iterator<Order> orders) throws SQLException {
      String attempt = TaskContext.get().attemptId();
      try (Connection db = DriverManager.getConnection(url);
          PreparedStatement insert =
              db.prepareStatement("insert into " + table + " values (?, ?, ?)")) {
        while (orders.hasNext()) {
          Order order = orders.next();
          insert.setString(1, attempt);
          insert.setLong(2, order.id());
          insert.setBigDecimal(3, order.amount());
          insert.executeUpdate();
        }
      }
      return attempt;
    }

    @Override
    public void commit(List<String> winners) throws SQLException {
      String sql =
          "insert into archive select id, amount from " + table + " where attempt = any(?)";
      try (Connection db = DriverManager.getConnection(url);
          PreparedStatement publish = db.prepareStatement(sql)) {
        publish.setArray(1, db.createArrayOf("varchar", winners.toArray()));
        publish.executeUpdate();
      }
      abort();
    }

    @Override
    public void abort() throws SQLException {
      execute("drop table if exists %s");
    }

    void execute(String sql) throws SQLException {
      try (Connection db = DriverManager.getConnection(url);
          Statement statement = db.createStatement()) {
        statement.execute(sql.formatted(table));
      }
    }
  }
}
