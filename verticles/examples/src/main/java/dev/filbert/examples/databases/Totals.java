package dev.filbert.examples.databases;

import dev.filbert.Pair;
import dev.filbert.Run;
import dev.filbert.jdbc.Jdbc;
import io.vertx.core.Future;
import java.math.BigDecimal;
import java.time.LocalDate;

/** Reads a query and writes a table. */
final class Totals {
  private Totals() {}

  record Order(long customerId, BigDecimal amount) {}

  record Total(long customerId, LocalDate day, BigDecimal amount) {}

  static Future<Void> sumDay(Run run, String url, LocalDate day) {
    String sql = "select * from orders where day = ?";
    return run.read(Jdbc.source(url, sql, Order.class, day).splitBy("id"))
        .mapToPair(order -> Pair.of(order.customerId(), order.amount()))
        .reduceByKey(BigDecimal::add)
        .map(sum -> new Total(sum.key(), day, sum.value()))
        .write(Jdbc.sink(url, "totals", Total.class).upsert("customer_id", "day"));
  }

  static Future<Void> archive(Run run, String url) {
    return run.read(Jdbc.source(url, "select * from orders", Order.class).splitBy("id"))
        .write(Jdbc.sink(url, "archive", Order.class));
  }
}
