package dev.filbert.measure;

import dev.filbert.Pair;
import dev.filbert.key.KeyOrder;
import dev.filbert.spi.Vouched;
import java.util.ArrayList;
import java.util.List;

/** The elements with the greatest keys so far. Of equal keys, the earlier leads. */
final class Podium implements Vouched {
  private final int limit;
  private final List<Pair<?, ?>> entries = new ArrayList<>(2);

  /** The entry that a later one must beat, once there are enough. */
  private int last = -1;

  private Podium(int limit) {
    this.limit = limit;
  }

  /** A state is a podium, or one pair of a key and its element. */
  static Podium of(Object state, int limit) {
    return state instanceof Podium podium ? podium : new Podium(limit).plus(state);
  }

  Podium plus(Object state) {
    if (state instanceof Podium later) {
      later.entries.forEach(this::plus);
    } else if (limit > 0 && (last < 0 || rank((Pair<?, ?>) state, entries.get(last)) < 0)) {
      entries.add((Pair<?, ?>) state);
      if (entries.size() == 2L * limit) {
        entries.sort(Podium::rank);
        entries.subList(limit, entries.size()).clear();
        last = limit - 1;
      }
    }
    return this;
  }

  List<Object> elements() {
    List<Object> elements = new ArrayList<>();
    entries.stream()
        .sorted(Podium::rank)
        .limit(limit)
        .forEachOrdered(it -> elements.add(it.value()));
    return elements;
  }

  private static int rank(Pair<?, ?> a, Pair<?, ?> b) {
    return KeyOrder.compare(b.key(), a.key());
  }
}
