package dev.filbert.generator;

import static dev.filbert.generator.Kind.Use.KEY;
import static dev.filbert.generator.Kind.Use.ORDERED;
import static dev.filbert.generator.Kind.Use.VALUE;

import dev.filbert.generator.Specimens.Bean;
import dev.filbert.generator.Specimens.Box;
import dev.filbert.generator.Specimens.Cents;
import dev.filbert.generator.Specimens.Entry;
import dev.filbert.generator.Specimens.Flat;
import dev.filbert.generator.Specimens.Fraction;
import dev.filbert.generator.Specimens.Name;
import dev.filbert.generator.Specimens.Ring;
import dev.filbert.generator.Specimens.Shift;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.AbstractMap.SimpleEntry;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Currency;
import java.util.Date;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import java.util.function.ObjLongConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A kind of key or value. Each object stands for a number, which is all that the model knows. */
@SuppressWarnings({"ImmutableEnumChecker", "JdkObsolete", "JavaUtilDate"})
enum Kind {
  LONG(of(n -> n, n -> n), KEY, ORDERED, VALUE),
  INTEGER(of(n -> (int) n, n -> n), KEY, ORDERED),
  STRING(
      of(n -> "a prefix, é€ " + (Kind.PAD + n), s -> Long.parseLong(s.substring(13)) - Kind.PAD),
      KEY,
      ORDERED,
      VALUE),
  COLLIDING_STRING(
      of(
          n -> Long.toBinaryString(n + 1024).replace("0", "Aa").replace("1", "BB"),
          s -> Long.parseLong(s.replace("Aa", "0").replace("BB", "1"), 2) - 1024),
      KEY,
      ORDERED),
  ENUM(oneOf(List.of(DayOfWeek.values())), KEY, ORDERED),
  ODD_DOUBLE(oneOf(List.of(-1 / 0.0, -1.5, -0.0, 0.0, 1 / 0.0, Double.NaN)), KEY, ORDERED),
  /** Their sums round, so the last bits tell in which order they were added. */
  TENTHS(of(n -> n * 0.1, d -> Math.round(d * 10)), VALUE),
  DECIMAL(spelled(Kind::decimal, BigDecimal::longValueExact), KEY, ORDERED, VALUE),
  DECIMAL_IN_RECORD(
      spelled((n, spelling) -> new Box<>(decimal(n, spelling)), box -> box.content().longValue()),
      KEY,
      ORDERED),
  RECORD(of(n -> new Flat(n / 2, n % 2 == 0 ? -0.0 : 0.0, Float.NaN), Flat::number), KEY, ORDERED),
  LONGS(of(n -> new long[] {n}, a -> a[0]).set((a, n) -> a[0] = n), KEY, ORDERED, VALUE),
  BYTES(
      of(n -> ByteBuffer.allocate(8).putLong(n).array(), a -> ByteBuffer.wrap(a).getLong())
          .set((a, n) -> ByteBuffer.wrap(a).putLong(n)),
      KEY,
      VALUE),
  LIST(
      Kind.<List<Long>>spelled(
              (n, spelling) ->
                  spelling % 2 == 0 ? new ArrayList<>(List.of(n)) : new LinkedList<>(List.of(n)),
              list -> list.get(0))
          .set((list, n) -> list.set(0, n)),
      KEY,
      ORDERED,
      VALUE),
  ARRAY_IN_RECORD(
      of(n -> new Box<>(List.of(new long[] {n})), box -> box.content().get(0)[0])
          .set((box, n) -> box.content().get(0)[0] = n),
      KEY,
      ORDERED,
      VALUE),
  ARRAY_IN_OPTIONAL(of(n -> Optional.of(new int[] {(int) n}), o -> o.orElseThrow()[0]), KEY),
  SET(
      Kind.<Set<Long>>spelled(
          (n, spelling) -> spelling % 2 == 0 ? Set.of(n, -1L) : new HashSet<>(List.of(n, -1L)),
          Collections::max),
      KEY,
      VALUE),
  BEAN(of(Bean::new, bean -> bean.number).set((bean, n) -> bean.number = n), KEY, VALUE),
  BEAN_IN_ENTRY(
      of(n -> new SimpleEntry<>("a", new Bean(n)), entry -> entry.getValue().number)
          .set((entry, n) -> entry.getValue().number = n),
      KEY,
      VALUE),
  BEAN_IN_ENUM_MAP(
      of(n -> new EnumMap<>(Map.of(DayOfWeek.MONDAY, new Bean(n))), map -> only(map).number)
          .set((map, n) -> only(map).number = n),
      KEY,
      VALUE),
  BEAN_IN_CONCURRENT_MAP(
      of(n -> new ConcurrentHashMap<>(Map.of("a", new Bean(n))), map -> only(map).number)
          .set((map, n) -> only(map).number = n),
      VALUE),
  MAP_ENTRY(of(n -> Map.entry(DayOfWeek.MONDAY, n), Map.Entry::getValue), KEY, VALUE),
  BIG_INTEGER(of(BigInteger::valueOf, BigInteger::longValue), KEY, ORDERED, VALUE),
  ID(of(n -> new UUID(7, n), UUID::getLeastSignificantBits), KEY, ORDERED),
  DAY(of(LocalDate::ofEpochDay, LocalDate::toEpochDay), KEY, ORDERED),
  INSTANT(of(Instant::ofEpochMilli, Instant::toEpochMilli), KEY, ORDERED, VALUE),
  CURRENCY(oneOf(Stream.of("EUR", "USD", "JPY").map(Currency::getInstance).toList()), KEY),
  CLASS(oneOf(List.of(String.class, int.class, long[].class, Bean.class)), KEY),
  BITS(of(n -> BitSet.valueOf(new long[] {n, 1}), bits -> bits.toLongArray()[0]), KEY, VALUE),
  ATOMIC(of(AtomicLong::new, AtomicLong::get).set(AtomicLong::set), VALUE),
  BUILDER(
      of(n -> new StringBuilder().append(n), text -> Long.parseLong(text.toString()))
          .set((text, n) -> text.replace(0, text.length(), "" + n)),
      VALUE),
  STATISTICS(
      of(n -> LongStream.of(n).summaryStatistics(), LongSummaryStatistics::getSum)
          .set((statistics, n) -> statistics.accept(n - statistics.getSum())),
      VALUE),
  BYTE_BUFFER(
      of(n -> ByteBuffer.allocate(8).putLong(0, n), bytes -> bytes.getLong(0))
          .set((bytes, n) -> bytes.putLong(0, n)),
      KEY,
      VALUE),
  BUFFER(
      of(n -> Buffer.buffer().appendLong(n), bytes -> bytes.getLong(0))
          .set((bytes, n) -> bytes.setLong(0, n)),
      KEY,
      VALUE),
  JSON(
      of(n -> new JsonObject().put("n", n), json -> json.getLong("n"))
          .set((json, n) -> json.put("n", n)),
      KEY,
      VALUE),
  DATE(of(Date::new, Date::getTime).set(Date::setTime), KEY, ORDERED, VALUE),
  ZONED_TIME(
      of(
          n -> Instant.ofEpochSecond(n).atZone(ZoneId.of("Europe/Oslo")),
          ZonedDateTime::toEpochSecond),
      KEY,
      ORDERED,
      VALUE),
  PATH(of(n -> Path.of("a", "" + n), path -> Long.parseLong("" + path.getName(1))), KEY, VALUE),
  DECIMAL_IN_MAP(
      spelled(
          (n, spelling) -> Map.of(decimal(n, spelling), new int[] {7}),
          map -> map.keySet().iterator().next().longValue()),
      KEY),
  HEAP(
      of(Kind::greatestFirst, PriorityQueue::peek)
          .set(
              (heap, n) -> {
                heap.poll();
                heap.add(n);
              }),
      VALUE),
  IGNORING_CASE(spelled(Name::of, Name::number), KEY, VALUE),
  FRACTION(spelled(Fraction::of, Fraction::number), KEY, VALUE),
  PARTLY_COMPARED(
      spelled(Entry::new, entry -> entry.id[0]).set((entry, n) -> entry.id[0] = n), KEY, VALUE),
  ENUM_IN_HASH_CODE(of(Shift::new, Shift::number), KEY),
  INNER_CLASS(of(n -> new Bean(n).new Part(), Bean.Part::number), VALUE),
  ANONYMOUS_CLASS(of(Kind::capturing, LongSupplier::getAsLong), VALUE),
  COMPARATOR_IN_VIEW(of(Kind::ignoringCase, map -> map.get("N")), VALUE),
  CYCLE(of(Ring::new, Ring::number), VALUE),
  /** The one kind that Filbert may refuse, since no copy of it could be right. */
  SCALING_RECORD(of(Cents::new, cents -> cents.amount() / 100), VALUE);

