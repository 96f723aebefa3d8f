package dev.filbert.benchmarks.jdbc;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;

/** The table, whose rows follow from their ids. */
public final class Orders {
  /** The same rows in PostgreSQL's SQL. */
  static final String SELECT =
      """
      select id, (id * 7919 % 1000003)::int as customer, (id * 31 % 10000000 * 0.01)::numeric(12, 2) as amount,
        id * 13 % 100000 / 100::float8 as score, date '1970-01-01' + (19000 + id % 1500)::int as day,
        to_timestamp(1700000000 + id * 3) as created, 'status-' || id % 5 as status,
        'a note on the order ' || id * 17 as note
      """;

  /** A number from all of a row's cells, in PostgreSQL's SQL. */
  static final String DIGEST =
      """
      id + customer + (amount * 100)::bigint + round(score * 100)::bigint + (day - date '1970-01-01')
        + date_part('epoch', created)::bigint + length(status) + length(note)
      """;

  record Order(
      long id,
      int customer,
      BigDecimal amount,
      double score,
      LocalDate day,
      Instant created,
      String status,
      String note) {}

  private Orders() {}

  static Order withId(long id) {
    return new Order(
        id,
        (int) (id * 7919 % 1_000_003),
        BigDecimal.valueOf(id * 31 % 10_000_000, 2),
        id * 13 % 100_000 / 100.0,
        LocalDate.ofEpochDay(19_000 + id % 1500),
        Instant.ofEpochSecond(1_700_000_000 + id * 3),
        "status-" + id % 5,
        "a note on the order " + id * 17);
  }

  static long digest(Order order) {
    return order.id
        + order.customer
        + order.amount.movePointRight(2).longValue()
        + Math.round(order.score * 100)
        + order.day.toEpochDay()
        + order.created.getEpochSecond()
        + order.status.length()
        + order.note.length();
  }
}
