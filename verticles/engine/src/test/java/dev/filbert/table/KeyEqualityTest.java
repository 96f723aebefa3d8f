package dev.filbert.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Pair;
import dev.filbert.column.Columns;
import dev.filbert.column.Use;
import dev.filbert.key.Keys;
import dev.filbert.serial.Codec;
import dev.filbert.serial.CodecException;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.chrono.JapaneseDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.commons.lang3.builder.EqualsBuilder;
import org.junit.jupiter.api.Test;

@SuppressWarnings({"EqualsGetClass", "EqualsHashCode", "StringCaseLocaleUsage"})
class KeyEqualityTest {
  /** Each object has a hash code of its own, as if each had been made in another JVM. */
  abstract static class Foreign {
    private final int salt = System.identityHashCode(this);

    @Override
    public int hashCode() {
      return salt;
    }
  }

  static class Generated extends Foreign {
    final DayOfWeek day = DayOfWeek.MONDAY;
    final long site;
    final double zero;
    final int[] codes = {1};
    final String ignored;

    Generated(int n, boolean twin) {
      site = n;
      zero = twin ? -0.0 : 0.0;
      ignored = "" + twin;
    }

    @Override
    public boolean equals(Object o) {
      if (this == o) {
        return true;
      }
      if (o == null || getClass() != o.getClass()) {
        return false;
      }
      Generated that = (Generated) o;
      return day == that.day
          && site == that.site
          && zero == that.zero
          && Arrays.equals(codes, that.codes);
    }
  }

  static final class Extended extends Generated {
    final String name;

    Extended(int n, boolean twin) {
      super(0, twin);
      name = (twin ? "ıé" : "IÉ") + n;
    }

    @Override
    public boolean equals(Object o) {
      return super.equals(o) && name.equalsIgnoreCase(((Extended) o).name);
    }
  }

  static final class ByGetters extends Foreign {
    private final String name;

    ByGetters(int n, boolean twin) {
      name = n == 0 ? null : (twin ? " A" : "a ") + n;
    }

    String getName() {
      return name == null ? null : name.replace(" ", "").toLowerCase(Locale.ROOT);
    }

    @Override
    public boolean equals(Object o) {
      if (!(o instanceof ByGetters other)) {
        return false;
      }
      Object mine = getName();
      Object theirs = other.getName();
      return mine == null ? theirs == null : mine.equals(theirs);
    }
  }

  record Lowered(String text) {
    @Override
    public boolean equals(Object o) {
      return o instanceof Lowered other
          && text.toLowerCase(Locale.ROOT).equals(other.text.toLowerCase(Locale.ROOT));
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(this);
    }
  }

  static final class Ordered extends Foreign implements Comparable<Ordered> {
    final BigDecimal amount;

    Ordered(int n, boolean twin) {
      amount = BigDecimal.valueOf(n).setScale(twin ? 2 : 0);
    }

    @Override
    public int compareTo(Ordered other) {
      return amount.compareTo(other.amount);
    }

    @Override
    public boolean equals(Object o) {
      return o instanceof Ordered other && compareTo(other) == 0;
    }
  }

  record Edge(int from, int to) {
    @Override
    public boolean equals(Object o) {
      return o instanceof Edge e
          && ((from == e.from && to == e.to) || (from == e.to && to == e.from));
    }

    @Override
    public int hashCode() {
      return from + to;
    }
  }

  record Either(Object one, Object two) {
    @Override
    public boolean equals(Object o) {
      return o instanceof Either e
          && ((one.equals(e.one) && two.equals(e.two)) || (one.equals(e.two) && two.equals(e.one)));
    }

    @Override
    public int hashCode() {
      return one.hashCode() + two.hashCode();
    }
  }

  record Fraction(long top, long bottom) {
    @Override
    public boolean equals(Object o) {
      return o instanceof Fraction other && top * other.bottom == other.top * bottom;
    }

    @Override
    public int hashCode() {
      return Double.hashCode((double) top / bottom);
    }
  }

  record IdOrName(Integer id, String name) {
    @Override
    public boolean equals(Object o) {
      return o instanceof IdOrName other
          && (id != null ? id.equals(other.id) : other.id == null && name.equals(other.name));
    }

    @Override
    public int hashCode() {
      return id != null ? id : name.hashCode();
    }
  }

