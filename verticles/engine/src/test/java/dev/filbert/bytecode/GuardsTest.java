package dev.filbert.bytecode;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Pair;
import dev.filbert.bytecode.Sale.Mode;
import dev.filbert.column.Extent;
import dev.filbert.column.Guard;
import dev.filbert.column.Part;
import dev.filbert.function.Condition;
import dev.filbert.serial.Codec;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

class GuardsTest {
  private static final LocalDate FROM = LocalDate.of(1994, 1, 1);
  private static final String OPEN = Guard.OPEN.toString();
  private static int limit = 5;

  record Case(String guard, Condition<Sale> condition) {}

  record Deal(String city, int least) implements Serializable {
    boolean covers(Sale sale) {
      return sale.city().equals(city) && sale.count() >= least && sale.count() <= least + 10;
    }
  }

  private static boolean isRecent(LocalDate day) {
    return day != null && !day.isBefore(FROM);
  }

  @SuppressWarnings("BigDecimalEquals")
  private static List<Case> cases() {
    long five = Long.parseLong("5");
    Set<Integer> ranks = Set.of(2, 1);
    Set<String> anyCase = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    anyCase.add("oslo");
    Deal small = new Deal("Oslo", 1);
    Deal large = new Deal("Zoe", 20);
    Condition<Sale> paid = Sale::paid;
    return List.of(
        new Case("id > 5", s -> s.id() > five),
        new Case("id < 6", s -> five + 1 > s.id()),
        new Case("count <= 5", s -> s.count() <= five),
        new Case("count < 4.5", s -> s.count() < 4.5),
        new Case("id = 9.007199254740992E15", s -> (double) s.id() == 0x1p53),
        new Case(OPEN, s -> (float) s.count() == 0x1p24f),
        new Case(OPEN, s -> (int) s.id() == -1),
        new Case("weight > 0.1", s -> s.weight() > 0.1),
        new Case("price >= 0.05 and price <= 7.0", s -> s.price() >= 0.05 && s.price() <= 7),
        new Case("price = 0.0", s -> s.price() == 0),
        new Case(OPEN, s -> s.price() != 7),
        new Case(OPEN, s -> !(s.price() <= 9)),
        new Case(OPEN, s -> Double.compare(s.price(), 9) > 0),
        new Case(OPEN, s -> Double.compare(s.price(), 0) < 0),
        new Case("price < 9.0", s -> Double.compare(9, s.price()) > 0),
        new Case("paid = true", paid),
        new Case("paid != true and id = 7", s -> !paid.test(s) && s.id() == 7),
        new Case(
            "city = 'Oslo' or city = 'Ada'",
            s -> "Oslo".equals(s.city()) || "Ada".equals(s.city())),
        new Case("city != 'Oslo'", s -> !s.city().equals("Oslo")),
        new Case("city != 'Oslo' or city is null", s -> !Objects.equals(s.city(), "Oslo")),
        new Case("city >= 'Os'", s -> s.city().compareTo("Os") >= 0),
        new Case(OPEN, s -> s.city().compareTo("\uFF5E") < 0),
        new Case("city = '\uFF5E'", s -> s.city().equals("\uFF5E")),
        new Case("city starts with 'Os'", s -> s.city().startsWith("Os")),
        new Case(OPEN, s -> anyCase.contains(s.city())),
        new Case("city is null", s -> s.city() == null),
        new Case(
            "city = 'Ada' or city = 'Zoe'", s -> Arrays.asList("Zoe", "Ada").contains(s.city())),
        new Case("rank = 1 or rank = 2", s -> ranks.contains(s.rank())),
        new Case("rank is not null and rank > 1", s -> s.rank() != null && s.rank() > 1),
        new Case("day < 1995-01-01", s -> s.day().isBefore(FROM.plusYears(1))),
        new Case("day > 1994-01-01", s -> LocalDate.parse("1994-01-01").isBefore(s.day())),
        new Case("day is not null and day >= 1994-01-01", s -> isRecent(s.day())),
        new Case("day is null or day < 1994-01-01", s -> !isRecent(s.day())),
        new Case("day >= 1994-01-01 and day < 1995-01-01", s -> s.day().getYear() == 1994),
        new Case("fee = 5.0", s -> s.fee().compareTo(new BigDecimal("5.0")) == 0),
        new Case(OPEN, s -> !s.fee().equals(BigDecimal.valueOf(5))),
        new Case("fee < 0", s -> s.fee().signum() < 0),
        new Case("note is null", s -> s.note().isEmpty()),
        new Case(
            "note is not null and note = 'a'",
            s -> s.note().isPresent() && s.note().get().equals("a")),
        new Case(OPEN, s -> Objects.nonNull(s.note())),
        new Case("mode = AIR", s -> s.mode() == Mode.AIR),
        new Case("mode != AIR or mode is null", s -> s.mode() != Mode.AIR),
        new Case(
            "mode = MAIL and id > 0",
            s ->
                switch (s.mode()) {
                  case MAIL -> s.id() > 0;
                  default -> false;
                }),
        new Case(
            "city = 'Ada' or city = 'Oslo'",
            s ->
                switch (s.city()) {
                  case "Ada", "Oslo" -> true;
                  default -> false;
                }),
        new Case(
            "(id = 5 or id = 7) and (count = 1 or count = 5)",
            s -> (s.id() == 5 || s.id() == 7) && (s.count() == 1 || s.count() == 5)),
        new Case("id = 5", s -> s.city().contains("s") && s.id() == 5),
        new Case(OPEN, s -> s.city().contains("s") || s.id() == 5),
        new Case(
            "(city = 'Oslo' and count >= 1 and count <= 11) or (city = 'Zoe' and count >= 20 and"
                + " count <= 30)",
            s -> small.covers(s) || large.covers(s)),
        new Case(
            "count >= 0 and id > 5",
            s -> {
              if (s.count() < 0) {
                throw new IllegalArgumentException("negative");
              }
              return s.id() > 5;
            }),
        new Case(
            OPEN,
            s -> {
              try {
                return s.day().isAfter(FROM);
              } catch (RuntimeException e) {
                return true;
              }
            }),
        new Case(
            OPEN,
            s -> {
              long id = s.id();
              for (int i = 0; i < 3; i++) {
                id--;
              }
              return id == 2;
            }),
        new Case(OPEN, s -> s.id() > limit),
        new Case(OPEN, s -> limit++ > 0 && s.id() > 5));
  }

