package dev.filbert.bytecode;

import static dev.filbert.bytecode.Sale.describe;
import static dev.filbert.bytecode.Sale.part;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Broadcast;
import dev.filbert.LongAccumulator;
import dev.filbert.Pair;
import dev.filbert.TaskContext;
import dev.filbert.column.Part;
import dev.filbert.column.Use;
import dev.filbert.flow.Mapped;
import dev.filbert.function.Combiner;
import dev.filbert.function.Mapper;
import dev.filbert.function.MultiMapper;
import dev.filbert.function.Ordering;
import dev.filbert.id.RunId;
import dev.filbert.plan.BroadcastHandle;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

class BehaviourTest {
  private static final Pattern WORD = Pattern.compile("O(\\w+)");
  private static final Map<String, Integer> ZONES = Map.of("Oslo", 1);
  private static final List<Object> LOG = new ArrayList<>();
  private static int calls;

  record Key(long id, String city) {}

  record Checked(String city, Sale sale) {
    Checked {
      Objects.requireNonNull(city);
    }
  }

  record Loud(long id) {
    @Override
    public String toString() {
      return "call " + calls++;
    }
  }

  record Shouted(String city, long id) {
    @Override
    public String city() {
      return city + id;
    }
  }

  record Node(long id, String name, Node next) {}

  sealed interface Shape {
    double area();
  }

  record Square(double side, String name) implements Shape {
    @Override
    public double area() {
      return side * side;
    }
  }

  record Dot(String name) implements Shape {
    @Override
    public double area() {
      return 0;
    }
  }

  abstract static class Base {
    String describe(long id) {
      return super.toString() + id;
    }
  }

  static final class Box {
    Sale sale;
    double sum;
  }

  static final class Priced implements Mapper<Sale, Object> {
    private static final long serialVersionUID = 1L;
    private final double rate = Math.sqrt(2);

    @Override
    public Object apply(Sale sale) {
      return sale.price() * rate;
    }
  }

  static final class Counting implements Mapper<Sale, Object> {
    private static final long serialVersionUID = 1L;
    private long seen;

    @Override
    public Object apply(Sale sale) {
      return sale.id() + seen++;
    }
  }

  static final class OfTheTask {
    static final String ATTEMPT = TaskContext.get().attemptId();

    static boolean is(String attempt) {
      return ATTEMPT.equals(attempt);
    }
  }

  static final class Counted {
    static final Integer START = calls++;
  }

  static final class Derived {
    static final Integer NEXT = Counted.START + 1;
  }

  enum Lookup {
    ONLY;

    final String attempt = TaskContext.get().attemptId();
  }

  static final class Limits {
    static final LocalDate START = LocalDate.of(2025, 1, 1);
    static final LocalDate END = START.plusYears(1);
  }

  static class Secretive {
    @SuppressWarnings("UnusedMethod")
    private Object label(Sale sale) {
      return sale.id();
    }
  }

  interface Labelling {
    default Object label(Sale sale) {
      return sale.city();
    }
  }

  static final class Labeller extends Secretive implements Labelling {}

  record Case(String use, boolean isPure, Mapper<Sale, ?> function) {}

  private static Case pure(String use, Mapper<Sale, ?> function) {
    return new Case(use, true, function);
  }

  private static Case impure(String use, Mapper<Sale, ?> function) {
    return new Case(use, false, function);
  }

  private static BitSet merged(BitSet into, BitSet added) {
    into.or(added);
    return into;
  }

  private static long gcd(long a, long b) {
    return b == 0 ? a : gcd(b, a % b);
  }

  private static <T> Mapper<T, Pair<?, T>> keyedBy(Mapper<T, ?> key) {
    return value -> new Pair<>(key.apply(value), value);
  }

