package dev.filbert.benchmarks.tables.programs;

import dev.filbert.Dataset;
import dev.filbert.Run;
import dev.filbert.benchmarks.tables.Tables;
import dev.filbert.formats.Parquet;
import java.time.LocalDate;

/** The tables of TPC-H. */
public record Warehouse(Run run, Tables tables) {
  record LineItem(
      long orderKey,
      long partKey,
      long suppKey,
      int lineNumber,
      double quantity,
      double extendedPrice,
      double discount,
      double tax,
      String returnFlag,
      String lineStatus,
      LocalDate shipDate,
      LocalDate commitDate,
      LocalDate receiptDate,
      String shipInstruct,
      String shipMode,
      String comment) {
    double revenue() {
      return extendedPrice * (1 - discount);
    }

    boolean isLate() {
      return receiptDate.isAfter(commitDate);
    }
  }

  record Order(
      long orderKey,
      long custKey,
      String orderStatus,
      double totalPrice,
      LocalDate orderDate,
      String orderPriority,
      String clerk,
      int shipPriority,
      String comment) {}

  record Customer(
      long custKey,
      String name,
      String address,
      long nationKey,
      String phone,
      double acctBal,
      String mktSegment,
      String comment) {}

  record Part(
      long partKey,
      String name,
      String mfgr,
      String brand,
      String type,
      int size,
      String container,
      double retailPrice,
      String comment) {}

  record PartSupp(long partKey, long suppKey, int availQty, double supplyCost, String comment) {}

  record Supplier(
      long suppKey,
      String name,
      String address,
      long nationKey,
      String phone,
      double acctBal,
      String comment) {}

  record Nation(long nationKey, String name, long regionKey, String comment) {}

  record Region(long regionKey, String name, String comment) {}

  Dataset<LineItem> lineItems() {
    return read("lineitem", LineItem.class);
  }

  Dataset<Order> orders() {
    return read("orders", Order.class);
  }

  Dataset<Customer> customers() {
    return read("customer", Customer.class);
  }

  Dataset<Part> parts() {
    return read("part", Part.class);
  }

  Dataset<PartSupp> partSupps() {
    return read("partsupp", PartSupp.class);
  }

  Dataset<Supplier> suppliers() {
    return read("supplier", Supplier.class);
  }

  Dataset<Nation> nations() {
    return read("nation", Nation.class);
  }

  Dataset<Region> regions() {
    return read("region", Region.class);
  }

  <T extends Record> Dataset<T> read(String table, Class<T> type) {
    return run.read(Parquet.source(tables.file(table + ".parquet"), type));
  }
}
