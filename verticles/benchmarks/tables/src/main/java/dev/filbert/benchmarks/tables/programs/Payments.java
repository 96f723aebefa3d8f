package dev.filbert.benchmarks.tables.programs;

import static java.util.Objects.requireNonNull;

import dev.filbert.Dataset;
import dev.filbert.Pair;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reports on a table of another kind: long strings, nulls, times and decimals, in Zstandard. */
public final class Payments {
  record Payment(
      long id,
      Instant createdAt,
      @Nullable LocalDateTime settledAt,
      long merchantId,
      BigDecimal amount,
      @Nullable BigDecimal fee,
      String currency,
      String status,
      @Nullable String country,
      String page,
      String browser,
      String reference,
      @Nullable String note) {
    BigDecimal net() {
      return fee == null ? amount : amount.subtract(fee);
    }
  }

  record Merchant(
      long id, String name, @Nullable String category, LocalDate joined, boolean verified) {}

  record Takings(long count, BigDecimal amount) {
    Takings plus(Takings o) {
      return new Takings(count + o.count, amount.add(o.amount));
    }
  }

  private final Warehouse db;

  public Payments(Warehouse db) {
    this.db = db;
  }

  /** A filtered sum of decimals, by a key that may be null. */
  @SuppressWarnings("NullAway") // Null is a key, though the type of Pair does not say so.
  public List<?> countries() {
    var least = new BigDecimal(100);
    return payments()
        .filter(p -> p.status().equals("settled") && p.amount().compareTo(least) >= 0)
        .mapToPair(p -> Pair.of(p.country(), p.net()))
        .reduceByKey(BigDecimal::add)
        .sortByKey()
        .collect()
        .await();
  }

  /** One month of the year's payments, by the day on which they were settled. */
  public List<?> march() {
    var from = Instant.parse("2025-03-01T00:00:00Z");
    var until = Instant.parse("2025-04-01T00:00:00Z");
    return payments()
        .filter(p -> !p.createdAt().isBefore(from) && p.createdAt().isBefore(until))
        .filter(p -> p.settledAt() != null)
        .mapToPair(
            p -> Pair.of(requireNonNull(p.settledAt()).toLocalDate(), new Takings(1, p.amount())))
        .reduceByKey(Takings::plus)
        .sortByKey()
        .collect()
        .await();
  }

  /** Many groups under a long string. */
  public List<?> pages() {
    return payments()
        .mapToPair(p -> Pair.of(p.page(), p.amount()))
        .reduceByKey(BigDecimal::add)
        .topBy(100, page -> Pair.of(page.value(), page.key()))
        .await();
  }

  /** A join. */
  public List<?> categories() {
    record Market(@Nullable String category, String currency) {}
    var verified = db.read("merchants", Merchant.class).filter(Merchant::verified);
    return payments()
        .filter(p -> p.note() == null)
        .keyBy(Payment::merchantId)
        .join(verified.keyBy(Merchant::id))
        .values()
        .mapToPair(
            j ->
                Pair.of(
                    new Market(j.value().category(), j.key().currency()),
                    new Takings(1, j.key().amount())))
        .reduceByKey(Takings::plus)
        .sortByKey()
        .collect()
        .await();
  }

  private Dataset<Payment> payments() {
    return db.read("payments", Payment.class);
  }
}
