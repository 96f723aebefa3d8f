package dev.filbert.table;

import dev.filbert.Pair;
import dev.filbert.column.Batch;
import dev.filbert.column.Batches;
import dev.filbert.column.Chain;
import dev.filbert.column.Columns;
import dev.filbert.column.Layout;
import dev.filbert.column.PairBatch;
import dev.filbert.column.Use;
import dev.filbert.flow.ColumnFlow;
import dev.filbert.flow.Downstream;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Mapped;
import dev.filbert.flow.Specializer;
import dev.filbert.flow.Workspace;
import dev.filbert.key.Keys;
import dev.filbert.serial.FoldGuard;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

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

  /** What the aggregates that a function starts may take before the table is looked at again. */
  private static final int STARTED_AT_ONCE = 1 << 20;

  /** Fewer rows are not worth loading the classes of a {@link Chain}. */
  private static final int CHAIN_FROM = 4096;

  /** Applies the user's functions to some rows of a batch. {@link FoldLoop} is its template. */
  interface Fold extends Downstream<Object> {
    /** Appends an aggregate for the value of each row. */
    void start(Columns aggregates, Columns values, int[] rows, int count) throws Exception;

    /** Adds the value of each row to the aggregate that {@code ids} has for that row. */
    void add(Columns aggregates, int[] ids, Columns values, int[] rows, int from, int until)
        throws Exception;

    /** Prepares to do the same with the flat values that it will accept, one for each row. */
    void aimAt(Object[] totals, int[] ids, int[] rows);
  }

  private final Workspace workspace;
  private final Aggregator aggregator;
  private final boolean shared;
  private final FoldGuard guard;
  private final Fold fold;
  private final Batch batch = new Batch();
  private final Columns started = new Columns(Use.WHOLE);
  private @Nullable Chain intoFlat;
  private @Nullable Chain intoObjects;
  private long folded;

  /** The footprint of an aggregate that a function has lately started. */
  private long recentStart = STARTED_AT_ONCE;

  private KeyIndex keys;
  private KeptColumns values = new KeptColumns();

  /** How many pairs met a key that was already there, since the table was last empty. */
  private long repeats;

  /** About the footprint of those pairs' values. */
  private long added;

  private long measuredAt;

  /** Whether the aggregates last grew by about what was added, as lists do. */
  private boolean keepsAll;

  /** When {@link #added} reaches this, the aggregates, which may grow, are measured again. */
  private long nextMeasure = 1;

  @SuppressWarnings("UnusedVariable") // Storing what was prefetched keeps the loads alive.
  private long prefetched;

  /** {@code shared} tells whether anything else may refer to the pairs that it will be given. */
  CombineTable(Workspace workspace, Aggregator aggregator, boolean shared) {
    this.workspace = workspace;
    this.aggregator = aggregator;
    this.shared = shared;
    keys = new KeyIndex(workspace.codec());
    guard = new FoldGuard(workspace.snapshots(), shared);
    fold =
        Specializer.create(
            FoldLoop.class,
            aggregator.add(),
            aggregator.create(),
            workspace,
            guard,
            shared,
            aggregator.start());
  }

  /** How many pairs it should be given at once. A function may make much of a small value. */
  int appetite() {
    return aggregator.start() == Aggregator.Start.VALUE
        ? Batches.MAX_ROWS
        : (int) (1 + STARTED_AT_ONCE / (1 + recentStart));
  }

  void add(PairBatch pairs) throws Exception {
    int before = keys.size();
    int[] ids = keys.addAll(pairs.keys(), shared);
    batch.of(pairs.values(), pairs.size());
    if (keys.size() > before) {
      start(values.rows, pairs.values(), keys.firsts(), keys.size() - before);
      values.measureFrom(before);
      int[] others = batch.choices();
      int count = 0;
      for (int i = 0, next = before; i < pairs.size(); i++) {
        int isRepeat = (ids[i] - next) >>> 31;
        others[count] = i;
        count += isRepeat;
        next += 1 - isRepeat;
      }
      batch.keep(count);
    }
    addRepeats(ids);
  }

  /** Adds the pairs whose keys it has, and returns each key's number or {@link KeyIndex#ABSENT}. */
  int[] addKnown(PairBatch pairs) throws Exception {
    int[] ids = keys.findAll(pairs.keys());
    int[] known = batch.of(pairs.values(), pairs.size()).choices();
    int count = 0;
    for (int i = 0; i < pairs.size(); i++) {
      known[count] = i;
      count += ~ids[i] >>> 31;
    }
    batch.keep(count);
    addRepeats(ids);
    return ids;
  }

  /** Takes over aggregates that another table has started, of keys that this one lacks. */
  void resume(PairBatch aggregates) {
    keys.addAll(aggregates.keys(), false);
    values.append(aggregates.values(), keys.firsts(), aggregates.size());
  }

  /** Each value as an aggregate of its own, to be written out at once. */
  Columns startEach(Columns each) throws Exception {
    if (aggregator.start() == Aggregator.Start.VALUE) {
      return each;
    }
    started.clear();
    start(started, each, batch.of(each, each.size()).rows(), each.size());
    return started;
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
    return values.rows;
  }

  Flow<Pair<Object, Object>> entries() {
    workspace.noteTable(bytes());
    int size = size();
    if (size < CHAIN_FROM) {
      return workspace.flow(new Entries(keys.keys(), values.rows));
    }
    Columns pairs = Columns.pairs(keys.keys(), values.rows);
    var slice = new Batch();
    Iterator<Batch> slices =
        new Mapped<>(
            IntStream.rangeClosed(0, (size - 1) / Batches.MAX_ROWS).iterator(),
            number -> {
              int from = number * Batches.MAX_ROWS;
              int[] rows = slice.of(pairs, Math.min(Batches.MAX_ROWS, size - from)).choices();
              for (int i = 0; i < slice.count(); i++) {
                rows[i] = from + i;
              }
              slice.keep(slice.count());
              return slice;
            });
    return ColumnFlow.of(workspace.flow(slices), workspace);
  }

  void clear() {
    workspace.noteTable(bytes());
    keys = new KeyIndex(workspace.codec());
    values = new KeptColumns();
    batch.of(started, 0);
    fold.aimAt(new Object[0], batch.rows(), batch.rows());
    intoFlat = null;
    repeats = 0;
    measuredAt = 0;
    keepsAll = false;
    added = 0;
    nextMeasure = 1;
  }

  long bytes() {
    return keys.bytes() + values.bytes();
  }

  private void start(Columns into, Columns from, int[] rows, int count) throws Exception {
    if (aggregator.start() == Aggregator.Start.VALUE && !(shared && from.holdsObjects())) {
      into.append(from, rows, count);
    } else {
      fold.start(into, from, rows, count);
      if (aggregator.start() != Aggregator.Start.VALUE) {
        recentStart = into.footprintAt(into.size() - 1);
      }
    }
  }

  /** Adds the rows of {@link #batch} to their aggregates. */
  private void addRepeats(int[] ids) throws Exception {
    int count = batch.count();
    if (count == 0) {
      return;
    }
    repeats += count;
    folded += count;
    int[] rows = batch.rows();
    Columns totals = values.rows;
    int done = folded < CHAIN_FROM || batch.columns().holdsObjects() ? 0 : addFlat(ids, totals);
    fold.add(totals, ids, batch.columns(), rows, done, count);
    values.measureFrom(totals.size());
    if (totals.layout().objects > 0) {
      long before = added;
      for (int i = 0; i < count; i++) {
        added +=
            BYTES_PER_VALUE + values.noting(ids[rows[i]], batch.columns().footprintAt(rows[i]));
      }
      values.objectBytes += keepsAll ? added - before : 0;
      if (added >= nextMeasure) {
        measure(ids, rows, count);
      }
    }
  }

  /** Adds flat values in a generated loop, and returns how many. */
  private int addFlat(int[] ids, Columns totals) throws Exception {
    int[] rows = batch.rows();
    if (totals.layout().kind == Layout.Kind.OBJECT) {
      if (intoObjects == null) {
        intoObjects = workspace.chainOf(List.of(new Chain.Step(Chain.Role.ACCEPT, fold)));
      }
      fold.aimAt(totals.objects()[0], ids, rows);
      intoObjects.push(batch);
      return batch.count();
    }
    if (intoFlat == null) {
      intoFlat = workspace.chainOf(List.of(new Chain.Step(Chain.Role.FOLD, aggregator.add())));
    }
    if (totals.size() > 1 << 15) {
      prefetched = totals.prefetch(ids, rows, batch.count());
    }
    int at = 0;
    while (at < batch.count() && !totals.holdsObjects()) {
      at = intoFlat.fold(batch, at, ids, totals);
    }
    if (at > 0 && totals.holdsObjects()) {
      int id = ids[rows[at - 1]];
      totals.set(id, guard.total(totals.get(id), null, null));
    }
    return at;
  }

  /**
   * Estimates all aggregates. The large ones count exactly, and so do those that a batch has just
   * changed, among which the hot ones are. A sample stands for the others.
   */
  private void measure(int[] ids, int[] rows, int count) {
    Columns totals = values.rows;
    var exact = (BitSet) values.large.clone();
    for (int i = 0; i < count; i++) {
      exact.set(ids[rows[i]]);
    }
    long bytes = 0;
    for (int id = exact.nextSetBit(0); id >= 0; id = exact.nextSetBit(id + 1)) {
      bytes += values.noting(id, totals.footprintAt(id));
    }
    long samples = Math.min(totals.size(), MIN_SAMPLES + (added - measuredAt) / BYTES_PER_SAMPLE);
    double sampled = 0;
    for (int i = 0; i < samples; i++) {
      int id = Keys.partition(Keys.hash(repeats + i), totals.size());
      sampled += exact.get(id) ? 0 : values.noting(id, totals.footprintAt(id));
    }
    bytes += (long) (sampled / samples * totals.size());
    long gap = added - measuredAt;
    long grown = bytes - values.objectBytes + (keepsAll ? gap : 0);
    keepsAll = grown > gap / 2 && grown <= gap;
    values.objectBytes = bytes;
    measuredAt = added;
    // Measuring visits all that they hold, so it is rarer while their growth can be foreseen.
    int part = keepsAll ? 1 : 3;
    nextMeasure = added + 1 + Math.min(added / part, Math.max(USUAL_GAP, bytes / part));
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
