package dev.filbert.benchmarks.tables.programs;

import dev.filbert.Dataset;
import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.benchmarks.tables.programs.Warehouse.Customer;
import dev.filbert.benchmarks.tables.programs.Warehouse.LineItem;
import dev.filbert.benchmarks.tables.programs.Warehouse.Nation;
import dev.filbert.benchmarks.tables.programs.Warehouse.Order;
import dev.filbert.benchmarks.tables.programs.Warehouse.Part;
import dev.filbert.benchmarks.tables.programs.Warehouse.PartSupp;
import dev.filbert.benchmarks.tables.programs.Warehouse.Region;
import dev.filbert.benchmarks.tables.programs.Warehouse.Supplier;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;

/** The 22 queries of TPC-H, with their validation parameters. */
public final class Tpch {
  private final Warehouse db;

  public Tpch(Warehouse db) {
    this.db = db;
  }

  /** Pricing summary. */
  public List<?> q1() {
    record Status(String returnFlag, String lineStatus) {}
    record Sums(
        double quantity, double price, double revenue, double charge, double discount, long count) {
      static Sums of(LineItem l) {
        return new Sums(
            l.quantity(),
            l.extendedPrice(),
            l.revenue(),
            l.revenue() * (1 + l.tax()),
            l.discount(),
            1);
      }

      Sums plus(Sums o) {
        return new Sums(
            quantity + o.quantity,
            price + o.price,
            revenue + o.revenue,
            charge + o.charge,
            discount + o.discount,
            count + o.count);
      }

      List<Number> report() {
        return List.of(
            quantity,
            price,
            revenue,
            charge,
            quantity / count,
            price / count,
            discount / count,
            count);
      }
    }
    var last = LocalDate.of(1998, 9, 2);
    return db.lineItems()
        .filter(l -> !l.shipDate().isAfter(last))
        .mapToPair(l -> Pair.of(new Status(l.returnFlag(), l.lineStatus()), Sums.of(l)))
        .reduceByKey(Sums::plus)
        .mapValues(Sums::report)
        .sortByKey()
        .collect()
        .await();
  }

  /** Minimum cost supplier. */
  public List<?> q2() {
    record Offer(double cost, Supplier supplier, String nation, Part part) {}
    record Row(
        double balance,
        String supplier,
        String nation,
        long part,
        String mfgr,
        String address,
        String phone,
        String comment) {
      static Row of(Offer o) {
        Supplier s = o.supplier();
        return new Row(
            s.acctBal(),
            s.name(),
            o.nation(),
            o.part().partKey(),
            o.part().mfgr(),
            s.address(),
            s.phone(),
            s.comment());
      }
    }
    record Rank(double debt, String nation, String supplier, long part) {}
    var brass = db.parts().filter(p -> p.size() == 15 && p.type().endsWith("BRASS"));
    var offers =
        db.partSupps()
            .keyBy(PartSupp::partKey)
            .join(brass.keyBy(Part::partKey))
            .values()
            .keyBy(j -> j.key().suppKey())
            .join(suppliersIn(nationsOf("EUROPE")))
            .values()
            .map(
                j ->
                    new Offer(
                        j.key().key().supplyCost(),
                        j.value().key(),
                        j.value().value().name(),
                        j.key().value()))
            .keyBy(o -> o.part().partKey());
    return offers
        .join(offers.mapValues(Offer::cost).reduceByKey(Math::min))
        .values()
        .filter(j -> j.key().cost() == j.value())
        .map(j -> Row.of(j.key()))
        .sortBy(r -> new Rank(-r.balance(), r.nation(), r.supplier(), r.part()), true)
        .take(100)
        .await();
  }

  /** Shipping priority. */
  public List<?> q3() {
    record Unshipped(long orderKey, LocalDate date, int priority) {
      static Unshipped of(Order o) {
        return new Unshipped(o.orderKey(), o.orderDate(), o.shipPriority());
      }
    }
    var day = LocalDate.of(1995, 3, 15);
    var builders = db.customers().filter(c -> c.mktSegment().equals("BUILDING"));
    var orders =
        db.orders()
            .filter(o -> o.orderDate().isBefore(day))
            .keyBy(Order::custKey)
            .join(builders.keyBy(Customer::custKey))
            .values()
            .map(Pair::key);
    return db.lineItems()
        .filter(l -> l.shipDate().isAfter(day))
        .keyBy(LineItem::orderKey)
        .join(orders.keyBy(Order::orderKey))
        .values()
        .mapToPair(j -> Pair.of(Unshipped.of(j.value()), j.key().revenue()))
        .reduceByKey(Double::sum)
        .topBy(10, r -> Pair.of(r.value(), -r.key().date().toEpochDay()))
        .await();
  }

