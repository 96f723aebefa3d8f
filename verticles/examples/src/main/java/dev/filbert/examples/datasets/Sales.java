package dev.filbert.examples.datasets;

import dev.filbert.Broadcast;
import dev.filbert.Dataset;
import dev.filbert.LongAccumulator;
import dev.filbert.Pair;
import dev.filbert.Run;
import io.vertx.core.Future;
import java.util.Map;

/** Totals by region, with a broadcast table and an accumulator. */
public final class Sales {
  public record Sale(String shop, long cents) {}

  private Sales() {}

  public static Future<String> report(
      Run run, Dataset<Sale> sales, Map<String, String> regionOfShop) {
    Broadcast<Map<String, String>> regions = run.broadcast(regionOfShop);
    LongAccumulator refunds = run.longAccumulator("refunds");

    return sales
        .mapToPair(
            sale -> {
              refunds.add(sale.cents() < 0 ? 1 : 0);
              return Pair.of(regions.value().getOrDefault(sale.shop(), "other"), sale.cents());
            })
        .reduceByKey(Long::sum)
        .sortByKey()
        .collect()
        .map(totals -> totals + ", with " + refunds.value() + " refunds");
  }
}