  @SuppressWarnings("ObjectToString")
  private static List<Case> cases() {
    Set<String> cities = new TreeSet<>(Set.of("Oslo"));
    List<Object> seen = new ArrayList<>();
    Map<String, Integer> recent = new LinkedHashMap<>(16, 0.75f, true);
    Random random = new Random(1);
    int[] counter = {0};
    BitSet bits = new BitSet();
    Comparator<Object> loudOrder =
        (Comparator<Object> & Serializable) (a, b) -> LOG.add(List.of(a, b)) ? 1 : 0;
    List<Mapper<Sale, ?>> getters = List.of(Sale::id, Sale::city);
    return List.of(
        pure("", s -> 1),
        pure("*", s -> s),
        pure("id", Sale::id),
        pure("count price", Sale::total),
        pure("price", new Priced()),
        pure("city", s -> Objects.requireNonNullElse(s.city(), "").getBytes(UTF_8).length),
        pure("city id", s -> Objects.hash(s.city(), s.id())),
        pure("city id", s -> Map.entry(s.city(), s.id()).getValue()),
        pure("city id", s -> String.join(",", s.city(), Long.toString(s.id()))),
        pure("city note", s -> s.note().or(() -> Optional.of("")).orElseThrow() + s.city()),
        pure("day", s -> YearMonth.from(s.day()).toString() + s.day().getDayOfWeek()),
        pure("count price", s -> Arrays.toString(new double[] {s.count(), s.price()})),
        pure("city", s -> List.copyOf(new TreeSet<>(Arrays.asList(s.city().split(""))))),
        pure("city id", s -> new Key(s.id(), s.city())),
        pure("id", s -> new Key(s.id(), s.city()).id()),
        pure("city id", s -> new Shouted(s.city(), s.id()).city()),
        pure("city id", s -> new Key(s.id(), s.city()).hashCode()),
        pure("city id", s -> Pair.of(s.id(), s.city()).toString()),
        pure("city id paid", s -> s.paid() ? s.city() : s.id()),
        pure("count id", s -> gcd(s.id(), s.count())),
        pure("*", s -> "" + s),
        pure("*", s -> s.equals(Optional.of(s).get())),
        pure("*", s -> Set.of(s).size()),
        pure("*", s -> new Checked("x", s)),
        pure("city day", s -> String.format("%s %s", s.city(), s.day().plusDays(1))),
        pure("city id", s -> new StringBuilder(s.city()).append(s.id()).reverse().toString()),
        pure("city", s -> s.city().toLowerCase(Locale.ROOT).split("s", -1)[0]),
        pure("city", s -> s.city().chars().filter(Character::isUpperCase).count()),
        pure("city", s -> Arrays.stream(s.city().split("s", -1)).map(String::trim).toList()),
        pure("city", s -> Stream.of(s.city(), "b").sorted().collect(Collectors.joining(","))),
        pure("city", s -> ZONES.getOrDefault(s.city(), 0) + (cities.contains(s.city()) ? 1 : 0)),
        pure("fee", s -> s.fee().multiply(BigDecimal.TEN).setScale(1, RoundingMode.HALF_UP)),
        pure("day", s -> s.day().format(DateTimeFormatter.ISO_DATE)),
        pure("day", s -> ChronoUnit.DAYS.between(LocalDate.EPOCH, s.day())),
        pure("note", s -> s.note().map(String::length).orElse(0)),
        pure("id", s -> Optional.ofNullable(s).map(Sale::id).orElse(0L)),
        pure("id", s -> List.of(s, s).get(1).id()),
        pure("id", s -> ((Function<Sale, Long>) Sale::id).apply(s)),
        pure("mode", s -> s.mode().name() + s.mode() + Sale.Mode.values().length),
        pure("city", s -> Sale.Mode.valueOf(s.city())),
        pure(
            "count id mode",
            s ->
                switch (s.mode()) {
                  case AIR -> s.id();
                  case MAIL, SHIP -> s.count();
                }),
        pure(
            "city id",
            s -> {
              List<Object> all = new ArrayList<>();
              for (Mapper<Sale, ?> getter : getters) {
                all.add(getter.apply(s));
              }
              return all;
            }),
        pure(
            "city",
            s -> {
              Matcher word = WORD.matcher(s.city());
              return word.find() ? word.group(1) : "";
            }),
        pure(
            "city id",
            s -> {
              try {
                return Long.parseLong(s.city());
              } catch (NumberFormatException e) {
                return s.id();
              }
            }),
        pure(
            "city count",
            s -> {
              Map<String, Integer> counts = new HashMap<>();
              counts.merge(s.city(), s.count(), Integer::sum);
              return counts;
            }),
        pure(
            "id",
            s -> {
              Box box = new Box();
              long id = 0;
              for (int i = 0; i < 2; i++) {
                id = box.sale == null ? 0 : box.sale.id();
                box.sale = s;
              }
              return id;
            }),
        pure(
            "*",
            s -> {
              Object nested = s;
              for (int i = 0; i < 3; i++) {
                nested = Pair.of(nested, i);
              }
              return nested;
            }),
        impure("id", new Counting()),
        impure("count", s -> new BigInteger(s.count(), random)),
        impure("", s -> Optional.of(new BitSet()).map(own -> merged(bits, own))),
        impure("id", s -> Stream.of(s.id()).parallel().findAny()),
        impure("id", s -> (Iterable<Object>) () -> List.<Object>of(s.id() + calls++).iterator()),
        impure("city", s -> new TreeSet<Object>(loudOrder).add(s.city())),
        impure("id", s -> new Base() {}.describe(s.id())),
        impure(
            "*",
            s -> {
              List<Mapper<Sale, ?>> chosen = new ArrayList<>(List.of(Sale::id));
              LOG.add(chosen);
              return chosen.get(0).apply(s);
            }),
        impure("id", s -> s.id() + calls),
        impure("id", s -> s.id() + counter[0]++),
        impure("id", s -> s.id() + random.nextInt()),
        impure("id", s -> s.id() + Math.random()),
        impure("id", s -> "" + new Loud(s.id())),
        impure("id", s -> List.of(new Loud(s.id())).toString()),
        impure("id", s -> LOG.contains(s.id())),
        impure("city", s -> seen.add(s.city())),
        impure("city", s -> recent.get(s.city())),
        impure("city", s -> cities.removeIf(s.city()::equals)),
        impure("city", s -> Stream.of(s.city()).map(seen::add).toList()),
        impure("city", s -> Stream.of(s.city()).max((a, b) -> calls++ > 0 ? a.compareTo(b) : 0)),
        impure("day", s -> s.day().isAfter(LocalDate.now(ZoneOffset.UTC))),
        impure("mode", s -> s.mode().hashCode()),
        impure("", s -> String.valueOf(new Box())),
        impure("*", s -> seen.add(s)),
        impure("*", System::identityHashCode),
        impure(
            "*",
            s -> {
              Box box = new Box();
              LOG.add(box);
              box.sale = s;
              return 1;
            }));
  }