  @Test
  void readsWhatAConditionAsksOfEachColumn() {
    var softly = new SoftAssertions();
    List<Case> cases = cases();
    for (Case each : cases) {
      softly
          .assertThat(guardOf(each.condition))
          .as("case %d", cases.indexOf(each))
          .hasToString(each.guard);
    }
    softly.assertAll();
  }

  @Test
  void neverRulesOutARowThatMatchesOrFails() {
    Random random = new Random(14);
    for (Case each : cases()) {
      Guard guard = guardOf(each.condition);
      int skipped = 0;
      for (int i = 0; i < 400; i++) {
        List<Sale> rows =
            Stream.generate(() -> Sale.random(random, true)).limit(1 + i % 3).toList();
        if (!guard.mayHold(extentsOf(rows)::get)) {
          skipped++;
          assertThat(rows).as("%s", guard).noneMatch(row -> matters(each.condition, row));
        }
      }
      assertThat(skipped > 0).as("%s skips", guard).isEqualTo(!each.guard.equals(OPEN));
      assertThat(guard.mayHold(column -> Extent.UNKNOWN)).isTrue();
    }
  }

  @Test
  void aFolderIsRuledOutThoughNothingIsKnownOfOtherColumns() {
    Guard guard = guardOf(s -> s.city().contains("s") && s.count() == 2024);

    assertThat(guard.mayHold(name -> name.equals("count") ? Extent.of(2023) : Extent.UNKNOWN))
        .isFalse();
  }

  @Test
  void checksOnlyThePathsThatAreColumns() {
    Condition<Pair<Sale, Sale>> both = j -> j.key().id() > 5 && j.value().count() == 1;

    assertThat(
            Behaviour.of(both)
                .guardAt(
                    path ->
                        path.size() == 2 && path.get(0).equals(Part.VALUE)
                            ? path.get(1).name()
                            : null))
        .hasToString("count = 1");
  }

  @Test
  void boundsOfKeysRuleOutWhatLiesOutside() {
    Guard guard = Guards.all(List.of(Guard.OPEN, Guards.between("id", 5L, 9L)));

    assertThat(guard.mayHold(name -> new Extent(9L, 20L, false, true))).isTrue();
    assertThat(guard.mayHold(name -> new Extent(10L, null, true, true))).isFalse();
    assertThat(guard.mayHold(name -> Extent.of(null))).isFalse();
    assertThat(Guards.all(List.of())).isEqualTo(Guard.OPEN);
  }

  @Test
  void theCodecCarriesGuards() {
    Codec codec = Codec.of(getClass().getClassLoader());
    for (Case each : cases()) {
      Guard guard = guardOf(each.condition);
      assertThat((Object) codec.decode(codec.encode(guard))).isEqualTo(guard);
    }
  }

  private static Guard guardOf(Condition<Sale> condition) {
    return Behaviour.of(condition).guardAt(path -> path.size() == 1 ? path.get(0).name() : null);
  }

  private static boolean matters(Condition<Sale> condition, Sale row) {
    try {
      return condition.test(row);
    } catch (Exception e) {
      return true;
    }
  }

  @SuppressWarnings("unchecked")
  private static Map<String, Extent> extentsOf(List<Sale> rows) {
    Map<String, Extent> extents = new HashMap<>();
    for (int i = 0; i < Sale.COMPONENTS.size(); i++) {
      List<Object> values = new ArrayList<>();
      for (Sale row : rows) {
        Object value = row.values()[i];
        values.add(value instanceof Optional<?> optional ? optional.orElse(null) : value);
      }
      boolean hasNull = values.removeIf(Objects::isNull);
      boolean hasValue = !values.isEmpty();
      values.removeIf(value -> value.toString().equals("NaN"));
      Comparator<Object> byCodePoints =
          comparing(text -> text.toString().codePoints().toArray(), Arrays::compare);
      values.sort(
          (a, b) ->
              a instanceof String
                  ? byCodePoints.compare(a, b)
                  : ((Comparable<Object>) a).compareTo(b));
      Object least = values.isEmpty() ? null : values.get(0);
      Object greatest = values.isEmpty() ? null : values.get(values.size() - 1);
      extents.put(Sale.COMPONENTS.get(i).getName(), new Extent(least, greatest, hasNull, hasValue));
    }
    return extents;
  }
}
