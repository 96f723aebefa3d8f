package dev.filbert.examples.service;

import dev.filbert.Pair;
import dev.filbert.Parameter;
import dev.filbert.Program;
import dev.filbert.Run;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.SplittableRandom;

/** Revenue by region. The orders are made up from their numbers, so the example needs no data. */
public final class SalesReport implements Program {
  private static final List<String> REGIONS = List.of("Central", "East", "North", "South", "West");
  private static final int PARTITIONS = 200;

  public record Order(String region, long cents) {
    static Order numbered(long number) {
      SplittableRandom random = new SplittableRandom(number);
      return new Order(REGIONS.get(random.nextInt(REGIONS.size())), random.nextLong(100, 20_000));
    }
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        Parameter.optional(
            "orders", Parameter.Type.INTEGER, "How many orders to add up", 100_000_000));
  }

  @Override
  public Future<?> execute(Run run, JsonObject args) {
    return run.range(0, args.getLong("orders"), PARTITIONS)
        .map(Order::numbered)
        .mapToPair(order -> Pair.of(order.region(), order.cents()))
        .reduceByKey(Long::sum, 1)
        .topBy(REGIONS.size(), Pair::value);
  }
}