  /** Order priority checking. */
  public List<?> q4() {
    return ordersPlaced(LocalDate.of(1993, 7, 1), LocalDate.of(1993, 10, 1))
        .keyBy(Order::orderKey)
        .join(db.lineItems().filter(LineItem::isLate).keyBy(LineItem::orderKey))
        .mapValues(j -> j.key().orderPriority())
        .distinct()
        .mapToPair(order -> Pair.of(order.value(), 1L))
        .reduceByKey(Long::sum)
        .sortByKey()
        .collect()
        .await();
  }

  /** Local supplier volume. */
  public List<?> q5() {
    var buyers =
        ordersPlaced(LocalDate.of(1994, 1, 1), LocalDate.of(1995, 1, 1))
            .keyBy(Order::custKey)
            .join(customersIn(nationsOf("ASIA")))
            .values()
            .mapToPair(j -> Pair.of(j.key().orderKey(), j.value().value()));
    return db.lineItems()
        .keyBy(LineItem::orderKey)
        .join(buyers)
        .values()
        .keyBy(j -> j.key().suppKey())
        .join(db.suppliers().keyBy(Supplier::suppKey))
        .values()
        .filter(j -> j.key().value().nationKey() == j.value().nationKey())
        .mapToPair(j -> Pair.of(j.key().value().name(), j.key().key().revenue()))
        .reduceByKey(Double::sum)
        .sortBy(Pair::value, false)
        .collect()
        .await();
  }

  /** Forecasting revenue change. */
  public List<?> q6() {
    return q6(db.lineItems());
  }

  /** The same over all columns of all lines, as the executors hold them for every run. */
  public List<?> sharedQ6() {
    return q6(db.lineItems().shared("lineitem"));
  }

  private static List<?> q6(Dataset<LineItem> lines) {
    return List.of(
        shipped(lines, LocalDate.of(1994, 1, 1), LocalDate.of(1995, 1, 1))
            .filter(l -> l.discount() >= 0.05 && l.discount() <= 0.07 && l.quantity() < 24)
            .map(l -> l.extendedPrice() * l.discount())
            .reduce(Double::sum)
            .await());
  }

  /** Volume shipping. */
  public List<?> q7() {
    record Sale(String seller, int year, double revenue) {}
    record Trade(String seller, String buyer, int year) {}
    var nations = db.nations().filter(n -> n.name().equals("FRANCE") || n.name().equals("GERMANY"));
    var buyers =
        db.orders()
            .keyBy(Order::custKey)
            .join(customersIn(nations))
            .values()
            .mapToPair(j -> Pair.of(j.key().orderKey(), j.value().value().name()));
    return linesShipped(LocalDate.of(1995, 1, 1), LocalDate.of(1997, 1, 1))
        .keyBy(LineItem::suppKey)
        .join(suppliersIn(nations))
        .values()
        .mapToPair(
            j -> {
              LineItem l = j.key();
              return Pair.of(
                  l.orderKey(),
                  new Sale(j.value().value().name(), l.shipDate().getYear(), l.revenue()));
            })
        .join(buyers)
        .values()
        .filter(j -> !j.key().seller().equals(j.value()))
        .mapToPair(
            j -> Pair.of(new Trade(j.key().seller(), j.value(), j.key().year()), j.key().revenue()))
        .reduceByKey(Double::sum)
        .sortByKey()
        .collect()
        .await();
  }