  @Test
  void findsWhatIsUsedAndWhetherThatIsPure() {
    var softly = new SoftAssertions();
    List<Case> cases = cases();
    for (Case each : cases) {
      Behaviour behaviour = Behaviour.of(each.function);
      softly
          .assertThat(describe(behaviour.useOf(0, Use.WHOLE)) + " " + behaviour.isPure())
          .as("case %d: %s", cases.indexOf(each), behaviour.obstacle())
          .isEqualTo(each.use + " " + each.isPure);
    }
    softly.assertAll();
  }

  @Test
  void whatIsNotUsedCannotChangeAResult() {
    Random random = new Random(14);
    for (Case each : cases()) {
      Use use = Behaviour.of(each.function).useOf(0, Use.WHOLE);
      for (int i = 0; each.isPure && i < 30; i++) {
        Sale sale = Sale.random(random, i % 2 == 0);
        assertThat(outcome(each.function, sale.keeping(use, Sale.random(random, true))))
            .isEqualTo(outcome(each.function, sale));
      }
    }
  }

  private static Object outcome(Mapper<Sale, ?> function, Sale sale) {
    try {
      return function.apply(sale);
    } catch (Exception e) {
      return e.getClass();
    }
  }

  @Test
  void whatIsPassedOnIsUsedAsTheResultIs() {
    Behaviour keyed = Behaviour.of(keyedBy((Sale s) -> new Key(s.id(), s.city())));
    Use price = Use.at(List.of(Part.VALUE, part("price")), Use.WHOLE);

    assertThat(describe(keyed.useOf(0, price))).isEqualTo("price");
    assertThat(describe(keyed.useOf(0, price.and(Use.only(Part.KEY, Use.WHOLE)))))
        .isEqualTo("city id price");
    assertThat(keyed.originOf(List.of(Part.KEY, Part.of(Key.class, "id"))))
        .containsExactly(part("id"));
    assertThat(keyed.originOf(List.of(Part.VALUE, part("day")))).containsExactly(part("day"));
    assertThat(keyed.obstacle()).isNull();
  }