  static final class Labelled extends ArrayList<String> {
    private static final long serialVersionUID = 1L;
    String label;

    @Override
    public boolean equals(Object o) {
      return o instanceof Labelled other && Objects.equals(label, other.label) && super.equals(o);
    }
  }

  static final class Built extends Generated {
    final String name;

    Built(int n, boolean twin) {
      super(0, twin);
      name = "b" + n;
    }

    @Override
    public boolean equals(Object o) {
      return o instanceof Built other
          && new EqualsBuilder().appendSuper(super.equals(o)).append(name, other.name).isEquals();
    }
  }

  /** It compares its hash code first, to say no quickly. */
  static final class Prehashed {
    final Object value;
    final int code;

    Prehashed(Object value) {
      this.value = value;
      code = Objects.hash(value);
    }

    @Override
    public boolean equals(Object o) {
      return o instanceof Prehashed other && code == other.code && value.equals(other.value);
    }

    @Override
    public int hashCode() {
      return code;
    }
  }

  static final class HashedWithItsClass {
    final int code = Objects.hash(getClass(), 1);

    @Override
    public boolean equals(Object o) {
      return o instanceof HashedWithItsClass other && code == other.code;
    }

    @Override
    public int hashCode() {
      return code;
    }
  }

  static final class LazilyHashed {
    final DayOfWeek day = DayOfWeek.MONDAY;
    int hash;

    @Override
    public boolean equals(Object o) {
      return o instanceof LazilyHashed other && hashCode() == o.hashCode() && day == other.day;
    }

    @Override
    public int hashCode() {
      if (hash == 0) {
        hash = day.hashCode();
      }
      return hash;
    }
  }

  /** Its stored hash code is as good as another JVM's, but its equals does not look at it. */
  static final class Salted {
    final int number;
    final DayOfWeek day = DayOfWeek.MONDAY;
    final int code = new Object().hashCode();

    Salted(int n, boolean twin) {
      number = n;
    }

    @Override
    public boolean equals(Object o) {
      return o instanceof Salted other && number == other.number && day.compareTo(other.day) == 0;
    }

    @Override
    public int hashCode() {
      return code;
    }
  }

  record Handle(StringBuilder owner) {
    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean equals(Object o) {
      return o instanceof Handle other && owner == other.owner;
    }

    @Override
    public int hashCode() {
      return owner.length();
    }
  }

  record Priced(String item, BigDecimal price) {}

  interface Maker {
    Object make(int n, boolean twin);
  }

  @Test
  void keysAreSpreadByWhatTheirEqualsComparesOrByAPortableHashCode() {
    for (Maker maker :
        List.<Maker>of(
            Generated::new,
            Extended::new,
            ByGetters::new,
            Ordered::new,
            Built::new,
            Salted::new,
            (n, twin) -> new Prehashed("p" + n),
            (n, twin) -> twin ? new Edge(n, 7) : new Edge(7, n),
            (n, twin) -> twin ? new Fraction(n, 2) : new Fraction(3L * n, 6),
            (n, twin) -> new Lowered((twin ? "a" : "A") + n),
            (n, twin) -> new IdOrName(n, "" + twin),
            (n, twin) -> Pair.of("in", List.of(new Generated(n, twin))))) {
      assertTwinsMeet(maker);
      assertThat(IntStream.range(0, 100).mapToLong(n -> Keys.hash(maker.make(n, false))).distinct())
          .as(maker.make(0, false).getClass().getName())
          .hasSize(100);
    }
  }

  @Test
  void keysWhoseEqualsIsNotUnderstoodStillMeetAndDoNotCrowdATable() {
    for (Maker maker :
        List.<Maker>of(
            (n, twin) -> new Either(twin ? n : DayOfWeek.MONDAY, twin ? DayOfWeek.MONDAY : n),
            (n, twin) -> new MathContext(n),
            (n, twin) -> JapaneseDate.from(LocalDate.ofEpochDay(n)))) {
      assertTwinsMeet(maker);
      assertThat(Keys.hash(maker.make(1, false))).isEqualTo(Keys.hash(maker.make(2, false)));
      var column = new Columns(Use.WHOLE);
      IntStream.range(0, 100_000).forEach(n -> column.add(maker.make(n, false)));

      // With one hash for all, this would take billions of comparisons.
      assertThat(new KeyIndex(Codec.ENGINE).addAll(column, false)).endsWith(99_999);
    }
  }

