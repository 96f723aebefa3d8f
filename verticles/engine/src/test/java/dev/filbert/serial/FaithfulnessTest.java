package dev.filbert.serial;

import static dev.filbert.serial.OrdinaryObjectsTest.asCapture;
import static dev.filbert.serial.OrdinaryObjectsTest.asElement;
import static java.lang.String.CASE_INSENSITIVE_ORDER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Pair;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.*;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** An object arrives as it left, or is refused by name. */
@SuppressWarnings({"serial", "JavaUtilDate", "JdkObsolete", "IdentityHashMapUsage"})
class FaithfulnessTest {
  private static final List<UnaryOperator<Object>> WAYS =
      List.of(
          OrdinaryObjectsTest::asElement,
          OrdinaryObjectsTest::asCapture,
          value -> new Snapshots(Codec.ENGINE).of(value));

  static class Node implements Serializable, Comparable<Node> {
    Object held;
    String name;

    Node(String name) {
      this.name = name;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Node node && name.equals(node.name);
    }

    @Override
    public int hashCode() {
      return name.hashCode();
    }

    @Override
    public int compareTo(Node other) {
      return name.compareTo(other.name);
    }
  }

  static final class Hooked extends Node {
    transient int revivals;

    Hooked() {
      super("hooked");
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      revivals = 1;
    }
  }

  static final class Account implements Serializable {
    transient long balance;
    transient Thread worker = Thread.currentThread();
    transient List<Object> open;
    transient Set<Object> cachedKeys;
    transient int cachedHash;
    Object shared;
  }

  static final class Recent extends LinkedHashMap<String, Object> {
    transient int limit;

    Recent() {
      super(4, 1, true);
    }
  }

  static final class Local extends ThreadLocal<String> implements Serializable {}

  static final class Unit implements Serializable {
    static final Unit METRE = new Unit("m");
    final String symbol;

    Unit(String symbol) {
      this.symbol = symbol;
    }
  }

  static class Base {
    final Object lock = new Object();
    int rate;
  }

  static final class Derived extends Base implements Serializable {}

  record Two(Object first, Object second) {}

  record Tidy(String name, List<Node> nodes, int[] codes) {
    Tidy {
      name = name.strip();
      nodes = List.copyOf(nodes);
      codes = codes.clone();
    }
  }

  record Halved(long number) {
    Halved {
      number = number > 1000 ? number / 2 : number;
    }
  }

  record Reversed(List<Integer> numbers) {
    Reversed {
      Collections.reverse(numbers);
    }
  }

  record Wide(byte a, long b, float c, double d, boolean e, String f, int[] g) {}

  @Property(seed = "1", tries = 200)
  void aHashTableKeepsItsOrderAndGrowsAsTheOriginalDoes(@ForAll long seed) {
    var random = new Random(seed);
    int capacity = 1 << random.nextInt(3, 9);
    Map<Long, Long> map =
        random.nextBoolean() ? new HashMap<>(capacity) : new ConcurrentHashMap<>(capacity);
    Set<Long> set = new HashSet<>(1 << random.nextInt(4, 10));
    Map<Long, Long> mapCopy = null;
    Set<Long> setCopy = null;
    for (int step = 0; step < 30; step++) {
      long key = random.nextInt(100_000);
      map.merge(key, 1L, Long::sum);
      set.add(key);
      if (step > 0) {
        mapCopy.merge(key, 1L, Long::sum);
        setCopy.add(key);
        assertThat(mapCopy).containsExactlyEntriesOf(map);
        assertThat(setCopy).containsExactlyElementsOf(set);
      }
      mapCopy = Codec.ENGINE.detach(map);
      setCopy = Codec.ENGINE.detach(set);
    }
  }

  static final class Slots implements Serializable {
    static final Object FREE = new Object();
    static final Object REMOVED = new Object();
    final Object[] slots = {REMOVED, FREE, new Object(), FREE};
  }

  @Test
  void aDigestHeedsOnlyAnOrderThatACollectionPromises() {
    var digest = new Digest(Codec.ENGINE);

    assertThat(digest.of(new PriorityQueue<>(List.of(1, 2, 3))))
        .isEqualTo(digest.of(new PriorityQueue<>(List.of(1, 3, 2))))
        .isNotEqualTo(digest.of(new PriorityQueue<>(List.of(1, 2, 4))));
    assertThat(digest.of(List.of(1, 2, 3))).isNotEqualTo(digest.of(List.of(1, 3, 2)));
  }