  /** National market share. */
  public List<?> q8() {
    var steel = db.parts().filter(p -> p.type().equals("ECONOMY ANODIZED STEEL"));
    var years =
        ordersPlaced(LocalDate.of(1995, 1, 1), LocalDate.of(1997, 1, 1))
            .keyBy(Order::custKey)
            .join(customersIn(nationsOf("AMERICA")))
            .values()
            .mapToPair(j -> Pair.of(j.key().orderKey(), j.key().orderDate().getYear()));
    return linesOf(steel)
        .keyBy(LineItem::orderKey)
        .join(years)
        .values()
        .keyBy(j -> j.key().suppKey())
        .join(suppliersIn(db.nations()))
        .values()
        .mapToPair(
            j -> {
              boolean brazilian = j.value().value().name().equals("BRAZIL");
              return Pair.of(j.key().value(), Share.of(j.key().key().revenue(), brazilian));
            })
        .reduceByKey(Share::plus)
        .mapValues(Share::fraction)
        .sortByKey()
        .collect()
        .await();
  }

  /** Product type profit. */
  public List<?> q9() {
    record Profit(long orderKey, double amount) {}
    record Market(String nation, int year) {}
    return linesOf(db.parts().filter(p -> p.name().contains("green")))
        .keyBy(l -> new Supply(l.partKey(), l.suppKey()))
        .join(db.partSupps().keyBy(ps -> new Supply(ps.partKey(), ps.suppKey())))
        .values()
        .mapToPair(
            j -> {
              LineItem l = j.key();
              double cost = j.value().supplyCost() * l.quantity();
              return Pair.of(l.suppKey(), new Profit(l.orderKey(), l.revenue() - cost));
            })
        .join(suppliersIn(db.nations()))
        .values()
        .mapToPair(
            j -> Pair.of(j.key().orderKey(), Pair.of(j.value().value().name(), j.key().amount())))
        .join(db.orders().keyBy(Order::orderKey))
        .values()
        .mapToPair(
            j ->
                Pair.of(
                    new Market(j.key().key(), j.value().orderDate().getYear()), j.key().value()))
        .reduceByKey(Double::sum)
        .sortBy(r -> Pair.of(r.key().nation(), -r.key().year()), true)
        .collect()
        .await();
  }

  /** Returned items. */
  public List<?> q10() {
    record Row(
        long custKey,
        String name,
        double balance,
        String nation,
        String address,
        String phone,
        String comment,
        double revenue) {
      static Row of(Customer c, Nation n, double revenue) {
        return new Row(
            c.custKey(),
            c.name(),
            c.acctBal(),
            n.name(),
            c.address(),
            c.phone(),
            c.comment(),
            revenue);
      }
    }
    var orders = ordersPlaced(LocalDate.of(1993, 10, 1), LocalDate.of(1994, 1, 1));
    return db.lineItems()
        .filter(l -> l.returnFlag().equals("R"))
        .keyBy(LineItem::orderKey)
        .join(orders.keyBy(Order::orderKey))
        .values()
        .mapToPair(j -> Pair.of(j.value().custKey(), j.key().revenue()))
        .reduceByKey(Double::sum)
        .join(customersIn(db.nations()))
        .values()
        .map(j -> Row.of(j.value().key(), j.value().value(), j.key()))
        .topBy(20, Row::revenue)
        .await();
  }

  /** Important stock. */
  public List<?> q11() {
    var stock =
        db.partSupps()
            .keyBy(PartSupp::suppKey)
            .join(suppliersIn(nation("GERMANY")))
            .values()
            .map(Pair::key)
            .mapToPair(ps -> Pair.of(ps.partKey(), ps.supplyCost() * ps.availQty()))
            .reduceByKey(Double::sum);
    double least = stock.values().fold(0.0, Double::sum).await() * 0.0001 / db.tables().scale();
    return stock.filter(part -> part.value() > least).sortBy(Pair::value, false).collect().await();
  }

  /** Shipping modes and order priority. */
  public List<?> q12() {
    record Counts(long high, long low) {
      static Counts of(String priority) {
        boolean high = priority.equals("1-URGENT") || priority.equals("2-HIGH");
        return new Counts(high ? 1 : 0, high ? 0 : 1);
      }

      Counts plus(Counts o) {
        return new Counts(high + o.high, low + o.low);
      }
    }
    var from = LocalDate.of(1994, 1, 1);
    var until = from.plusYears(1);
    return db.lineItems()
        .filter(l -> l.shipMode().equals("MAIL") || l.shipMode().equals("SHIP"))
        .filter(l -> l.isLate() && l.shipDate().isBefore(l.commitDate()))
        .filter(l -> !l.receiptDate().isBefore(from) && l.receiptDate().isBefore(until))
        .keyBy(LineItem::orderKey)
        .join(db.orders().keyBy(Order::orderKey))
        .values()
        .mapToPair(j -> Pair.of(j.key().shipMode(), Counts.of(j.value().orderPriority())))
        .reduceByKey(Counts::plus)
        .sortByKey()
        .collect()
        .await();
  }