  enum Use {
    KEY,
    /** Its natural order is that of its numbers. */
    ORDERED,
    VALUE
  }

  /** Makes an object. Objects of one number and different spellings are equal as keys. */
  interface Maker<T> {
    T make(long number, int spelling);
  }

  /**
   * @param setter changes an object in place; null if it is immutable
   * @param count how many numbers it can stand for
   */
  record Form<T>(Maker<T> maker, ToLongFunction<T> reader, ObjLongConsumer<T> setter, int count) {
    Form<T> set(ObjLongConsumer<T> change) {
      return new Form<>(maker, reader, change, count);
    }
  }

  private static final long PAD = 1_000_000_000_000_000L;

  final Form<Object> form;
  private final List<Use> uses;

  @SuppressWarnings("unchecked")
  Kind(Form<?> form, Use... uses) {
    this.form = (Form<Object>) form;
    this.uses = List.of(uses);
  }

  static List<Kind> all(Use use) {
    return Stream.of(values()).filter(kind -> kind.is(use)).toList();
  }

  boolean is(Use use) {
    return uses.contains(use);
  }

  private static <T> Form<T> of(LongFunction<T> maker, ToLongFunction<T> reader) {
    return spelled((number, spelling) -> maker.apply(number), reader);
  }

  private static <T> Form<T> spelled(Maker<T> maker, ToLongFunction<T> reader) {
    return new Form<>(maker, reader, null, Integer.MAX_VALUE);
  }

  private static <T> Form<T> oneOf(List<T> all) {
    return new Form<>((n, spelling) -> all.get((int) n), all::indexOf, null, all.size());
  }

  private static BigDecimal decimal(long number, int spelling) {
    BigDecimal whole = BigDecimal.valueOf(number);
    return spelling % 4 == 3 ? whole.stripTrailingZeros() : whole.setScale(spelling % 4);
  }

  private static Bean only(Map<?, Bean> map) {
    return map.values().iterator().next();
  }

  private static PriorityQueue<Long> greatestFirst(long number) {
    var heap = new PriorityQueue<Long>(Collections.reverseOrder());
    heap.addAll(List.of(-1L, number));
    return heap;
  }

  private static LongSupplier capturing(long number) {
    return new LongSupplier() {
      @Override
      public long getAsLong() {
        return number;
      }
    };
  }

  private static Map<String, Long> ignoringCase(long number) {
    Map<String, Long> map = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    map.put("n", number);
    return Collections.unmodifiableMap(map);
  }
}
