package dev.filbert.examples.service;

import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.Parameter;
import dev.filbert.Program;
import dev.filbert.Run;
import dev.filbert.formats.Csv;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.List;

/** Revenue by region, over all orders. After a restart, it does not write its output again. */
public final class SalesReport implements Program {
  private static final int PARTITIONS = 200;

  public record Revenue(String region, long cents) {}

  @Override
  public boolean resumable() {
    return true;
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        Parameter.optional(
            "orders", Parameter.Type.INTEGER, "How many orders to add up", 100_000_000),
        Parameter.optional("output", Parameter.Type.STRING, "A folder for a copy as CSV", ""));
  }

  @Override
  public Future<?> execute(Run run, JsonObject args) {
    PairDataset<String, Long> revenue =
        run.range(0, args.getLong("orders"), PARTITIONS)
            .map(Order::numbered)
            .mapToPair(order -> Pair.of(order.region(), order.cents()))
            .reduceByKey(Long::sum, 1);
    String output = args.getString("output", "");
    if (!output.isEmpty()) {
      revenue
          .map(total -> new Revenue(total.key(), total.value()))
          .write(Csv.sink(output, Revenue.class))
          .await();
    }
    return revenue.topBy(Order.REGIONS.size(), Pair::value);
  }
}