  /** Customer distribution. */
  public List<?> q13() {
    var placed =
        db.orders()
            .filter(o -> !mentions(o.comment(), "special", "requests"))
            .mapToPair(o -> Pair.of(o.custKey(), 1L))
            .reduceByKey(Long::sum);
    return db.customers()
        .keyBy(Customer::custKey)
        .leftOuterJoin(placed)
        .values()
        .mapToPair(j -> Pair.of(j.value().orElse(0L), 1L))
        .reduceByKey(Long::sum)
        .sortBy(r -> Pair.of(r.value(), r.key()), false)
        .collect()
        .await();
  }

  /** Promotion effect. */
  public List<?> q14() {
    Share promoted =
        linesShipped(LocalDate.of(1995, 9, 1), LocalDate.of(1995, 10, 1))
            .keyBy(LineItem::partKey)
            .join(db.parts().keyBy(Part::partKey))
            .values()
            .map(j -> Share.of(j.key().revenue(), j.value().type().startsWith("PROMO")))
            .reduce(Share::plus)
            .await();
    return List.of(100 * promoted.fraction());
  }

  /** Top supplier. */
  public List<?> q15() {
    record Row(String name, String address, String phone, double revenue) {}
    var revenues =
        linesShipped(LocalDate.of(1996, 1, 1), LocalDate.of(1996, 4, 1))
            .mapToPair(l -> Pair.of(l.suppKey(), l.revenue()))
            .reduceByKey(Double::sum);
    double most = revenues.values().max().await();
    return db.suppliers()
        .keyBy(Supplier::suppKey)
        .join(revenues.filter(r -> r.value() == most))
        .mapValues(j -> new Row(j.key().name(), j.key().address(), j.key().phone(), j.value()))
        .sortByKey()
        .collect()
        .await();
  }

  /** Parts and their suppliers. */
  public List<?> q16() {
    record Kind(String brand, String type, int size) {}
    var sizes = Set.of(49, 14, 23, 45, 19, 3, 36, 9);
    var parts =
        db.parts()
            .filter(p -> !p.brand().equals("Brand#45") && !p.type().startsWith("MEDIUM POLISHED"))
            .filter(p -> sizes.contains(p.size()));
    var blamed = db.suppliers().filter(s -> mentions(s.comment(), "Customer", "Complaints"));
    return db.partSupps()
        .keyBy(PartSupp::partKey)
        .join(parts.keyBy(Part::partKey))
        .values()
        .mapToPair(
            j ->
                Pair.of(
                    j.key().suppKey(),
                    new Kind(j.value().brand(), j.value().type(), j.value().size())))
        .subtractByKey(blamed.keyBy(Supplier::suppKey))
        .distinct()
        .mapToPair(offer -> Pair.of(offer.value(), 1L))
        .reduceByKey(Long::sum)
        .sortBy(r -> Pair.of(-r.value(), r.key()), true)
        .collect()
        .await();
  }

  /** Revenue from small orders. */
  public List<?> q17() {
    var boxes =
        db.parts().filter(p -> p.brand().equals("Brand#23") && p.container().equals("MED BOX"));
    var lines = linesOf(boxes).keyBy(LineItem::partKey);
    var usual = lines.mapValues(l -> new Total(1, l.quantity())).reduceByKey(Total::plus);
    double lost =
        lines
            .join(usual)
            .values()
            .filter(j -> j.key().quantity() < 0.2 * j.value().mean())
            .map(j -> j.key().extendedPrice())
            .fold(0.0, Double::sum)
            .await();
    return List.of(lost / 7);
  }

  /** Large volume customers. */
  public List<?> q18() {
    return largeOrders()
        .keyBy(LargeOrder::custKey)
        .join(db.customers().keyBy(Customer::custKey))
        .values()
        .mapToPair(j -> Pair.of(j.value().name(), j.key()))
        .topBy(100, r -> r.value().rank())
        .await();
  }

