package dev.filbert.shuffle;

import dev.filbert.Pair;
import dev.filbert.flow.Downstream;
import dev.filbert.flow.Specializer;
import dev.filbert.flow.Workspace;
import dev.filbert.serial.Footprint;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates by key within a fixed size. When it is full it empties itself into its overflow, and
 * if keys hardly repeated it passes later pairs straight on. {@link CombineStep} feeds it.
 */
final class CombineTable {
  /** Enough keys to tell, from how often they repeat, roughly how many there are. */
  private static final int TRIAL_KEYS = 1 << 15;

  private static final int BYTES_PER_VALUE = 16;
  private static final int SAMPLED_VALUES = 8;

  private final Workspace workspace;
  private final long limit;
  private final boolean mayGiveUpEarly;
  private final Supplier<PairTarget> overflowSupplier;
  private final Aggregator aggregator;

  KeyIndex keys = new KeyIndex();
  Column values = new Column();

  /** How many pairs met a key that was already there, since the table was last empty. */
  long repeats;

  /** When {@link #repeats} reaches this, the aggregates, which may grow, are measured again. */
  long nextMeasure = 1;

  /** Set once the table has given up. */
  @Nullable PairTarget bypass;

  private @Nullable PairTarget overflow;
  private long keyBytes;
  private long valueBytes;

  /** {@code mayGiveUpEarly} suits the map side, where the reducers will combine anyway. */
  CombineTable(
      Workspace workspace,
      Aggregator aggregator,
      long limit,
      boolean mayGiveUpEarly,
      Supplier<PairTarget> overflow) {
    this.workspace = workspace;
    this.aggregator = aggregator;
    this.limit = limit;
    this.mayGiveUpEarly = mayGiveUpEarly;
    overflowSupplier = overflow;
  }

  /** {@code shared} says whether anything else may refer to the pairs' keys and values. */
  Downstream<Pair<Object, Object>> input(boolean shared) {
    return Specializer.create(
        CombineStep.class,
        aggregator.add(),
        aggregator.create(),
        this,
        workspace.codec(),
        shared,
        aggregator.isReduction());
  }

  boolean hasOverflowed() {
    return overflow != null;
  }

  void insert(Object key, int miss, Object aggregate) {
    keys.add(key, miss);
    values.add(aggregate);
    keyBytes += KeyIndex.BYTES_PER_KEY + BYTES_PER_VALUE;
    if (!(key instanceof Long)) {
      keyBytes += Footprint.of(key, workspace.codec());
    }
    if (values.holdsObjects()) {
      valueBytes += Footprint.of(aggregate, workspace.codec());
    }
    if (keyBytes + valueBytes > limit
        || (keys.size() == TRIAL_KEYS && mayGiveUpEarly && hasTooManyKeys())) {
      makeRoom();
    }
  }

  /**
   * Estimates the aggregates from a sample and from the one just changed, which may be a hot key's.
   */
  void measure(int changed) {
    int count = Math.min(SAMPLED_VALUES, values.size());
    double sampled = 0;
    for (int i = 0; i < count; i++) {
      sampled +=
          Footprint.of(
              values.get(Keys.partition(Keys.hash(repeats + i), values.size())), workspace.codec());
    }
    valueBytes =
        (long) (sampled / count * (values.size() - 1))
            + Footprint.of(values.get(changed), workspace.codec());
    nextMeasure = repeats + 1 + repeats / 8;
    if (keyBytes + valueBytes > limit) {
      makeRoom();
    }
  }

  /** The aggregates, in the order that their keys first came. */
  Iterator<Pair<Object, Object>> entries() {
    workspace.noteTable(keyBytes + valueBytes);
    return new Entries(keys, values);
  }

  /** Empties the table into its overflow. */
  void flush() {
    if (overflow == null) {
      overflow = overflowSupplier.get();
    }
    workspace.noteTable(keyBytes + valueBytes);
    for (int id = 0; id < keys.size(); id++) {
      overflow.write(keys.key(id), values.get(id));
    }
    keys = new KeyIndex();
    values = new Column();
    keyBytes = 0;
    valueBytes = 0;
    repeats = 0;
    nextMeasure = 1;
  }

  /** Drawing n of N keys repeats about n²/2N of them. */
  private boolean hasTooManyKeys() {
    double expectedKeys = (double) TRIAL_KEYS * TRIAL_KEYS / (2.0 * repeats + 1);
    return expectedKeys * (keyBytes + valueBytes) / TRIAL_KEYS > limit;
  }

  private void makeRoom() {
    if (keys.size() == 1 && !mayGiveUpEarly) {
      // One aggregate cannot be split, however large it is.
      return;
    }
    boolean paidOff = repeats > keys.size();
    flush();
    if (!paidOff) {
      bypass = overflow;
    }
  }

  private static final class Entries implements Iterator<Pair<Object, Object>> {
    private final KeyIndex keys;
    private final Column values;
    private int id;

    Entries(KeyIndex keys, Column values) {
      this.keys = keys;
      this.values = values;
    }

    @Override
    public boolean hasNext() {
      return id < keys.size();
    }

    @Override
    public Pair<Object, Object> next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      return new Pair<>(keys.key(id), values.get(id++));
    }
  }
}
