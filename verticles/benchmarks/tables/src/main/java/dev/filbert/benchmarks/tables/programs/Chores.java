package dev.filbert.benchmarks.tables.programs;

import dev.filbert.Pair;
import dev.filbert.Source;
import dev.filbert.benchmarks.tables.programs.Tpch.Total;
import dev.filbert.benchmarks.tables.programs.Warehouse.LineItem;
import dev.filbert.benchmarks.tables.programs.Warehouse.Order;
import dev.filbert.benchmarks.tables.programs.Warehouse.Part;
import dev.filbert.formats.Csv;
import dev.filbert.formats.JsonLines;
import dev.filbert.formats.Parquet;
import java.util.List;

/** Everyday work on the tables of TPC-H that its queries leave out. */
public final class Chores {
  private final Warehouse db;

  public Chores(Warehouse db) {
    this.db = db;
  }

  /** A join that no filter narrows. */
  public List<?> brands() {
    return db.lineItems()
        .keyBy(LineItem::partKey)
        .join(db.parts().keyBy(Part::partKey))
        .values()
        .mapToPair(j -> Pair.of(j.value().brand(), j.key().extendedPrice()))
        .reduceByKey(Double::sum)
        .sortByKey()
        .collect()
        .await();
  }

  /** Many groups under a record key. Their count and sum of squares stand for them. */
  public List<?> pairs() {
    record Route(long suppKey, String mode, String instruction) {}
    return List.of(
        db.lineItems()
            .mapToPair(
                l -> Pair.of(new Route(l.suppKey(), l.shipMode(), l.shipInstruct()), l.quantity()))
            .reduceByKey(Double::sum)
            .map(route -> new Total(1, route.value() * route.value()))
            .reduce(Total::plus)
            .await());
  }

  public List<?> csv() {
    return priceByPriority(Csv.source(db.tables().file("orders.csv"), Order.class));
  }

  public List<?> json() {
    return priceByPriority(JsonLines.source(db.tables().file("orders.jsonl"), Order.class));
  }

  public void rewrite(String output) {
    db.orders().sortBy(Order::custKey, true).write(Parquet.sink(output, Order.class)).await();
  }

  private List<?> priceByPriority(Source<Order> orders) {
    return db.run()
        .read(orders)
        .mapToPair(o -> Pair.of(o.orderPriority(), o.totalPrice()))
        .reduceByKey(Double::sum)
        .sortByKey()
        .collect()
        .await();
  }
}