  @Test
  void aBareObjectThatIsAConstantArrivesAsItself() {
    var slots = new Slots();

    for (UnaryOperator<Object> way : WAYS) {
      Object[] copy = ((Slots) way.apply(slots)).slots;
      assertThat(copy).startsWith(Slots.REMOVED, Slots.FREE).endsWith(Slots.FREE);
      assertThat(copy[2]).isExactlyInstanceOf(Object.class).isNotIn(slots.slots);
    }
  }

  @Test
  void statisticsKeepWhatTheirSumRoundsOff() {
    var random = new Random(1);
    var kept = new DoubleSummaryStatistics();
    var copied = new DoubleSummaryStatistics();

    for (int i = 0; i < 1000; i++) {
      double value = i == 0 ? 1 : random.nextDouble();
      kept.accept(value);
      copied.accept(value);
      copied = Codec.ENGINE.detach(copied);
      assertThat(copied.getSum()).isEqualTo(kept.getSum());
    }
  }

  @Test
  void capturedAndOuterFieldsTravel() {
    int captured = Integer.parseInt("7");
    class Outer {
      int own = 5;

      IntSupplier inner() {
        return new IntSupplier() {
          @Override
          public int getAsInt() {
            return own * captured;
          }
        };
      }
    }

    assertThat(asElement(new Outer().inner()).getAsInt()).isEqualTo(35);
  }

  @Test
  void ordersSurviveBehindEveryView() {
    var map = new TreeMap<String, Integer>(CASE_INSENSITIVE_ORDER);
    map.putAll(Map.of("A", 1, "b", 2));
    var queue = new PriorityQueue<Integer>(Comparator.reverseOrder());
    queue.addAll(List.of(1, 3));
    var accessed = new LinkedHashMap<String, Integer>(4, 1, true);
    accessed.putAll(map);

    for (UnaryOperator<Object> way : WAYS) {
      for (Object view :
          List.of(
              map.descendingMap(),
              map.headMap("z"),
              map.keySet(),
              map.descendingKeySet(),
              Collections.unmodifiableMap(map),
              Collections.unmodifiableMap(map).keySet(),
              Collections.synchronizedMap(map),
              Collections.unmodifiableSortedMap(map))) {
        Object copy = way.apply(view);
        assertThat(copy).hasToString(view.toString());
        assertThat((copy instanceof Map<?, ?> m ? m.keySet() : (Set<?>) copy).contains("a"))
            .isTrue();
      }
      assertThat(((Queue<?>) way.apply(queue)).peek()).isEqualTo(3);
      var copy = (Map<?, ?>) way.apply(accessed);
      assertThat(copy.get("A")).isEqualTo(1);
      assertThat(copy).hasToString("{b=2, A=1}");
    }
  }

  @Test
  void anObjectThatIsHeldTwiceStaysOne() {
    var list = new ArrayList<>(List.of(1));
    for (UnaryOperator<Object> way : WAYS) {
      for (Object shared :
          List.of(list, new byte[1], new Node("n"), new Date(), new Two(list, 1))) {
        Two copy = (Two) way.apply(new Two(shared, new AtomicReference<>(Pair.of(1, shared))));

        assertThat(((Pair<?, ?>) ((AtomicReference<?>) copy.second).get()).value())
            .isSameAs(copy.first)
            .isNotSameAs(shared);
      }
      List<Object> cyclic = new ArrayList<>(List.of(list, list));
      cyclic.add(cyclic);
      List<?> copied = (List<?>) way.apply(cyclic);
      assertThat(copied.get(0)).isSameAs(copied.get(1)).isNotSameAs(list);
      assertThat(copied.get(2) == copied).isTrue();
      Two viewed = (Two) way.apply(new Two(Collections.unmodifiableList(list), list));
      ((List<?>) viewed.second).clear();
      assertThat((List<?>) viewed.first).isEmpty();
      assertThat(way.apply(Unit.METRE)).isSameAs(Unit.METRE);
    }
  }

