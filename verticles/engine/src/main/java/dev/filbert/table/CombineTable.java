package dev.filbert.table;

import dev.filbert.Pair;
import dev.filbert.column.Columns;
import dev.filbert.column.Layout;
import dev.filbert.column.PairBatch;
import dev.filbert.column.Use;
import dev.filbert.flow.Specializer;
import dev.filbert.flow.Workspace;
import dev.filbert.key.Keys;
import java.util.BitSet;
import java.util.Iterator;
import java.util.NoSuchElementException;

/**
 * An aggregate for each key, in the order that the keys first came, and the heap that they take.
 */
final class CombineTable {
  private static final int BYTES_PER_VALUE = 16;
  private static final int MIN_SAMPLES = 8;

  /** One more aggregate is sampled for this many bytes of added values. */
  private static final int BYTES_PER_SAMPLE = 2048;

  /** How many bytes of values may be added before the aggregates are measured again. */
  private static final long USUAL_GAP = 4 << 20;

  /** Applies the user's functions to a batch. {@link FoldLoop} is its template. */
  interface Fold {
    /** Adds each value to the aggregate that has its id, or starts that one if it is the next. */
    void into(Columns aggregates, int[] ids, Columns values) throws Exception;

    /** Turns each value into an aggregate of its own. */
    void startEach(Columns values) throws Exception;
  }

  private final Workspace workspace;
  private final boolean shared;
  private final Fold fold;

  private KeyIndex keys;
  private Columns values = new Columns(Use.WHOLE);
  private long valueBytes;

  /** How many pairs met a key that was already there, since the table was last empty. */
  private long repeats;

  /** About the footprint of those pairs' values. */
  private long added;

  private long recentValue;
  private long measuredAt;

  /** When {@link #added} reaches this, the aggregates, which may grow, are measured again. */
  private long nextMeasure = 1;

  /** {@code shared} tells whether anything else may refer to the pairs that it will be given. */
  CombineTable(Workspace workspace, Aggregator aggregator, boolean shared) {
    this.workspace = workspace;
    this.shared = shared;
    keys = new KeyIndex(workspace.codec());
    fold =
        Specializer.create(
            FoldLoop.class,
            aggregator.add(),
            aggregator.create(),
            workspace,
            shared,
            aggregator.start());
  }

  void add(PairBatch batch, Columns positions) throws Exception {
    int before = keys.size();
    int[] ids = keys.addAll(batch.keys(), positions, shared);
    int repeated = batch.size() - (keys.size() - before);
    repeats += repeated;
    if (repeated > 0 && values.layout().kind != Layout.Kind.NUMBER) {
      // Mutable values come one at a time, and measuring each would cost too much.
      if (batch.size() > 1 || Keys.hash(repeats) % 8 == 0) {
        recentValue = batch.values().footprintAt(batch.size() - 1);
      }
      added += repeated * (BYTES_PER_VALUE + recentValue);
    }
    fold.into(values, ids, batch.values());
    if (values.layout().kind != Layout.Kind.NUMBER) {
      for (int id = before; id < values.size(); id++) {
        valueBytes += values.footprintAt(id);
      }
      if (added >= nextMeasure) {
        measure(ids, batch.size());
      }
    }
  }

  /** Takes over aggregates that another table has started, of keys that this one lacks. */
  void resume(PairBatch aggregates, Columns positions) {
    keys.addAll(aggregates.keys(), positions, false);
    for (int i = 0; i < aggregates.size(); i++) {
      values.addFrom(aggregates.values(), i);
      valueBytes += values.footprintAt(values.size() - 1);
    }
  }

  /** Turns each value into an aggregate of its own, which is written out at once. */
  void startEach(Columns batch) throws Exception {
    fold.startEach(batch);
  }

  int size() {
    return keys.size();
  }

  long repeats() {
    return repeats;
  }

  KeyIndex keys() {
    return keys;
  }

  Columns aggregates() {
    return values;
  }

  Iterator<Pair<Object, Object>> entries() {
    workspace.noteTable(bytes());
    return new Entries(keys.keys(), values);
  }

  void clear() {
    workspace.noteTable(bytes());
    keys = new KeyIndex(workspace.codec());
    values = new Columns(Use.WHOLE);
    valueBytes = 0;
    repeats = 0;
    measuredAt = 0;
    added = 0;
    nextMeasure = 1;
  }

  long bytes() {
    return keys.bytes() + (long) BYTES_PER_VALUE * values.size() + valueBytes;
  }

  /**
   * Estimates all aggregates. Those that a batch has just changed, among which the hot ones are,
   * count exactly. A sample stands for the others.
   */
  private void measure(int[] changed, int count) {
    var exact = new BitSet();
    valueBytes = 0;
    for (int i = 0; i < count; i++) {
      if (!exact.get(changed[i])) {
        exact.set(changed[i]);
        valueBytes += values.footprintAt(changed[i]);
      }
    }
    long samples = Math.min(values.size(), MIN_SAMPLES + (added - measuredAt) / BYTES_PER_SAMPLE);
    double sampled = 0;
    for (int i = 0; i < samples; i++) {
      int id = Keys.partition(Keys.hash(repeats + i), values.size());
      sampled += exact.get(id) ? 0 : values.footprintAt(id);
    }
    valueBytes += (long) (sampled / samples * values.size());
    measuredAt = added;
    nextMeasure = added + 1 + Math.min(added / 8, Math.max(USUAL_GAP, valueBytes / 8));
  }

  private static final class Entries implements Iterator<Pair<Object, Object>> {
    private final Columns keys;
    private final Columns values;
    private int id;

    Entries(Columns keys, Columns values) {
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