  /** Q18 without the customers' names. */
  public List<?> q18Orders() {
    return largeOrders().topBy(100, LargeOrder::rank).await();
  }

  /** Discounted revenue. */
  public List<?> q19() {
    record Deal(String brand, Set<String> containers, int maxSize, int minQuantity) {
      boolean covers(Part p) {
        return p.brand().equals(brand)
            && containers.contains(p.container())
            && p.size() >= 1
            && p.size() <= maxSize;
      }

      boolean covers(LineItem l, Part p) {
        return covers(p) && l.quantity() >= minQuantity && l.quantity() <= minQuantity + 10;
      }
    }
    var small = new Deal("Brand#12", Set.of("SM CASE", "SM BOX", "SM PACK", "SM PKG"), 5, 1);
    var medium = new Deal("Brand#23", Set.of("MED BAG", "MED BOX", "MED PKG", "MED PACK"), 10, 10);
    var large = new Deal("Brand#34", Set.of("LG CASE", "LG BOX", "LG PACK", "LG PKG"), 15, 20);
    var parts = db.parts().filter(p -> small.covers(p) || medium.covers(p) || large.covers(p));
    return List.of(
        db.lineItems()
            .filter(l -> l.shipMode().equals("AIR") || l.shipMode().equals("AIR REG"))
            .filter(l -> l.shipInstruct().equals("DELIVER IN PERSON"))
            .keyBy(LineItem::partKey)
            .join(parts.keyBy(Part::partKey))
            .values()
            .filter(
                j ->
                    small.covers(j.key(), j.value())
                        || medium.covers(j.key(), j.value())
                        || large.covers(j.key(), j.value()))
            .map(j -> j.key().revenue())
            .fold(0.0, Double::sum)
            .await());
  }

  /** Potential part promotion. */
  public List<?> q20() {
    var forest = db.parts().filter(p -> p.name().startsWith("forest"));
    var shipped =
        linesShipped(LocalDate.of(1994, 1, 1), LocalDate.of(1995, 1, 1))
            .keyBy(LineItem::partKey)
            .join(forest.keyBy(Part::partKey))
            .values()
            .map(Pair::key)
            .mapToPair(l -> Pair.of(new Supply(l.partKey(), l.suppKey()), l.quantity()))
            .reduceByKey(Double::sum);
    return db.partSupps()
        .keyBy(ps -> new Supply(ps.partKey(), ps.suppKey()))
        .join(shipped)
        .values()
        .filter(j -> j.key().availQty() > 0.5 * j.value())
        .keyBy(j -> j.key().suppKey())
        .join(suppliersIn(nation("CANADA")))
        .values()
        .mapToPair(j -> Pair.of(j.value().key().name(), j.value().key().address()))
        .distinct()
        .sortByKey()
        .collect()
        .await();
  }

  /** Suppliers who alone kept an order waiting. */
  public List<?> q21() {
    record Suppliers(
        long first, boolean several, long lateLines, long firstLate, boolean severalLate) {
      static Suppliers of(LineItem l) {
        return new Suppliers(l.suppKey(), false, l.isLate() ? 1 : 0, l.suppKey(), false);
      }

      Suppliers plus(Suppliers o) {
        boolean otherLate = lateLines > 0 && o.lateLines > 0 && firstLate != o.firstLate;
        return new Suppliers(
            first,
            several || o.several || first != o.first,
            lateLines + o.lateLines,
            lateLines > 0 ? firstLate : o.firstLate,
            severalLate || o.severalLate || otherLate);
      }

      boolean oneIsToBlame() {
        return several && lateLines > 0 && !severalLate;
      }
    }
    var finished = db.orders().filter(o -> o.orderStatus().equals("F"));
    return db.lineItems()
        .mapToPair(l -> Pair.of(l.orderKey(), Suppliers.of(l)))
        .reduceByKey(Suppliers::plus)
        .filter(order -> order.value().oneIsToBlame())
        .join(finished.keyBy(Order::orderKey))
        .values()
        .mapToPair(j -> Pair.of(j.key().firstLate(), j.key().lateLines()))
        .join(suppliersIn(nation("SAUDI ARABIA")))
        .values()
        .mapToPair(j -> Pair.of(j.value().key().name(), j.key()))
        .reduceByKey(Long::sum)
        .sortBy(r -> Pair.of(-r.value(), r.key()), true)
        .take(100)
        .await();
  }

