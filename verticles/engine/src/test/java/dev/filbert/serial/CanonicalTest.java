package dev.filbert.serial;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CanonicalTest {
  /** All have one hash code, so a table has them in the order of their coming. */
  private static final List<String> KEYS = List.of("AaAa", "AaBB", "BBAa", "BBBB");

  private static final class Node {
    final Set<Node> neighbours = new HashSet<>();
  }

  @Test
  void theOrderOfAHashTableDoesNotCount() {
    Set<String> hashes = new HashSet<>();
    for (int seed = 0; seed < 20; seed++) {
      List<String> keys = new ArrayList<>(KEYS);
      Collections.shuffle(keys, new Random(seed));
      Map<Object, Object> map = new HashMap<>(1 << seed % 8);
      keys.forEach(key -> map.put(key, Set.copyOf(keys)));
      hashes.add(Canonical.hash(List.of(map, Collections.unmodifiableSet(new HashSet<>(keys)))));
    }
    assertThat(hashes).hasSize(1);
  }

  @Test
  void everythingElseDoes() {
    var different =
        Stream.of(
            "Aa",
            "BB",
            1,
            1L,
            0.0,
            -0.0,
            Map.of("a", 1, "b", 2),
            Map.of("a", 2, "b", 1),
            Set.of("a", "b"),
            List.of("a", "b"),
            new LinkedHashSet<>(List.of("a", "b")),
            new LinkedHashSet<>(List.of("b", "a")));
    assertThat(different.map(value -> Canonical.hash(value))).doesNotHaveDuplicates();
  }

  @Test
  void aCycleThroughATableEnds() {
    var node = new Node();
    String alone = Canonical.hash(node);
    node.neighbours.add(node);
    assertThat(Canonical.hash(node)).isNotEqualTo(alone);
  }
}