  @Test
  void aKeyWhoseEqualsWouldDenyOneThatHasTravelledIsRefusedByName() {
    for (Object key :
        List.of(
            new Prehashed(DayOfWeek.MONDAY),
            new Prehashed(List.of(String.class)),
            new LazilyHashed(),
            new HashedWithItsClass(),
            new Handle(new StringBuilder()))) {
      assertThatThrownBy(() -> Keys.hash(Pair.of(1, key)))
          .isInstanceOf(CodecException.class)
          .hasMessageStartingWith(key.getClass().getName() + " cannot be a key");
    }
  }

  @Test
  void valuesOfTheJdkAndVertxAreKeys() {
    List<Currency> currencies = List.copyOf(Currency.getAvailableCurrencies());
    for (IntFunction<Object> maker :
        List.<IntFunction<Object>>of(
            currencies::get,
            n -> Map.entry(DayOfWeek.MONDAY, new int[] {n}),
            n -> Set.of(new byte[] {(byte) n}),
            n -> Pair.of(String.class, LocalDate.ofEpochDay(n)),
            n -> Buffer.buffer("b" + n),
            n -> ByteBuffer.allocate(4).putInt(0, n),
            n -> URI.create("a:" + n),
            n -> Path.of("p" + n),
            n -> BitSet.valueOf(new long[] {n}),
            n -> new java.sql.Timestamp(n),
            n -> new JsonObject().put("day", DayOfWeek.MONDAY).put("n", new JsonArray().add(n)))) {
      assertTwinsMeet(
          (n, twin) ->
              twin ? Codec.ENGINE.decode(Codec.ENGINE.encode(maker.apply(n))) : maker.apply(n));
      assertThat(IntStream.range(0, 100).mapToLong(n -> Keys.hash(maker.apply(n))).distinct())
          .hasSizeGreaterThan(95);
    }
    assertTwinsMeet((n, twin) -> twin ? JsonObject.of("n", n) : JsonObject.of("n", (long) n));
  }

  @Test
  void aCollectionsOwnEqualsIsRespected() {
    var labelled = new Labelled();
    labelled.label = "x";

    assertThat(Keys.equal(labelled, new Labelled())).isFalse();
    assertThat(Keys.equal(new Labelled(), new Labelled())).isTrue();
  }

  @Property(seed = "1", tries = 200)
  void decimalsAreEqualAsCompareToSaysAtAnyDepth(
      @ForAll BigInteger digits,
      @ForAll @IntRange(min = -999_999_999, max = 999_999_999) int scale,
      @ForAll @IntRange(max = 40) int zeros) {
    var number = new BigDecimal(digits, scale);
    var longer = new BigDecimal(digits.multiply(BigInteger.TEN.pow(zeros)), scale + zeros);
    var other = new BigDecimal(digits.add(BigInteger.ONE), scale);

    for (Function<BigDecimal, Object> nest :
        List.<Function<BigDecimal, Object>>of(
            x -> x,
            x -> new Priced("a", x),
            x -> List.of(Optional.of(x)),
            x -> Set.of(x, "a"),
            x -> Map.of(x, x),
            x -> new Object[] {x})) {
      assertThat(Keys.equal(nest.apply(number), nest.apply(longer))).isTrue();
      assertThat(Keys.hash(nest.apply(number))).isEqualTo(Keys.hash(nest.apply(longer)));
      assertThat(Keys.equal(nest.apply(number), nest.apply(other))).isFalse();
    }
  }

  private static void assertTwinsMeet(Maker maker) {
    for (int n = 0; n < 50; n++) {
      Object key = maker.make(n, false);
      Object twin = maker.make(n, true);
      String name = key.getClass().getName();

      assertThat(Keys.equal(key, twin)).as(name).isTrue();
      assertThat(Keys.hash(key)).as(name).isEqualTo(Keys.hash(twin));
      assertThat(Keys.hash(key, 5)).as(name).isEqualTo(Keys.hash(twin, 5));
      assertThat(Keys.equal(key, maker.make(n + 1, true))).as(name).isFalse();
    }
  }
}