  /** Global sales opportunity. */
  public List<?> q22() {
    var codes = Set.of("13", "31", "23", "29", "30", "18", "17");
    var customers = db.customers().filter(c -> codes.contains(c.phone().substring(0, 2)));
    double usual =
        customers
            .filter(c -> c.acctBal() > 0)
            .map(c -> new Total(1, c.acctBal()))
            .reduce(Total::plus)
            .await()
            .mean();
    return customers
        .filter(c -> c.acctBal() > usual)
        .keyBy(Customer::custKey)
        .subtractByKey(db.orders().keyBy(Order::custKey))
        .values()
        .mapToPair(c -> Pair.of(c.phone().substring(0, 2), new Total(1, c.acctBal())))
        .reduceByKey(Total::plus)
        .sortByKey()
        .collect()
        .await();
  }

  private Dataset<LargeOrder> largeOrders() {
    return db.lineItems()
        .mapToPair(l -> Pair.of(l.orderKey(), l.quantity()))
        .reduceByKey(Double::sum)
        .filter(order -> order.value() > 300)
        .join(db.orders().keyBy(Order::orderKey))
        .values()
        .map(j -> LargeOrder.of(j.value(), j.key()));
  }

  private Dataset<LineItem> linesShipped(LocalDate from, LocalDate until) {
    return shipped(db.lineItems(), from, until);
  }

  private static Dataset<LineItem> shipped(
      Dataset<LineItem> lines, LocalDate from, LocalDate until) {
    return lines.filter(l -> !l.shipDate().isBefore(from) && l.shipDate().isBefore(until));
  }

  private Dataset<LineItem> linesOf(Dataset<Part> parts) {
    return db.lineItems()
        .keyBy(LineItem::partKey)
        .join(parts.keyBy(Part::partKey))
        .values()
        .map(Pair::key);
  }

  private Dataset<Order> ordersPlaced(LocalDate from, LocalDate until) {
    return db.orders().filter(o -> !o.orderDate().isBefore(from) && o.orderDate().isBefore(until));
  }

  private Dataset<Nation> nation(String name) {
    return db.nations().filter(n -> n.name().equals(name));
  }

  private Dataset<Nation> nationsOf(String region) {
    return db.nations()
        .keyBy(Nation::regionKey)
        .join(db.regions().filter(r -> r.name().equals(region)).keyBy(Region::regionKey))
        .values()
        .map(Pair::key);
  }

  private PairDataset<Long, Pair<Supplier, Nation>> suppliersIn(Dataset<Nation> nations) {
    return db.suppliers()
        .keyBy(Supplier::nationKey)
        .join(nations.keyBy(Nation::nationKey))
        .values()
        .keyBy(j -> j.key().suppKey());
  }

  private PairDataset<Long, Pair<Customer, Nation>> customersIn(Dataset<Nation> nations) {
    return db.customers()
        .keyBy(Customer::nationKey)
        .join(nations.keyBy(Nation::nationKey))
        .values()
        .keyBy(j -> j.key().custKey());
  }

  private static boolean mentions(String text, String first, String later) {
    int at = text.indexOf(first);
    return at >= 0 && text.indexOf(later, at + first.length()) >= 0;
  }

  record Supply(long partKey, long suppKey) {}

  record LargeOrder(long custKey, long orderKey, LocalDate date, double price, double quantity) {
    static LargeOrder of(Order o, double quantity) {
      return new LargeOrder(o.custKey(), o.orderKey(), o.orderDate(), o.totalPrice(), quantity);
    }

    Pair<Double, Long> rank() {
      return Pair.of(price, -date.toEpochDay());
    }
  }

  record Share(double part, double whole) {
    static Share of(double amount, boolean counts) {
      return new Share(counts ? amount : 0, amount);
    }

    Share plus(Share o) {
      return new Share(part + o.part, whole + o.whole);
    }

    double fraction() {
      return part / whole;
    }
  }

  record Total(long count, double sum) {
    Total plus(Total o) {
      return new Total(count + o.count, sum + o.sum);
    }

    double mean() {
      return sum / count;
    }
  }
}