  @Test
  void anIdentityMapKeepsItsKeysOrIsRefused() {
    var key = new Node("n");
    Map<Object, Integer> map = new IdentityHashMap<>(Map.of(key, 1));
    map.put(new Node("n"), 2);

    Two copy = asElement(new Two(map, key));

    assertThat(((Map<?, ?>) copy.first).get(copy.second)).isEqualTo(1);
    assertThat((Map<?, ?>) copy.first).hasSize(2);
    assertRefused(map.keySet(), "IdentityHashMap");
    assertRefused(new IdentityHashMap<>(Map.of("text", 1)), "IdentityHashMap");
  }

  @Test
  void transientStateTravelsIfItCan() {
    var account = new Account();
    account.balance = 5;
    account.cachedHash = 9;
    account.cachedKeys = new HashMap<>().keySet();
    account.shared = new Node("n");
    account.open = new ArrayList<>(List.of(account.shared, Thread.currentThread()));
    var recent = new Recent();
    recent.limit = 3;
    recent.put("self", recent);

    for (UnaryOperator<Object> way : WAYS) {
      var copy = (Account) way.apply(account);
      assertThat(Arrays.asList(copy.balance, copy.worker, copy.open, copy.cachedHash, copy.shared))
          .containsExactly(5L, Thread.currentThread(), null, 0, new Node("n"));
      assertThat(copy.cachedKeys).isNull();
      var map = (Recent) way.apply(recent);
      assertThat(map.limit).isEqualTo(3);
      assertThat(map.get("self") == map).isTrue();
    }
  }

  @Test
  void theStateOfASuperclassThatIsNotSerializableTravels() {
    var derived = new Derived();
    derived.rate = 3;

    assertThat(asCapture(derived)).matches(copy -> copy.rate == 3 && copy.lock != null);
  }

  @Test
  void whatCannotTravelIsNamedWithItsPath() {
    var node = new Node("n");
    node.held = Optional.of(new StringJoiner(","));
    var changed = new Node("a");
    var set = new HashSet<>(List.of(changed, new Node("b")));
    changed.name = "b";

    assertRefused(node, "java.util.StringJoiner", "has the field 'held'");
    assertRefused(new Local(), "Local");
    assertRefused(new TreeSet<String>((a, b) -> b.compareTo(a)), "java.util.Comparator lambda");
    assertRefused(set, "HashSet would lose elements");
  }

  @Test
  void cyclesThroughCollectionsAndHooksComeBackWhole() {
    List<UnaryOperator<Collection<Node>>> holders =
        List.of(HashSet::new, TreeSet::new, List::copyOf, PriorityQueue::new, Vector::new);
    for (UnaryOperator<Object> way : WAYS) {
      for (var holder : holders) {
        for (Node ann : List.of(new Node("ann"), new Hooked())) {
          var bob = new Node("bob");
          ann.held = holder.apply(List.of(bob));
          bob.held = holder.apply(List.of(ann));

          Node copy = (Node) way.apply(ann);

          var back = (Collection<?>) ((Node) ((Collection<?>) copy.held).iterator().next()).held;
          assertThat(back.contains(copy)).isTrue();
          assertThat(back.iterator().next()).isSameAs(copy);
          assertThat(copy instanceof Hooked hooked ? hooked.revivals : 1).isEqualTo(1);
          assertThat(Footprint.of(copy)).isPositive();
        }
      }
    }
  }

  @Test
  void cyclesThatCannotBeRebuiltAreRefused() {
    var node = new Node("n");
    node.held = new Two(node, null);
    assertThat(((Two) asElement(node).held).first).isEqualTo(node);
    assertRefused(node.held, "Two", "cycle");
    node.held = List.of(node);
    assertRefused(node.held, "List.of", "cycle");
    node.held = new Hashtable<>(Map.of(node, 1));
    assertRefused(node, "Hashtable");
    Set<Object> self = new HashSet<>();
    self.add(self);
    assertRefused(self, "HashSet");
  }

