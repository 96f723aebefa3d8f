package dev.filbert.shuffle;

import dev.filbert.Pair;
import dev.filbert.flow.Downstream;
import dev.filbert.flow.Specializer;
import dev.filbert.flow.Workspace;
import dev.filbert.serial.Codec;
import java.util.Iterator;
import java.util.NoSuchElementException;

/**
 * Aggregates by key within a fixed size. When it is full it empties itself into its overflow, and
 * if keys hardly repeated it passes later pairs straight on.
 */
final class CombineTable implements Downstream<PairBatch> {
  /** Enough keys to tell, from how often they repeat, roughly how many there are. */
  private static final int TRIAL_KEYS = 1 << 15;

  private static final int BYTES_PER_VALUE = 16;
  private static final int SAMPLED_VALUES = 8;

  /** Applies the user's functions to a batch. {@link FoldLoop} is its template. */
  interface Fold {
    /** Adds each value to the aggregate that has its id, or starts that one if it is the next. */
    void into(Column aggregates, int[] ids, Column values) throws Exception;

    /** Turns each value into an aggregate of its own. */
    void startEach(Column values) throws Exception;
  }

  private final Workspace workspace;
  private final long limit;
  private final boolean shared;
  private final boolean mapSide;
  private final boolean reduction;
  private final Fold fold;
  private final PairTarget overflow;

  private KeyIndex keys;
  private Column values = new Column();
  private long valueBytes;

  /** How many pairs met a key that was already there, since the table was last empty. */
  private long repeats;

  /** When {@link #repeats} reaches this, the aggregates, which may grow, are measured again. */
  private long nextMeasure = 1;

  @SuppressWarnings("UnusedVariable") // Storing what was prefetched keeps the loads alive.
  private long prefetched;

  private boolean overflowed;
  private boolean bypassing;

  /**
   * @param shared whether anything else may refer to the keys and values that it will be given
   * @param mapSide whether reducers will combine anyway, so that it may give up early
   */
  CombineTable(
      Workspace workspace,
      Aggregator aggregator,
      long limit,
      boolean shared,
      boolean mapSide,
      PairTarget overflow) {
    this.workspace = workspace;
    this.limit = limit;
    this.shared = shared;
    this.mapSide = mapSide;
    this.overflow = overflow;
    reduction = aggregator.isReduction();
    keys = new KeyIndex(workspace.codec());
    fold =
        Specializer.create(
            FoldLoop.class, aggregator.add(), aggregator.create(), workspace, shared, reduction);
  }

  @Override
  public void accept(PairBatch batch) throws Exception {
    if (bypassing) {
      if (!reduction) {
        fold.startEach(batch.values());
      }
      overflow.write(batch.keys(), batch.values());
      return;
    }
    int before = keys.size();
    int[] ids = keys.addAll(batch.keys(), shared);
    if (before > KeyIndex.PREFETCH_FROM) {
      prefetched = values.prefetch(ids, batch.size());
    }
    fold.into(values, ids, batch.values());
    repeats += batch.size() - (keys.size() - before);
    if (values.holdsObjects()) {
      measure(before, ids[batch.size() - 1]);
    }
    boolean trialEnds = mapSide && before < TRIAL_KEYS && keys.size() >= TRIAL_KEYS;
    // One aggregate cannot be split, however large it is; but a reducer can take it over.
    if ((bytes() > limit && (mapSide || keys.size() > 1)) || (trialEnds && hasTooManyKeys())) {
      bypassing = repeats <= keys.size();
      flush();
    }
  }

  boolean hasOverflowed() {
    return overflowed;
  }

  /** The aggregates, in the order that their keys first came. */
  Iterator<Pair<Object, Object>> entries() {
    workspace.noteTable(bytes());
    return new Entries(keys.keys(), values);
  }

  /** Empties the table into its overflow. */
  void flush() {
    workspace.noteTable(bytes());
    overflowed = true;
    overflow.write(keys.keys(), values);
    keys = new KeyIndex(workspace.codec());
    values = new Column();
    valueBytes = 0;
    repeats = 0;
    nextMeasure = 1;
  }

  private long bytes() {
    return keys.bytes() + (long) BYTES_PER_VALUE * values.size() + valueBytes;
  }

  /**
   * Counts the new aggregates. Now and then it samples all, and one just changed, which may be hot.
   */
  private void measure(int firstNew, int changed) {
    Codec codec = workspace.codec();
    for (int id = firstNew; id < values.size(); id++) {
      valueBytes += values.footprintAt(id, codec);
    }
    if (repeats >= nextMeasure) {
      int count = Math.min(SAMPLED_VALUES, values.size());
      double sampled = 0;
      for (int i = 0; i < count; i++) {
        sampled += values.footprintAt(Keys.partition(Keys.hash(repeats + i), values.size()), codec);
      }
      valueBytes =
          (long) (sampled / count * (values.size() - 1)) + values.footprintAt(changed, codec);
      nextMeasure = repeats + 1 + repeats / 8;
    }
  }

  /** Drawing n of N keys repeats about n²/2N of them. */
  private boolean hasTooManyKeys() {
    return keys.size() / (2.0 * repeats + 1) * bytes() > limit;
  }

  private static final class Entries implements Iterator<Pair<Object, Object>> {
    private final Column keys;
    private final Column values;
    private int id;

    Entries(Column keys, Column values) {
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
      return new Pair<>(keys.get(id), values.get(id++));
    }
  }
}