  @Test
  void whatIsComputedWithIsUsedThoughTheResultIsNot() {
    assertThat(use((Sale s) -> Pair.of(s.id() / s.count(), s.city()), Use.SHELL))
        .isEqualTo("count id");
    assertThat(use((Sale s) -> new Checked(s.city(), null), Use.SHELL)).isEqualTo("city");
    assertThat(use((Sale s) -> new Checked("", s), Use.SHELL)).isEqualTo("*");
  }

  @Test
  void anOriginIsOnlyWhatAlwaysComesUnchanged() {
    assertThat(origin(Sale::count)).containsExactly(part("count"));
    assertThat(origin(s -> (long) s.count())).isNull();
    assertThat(origin(s -> s.id() + 1)).isNull();
    assertThat(origin(s -> s.paid() ? s.city() : null)).isNull();
    assertThat(origin(s -> s.note().orElse(""))).isNull();
    assertThat(origin(s -> new Shouted(s.city(), 1).city())).isNull();
    Mapper<Sale, ?> either = s -> s.paid() ? Pair.of(s.id(), 1) : Pair.of(s.id(), s.count());
    assertThat(Behaviour.of(either).originOf(List.of(Part.KEY))).containsExactly(part("id"));
    assertThat(Behaviour.of(either).originOf(List.of(Part.VALUE))).isNull();
  }

  @Test
  void followsGroupsOptionalsAndLazyResults() {
    Mapper<Pair<Long, Iterable<Sale>>, ?> summed =
        group -> {
          double sum = 0;
          for (Sale sale : group.value()) {
            sum += sale.price();
          }
          return sum;
        };
    Mapper<Iterable<Sale>, ?> streamed =
        group ->
            StreamSupport.stream(group.spliterator(), false)
                .filter(Sale::paid)
                .mapToDouble(Sale::total)
                .sum();
    Mapper<Pair<?, ?>, ?> outer = both -> new Pair<>(both.key(), Optional.ofNullable(both.value()));
    Mapper<Pair<Long, Sale>, Iterable<Object>> lazy =
        pair -> {
          Iterable<Sale> values = List.of(pair.value());
          return () -> new Mapped<Sale, Object>(values.iterator(), v -> new Pair<>(pair.key(), v));
        };
    Use id = Use.only(part("id"), Use.WHOLE);

    assertThat(use(summed, Use.WHOLE)).isEqualTo("value(element(price))");
    assertThat(use(streamed, Use.WHOLE)).isEqualTo("element(count paid price)");
    assertThat(use(outer, Use.at(List.of(Part.VALUE, Part.ELEMENT), id))).isEqualTo("value(id)");
    assertThat(use(lazy, Use.at(List.of(Part.ELEMENT, Part.VALUE), id))).isEqualTo("key value(id)");
    assertThat(List.of(summed, streamed, outer, lazy)).allMatch(it -> Behaviour.of(it).isPure());
  }

