package dev.filbert.serial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Pair;
import dev.filbert.function.Mapper;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class CodecTest {
  private static final Codec CODEC = Codec.ENGINE;

  enum Colour {
    RED,
    GREEN {}
  }

  record Box(Object content, int count, Colour colour) {}

  static final class Bean {
    private final String name;
    Bean self = this;
    Object extra;

    Bean(String name, Object extra) {
      this.name = name;
      this.extra = extra;
    }
  }

  static final class Tagged extends ArrayList<String> {
    private static final long serialVersionUID = 1L;
    String tag;
  }

  @Property(seed = "1", tries = 400)
  void nestedValuesComeBackEqual(@ForAll("values") Object value) {
    var encoder = new Encoder(1);
    encoder.write(value);
    encoder.write("end");
    encoder.finish();

    Decoder decoder = new Decoder(CODEC).open(encoder.array(), encoder.size());
    assertThat(decoder.<Object>read()).isEqualTo(value);
    assertThat(decoder.<Object>read()).isEqualTo("end");
    assertThat(decoder.hasNext()).isFalse();
  }

  @Provide
  Arbitrary<Object> values() {
    Arbitrary<Object> leaves =
        Arbitraries.<Object>oneOf(
                Arbitraries.longs(),
                Arbitraries.integers(),
                Arbitraries.doubles(),
                Arbitraries.floats(),
                Arbitraries.shorts(),
                Arbitraries.bytes(),
                Arbitraries.chars(),
                Arbitraries.of(true, false),
                Arbitraries.of(Colour.class),
                Arbitraries.strings().ascii(),
                Arbitraries.strings().withCharRange('\0', '\uffff'),
                Arbitraries.bigDecimals())
            .injectNull(0.05);
    return Arbitraries.recursive(
        () -> leaves,
        inner ->
            Arbitraries.<Object>oneOf(
                inner.list().ofMaxSize(4),
                inner.set().ofMaxSize(4),
                inner.map(Optional::ofNullable),
                Arbitraries.maps(inner, inner).ofMaxSize(3),
                Combinators.combine(inner, inner).as(Pair::of),
                inner.map(content -> new Box(content, 7, Colour.GREEN))),
        0,
        3);
  }

  @Test
  void everydayTypesNeedNoRegistering() {
    List<Object> values =
        List.of(
            new JsonObject().put("a", new JsonArray().add(1).add(new JsonObject())),
            Path.of("a b/c"),
            UUID.randomUUID(),
            Instant.now(),
            LocalDate.of(2024, 2, 29),
            ZonedDateTime.parse("2024-03-31T03:00+02:00[Europe/Paris]"),
            new BigInteger("1".repeat(40)),
            List.of(1, 2, 3).subList(1, 3),
            Map.of("k", 1).keySet(),
            Collections.unmodifiableMap(new TreeMap<>(Map.of(1, 2))),
            new TreeSet<>(Set.of("b", "a")),
            EnumSet.of(Colour.GREEN),
            OptionalLong.of(3),
            Locale.FRANCE,
            java.net.URI.create("a:b"),
            new int[] {1, -1},
            new long[] {Long.MIN_VALUE},
            new double[] {-0.0},
            new float[] {1},
            new boolean[] {true},
            new char[] {'é'},
            new String[] {"a", null},
            new int[][] {{1}, {}},
            new byte[0]);

    values.forEach(value -> assertThat(roundTrip(value)).isEqualTo(value));
  }

  @Test
  void aPlainClassKeepsItsCyclesAndWhatItsFieldsHold() {
    var tagged = new Tagged();
    tagged.tag = "t";
    tagged.add("element");
    Mapper<Long, Long> doubling = x -> x * 2;

    Bean copy =
        (Bean)
            roundTrip(
                new Bean(
                    "b",
                    new ArrayList<>(
                        List.of(
                            tagged,
                            Optional.of(new Box(null, 1, Colour.RED)),
                            new AtomicLong(4),
                            doubling))));

    assertThat(copy.name).isEqualTo("b");
    assertThat(copy.self).isSameAs(copy);
    List<?> extra = (List<?>) copy.extra;
    assertThat(((Tagged) extra.get(0)).tag).isEqualTo("t");
    assertThat((Tagged) extra.get(0)).containsExactly("element");
    assertThat(extra.get(1)).isEqualTo(Optional.of(new Box(null, 1, Colour.RED)));
    assertThat((AtomicLong) extra.get(2)).hasValue(4);
    assertThat(extra.get(3)).isInstanceOf(Mapper.class);
  }

  @Test
  void whatCannotBeEncodedIsNamed() {
    assertThatThrownBy(() -> CODEC.encode(List.of(Thread.currentThread())))
        .isInstanceOf(CodecException.class)
        .hasMessageContaining("java.lang.Thread");
  }

  @Test
  void aMissingClassIsNamed() {
    byte[] frame = CODEC.encode(new Box(1, 1, Colour.RED));

    assertThatThrownBy(() -> Codec.of(ClassLoader.getPlatformClassLoader()).decode(frame))
        .hasMessageContaining(Box.class.getName() + " is missing");
  }

  @Test
  void onlyWhatCanChangeIsCopied() {
    Object fixed = new Box(Pair.of("a", LocalDate.EPOCH), 1, Colour.GREEN);
    Box changeable = new Box(new ArrayList<>(List.of(1)), 1, Colour.RED);

    assertThat(CODEC.detach(fixed)).isSameAs(fixed);
    assertThat(CODEC.detach(changeable).content)
        .isEqualTo(changeable.content)
        .isNotSameAs(changeable.content);
  }

  private static Object roundTrip(Object value) {
    return CODEC.decode(CODEC.encode(value));
  }
}
