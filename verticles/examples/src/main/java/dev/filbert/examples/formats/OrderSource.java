package dev.filbert.examples.formats;

import dev.filbert.Source;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Reads the orders with ids below {@code endId}, which must not change while the job runs. */
record OrderSource(String url, long endId) implements Source<Order> {
  private static final long IDS_PER_SPLIT = 100_000;

  @Override
  public List<Split<Order>> split(int partitions) {
    long step = Math.min(IDS_PER_SPLIT, endId / partitions + 1);
    List<Split<Order>> splits = new ArrayList<>();
    for (long id = 0; id < endId; id += step) {
      long from = id;
      splits.add(() -> new Fetched(select(from, Math.min(from + step, endId)).iterator()));
    }
    return splits;
  }

  private List<Order> select(long from, long until) throws SQLException {
    // A retry must see the same rows in the same order.
    String sql = "select id, amount from orders where id >= ? and id < ? order by id";
    try (Connection db = DriverManager.getConnection(url);
        PreparedStatement select = db.prepareStatement(sql)) {
      select.setLong(1, from);
      select.setLong(2, until);
      List<Order> orders = new ArrayList<>();
      for (ResultSet row = select.executeQuery(); row.next(); ) {
        orders.add(new Order(row.getLong(1), row.getBigDecimal(2)));
      }
      return orders;
    }
  }

  private record Fetched(Iterator<Order> orders) implements Records<Order> {
    @Override
    public boolean hasNext() {
      return orders.hasNext();
    }

    @Override
    public Order next() {
      return orders.next();
    }
  }
}
