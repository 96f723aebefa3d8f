package dev.filbert.table;

import dev.filbert.Pair;
import dev.filbert.column.Batch;
import dev.filbert.column.Batches;
import dev.filbert.column.Columns;
import dev.filbert.column.PairBatch;
import dev.filbert.flow.ColumnFlow;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Workspace;
import dev.filbert.function.Mapper;
import java.time.LocalDate;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One side of a join, whole and in memory. It never changes, so any threads may share it. */
public final class JoinTable {
  /** Ends the reading of a side that has turned out too large. */
  private static final class TooLarge extends Exception {
    private static final long serialVersionUID = 1;

    TooLarge() {
      super(null, null, false, false);
    }
  }

  private final KeyIndex index;
  private final ValueChains values;
  private final @Nullable KeyBits bits;

  JoinTable(KeyIndex keys, ValueChains values) {
    this.values = values;
    bits = KeyBits.of(keys.keys());
    if (bits == null || !bits.canFind()) {
      keys.makeSlots(0);
    }
    index = keys.reader();
  }

  /** The pairs of all the parts in turn, or null if they take more than {@code maxBytes}. */
  public static @Nullable JoinTable of(List<PairInput> parts, long maxBytes, Workspace workspace)
      throws Exception {
    var keys = new KeyIndex(workspace.codec());
    var values = new ValueChains();
    try {
      for (PairInput part : parts) {
        boolean shared = !part.isSettled();
        part.batches()
            .pushTo(
                batch -> {
                  values.addAll(
                      keys.addAll(batch.keys(), shared), batch.values(), shared, workspace);
                  if (keys.bytes() + values.bytes() > maxBytes) {
                    throw new TooLarge();
                  }
                });
      }
    } catch (TooLarge e) {
      return null;
    }
    var table = new JoinTable(keys, values);
    return table.bytes() > maxBytes ? null : table;
  }

  /** About the heap that it takes, which depends on its pairs alone. */
  public long bytes() {
    return index.bytes() + values.bytes() + (bits == null ? 0 : bits.bytes());
  }

  /**
   * Pairs of a key and a pair of the left and right value, in the order of the streamed pairs, and
   * for each of those in the table's. The kind must not want the table's unmatched pairs.
   */
  public Flow<Pair<Object, Object>> join(
      PairInput streamed, JoinKind kind, boolean tableIsLeft, Workspace workspace) {
    kind.requireHoldable(tableIsLeft);
    var probe = new Probe(kind, tableIsLeft);
    Function<Columns, int[]> finder = finder();
    Mapper<PairBatch, Iterator<Batch>> joined =
        batch -> {
          int[] matches = finder.apply(batch.keys());
          values.toFirsts(matches, batch.size());
          return probe.start(batch, values, matches);
        };
    return ColumnFlow.of(streamed.batches().flatMap(joined, workspace), workspace);
  }

  /** One thread's {@link KeyIndex#findAll}. */
  Function<Columns, int[]> finder() {
    if (bits == null || !bits.canFind()) {
      return index.reader()::findAll;
    }
    int[] ids = new int[Batches.MAX_ROWS];
    return keys -> bits.find(keys, ids);
  }

  /** The least and greatest key, if all are longs, all are ints or all are dates. */
  public @Nullable Pair<Object, Object> keyBounds() {
    Columns keys = index.keys();
    boolean numbers = keys.holdsIntegers();
    if (keys.size() == 0 || !(numbers || keys.layout().type == LocalDate.class)) {
      return null;
    }
    int least = 0;
    int greatest = 0;
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int id = 0; id < keys.size(); id++) {
      if (!numbers && keys.get(id) == null) {
        return null;
      }
      long key = numbers ? keys.longAt(id) : ((LocalDate) keys.get(id)).toEpochDay();
      least = key <= min ? id : least;
      greatest = key >= max ? id : greatest;
      min = Math.min(min, key);
      max = Math.max(max, key);
    }
    return Pair.of(keys.get(least), keys.get(greatest));
  }

  /**
   * Of the first {@code count} rows, lists at least those whose key is in the table, and returns
   * how many it has listed. It rules out only whole numbers. {@code into} may be {@code rows}.
   */
  public int retain(Columns keys, int[] rows, int count, int[] into) {
    if (bits != null) {
      return bits.retain(keys, rows, count, into);
    }
    System.arraycopy(rows, 0, into, 0, count);
    return index.size() == 0 ? 0 : count;
  }
}