  @Test
  void followsEachKindOfFunction() {
    MultiMapper<Sale, Object> emitting =
        (sale, out) -> {
          if (sale.paid()) {
            out.accept(Pair.of(sale.id(), sale));
          }
        };
    Combiner<Box, Sale, Box> adding =
        (box, sale) -> {
          box.sum += sale.price();
          return box;
        };
    Ordering<Sale> byCity = (a, b) -> a.city().compareTo(b.city());
    Ordering<Sale> composed =
        (a, b) -> Comparator.comparing(Sale::city).thenComparing(Sale::id).reversed().compare(a, b);

    assertThat(describe(Behaviour.of(emitting).useOf(0, Use.only(Part.KEY, Use.WHOLE))))
        .isEqualTo("id paid");
    assertThat(describe(Behaviour.of(adding).useOf(1, Use.WHOLE))).isEqualTo("price");
    assertThat(Behaviour.of(adding).isPure()).isFalse();
    assertThat(describe(Behaviour.of(byCity).useOf(1, Use.WHOLE))).isEqualTo("city");
    assertThat(Behaviour.of(composed).isPure()).isTrue();
  }

  @Test
  void followsSealedTypesAndStopsAtEndlessOnes() {
    Mapper<Node, ?> last =
        node -> {
          while (node.next() != null) {
            node = node.next();
          }
          return node.id();
        };

    assertThat(use(Shape::area, Use.WHOLE)).isEqualTo("side*");
    assertThat(use(last, Use.WHOLE)).isEqualTo("id* next*");
  }

  @Test
  void aBroadcastIsPureAndAnAccumulatorIsNot() {
    Broadcast<Map<Long, Key>> keys = new BroadcastHandle<>(new RunId("run"), 1);
    LongAccumulator none = null;
    Mapper<Sale, ?> lookUp = s -> keys.value().get(s.id()).city();
    Mapper<Sale, ?> counting =
        s -> {
          none.add(s.id());
          return s;
        };

    assertThat(Behaviour.of(lookUp).isPure()).isTrue();
    assertThat(Behaviour.of(counting).isPure()).isFalse();
  }

  @Test
  void initialisesNoClassThatCouldTellWhenOrWhere() {
    int before = calls;
    List<Mapper<Sale, ?>> functions =
        List.of(
            s -> OfTheTask.is(s.city()),
            s -> s.id() + Counted.START,
            s -> s.id() + Derived.NEXT,
            s -> Lookup.ONLY.attempt);

    assertThat(functions)
        .allSatisfy(it -> assertThat(Behaviour.of(it).obstacle()).endsWith("impure initialiser"));
    assertThat(calls).isEqualTo(before);
    assertThat(Behaviour.of((Mapper<Sale, ?>) s -> Limits.END).isPure()).isTrue();
  }

  @Test
  void takesNoPrivateMethodForAnOverride() {
    Labelling labelling = new Labeller();

    assertThat(use((Sale s) -> labelling.label(s), Use.WHOLE))
        .isEqualTo(use(Sale::city, Use.WHOLE));
  }

  @Test
  void saysWhereAndWhyItGaveUp() {
    assertThat(Behaviour.of((Mapper<Sale, ?>) s -> String.valueOf(s)).obstacle())
        .matches("BehaviourTest.java:\\d+ passes the Sale to String.valueOf");
    assertThat(Behaviour.of((Mapper<Sale, ?>) s -> System.nanoTime()).obstacle())
        .matches("BehaviourTest.java:\\d+ calls System.nanoTime");
    assertThat(Behaviour.of("no function").useOf(0, Use.SHELL)).isEqualTo(Use.WHOLE);
    assertThat(Behaviour.of("no function").obstacle()).contains("cannot be followed");
  }

  @Test
  void remembersAFunctionByWhatItCaptures() {
    Function<Long, Mapper<Sale, ?>> above = least -> keyedBy(s -> s.id() > least);

    assertThat(Behaviour.of(above.apply(1L)))
        .isSameAs(Behaviour.of(above.apply(1L)))
        .isNotSameAs(Behaviour.of(above.apply(2L)));
  }

  private static <T> String use(Mapper<T, ?> function, Use ofResult) {
    return describe(Behaviour.of(function).useOf(0, ofResult));
  }

  private static List<Part> origin(Mapper<Sale, ?> function) {
    return Behaviour.of(function).originOf(List.of());
  }
}