  @Property(seed = "1", tries = 200)
  void aRandomGraphKeepsItsShape(@ForAll long seed) {
    var random = new Random(seed);
    List<Node> nodes = IntStream.range(0, 12).mapToObj(i -> new Node("n" + i)).toList();
    List<UnaryOperator<Collection<Node>>> holders =
        List.of(ArrayList::new, LinkedHashSet::new, TreeSet::new, List::copyOf, Vector::new);
    for (Node node : nodes) {
      node.held =
          holders
              .get(random.nextInt(holders.size()))
              .apply(random.ints(random.nextInt(4), 0, 12).mapToObj(nodes::get).toList());
    }
    var encoder = new Encoder(1);
    encoder.write(Pair.of(1, nodes));
    encoder.write(nodes);
    encoder.finish();
    Decoder decoder = new Decoder(Codec.ENGINE).open(encoder.array(), encoder.size());
    decoder.read();

    List<Node> copies = decoder.read();

    for (int i = 0; i < nodes.size(); i++) {
      var held = (Collection<?>) copies.get(i).held;
      assertThat(held).isEqualTo(nodes.get(i).held);
      held.forEach(next -> assertThat(next).isSameAs(copies.get(nodes.indexOf(next))));
    }
  }

  @Test
  void deepValuesAreCarriedUpToALimitAndSharedOnesStaySmall() {
    Node chain = null;
    Object doubling = 1;
    for (int i = 0; i <= Nesting.LIMIT; i++) {
      var head = new Node("n" + i);
      head.held = chain;
      chain = head;
      doubling = i < 5000 ? new Two(doubling, doubling) : doubling;
    }

    int length = 0;
    for (Node at = (Node) asElement(chain.held); at != null; at = (Node) at.held) {
      length++;
    }
    assertThat(length).isEqualTo(Nesting.LIMIT);
    assertRefused(chain, "Node", "levels deep");
    assertThat(Immutability.holdsFor(doubling)).isTrue();
    assertThat(Footprint.of(doubling)).isLessThan(1 << 20);
    assertThat(asElement(doubling).getClass()).isEqualTo(Two.class);
  }

  @Test
  void aRecordThatItsConstructorWouldChangeIsRefusedAlsoOnceItIsHot() {
    var tidy = new Tidy(" a ", List.of(new Node("n")), new int[] {1});
    for (int uses : new int[] {1, HotHandle.HOT_USES + 1}) {
      assertThat(asElement(Collections.nCopies(uses, 1).stream().map(Halved::new).toList()))
          .hasSize(uses);
      assertRefused(new Halved(4000), "Halved", "'number'");
    }

    assertThat(asElement(tidy)).usingRecursiveComparison().isEqualTo(tidy);
    assertThat(asCapture(tidy)).usingRecursiveComparison().isEqualTo(tidy);
    assertRefused(new Reversed(new ArrayList<>(List.of(1, 2))), "Reversed");
    assertThat(PlainConstructors.include(Wide.class.getDeclaredConstructors()[0])).isTrue();
    assertThat(PlainConstructors.include(Halved.class.getDeclaredConstructors()[0])).isFalse();
  }

  @Test
  void onlyWhatNothingCanChangeIsImmutable() {
    assertThat(
            List.<Object>of(
                List.of("a"), Map.of(1, Set.of(Locale.UK)), Map.entry(1, 2), new Unit("g")))
        .allMatch(Immutability::holdsFor);
    assertThat(
            List.<Object>of(
                List.of(new Node("n")),
                Arrays.asList(1),
                Collections.unmodifiableList(new ArrayList<>()),
                new java.time.DateTimeException("mutable"),
                new Date(),
                new Account()))
        .noneMatch(Immutability::holdsFor);
  }

  @Test
  void aFootprintDoesNotDependOnTheOrderOfASet() {
    List<Node> nodes = IntStream.range(0, 200).mapToObj(i -> new Node("x".repeat(i))).toList();

    assertThat(Footprint.of(new HashSet<>(nodes))).isEqualTo(Footprint.of(Set.copyOf(nodes)));
  }

  private static void assertRefused(Object value, String... words) {
    assertThatThrownBy(() -> asElement(value))
        .isInstanceOf(CodecException.class)
        .hasMessageContainingAll(words);
    assertThatThrownBy(() -> asCapture(value)).hasMessageContainingAll(words);
  }
}
