package dev.filbert.examples.datasets;

import dev.filbert.Aggregates;
import dev.filbert.Dataset;
import dev.filbert.PairDataset;

/** Several measures of each shop's orders, in one pass. */
public final class Shops {
  public record Order(String shop, String customer, long cents) {}

  public record Summary(long orders, long cents, long customers) {}

  private Shops() {}

  public static PairDataset<String, Summary> summaries(Dataset<Order> orders) {
    return orders
        .keyBy(Order::shop)
        .aggregateByKey(
            Aggregates.all(
                Summary::new,
                Aggregates.count(),
                Aggregates.sumLong(Order::cents),
                Aggregates.distinctCount(Order::customer)));
  }
}
