package dev.filbert.generator;

import dev.filbert.Pair;
import dev.filbert.function.Condition;
import dev.filbert.function.Mapper;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;

/** The row of every table and query, with functions of the kind that the optimiser follows. */
record Sale(
    long id,
    int shop,
    Long buyer,
    double price,
    String town,
    LocalDate day,
    BigDecimal tax,
    boolean paid,
    Optional<String> note,
    int year) {
  private static final String[] TOWNS = {"Ada", "Zoe", null, "Émile", "～", "😀", "ada"};
  private static final double[] ODD = {Double.NaN, 0.0, -0.0, 7};
  private static final LocalDate START = LocalDate.of(2025, 1, 1);
  static final int MOST = 320;

  record Line(double price, long id, String town) {}

  /** Most components grow with the row's number, so that bounds rule out row groups. */
  static Sale numbered(int n, Random random) {
    return new Sale(
        n,
        n / 16 + random.nextInt(2),
        random.nextInt(30) == 0 ? null : Long.valueOf(n / 3),
        random.nextInt(20) == 0 ? ODD[random.nextInt(ODD.length)] : n / 8 - 5,
        TOWNS[(n + random.nextInt(4)) / 48 % TOWNS.length],
        START.plusDays(n / 4),
        BigDecimal.valueOf(n * 5L, 2),
        n % 128 < 64,
        n % 100 < 50 ? Optional.empty() : Optional.of("note " + n % 3),
        2020 + n / 80);
  }

  static Sale of(long id, long total) {
    return new Sale(
        id,
        (int) (total % 20),
        total,
        1,
        "Ada",
        START,
        BigDecimal.ONE,
        true,
        Optional.empty(),
        2021);
  }

  Sale withId(long other) {
    return new Sale(other, shop, buyer, price, town, day, tax, paid, note, year);
  }

  Sale mixedWith(Sale b) {
    return new Sale(id, b.shop, buyer, b.price, town, b.day, tax, b.paid, note, b.year);
  }

  static Condition<Sale> condition(Random random) {
    Sale like = numbered(random.nextInt(MOST), random);
    long id = like.id;
    int shop = like.shop;
    int year = like.year;
    double price = random.nextBoolean() ? like.price : ODD[random.nextInt(ODD.length)];
    String town = like.town == null ? "Zoe" : like.town;
    LocalDate day = like.day;
    BigDecimal tax = like.tax;
    Set<Integer> shops = Set.of(shop, shop + 5);
    List<Condition<Sale>> all =
        List.of(
            s -> s.id() < id,
            s -> s.id() >= id,
            s -> id >= s.id() && s.id() > id - 90,
            s -> s.id() != id,
            s -> s.id() > 159 || s.id() <= 16,
            s -> s.id() + 40 > id,
            s -> (byte) s.id() < 20,
            s -> s.id() < price * 8.5,
            s -> s.shop() == shop,
            s -> s.shop() <= shop,
            s -> shops.contains(s.shop()),
            s -> s.shop() < s.price(),
            s -> s.buyer() == null,
            s -> s.buyer() == null || s.buyer() > id / 3,
            s -> s.buyer() != null && s.buyer() <= id,
            s -> s.price() != price,
            s -> s.price() == price,
            s -> !(s.price() <= price),
            s -> s.price() >= price,
            s -> Double.compare(s.price(), price) >= 0,
            s -> town.equals(s.town()),
            s -> !Objects.equals(s.town(), town),
            s -> s.town() != null && s.town().compareTo(town) >= 0,
            s -> s.town() == null || s.town().compareTo(town) < 0,
            s -> s.town() != null && s.town().startsWith("A"),
            s -> s.day().isBefore(day),
            s -> !day.isAfter(s.day()),
            s -> s.day().getMonthValue() == 2,
            s -> s.tax().compareTo(tax) > 0,
            Sale::paid,
            s -> s.paid() ? s.id() < id : s.year() == year,
            s -> s.note().isEmpty(),
            s -> s.note().orElse("none").equals("none"),
            s -> s.year() == year,
            s -> s.year() != year,
            s -> s.year() < year,
            s -> s.year() > year,
            s -> s.year() == 2020 || s.year() == year,
            s -> s.year() <= year && s.id() > 5,
            s -> s.year() >= year || s.shop() == 1,
            s -> s.year() <= 2021 && !s.paid(),
            s -> s.id() < id && s.toString().contains("Ada"));
    Condition<Sale> a = pick(all, random);
    Condition<Sale> b = pick(all, random);
    return pick(List.of(a, a, a, s -> !a.test(s), s -> a.test(s) || b.test(s)), random);
  }

  /** Some move a value to another component, which a later filter must not take for a column. */
  static Mapper<Sale, Sale> change(Random random) {
    long n = random.nextInt(MOST);
    return pick(
        List.of(
            s -> s,
            s -> s.withId(s.id() + n),
            s -> s.withId(s.shop()),
            s -> s.paid() ? s : s.withId(n),
            s -> of(s.id(), s.year()),
            s -> of(s.shop(), n).mixedWith(s),
            s -> s.mixedWith(of(n, s.id())),
            s -> s.withId(s.toString().length()),
            s ->
                new Sale(
                    s.id,
                    /* shop= */ s.year,
                    s.id,
                    -s.price,
                    s.note.orElse(null),
                    s.day,
                    s.tax,
                    !s.paid,
                    Optional.ofNullable(s.town),
                    /* year= */ s.shop)),
        random);
  }

  static Mapper<Sale, Object> key(Random random) {
    return pick(
        List.of(
            Sale::id,
            Sale::id,
            Sale::shop,
            Sale::buyer,
            Sale::price,
            Sale::town,
            Sale::day,
            s -> s.id() / 2,
            s -> Pair.of(s.shop(), s.note()),
            s -> new Line(s.price(), s.shop(), s.town())),
        random);
  }

  static Mapper<Sale, Object> view(Random random) {
    return random.nextBoolean()
        ? key(random)
        : pick(
            List.of(Sale::tax, Sale::note, s -> s.paid() ? s.year() : s.shop(), s -> 1, s -> s),
            random);
  }

  static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
