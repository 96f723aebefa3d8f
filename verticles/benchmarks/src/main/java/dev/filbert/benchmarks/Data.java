package dev.filbert.benchmarks;

import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** The inputs. Tasks derive each record from its index, so no engine pays for reading them. */
public record Data(Variant variant, double scale) implements Serializable {
  public static final int PAGERANK_ROUNDS = 10;
  public static final int SORT_VALUE_BYTES = 90;
  public static final int COLLECTED_BYTES = 1024;

  private static final int SORT_KEY_LETTERS = 10;
  private static final String LONG_PREFIX = "https://shop.example.org/catalogue/items/by-number/";
  private static final String NON_ASCII_PREFIX = "clé-ключ-鍵-";

  /** The key of {@link Variant#RECORDS}. */
  public record Account(String region, long number) implements Comparable<Account>, Serializable {
    private static final List<String> REGIONS = List.of("north", "east", "south", "west");

    @Override
    public int compareTo(Account other) {
      int byRegion = region.compareTo(other.region);
      return byRegion != 0 ? byRegion : Long.compare(number, other.number);
    }
  }

  /** The value of {@link Variant#RECORDS}. */
  public record Sale(long cents, int items) implements Serializable {
    public Sale plus(Sale other) {
      return new Sale(cents + other.cents, items + other.items);
    }
  }

  public int partitions() {
    return variant == Variant.MANY_PARTITIONS ? 200 : 8;
  }

  public int tasks() {
    return scaled(10_000);
  }

  public int reduceRecords() {
    return scaled(10_000_000);
  }

  public int reduceKeys() {
    return scaled(2_000_000);
  }

  public int sortRecords() {
    return scaled(3_000_000);
  }

  public int joinFacts() {
    return scaled(5_000_000);
  }

  public int joinKeys() {
    return variant == Variant.DISTINCT ? joinFacts() : scaled(1_000_000);
  }

  public int vertices() {
    return scaled(200_000);
  }

  public int edges() {
    return scaled(2_000_000);
  }

  public int collectedArrays() {
    return scaled(200_000);
  }

  int scaled(int count) {
    return Math.toIntExact(Math.max(2, Math.round(count * scale)));
  }

  /** Which of {@code keys} keys the record at {@code index} has. */
  public long keyNumber(long index, int keys) {
    long hash = Hashes.mix(index);
    return switch (variant) {
      case DISTINCT -> index;
      case SKEWED -> isHot(hash) ? 0 : Math.floorMod(hash, keys);
      default -> Math.floorMod(hash, keys);
    };
  }

  /** The key of that number, in this variant's type. */
  public Object key(long number) {
    return switch (variant) {
      case WIDE_KEYS -> Hashes.mix(number);
      case LONG_STRINGS -> LONG_PREFIX + number;
      case NON_ASCII -> NON_ASCII_PREFIX + number;
      case RECORDS -> new Account(Account.REGIONS.get((int) (number & 3)), number);
      default -> number;
    };
  }

  public static long value(long index) {
    return Hashes.mix(~index) >>> 44;
  }

  public static Sale sale(long index) {
    return new Sale(value(index), 1);
  }

  /** A comparable key. */
  public Object sortKey(long index) {
    long hash = Hashes.mix(index);
    return switch (variant) {
      case LONG_STRINGS -> LONG_PREFIX + letters(hash);
      case NON_ASCII -> NON_ASCII_PREFIX + letters(hash);
      case RECORDS -> key(hash);
      case SKEWED -> letters(isHot(hash) ? 0 : hash);
      default -> letters(hash);
    };
  }

  public long source(long edge) {
    return keyNumber(edge, vertices());
  }

  public long target(long edge) {
    return keyNumber(~edge, vertices());
  }

  /** A page's rank in equal shares for the pages that it links to. */
  public static <P> List<P> shares(
      Iterable<Long> targets, double rank, BiFunction<Long, Double, P> pair) {
    int count = 0;
    for (Long unused : targets) {
      count++;
    }
    List<P> shares = new ArrayList<>(count);
    for (Long target : targets) {
      shares.add(pair.apply(target, rank / count));
    }
    return shares;
  }

  public static double damped(double shares) {
    return 0.15 + 0.85 * shares;
  }

  /** Half of all skewed records share one key. */
  private static boolean isHot(long hash) {
    return hash < 0;
  }

  private static String letters(long hash) {
    byte[] letters = new byte[SORT_KEY_LETTERS];
    long rest = hash >>> 1;
    for (int i = 0; i < letters.length; i++) {
      letters[i] = (byte) ('a' + rest % 26);
      rest /= 26;
    }
    return new String(letters, StandardCharsets.ISO_8859_1);
  }
}
